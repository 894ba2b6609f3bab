// SPDX-License-Identifier: LGPL-2.1-or-later
// All three methods on the CPU.
#include "kernels/core/dispatch.h"
#include "kernels/core/parallel.h"
#include "kernels/core/vectorised.h"
#include "kernels/imgproc/sample_rows_cpu.h"
#include "kernels/median/bit_planes.h"
#include "kernels/median/histograms.h"
#include "kernels/median/network.h"

namespace cudavision::median {
namespace {

struct ScalarOrder {
  static auto min(auto a, auto b) { return a < b ? a : b; }
  static auto max(auto a, auto b) { return a < b ? b : a; }
  static auto middle(auto a, auto b, auto c) { return max(min(a, b), min(max(a, b), c)); }
  static auto other(auto a, auto b, auto /*one*/) { return max(a, b); }
};

/// Few enough for a band to stay in the cache.
constexpr int rows_per_band = 16;

/// The decoded rows that a band's windows cover, with their borders.
template <class Sample>
class Band {
 public:
  Band(const SampleRows& rows, int top, int count, int radius)
      : margin_(radius * rows.period),
        pitch_(rows.width() + 2 * margin_),
        values_(pitch_ * (round_up(count, 2) + 2 * radius)) {
    for (int y = 0; y < round_up(count, 2) + 2 * radius; ++y) {
      const std::uint8_t* const from = rows.input.row(replicate(top - radius + y, rows.height()));
      Sample* const to = &values_[y * pitch_ + margin_];
      for_each_sample(rows, [=](auto codec, int x) { to[x] = codec.load(from, x); });
      imgproc::replicate_ends(rows, to, margin_);
    }
  }

  [[nodiscard]] const Sample* row(int y) const { return &values_[y * pitch_ + margin_]; }
  [[nodiscard]] std::ptrdiff_t pitch() const { return pitch_; }

  /// Calls `use(codec, x)` along a row.
  static void for_each_sample(const SampleRows& rows, auto use) {
    imgproc::with_codec(rows, [use, width = rows.width()](auto codec) {
      if constexpr (sizeof codec.value_bits == sizeof(Sample)) {
        CUDAVISION_INDEPENDENT_ITERATIONS
        for (int x = 0; x < width; ++x) {
          use(codec, x);
        }
      }
    });
  }

 private:
  int margin_;
  std::ptrdiff_t pitch_;
  std::vector<Sample> values_;
};

/// Two rows of medians, one after the other. `samples` starts the first window's top row.
template <int Size, class Sample>
void find_two_rows(const Sample* samples, std::ptrdiff_t pitch, std::ptrdiff_t step,
                   std::ptrdiff_t width, Sample* medians) {
  CUDAVISION_INDEPENDENT_ITERATIONS
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    const auto row = [&](int y) {
      Run<Sample, Size> run;
      CUDAVISION_UNROLL
      for (int i = 0; i < Size; ++i) {
        run.values[i] = samples[y * pitch + (i - Size / 2) * step + x];
      }
      return run;
    };
    find_medians<Sample, Size, 2>(ScalarOrder{}, row,
                                  [&](int y, Sample median) { medians[y * width + x] = median; });
  }
}

/// Filters the rows from `top` on that `to` has, as if every sample's neighbours were `step` apart.
template <class Sample>
void filter_band(const SampleRows& rows, int step, int top, const Plane& to,
                 const Parameters& parameters) {
  const int radius = parameters.size / 2;
  const int width = rows.width();
  const auto threshold = static_cast<Sample>(parameters.threshold << rows.sample.shift);
  const Band<Sample> band(rows, top, to.rows, radius);
  std::vector<Sample> buffer(2 * width);
  for (int y = 0; y < to.rows; ++y) {
    if (y % 2 == 0 && parameters.size == 3) {
      find_two_rows<3>(band.row(y), band.pitch(), step, width, buffer.data());
    } else if (y % 2 == 0) {
      find_two_rows<5>(band.row(y), band.pitch(), step, width, buffer.data());
    }
    const Sample* const medians = &buffer[y % 2 * width];
    const Sample* const own = band.row(y + radius);
    band.for_each_sample(rows, [=, row = to.row(y)](auto codec, int x) {
      codec.store(row, x, unless_near(medians[x], own[x], threshold));
    });
  }
}

template <class Planes>
void filter_by_bit_planes(const Route& route, const Parameters& parameters, const Rect& tile) {
  constexpr int max_planes = 16;
  std::uint64_t words[max_planes * Planes::cells];
  const Planes planes(words, route, parameters, tile.x, tile.y);
  for (int cell = 0; cell < Planes::cells; ++cell) {
    planes.fill(cell);
  }
  for (int first_y = 0; first_y < cell_rows; first_y += quad_side) {
    for (int first_x = 0; first_x < Planes::cell_columns; first_x += quad_side) {
      const typename Planes::Masks masks(first_x, first_y, parameters.size);
      for (int y = first_y; y < tile.height; y += cell_rows) {
        for (int x = first_x; x < tile.width; x += Planes::cell_columns) {
          planes.write_quad(x, y, masks);
        }
      }
    }
  }
}

/// In parallel, and with the instructions for vectors and for counting bits.
void filter_tiles(const Channel& channel, int side, const auto& filter) {
  constexpr int tiles_per_task = 4;
  for_each_tile({channel.width, channel.height}, side, tiles_per_task,
                [&](const Rect& tile) { run_vectorised([&] { filter(tile); }); });
}

}  // namespace

void filter_planes(const Cpu& /*cpu*/, std::span<const SampleRows> planes,
                   const Parameters& parameters) {
  for (const SampleRows& rows : planes) {
    with_sample_type(rows.sample.bytes, [&](auto sample) {
      parallel_for(rows.height(), rows_per_band, [&](int top, int end) {
        imgproc::write_rows(rows, top, end - top, [&](const auto& slot, const Plane& to) {
          run_vectorised(
              [&] { filter_band<decltype(sample)>(rows, slot.step, top, to, parameters); });
        });
      });
    });
  }
}

void filter_channels(const Cpu& /*cpu*/, std::span<const Route> routes,
                     const Parameters& parameters) {
  constexpr int histogram_tile_side = 128;
  for (const Route& route : routes) {
    if (route.input.sample.bytes == 1) {
      filter_tiles(route.input, histogram_tile_side,
                   [&](const Rect& tile) { filter_by_histograms(route, parameters, tile); });
      continue;
    }
    with_bit_planes<std::uint64_t>(parameters.size, [&](auto type) {
      filter_tiles(route.input, tile_side, [&](const Rect& tile) {
        filter_by_bit_planes<typename decltype(type)::type>(route, parameters, tile);
      });
    });
  }
}

}  // namespace cudavision::median
