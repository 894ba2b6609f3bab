// SPDX-License-Identifier: LGPL-2.1-or-later
// A colour map is a mesh of triangles between the points of a grid, where they are now. It is
// shaded into a plane of levels, one for each patch, which then tint the picture. All is in
// integers, so that every processor paints the same picture.
#pragma once

#include "kernels/draw/patch.h"

namespace cudavision::draw {

inline constexpr int palette_size = 256;

/// Levels run from 1 up to this. 0 stands for no value.
inline constexpr int top_level = 16 * palette_size - 1;

CUDAVISION_HOST_DEVICE constexpr int palette_index(unsigned level) {
  return static_cast<int>(level / 16);
}

CUDAVISION_HOST_DEVICE inline int smaller(int one, int other) { return one < other ? one : other; }

struct Node {
  Point place;
  int level;
};

struct LevelPlane {
  unsigned* levels;
  int width;
  int height;

  /// Where triangles overlap the highest level wins, in whatever order they come.
  CUDAVISION_HOST_DEVICE void raise(int column, int row, unsigned level) const {
    unsigned* const at = levels + row * width + column;
#ifdef __CUDA_ARCH__
    atomicMax(at, level);
#else
    unsigned seen = 0;
    while (seen < level && !__atomic_compare_exchange_n(at, &seen, level, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED)) {
    }
#endif
  }

  CUDAVISION_HOST_DEVICE void tint(const Image& image, const Ink* palette, int column,
                                   int row) const {
    constexpr unsigned opacity_in_sixteenths = 12;
    if (const unsigned level = levels[row * width + column]; level > 0) {
      Patch patch;
      patch.load(image, column * Patch::size, row * Patch::size);
      patch.tint(palette[palette_index(level)], opacity_in_sixteenths);
      patch.store(image, column * Patch::size, row * Patch::size);
    }
  }
};

/// Which rows of a cell a call shades, so that several threads can share it.
struct Share {
  int first = 0;
  int stride = 1;
};

struct Mesh {
  std::size_t first_node;
  std::size_t columns;
  std::size_t cell_count;
  /// The grid's step. Of both axes the larger, and at most that of the largest frame.
  int step;

  [[nodiscard]] int patches_across_cell() const { return divide_up(step, 1 << patch_bits); }

  /// A cell with one corner missing keeps the triangle between the others.
  CUDAVISION_HOST_DEVICE void shade(const Node* nodes, std::size_t cell, Share share,
                                    const LevelPlane& plane) const {
    const Node* const upper = nodes + first_node + cell + cell / (columns - 1);
    const Node top_left = upper[0];
    const Node top_right = upper[1];
    const Node bottom_left = upper[columns];
    const Node bottom_right = upper[columns + 1];
    const bool falling = top_left.level > 0 && bottom_right.level > 0;
    shade_triangle(top_left, top_right, falling ? bottom_right : bottom_left, share, plane);
    shade_triangle(falling ? top_left : top_right, bottom_right, bottom_left, share, plane);
  }

 private:
  static constexpr int patch_bits = subpixel_bits + 1;
  static_assert(1 << patch_bits == Patch::size * subpixels);

  /// The patches whose centres lie between three coordinates, both ends included.
  struct Extent {
    CUDAVISION_HOST_DEVICE Extent(int a, int b, int c, int patches) {
      const int least = smaller(a, smaller(b, c)) - subpixels / 2;
      const int most = larger(a, larger(b, c)) - subpixels / 2;
      length = most - least;
      first = larger(-(-least >> patch_bits), 0);
      last = smaller(most >> patch_bits, patches - 1);
    }

    int length;
    int first;
    int last;
  };

  /// Twice the area of a triangle whose corners run clockwise.
  CUDAVISION_HOST_DEVICE static std::int64_t area_of(Point a, Point b, Point c) {
    return std::int64_t{b.x - a.x} * (c.y - a.y) - std::int64_t{b.y - a.y} * (c.x - a.x);
  }

  CUDAVISION_HOST_DEVICE void shade_triangle(Node a, Node b, Node c, Share share,
                                             const LevelPlane& plane) const {
    // Material neither turns over nor stretches this much: such a triangle has a false match.
    constexpr int most_stretch = 8;
    const Extent across(a.place.x, b.place.x, c.place.x, plane.width);
    const Extent down(a.place.y, b.place.y, c.place.y, plane.height);
    const std::int64_t area = area_of(a.place, b.place, c.place);
    if (a.level == 0 || b.level == 0 || c.level == 0 || area <= 0 ||
        larger(across.length, down.length) > most_stretch * step) {
      return;
    }
    for (int row = down.first + share.first; row <= down.last; row += share.stride) {
      for (int column = across.first; column <= across.last; ++column) {
        const Point centre = Patch::centre(column * Patch::size, row * Patch::size);
        const std::int64_t of_a = area_of(b.place, c.place, centre);
        const std::int64_t of_b = area_of(c.place, a.place, centre);
        const std::int64_t of_c = area - of_a - of_b;
        if (of_a >= 0 && of_b >= 0 && of_c >= 0) {
          const std::int64_t sum = of_a * a.level + of_b * b.level + of_c * c.level;
          plane.raise(column, row, static_cast<unsigned>(sum / area));
        }
      }
    }
  }
};

}  // namespace cudavision::draw
