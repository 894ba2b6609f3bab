// SPDX-License-Identifier: LGPL-2.1-or-later
// From tables to pixels: the arithmetic that the two back ends share.
#pragma once

#include "kernels/core/copy.h"
#include "kernels/core/plane.h"
#include "kernels/equalize/curves.h"

namespace cudavision::equalize {

/// Where a column or row lies between the centres of two tiles, which are given by their tables.
struct Between {
  unsigned first = 0;
  unsigned second = 0;
  float share = 0;  ///< Of the second.
};

struct Tables {
  const float* levels = nullptr;
  int bins = 0;
  int side = 1;  ///< Tiles along each side.
  float tiles_per_column = 0;
  float tiles_per_row = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Between column(int x) const {
    return between(static_cast<float>(x) * tiles_per_column, bins);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Between row(int y) const {
    return between(static_cast<float>(y) * tiles_per_row, bins * side);
  }

  /// For a single tile.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int look_up(unsigned value) const {
    return rounded(entry(value));
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE int look_up(unsigned value, const Between& across,
                                                   const Between& down) const {
    const auto along = [&](unsigned tables) {
      return mix(entry(tables + across.first + value), entry(tables + across.second + value),
                 across.share);
    };
    return rounded(mix(along(down.first), along(down.second), down.share));
  }

 private:
  /// Outside the outer centres, both tiles are the same.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Between between(float tiles, int table_stride) const {
    const int next = rounded(tiles);
    return {static_cast<unsigned>(replicate(next - 1, side) * table_stride),
            static_cast<unsigned>(replicate(next, side) * table_stride),
            tiles + 0.5F - static_cast<float>(next)};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE float entry(unsigned index) const {
#ifdef __CUDA_ARCH__
    return __ldg(levels + index);
#else
    return levels[index];
#endif
  }

  CUDAVISION_HOST_DEVICE static int rounded(float number) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): none is negative.
    return static_cast<int>(number + 0.5F);
  }
};

/// Red, green and blue all move as the intensity does, which keeps the colour differences as YUV
/// keeps its chroma.
CUDAVISION_HOST_DEVICE inline int moved(unsigned sample, int change, const Colorimetry& range) {
  return clamp_to(static_cast<int>(sample) + change, range.black, range.white);
}

/// How many channels, from the first on, make up the intensity.
CUDAVISION_HOST_DEVICE inline int changed_channels(const Image& image) {
  return image.is_rgb() ? 3 : 1;
}

/// Copies the planes that hold chroma or alpha, whole.
void copy_other_channels(const auto& processor, const Image& input, const Image& output) {
  const int changed = changed_channels(input);
  const int skipped = is_interleaved(input.channels[0]) ? 0 : changed;
  const auto rest_of = [&](const Image& image) {
    Image rest;
    rest.channel_count = image.channel_count - skipped;
    std::copy_n(image.channels + skipped, rest.channel_count, rest.channels);
    return rest;
  };
  if (input.channel_count > changed) {
    copy_image(processor, rest_of(input), rest_of(output));
  }
}

/// Writes every sample of `output`.
void remap(const Cpu& cpu, const Image& input, const Image& output, const Tables& tables);

#ifdef CUDAVISION_HAVE_CUDA
void remap(const Gpu& gpu, const Image& input, const Image& output, const Tables& tables);
#endif

}  // namespace cudavision::equalize
