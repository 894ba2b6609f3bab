// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernels of template matching's peers. Pictures are of 8 bits, and templates square. A map of
// scores has a packed row for each row of positions at which the template lies inside the picture.
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision::bench {

/// Overlapping tiles, each of which serves the positions at which the template lies inside it.
struct OverlappingTiles {
  Size picture;
  Size tile;
  int side = 0;  ///< Of the template, at most 64.

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size positions() const {
    return {picture.width - side + 1, picture.height - side + 1};
  }
  [[nodiscard]] CUDAVISION_HOST_DEVICE Size step() const {
    return {tile.width - side + 1, tile.height - side + 1};
  }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int columns() const {
    return divide_up(positions().width, step().width);
  }
  [[nodiscard]] int count() const {
    return columns() * divide_up(positions().height, step().height);
  }
  [[nodiscard]] int frequencies() const { return tile.height * (tile.width / 2 + 1); }
};

/// A tile's width must be a multiple of four.
void cut_tiles(const Gpu& gpu, const Channel& grey, const OverlappingTiles& tiling, float* tiles);

/// Multiplies each tile's spectrum by the conjugate of the template's.
void multiply_spectra(const Gpu& gpu, const OverlappingTiles& tiling, const void* template_spectrum,
                      void* spectra);

/// Divides correlations by the norm of each window less its mean, from running sums.
void normalize_correlations(const Gpu& gpu, const Channel& grey, const OverlappingTiles& tiling,
                            const float* tiles, float* scores);

/// The sum of absolute differences by its definition, one thread to a position. With `zero_mean`,
/// the template's mean must have been subtracted.
void sad_directly(const Gpu& gpu, const Channel& grey, const float* pattern, int side,
                  bool zero_mean, float* scores);

}  // namespace cudavision::bench
