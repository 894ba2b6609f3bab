// SPDX-License-Identifier: LGPL-2.1-or-later
// Binning: which primitives may touch each tile of the picture. Each column of tiles and each row
// has a bit for each primitive, set if its bounding box overlaps them. A tile's primitives are the
// AND of its two masks, in their order, with no list to sort and none that could overflow.
#pragma once

#include "kernels/draw/primitive.h"

namespace cudavision::draw {

inline constexpr int tile_bits = 5;
inline constexpr int tile_size = 1 << tile_bits;

/// A bounding box, both ends included.
struct Bounds {
  /// The pixels around a primitive, clipped to `area`.
  CUDAVISION_HOST_DEVICE Bounds(const Primitive& primitive, const Rect& area) {
    const FixedPoint from = primitive.from;
    const FixedPoint to = primitive.to;
    const int margin = primitive.max_distance();
    left = max_of((min_of(from.x, to.x) - margin) >> subpixel_bits, area.x);
    top = max_of((min_of(from.y, to.y) - margin) >> subpixel_bits, area.y);
    right = min_of((max_of(from.x, to.x) + margin) >> subpixel_bits, area.x + area.width - 1);
    bottom = min_of((max_of(from.y, to.y) + margin) >> subpixel_bits, area.y + area.height - 1);
  }

  CUDAVISION_HOST_DEVICE Bounds(int left, int top, int right, int bottom)
      : left(left), top(top), right(right), bottom(bottom) {}

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool empty() const { return left > right || top > bottom; }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Bounds in_tiles() const {
    return {left >> tile_bits, top >> tile_bits, right >> tile_bits, bottom >> tile_bits};
  }

  int left;
  int top;
  int right;
  int bottom;
};

struct TileMasks {
  using Word = std::uint64_t;
  static constexpr int word_bits = 64;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Word* of_column(int column) const {
    return words + std::ptrdiff_t{column} * word_count;
  }
  [[nodiscard]] CUDAVISION_HOST_DEVICE Word* of_row(int row) const {
    return of_column(columns + row);
  }
  [[nodiscard]] std::size_t total_words() const {
    return static_cast<std::size_t>(columns + rows) * word_count;
  }

  Word* words;
  int word_count;  ///< Of one mask.
  int columns;
  int rows;
};

}  // namespace cudavision::draw
