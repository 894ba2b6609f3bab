// SPDX-License-Identifier: LGPL-2.1-or-later
// Sorts primitives by the tiles of the picture that they touch, so that the work of painting grows
// with what is painted, and each pixel meets its primitives in their order.
#pragma once

#include <span>
#include <vector>

#include "kernels/draw/primitive.h"

namespace cudavision::draw {

inline constexpr int tile_size = 32;

struct Tile {
  int left;
  int top;
  /// Its part of the entries.
  std::uint32_t begin;
  std::uint32_t end;
};

/// The pixels around a primitive, both ends included, clipped to `area`.
struct Bounds {
  Bounds(const Primitive& primitive, const Rect& area);

  int left;
  int top;
  int right;
  int bottom;
};

class Tiling {
 public:
  void sort(std::span<const Primitive> primitives, int width, int height);

  /// Only those that something touches.
  [[nodiscard]] std::span<const Tile> tiles() const { return tiles_; }
  /// Indices of primitives.
  [[nodiscard]] std::span<const std::uint32_t> entries() const { return entries_; }

 private:
  struct Touch {
    std::uint32_t tile;
    std::uint32_t primitive;
  };

  std::vector<Touch> touches_;
  std::vector<std::uint32_t> places_;
  std::vector<Tile> tiles_;
  std::vector<std::uint32_t> entries_;
};

}  // namespace cudavision::draw
