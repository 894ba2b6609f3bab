// SPDX-License-Identifier: LGPL-2.1-or-later
// A picture as planes of floats, with margins, so that filters need no rule for borders.
#pragma once

#include "kernels/core/image.h"
#include "kernels/core/minmax.h"
#include "kernels/denoise/float4.h"
#include "kernels/denoise/grid.h"

namespace cudavision::denoise {

inline constexpr int max_planes = 3;

/// A plane is cut into cells. A patch is two by two of them, so each cell lies in four patches.
/// Patch (x, y) has cell (x, y) at its bottom right, and the outer ones hang over the border.
inline constexpr int cell_side = 4;
inline constexpr int patch_side = 2 * cell_side;

using Cell = Float4[cell_side];

CUDAVISION_HOST_DEVICE inline Size cells_in(Size size) {
  return {divide_up(size.width, cell_side), divide_up(size.height, cell_side)};
}

CUDAVISION_HOST_DEVICE inline Size grown(Size size, int by) {
  return {size.width + by, size.height + by};
}

inline Size halved(Size size) { return {divide_up(size.width, 2), divide_up(size.height, 2)}; }

struct FloatPlane {
  static constexpr int margin = 16;

  float* corner = nullptr;  ///< The top left of the margin.
  int stride = 0;
  Size size;

  static FloatPlane take(Arena& arena, Size size) {
    const int stride = round_up(size.width, patch_side) + 2 * margin;
    return {arena.take_grid<float>({stride, round_up(size.height, cell_side) + 2 * margin}).items,
            stride, size};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE float* at(int x, int y) const {
    return corner + ((y + margin) * stride + x + margin);
  }

  /// The top left of a square, which is moved if it would reach past the margin.
  [[nodiscard]] CUDAVISION_HOST_DEVICE const float* window(int x, int y, int side) const {
    return at(clamp_to(x, -margin, size.width + margin - side),
              clamp_to(y, -margin, size.height + margin - side));
  }

  /// The sample that a margin holds at `position`: cba|abcd|dcb.
  CUDAVISION_HOST_DEVICE static int mirrored(int position, int size) {
    return replicate(position < 0      ? -1 - position
                     : position < size ? position
                                       : 2 * size - 1 - position,
                     size);
  }
};

/// Luma and chroma. RGB is turned, without scaling, so that its first plane is brightness.
struct Picture {
  FloatPlane planes[max_planes];
  /// For each patch, the variance of its error as a share of one frame's noise.
  Grid<float> errors[max_planes];
  bool is_merged = false;     ///< If not, all those shares are 1, and are not stored.
  bool* is_repeat = nullptr;  ///< In the processor's memory: see repeats.h.

  static Picture take(Arena& arena, const Image& like) {
    Picture picture;
    for (int p = 0; p < plane_count(like); ++p) {
      const Size size{like.channels[p].width, like.channels[p].height};
      picture.planes[p] = FloatPlane::take(arena, size);
      picture.errors[p] = arena.take_grid<float>(grown(cells_in(size), 1));
    }
    picture.is_repeat = arena.take<bool>(1);
    return picture;
  }

  static int plane_count(const Image& image) { return min_of(image.channel_count, max_planes); }

  [[nodiscard]] CUDAVISION_HOST_DEVICE float error(int plane, int x, int y) const {
    return is_merged ? errors[plane].nearest(x, y) : 1;
  }
};

/// What the spatial filter makes: a picture, and what is to be added to it, at half size.
struct Cleaned {
  FloatPlane fine[max_planes];
  FloatPlane half[max_planes];  ///< Means of two by two samples of `fine`.
  FloatPlane corrections[max_planes];
};

}  // namespace cudavision::denoise
