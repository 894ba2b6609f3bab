// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/elements/equalize/equalize_definition.h"

#include <cmath>
#include <numeric>

#include "tests/check/support/masks.h"

namespace cudavision::test {
namespace {

struct Range {
  explicit Range(const Samples& input) : white(input.max_value()) {
    if (input.info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235) {
      black = 16 * (input.max_value() + 1) / 256;
      white = 235 * (input.max_value() + 1) / 256;
    }
  }

  [[nodiscard]] int clamp(int value) const { return std::clamp(value, black, white); }
  [[nodiscard]] double at(double part, double whole) const {
    return black + (white - black) * part / whole;
  }

  int black = 0;
  int white;
};

/// `level(x, y, intensity)` is the new intensity, not yet rounded.
Samples with_intensities(const Samples& input, const auto& level) {
  const Range range(input);
  Samples output = input;
  for (int y = 0; y < input.info.height; ++y) {
    for (int x = 0; x < input.info.width; ++x) {
      const int intensity = intensity_at(input, x, y);
      const int change = static_cast<int>(std::lround(level(x, y, intensity))) - intensity;
      for (int c = 0; c < (GST_VIDEO_INFO_IS_RGB(&input.info) ? 3 : 1); ++c) {
        output.components[c].at(x, y) = range.clamp(input.components[c].at(x, y) + change);
      }
    }
  }
  return output;
}

std::vector<int> sorted_intensities(const Samples& input) {
  std::vector<int> all;
  for (int y = 0; y < input.info.height; ++y) {
    for (int x = 0; x < input.info.width; ++x) {
      all.push_back(intensity_at(input, x, y));
    }
  }
  std::ranges::sort(all);
  return all;
}

int mirrored(int position, int size) {
  const int period = std::max(2 * size - 2, 1);
  return std::min(position % period, period - position % period);
}

/// The running counts of a tile's levels, from black on, after clipping.
std::vector<int> clipped_running_counts(std::vector<int> counts, double clip_limit) {
  const int levels = static_cast<int>(counts.size());
  const int pixels = std::reduce(counts.begin(), counts.end());
  const int clip =
      clip_limit > 0 ? static_cast<int>(std::clamp<double>(clip_limit * pixels / levels, 1, pixels))
                     : pixels;
  int excess = 0;
  for (int& count : counts) {
    excess += std::max(count - clip, 0);
    count = std::min(count, clip);
  }
  for (int& count : counts) {
    count += excess / levels;
  }
  for (int n = 0; n < excess % levels; ++n) {
    ++counts[n * (levels / (excess % levels))];
  }
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return counts;
}

}  // namespace

Samples defined_equalization(const Samples& input) {
  const Range range(input);
  const std::vector<int> sorted = sorted_intensities(input);
  const auto above_darkest = std::ranges::upper_bound(sorted, sorted.front());
  return with_intensities(input, [&](int, int, int value) -> double {
    return above_darkest == sorted.end()
               ? range.clamp(value)
               : range.at(std::ranges::upper_bound(sorted, value) - above_darkest,
                          sorted.end() - above_darkest);
  });
}

Samples defined_stretch(const Samples& input, double low, double high) {
  const Range range(input);
  const std::vector<int> sorted = sorted_intensities(input);
  const int from = sorted.begin()[static_cast<int>(sorted.size() * low / 100)];
  const int to = sorted.rbegin()[static_cast<int>(sorted.size() * (100 - high) / 100)];
  return with_intensities(input, [&](int, int, int value) -> double {
    return from == to ? range.clamp(value)
                      : range.at(std::clamp(value, from, to) - from, to - from);
  });
}

Samples defined_clahe(const Samples& input, int tiles, double clip_limit) {
  const Range range(input);
  const int width = input.info.width;
  const int height = input.info.height;
  const bool divides = width % tiles == 0 && height % tiles == 0;
  const int tile_width = (divides ? width : width + tiles - width % tiles) / tiles;
  const int tile_height = (divides ? height : height + tiles - height % tiles) / tiles;

  std::vector counts(tiles * tiles, std::vector<int>(range.white - range.black + 1));
  for (int y = 0; y < tiles * tile_height; ++y) {
    for (int x = 0; x < tiles * tile_width; ++x) {
      const int value = intensity_at(input, mirrored(x, width), mirrored(y, height));
      ++counts[y / tile_height * tiles + x / tile_width][range.clamp(value) - range.black];
    }
  }
  for (std::vector<int>& tile : counts) {
    tile = clipped_running_counts(std::move(tile), clip_limit);
  }

  return with_intensities(input, [&](int x, int y, int value) {
    const double across = std::clamp(1.0 * x / tile_width - 0.5, 0.0, tiles - 1.0);
    const double down = std::clamp(1.0 * y / tile_height - 0.5, 0.0, tiles - 1.0);
    const auto in_row = [&](double row) {
      const auto in_tile = [&](double column) -> double {
        return counts[static_cast<int>(row * tiles + column)][range.clamp(value) - range.black];
      };
      return std::lerp(in_tile(std::floor(across)), in_tile(std::ceil(across)),
                       across - std::floor(across));
    };
    return range.at(
        std::lerp(in_row(std::floor(down)), in_row(std::ceil(down)), down - std::floor(down)),
        tile_width * tile_height);
  });
}

}  // namespace cudavision::test
