// SPDX-License-Identifier: LGPL-2.1-or-later
// The shape of a block's tile, and of the cells around it.
#pragma once

namespace cudavision::meanshift {

inline constexpr int tile_width = 64;
inline constexpr int tile_height = 32;
inline constexpr int tile_pixels = tile_width * tile_height;

/// The cells that a block keeps in shared memory: the windows of all positions within `drift` of
/// its tile. A negative `drift` leaves some of the tile's own windows out.
struct Patch {
  __host__ __device__ constexpr Patch(int drift, int radius)
      : drift(drift),
        radius(radius),
        width(tile_width + 2 * (drift + radius)),
        height(tile_height + 2 * (drift + radius)),
        pitch(width + 1) {}

  /// Paths in photographs seldom go farther than twice the radius. Those that leave the patch read
  /// the packed frame, which is slower.
  __host__ __device__ static constexpr Patch usual(int radius) { return {2 * radius, radius}; }

  // These take positions counted from the tile's corner.
  [[nodiscard]] __device__ int window_start(int x, int y) const {
    return (y + drift) * pitch + x + drift;
  }
  [[nodiscard]] __device__ bool holds_window(int x, int y) const {
    return min(x, y) >= -drift && max(x - tile_width, y - tile_height) < drift;
  }

  int drift;
  int radius;
  int width;
  int height;
  int pitch;  ///< Odd, so that the paths along a vertical edge ask for different lanes.
};

}  // namespace cudavision::meanshift
