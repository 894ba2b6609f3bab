// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/draw/tiles.h"

#include <algorithm>
#include <string>
#include <utility>

#include "kernels/core/error.h"

namespace cudavision::draw {
namespace {

constexpr int tile_subpixels = tile_size * subpixels;
constexpr int half_diagonal = tile_subpixels * 5 / 7;
constexpr std::size_t max_touches = std::size_t{1} << 27;

int centre_of(int tile) { return tile * tile_subpixels + (tile_subpixels - subpixels) / 2; }

void for_each_tile(const Primitive& primitive, const Bounds& bounds, const auto& visit) {
  const int first = bounds.left / tile_size;
  const int last = bounds.right / tile_size;
  for (int row = bounds.top / tile_size; row <= bounds.bottom / tile_size; ++row) {
    for (int column = first; column <= last; ++column) {
      const int gap = last - first < 2 ? 0
                                       : primitive.clearance({centre_of(column), centre_of(row)}) -
                                             half_diagonal;
      if (gap <= 0) {
        visit(column, row);
      } else {
        column += gap / tile_subpixels;
      }
    }
  }
}

}  // namespace

Bounds::Bounds(const Primitive& primitive, const Rect& area) {
  const auto [least_x, most_x] = std::minmax(primitive.from.x, primitive.to.x);
  const auto [least_y, most_y] = std::minmax(primitive.from.y, primitive.to.y);
  left = std::max((least_x - primitive.reach()) >> subpixel_bits, area.x);
  top = std::max((least_y - primitive.reach()) >> subpixel_bits, area.y);
  right = std::min((most_x + primitive.reach()) >> subpixel_bits, area.x + area.width - 1);
  bottom = std::min((most_y + primitive.reach()) >> subpixel_bits, area.y + area.height - 1);
}

void Tiling::sort(std::span<const Primitive> primitives, int width, int height) {
  const int across = divide_up(width, tile_size);
  const int down = divide_up(height, tile_size);
  places_.assign(static_cast<std::size_t>(across) * down, 0);
  touches_.clear();
  for (std::uint32_t index = 0; index < primitives.size(); ++index) {
    const Bounds bounds(primitives[index], {0, 0, width, height});
    if (bounds.left > bounds.right || bounds.top > bounds.bottom) {
      continue;
    }
    for_each_tile(primitives[index], bounds, [&](int column, int row) {
      const std::uint32_t tile = row * across + column;
      touches_.push_back({tile, index});
      ++places_[tile];
    });
    if (touches_.size() > max_touches) {
      throw Error(Error::Kind::input,
                  "A frame has too much to draw: " + std::to_string(primitives.size()) +
                      " shapes touch more than 2^27 tiles");
    }
  }

  // Each tile's count becomes the place of its next entry.
  tiles_.clear();
  std::uint32_t end = 0;
  for (int tile = 0; tile < across * down; ++tile) {
    if (const std::uint32_t count = std::exchange(places_[tile], end); count > 0) {
      tiles_.push_back({tile % across * tile_size, tile / across * tile_size, end, end + count});
      end += count;
    }
  }
  entries_.resize(end);
  for (const Touch& touch : touches_) {
    entries_[places_[touch.tile]++] = touch.primitive;
  }
}

}  // namespace cudavision::draw
