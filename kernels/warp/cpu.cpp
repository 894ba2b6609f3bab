// SPDX-License-Identifier: LGPL-2.1-or-later
// The warp on the CPU. Where nothing is averaged, a row of a tile is worked in stages that
// compilers turn into vectors: positions and weights, then the taps, then their sums.
#include <bit>

#include "kernels/core/dispatch.h"
#include "kernels/core/parallel.h"
#include "kernels/core/vectorised.h"
#include "kernels/warp/sampling.h"

namespace cudavision::warp {
namespace {

constexpr int side = Tile::side;

bool is_plain(const Pass& pass, const Tile& tile, const Rect& area) {
  for (int n = 0; n < 9; ++n) {
    const Footprint probe(pass, tile, area.x + (area.width - 1) * (n % 3) / 2,
                          area.y + (area.height - 1) * (n / 3) / 2);
    if (!probe.is_plain(pass.taps)) {
      return false;
    }
  }
  return true;
}

template <class Sample, int Taps>
class PlainRow {
 public:
  PlainRow(const Pass& pass, const Tile& tile, int left, int y) {
    Vector2 positions[side];
    const auto j = static_cast<float>(y - tile.centre_y);
    for (int n = 0; n < side; ++n) {
      positions[n] = tile.project(static_cast<float>(left + n - tile.centre_x), j);
    }
    for (int n = 0; n < side && pass.has_lens; ++n) {
      positions[n] = Tile::through_lens(pass, positions[n]);
    }
    for (int n = 0; n < side; ++n) {
      const Filter<Taps> filter(pass, {bounded(positions[n].x), bounded(positions[n].y)});
      x_[n] = tile.origin_x + filter.x.first();
      y_[n] = tile.origin_y + filter.y.first();
      for (int tap = 0; tap < Taps; ++tap) {
        across_[tap][n] = filter.x.weights[tap];
        down_[tap][n] = filter.y.weights[tap];
      }
    }
  }

  void write(const Pass& pass, int channel, int width, std::uint8_t* out) {
    gather(pass, channel, width);
    const SampleFormat sample = pass.sample;
    Sample words[side];
    for (int n = 0; n < side; ++n) {
      float total = 0;
      CUDAVISION_UNROLL
      for (int row = 0; row < Taps; ++row) {
        float sum = 0;
        CUDAVISION_UNROLL
        for (int column = 0; column < Taps; ++column) {
          const unsigned word = taps_[row][n][column];
          sum += across_[column][n] * as_tap(sizeof(Sample) == 1 ? word : sample.decode(word));
        }
        total += down_[row][n] * sum;
      }
      const unsigned value = rounded(total, sample.max_value());
      words[n] = sizeof(Sample) == 1 ? value : sample.encode(value);
    }
    const std::ptrdiff_t step = pass.to.pixel_stride;
    if (step == sizeof(Sample)) {
      std::memcpy(out, words, width * sizeof(Sample));
      return;
    }
    for (int n = 0; n < width; ++n) {
      std::memcpy(out + n * step, &words[n], sizeof(Sample));
    }
  }

 private:
  /// Also for NaN, which the columns beyond the output may have. Comparing floats would keep the
  /// loop out of vectors.
  static float bounded(float position) {
    const int size =
        std::min(std::bit_cast<int>(std::abs(position)), std::bit_cast<int>(furthest_position));
    return std::copysign(std::bit_cast<float>(size), position);
  }

  void gather(const Pass& pass, int channel, int width) {
    Raster from = pass.from;
    from.data += std::ptrdiff_t{channel} * pass.channel_stride;
    for (int n = 0; n < width; ++n) {
      if (x_[n] < 0 || y_[n] < 0 || x_[n] + Taps > from.width || y_[n] + Taps > from.height) {
        gather_at_border(pass, from, pass.sample.encode(pass.fill[channel]), n);
        continue;
      }
      const std::uint8_t* first = from.at(x_[n], y_[n]);
      CUDAVISION_UNROLL
      for (int row = 0; row < Taps; ++row, first += from.row_stride) {
        if (from.pixel_stride == sizeof(Sample)) {
          std::memcpy(taps_[row][n], first, sizeof taps_[row][n]);
          continue;
        }
        for (std::ptrdiff_t column = 0; column < Taps; ++column) {
          std::memcpy(&taps_[row][n][column], first + column * from.pixel_stride, sizeof(Sample));
        }
      }
    }
  }

  void gather_at_border(const Pass& pass, const Raster& from, Sample fill, int n) {
    for (int row = 0; row < Taps; ++row) {
      const int y = replicate(y_[n] + row, from.height);
      for (int column = 0; column < Taps; ++column) {
        const int x = replicate(x_[n] + column, from.width);
        const bool is_read = pass.replicates || (x == x_[n] + column && y == y_[n] + row);
        taps_[row][n][column] = is_read ? pass.sample.load_word(from.at(x, y)) : fill;
      }
    }
  }

  int x_[side];  ///< Of the first tap.
  int y_[side];
  float across_[Taps][side];
  float down_[Taps][side];
  Sample taps_[Taps][side][Taps] = {};
};

template <class Sample, int Taps>
void warp_tile(const Pass& pass, const Rect& area) {
  const Tile tile(pass, area.x, area.y);
  if (!is_plain(pass, tile, area)) {
    for (int y = area.y; y < area.y + area.height; ++y) {
      for (int x = area.x; x < area.x + area.width; ++x) {
        warp_pixel<Taps>(pass, tile, x, y);
      }
    }
    return;
  }
  run_vectorised([&] {
    for (int y = area.y; y < area.y + area.height; ++y) {
      PlainRow<Sample, Taps> row(pass, tile, area.x, y);
      for (int c = 0; c < pass.channels; ++c) {
        row.write(pass, c, area.width,
                  pass.to.at(area.x, y) + std::ptrdiff_t{c} * pass.channel_stride);
      }
    }
  });
}

}  // namespace

void run(const Cpu& /*cpu*/, const Pass& pass) {
  constexpr int tiles_per_task = 8;
  for_each_tile({pass.to.width, pass.to.height}, side, tiles_per_task, [&](const Rect& area) {
    with_sample_type(pass.sample.bytes, [&](auto sample) {
      with_taps(pass, [&](auto taps) { warp_tile<decltype(sample), taps>(pass, area); });
    });
  });
}

}  // namespace cudavision::warp
