// SPDX-License-Identifier: LGPL-2.1-or-later
// A colour map is a mesh of triangles between the points of a grid, where they are now. It is
// shaded into a plane of levels, one for each patch, which then tint the picture. All is in
// integers, so that every processor paints the same picture.
#pragma once

#include <climits>

#include "kernels/draw/patch.h"
#include "kernels/draw/style.h"

namespace cudavision::draw {

/// Levels run from 1 up to this. 0 stands for no value.
inline constexpr int top_level = 16 * palette_size - 1;

CUDAVISION_HOST_DEVICE constexpr int palette_index(unsigned level) {
  return static_cast<int>(level / 16);
}

/// For a level above 0.
CUDAVISION_HOST_DEVICE inline void tint(Patch& patch, const Ink* palette, unsigned level) {
  constexpr unsigned opacity_in_sixteenths = 12;
  patch.tint(palette[palette_index(level)], opacity_in_sixteenths);
}

struct Node {
  FixedPoint position;
  int level;
};

/// A node in eight bytes, since nodes are most of what a map sends to the GPU. Each word holds a
/// coordinate above half of the level.
class alignas(8) PackedNode {
 public:
  /// In pixels, either way. It also keeps the mesh's arithmetic in range.
  static constexpr int max_coordinate = 1 << 20;

  explicit PackedNode(const Node& node)
      : x_(node.position.x * half | node.level >> half_bits),
        y_(node.position.y * half | (node.level & (half - 1))) {}

  [[nodiscard]] CUDAVISION_HOST_DEVICE Node unpacked() const {
    return {{x_ >> half_bits, y_ >> half_bits}, (x_ & (half - 1)) << half_bits | (y_ & (half - 1))};
  }

 private:
  static constexpr int half_bits = 6;
  static constexpr int half = 1 << half_bits;
  static_assert(top_level < half * half && max_coordinate * subpixels < INT_MAX / half);

  int x_;
  int y_;
};

struct LevelPlane {
  unsigned* levels;
  int width;
  int height;

  /// Where triangles overlap the highest level wins, in whatever order they come.
  CUDAVISION_HOST_DEVICE void raise(int column, int row, unsigned level) const {
    unsigned* const target = levels + row * width + column;
#ifdef __CUDA_ARCH__
    atomicMax(target, level);
#else
    unsigned seen = 0;
    while (seen < level && !__atomic_compare_exchange_n(target, &seen, level, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
#endif
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned at(int column, int row) const {
    return levels[row * width + column];
  }
};

/// Which columns and rows of a cell a call shades, so that several threads can share it.
struct Share {
  int first_column = 0;
  int column_stride = 1;
  int first_row = 0;
  int row_stride = 1;
};

struct Mesh {
  std::size_t first_node;
  int columns;
  int cell_count;
  /// The grid's step. Of both axes the larger, and at most that of the largest frame.
  int step;

  [[nodiscard]] int patches_across_cell() const { return divide_up(step, 1 << patch_bits); }

  /// A cell with one corner missing keeps the triangle between the others.
  CUDAVISION_HOST_DEVICE void shade(const PackedNode* nodes, int cell, Share share,
                                    const LevelPlane& plane) const {
    const PackedNode* const upper = nodes + first_node + cell + cell / (columns - 1);
    const Node top_left = upper[0].unpacked();
    const Node top_right = upper[1].unpacked();
    const Node bottom_left = upper[columns].unpacked();
    const Node bottom_right = upper[columns + 1].unpacked();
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
      const int low = min_of(a, min_of(b, c)) - subpixels / 2;
      const int high = max_of(a, max_of(b, c)) - subpixels / 2;
      length = high - low;
      first = max_of(-(-low >> patch_bits), 0);
      last = min_of(high >> patch_bits, patches - 1);
    }

    int length;
    int first;
    int last;
  };

  /// Twice the area of a triangle whose corners run clockwise.
  template <class Integer>
  CUDAVISION_HOST_DEVICE static Integer area_of(FixedPoint a, FixedPoint b, FixedPoint c) {
    return Integer{b.x - a.x} * (c.y - a.y) - Integer{b.y - a.y} * (c.x - a.x);
  }

  CUDAVISION_HOST_DEVICE void shade_triangle(Node a, Node b, Node c, Share share,
                                             const LevelPlane& plane) const {
    // Material neither turns over nor stretches this much: such a triangle has a false match.
    constexpr int max_stretch = 8;
    // Twice a triangle's area is at most the square of its extent.
    constexpr int max_length_for_int = 720;
    static_assert(max_length_for_int * max_length_for_int < INT_MAX / top_level);
    const Extent across(a.position.x, b.position.x, c.position.x, plane.width);
    const Extent down(a.position.y, b.position.y, c.position.y, plane.height);
    const int length = max_of(across.length, down.length);
    if (a.level == 0 || b.level == 0 || c.level == 0 || length > max_stretch * step) {
      return;
    }
    if (length <= max_length_for_int) {
      rasterise<int>(a, b, c, across, down, share, plane);
    } else {
      rasterise<std::int64_t>(a, b, c, across, down, share, plane);
    }
  }

  /// Steps the edge functions, which are the corners' barycentric weights, down each column.
  template <class Integer>
  CUDAVISION_HOST_DEVICE static void rasterise(Node a, Node b, Node c, const Extent& across,
                                               const Extent& down, Share share,
                                               const LevelPlane& plane) {
    const auto area = area_of<Integer>(a.position, b.position, c.position);
    const int first_row = down.first + share.first_row;
    if (area <= 0 || first_row > down.last) {
      return;
    }
    const float reciprocal = 1 / static_cast<float>(area);
    const Integer row_step = Integer{share.row_stride} << patch_bits;
    const Integer a_step = (c.position.x - b.position.x) * row_step;
    const Integer b_step = (a.position.x - c.position.x) * row_step;
    for (int column = across.first + share.first_column; column <= across.last;
         column += share.column_stride) {
      const FixedPoint top = Patch::centre(column * Patch::size, first_row * Patch::size);
      auto of_a = area_of<Integer>(b.position, c.position, top);
      auto of_b = area_of<Integer>(c.position, a.position, top);
      for (int row = first_row; row <= down.last; row += share.row_stride) {
        const Integer of_c = area - of_a - of_b;
        if ((of_a | of_b | of_c) >= 0) {
          // The quotient rounded down. Its estimate is that or one more.
          const Integer sum = of_a * a.level + of_b * b.level + of_c * c.level;
          const auto level = static_cast<int>(static_cast<float>(sum) * reciprocal + 0.25F);
          plane.raise(column, row, level * area > sum ? level - 1 : level);
        }
        of_a += a_step;
        of_b += b_step;
      }
    }
  }
};

}  // namespace cudavision::draw
