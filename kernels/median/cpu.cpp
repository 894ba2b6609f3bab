// SPDX-License-Identifier: LGPL-2.1-or-later
// Both methods on the CPU.
#include "kernels/core/dispatch.h"
#include "kernels/core/parallel.h"
#include "kernels/core/vectorised.h"
#include "kernels/imgproc/sample_rows_cpu.h"
#include "kernels/median/bit_planes.h"
#include "kernels/median/network.h"

namespace cudavision::median {
namespace {

struct ScalarOrder {
  static auto min(auto a, auto b) { return a < b ? a : b; }
  static auto max(auto a, auto b) { return a < b ? b : a; }
  static auto other(auto a, auto b, auto /*one*/) { return max(a, b); }
};

/// The decoded rows that a band's windows cover, with their borders.
template <class Sample>
class Band {
 public:
  static constexpr int max_rows = 32;

  Band(const SampleRows& rows, int top, int count, int radius)
      : margin_(radius * rows.period),
        pitch_(rows.width() + 2 * margin_),
        values_(pitch_ * (round_up(count, 2) + 2 * radius)) {
    const imgproc::SampleCodec<Sample> codec(rows.sample);
    const int width = rows.width();
    for (int y = 0; y < round_up(count, 2) + 2 * radius; ++y) {
      const std::uint8_t* const from = rows.input.row(replicate(top - radius + y, rows.height()));
      Sample* const to = &values_[y * pitch_ + margin_];
      for (int x = 0; x < width; ++x) {
        to[x] = codec.load(from, x);
      }
      imgproc::replicate_ends(rows, to, margin_);
    }
  }

  [[nodiscard]] const Sample* row(int y) const { return &values_[y * pitch_ + margin_]; }
  [[nodiscard]] std::ptrdiff_t pitch() const { return pitch_; }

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

template <class Sample>
void filter_band(const SampleRows& rows, int top, int count, const Parameters& parameters) {
  const int radius = parameters.size / 2;
  const Band<Sample> band(rows, top, count, radius);
  std::vector<Sample> buffer(2 * rows.width());
  imgproc::write_rows<Sample>(rows, top, count, [&](const SampleRows::Slot& slot, const Plane& to) {
    const imgproc::SampleCodec<Sample> codec(rows.sample);
    const auto threshold = static_cast<Sample>(parameters.threshold);
    const int width = rows.width();
    for (int y = 0; y < count; ++y) {
      if (y % 2 == 0 && parameters.size == 3) {
        find_two_rows<3>(band.row(y), band.pitch(), slot.step, width, buffer.data());
      } else if (y % 2 == 0) {
        find_two_rows<5>(band.row(y), band.pitch(), slot.step, width, buffer.data());
      }
      const Sample* const medians = &buffer[y % 2 * width];
      const Sample* const own = band.row(y + radius);
      std::uint8_t* const row = to.row(y);
      for (int x = 0; x < width; ++x) {
        codec.store(row, x, unless_near(medians[x], own[x], threshold));
      }
    }
  });
}

template <class Planes>
void filter_tile(const Route& route, const Parameters& parameters, int left, int top) {
  constexpr int max_planes = 16;
  std::uint64_t words[max_planes * Planes::cells];
  const Planes planes(words, route, parameters, left, top);
  for (int cell = 0; cell < Planes::cells; ++cell) {
    planes.fill(cell);
  }
  const int width = std::min(tile_side, route.input.width - left);
  const int height = std::min(tile_side, route.input.height - top);
  for (int first_y = 0; first_y < cell_rows; first_y += quad_side) {
    for (int first_x = 0; first_x < Planes::cell_columns; first_x += quad_side) {
      const typename Planes::Masks masks(first_x, first_y, parameters.size);
      for (int y = first_y; y < height; y += cell_rows) {
        for (int x = first_x; x < width; x += Planes::cell_columns) {
          planes.write_quad(x, y, masks);
        }
      }
    }
  }
}

}  // namespace

void filter_by_network(const Cpu& /*cpu*/, std::span<const SampleRows> planes,
                       const Parameters& parameters) {
  for (const SampleRows& rows : planes) {
    with_sample_type(rows.sample.bytes, [&](auto sample) {
      using Sample = decltype(sample);
      parallel_for(rows.height(), Band<Sample>::max_rows, [&](int begin, int end) {
        run_vectorised([&] { filter_band<Sample>(rows, begin, end - begin, parameters); });
      });
    });
  }
}

void filter_by_bit_planes(const Cpu& /*cpu*/, std::span<const Route> routes,
                          const Parameters& parameters) {
  with_bit_planes<std::uint64_t>(parameters.size, [&](auto type) {
    for (const Route& route : routes) {
      const int across = divide_up(route.input.width, tile_side);
      constexpr int tiles_per_task = 8;
      for_each_index(across * divide_up(route.input.height, tile_side), tiles_per_task,
                     [&](int tile) {
                       // For its instruction that counts bits.
                       run_vectorised([&] {
                         filter_tile<typename decltype(type)::type>(
                             route, parameters, tile % across * tile_side, tile / across * tile_side);
                       });
                     });
    }
  });
}

}  // namespace cudavision::median
