// SPDX-License-Identifier: LGPL-2.1-or-later
// The filter on the CPU: a tile for each task, and loops along its rows that compilers vectorise.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "kernels/bilateral/pass.h"
#include "kernels/core/border.h"
#include "kernels/core/geometry.h"
#include "kernels/core/parallel.h"

namespace cudavision::bilateral {
namespace {

constexpr int tile_width = 256;
constexpr int tile_height = 32;

/// 2^x for x <= 0, with a relative error under 3e-7, in a form that compilers vectorise.
[[gnu::always_inline]] inline float power_of_two(float x) {
  // Negative floats order as their bits do. Lower exponents would end in slow denormals.
  x = std::bit_cast<float>(
      std::min(std::bit_cast<std::uint32_t>(x), std::bit_cast<std::uint32_t>(-64.0F)));
  constexpr float rounder = 0x1.8p23F;
  const float rounded = x + rounder;
  const float f = x - (rounded - rounder);
  const float mantissa =
      1 +
      f * (0.693147F + f * (0.24022242F + f * (0.05550734F + f * (0.00967151F + f * 0.00132647F))));
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(mantissa) +
                              (std::bit_cast<std::uint32_t>(rounded) << 23));
}

/// A rectangle of a channel as floats, with a border as wide as the window's radius.
class Tile {
 public:
  Tile(const Channel& channel, const Window& window, int left, int top)
      : width(std::min(tile_width, channel.width - left)),
        height(std::min(tile_height, channel.height - top)),
        pitch_(width + 2 * window.radius_x),
        origin_(window.radius_y * pitch_ + window.radius_x),
        values_(pitch_ * (height + 2 * window.radius_y)) {
    float* value = values_.data();
    for (int y = top - window.radius_y; y < top + height + window.radius_y; ++y) {
      for (int x = left - window.radius_x; x < left + width + window.radius_x; ++x) {
        *value++ = static_cast<float>(channel.sample.load(
            channel.at(replicate(x, channel.width), replicate(y, channel.height))));
      }
    }
  }

  [[nodiscard]] const float* row(int y) const { return &values_[origin_ + y * pitch_]; }

  int width;
  int height;

 private:
  std::ptrdiff_t pitch_;
  std::ptrdiff_t origin_;
  std::vector<float> values_;
};

using Row = std::array<float, tile_width>;

[[gnu::always_inline]] inline Row filter_row(const Tile& tile, const Window& window, int y) {
  const float* centres = tile.row(y);
  const auto falloff = static_cast<float>(window.scale_value * window.scale_value);
  Row offsets{};
  Row weights{};
  for (int dy = -window.radius_y; dy <= window.radius_y; ++dy) {
    // Summing each window row apart keeps 16-bit results exact at the largest radius.
    Row row_offsets{};
    Row row_weights{};
    for (int dx = -window.radius_x; dx <= window.radius_x; ++dx) {
      const float* neighbours = tile.row(y + dy) + dx;
      const auto spatial = static_cast<float>(window.exponent(dx, dy));
      for (int x = 0; x < tile.width; ++x) {
        const float difference = neighbours[x] - centres[x];
        const float weight = power_of_two(spatial - falloff * difference * difference);
        row_offsets[x] += weight * difference;
        row_weights[x] += weight;
      }
    }
    for (int x = 0; x < tile.width; ++x) {
      offsets[x] += row_offsets[x];
      weights[x] += row_weights[x];
    }
  }
  for (int x = 0; x < tile.width; ++x) {
    offsets[x] = centres[x] + offsets[x] / weights[x] + 0.5F;
  }
  return offsets;
}

#ifdef __x86_64__
[[gnu::target("avx2,fma")]] Row filter_row_avx2(const Tile& tile, const Window& window, int y) {
  return filter_row(tile, window, y);
}
#endif

/// The results of one row, plus a half so that truncation rounds them.
Row filter_row_fastest(const Tile& tile, const Window& window, int y) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return filter_row_avx2(tile, window, y);
  }
#endif
  return filter_row(tile, window, y);
}

void filter_tile(const Pass& pass, int left, int top) {
  for (int c = 0; c < pass.channel_count; ++c) {
    const Channel output = pass.outputs[c];
    const Tile tile(pass.inputs[c], pass.window, left, top);
    for (int y = 0; y < tile.height; ++y) {
      const Row results = filter_row_fastest(tile, pass.window, y);
      for (int x = 0; x < tile.width; ++x) {
        output.sample.store(output.at(left + x, top + y), static_cast<unsigned>(results[x]));
      }
    }
  }
}

}  // namespace

void run(const Cpu& /*cpu*/, const Pass& pass) {
  const int columns = divide_up(pass.inputs[0].width, tile_width);
  const int rows = divide_up(pass.inputs[0].height, tile_height);
  parallel_for(columns * rows, 1, [&](int begin, int end) {
    for (int tile = begin; tile < end; ++tile) {
      filter_tile(pass, tile % columns * tile_width, tile / columns * tile_height);
    }
  });
}

}  // namespace cudavision::bilateral
