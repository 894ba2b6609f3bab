// SPDX-License-Identifier: LGPL-2.1-or-later
// A region's convex hull, from the top and the bottom of each of its columns, and what rotating
// calipers find on it.
//
// The hull is two chains from left to right. Each is made by Andrew's monotone chain ("Another
// efficient algorithm for convex hulls in two dimensions", Information Processing Letters 9(5),
// 1979): first of short stretches, which then merge in a tree. The least rectangle lies along an
// edge (Freeman and Shapira, Communications of the ACM 18(7), 1975). Each edge finds its own by
// bisection, so that a group of threads can share them.
#pragma once

#include "kernels/core/minmax.h"
#include "kernels/label/measures.h"

#include <cstdint>

namespace cudavision::label {

/// `x` counts from the region's left edge. `y` points outwards, so it is negated in the top chain.
struct alignas(4) Corner {
  std::int16_t x;
  std::int16_t y;
};

/// Concave in `y`.
struct Chain {
  Corner* corners;
  int size;

  CUDAVISION_HOST_DEVICE void append(Corner next) {
    for (; size >= 2; --size) {
      const Corner before = corners[size - 2];
      const Corner last = corners[size - 1];
      if ((last.y - before.y) * (next.x - last.x) > (next.y - last.y) * (last.x - before.x)) {
        break;
      }
    }
    corners[size++] = next;
  }

  /// The index of a corner that lies farthest in a direction whose `y` is not negative.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int farthest(int x, int y) const {
    int low = 0;
    for (int high = size - 1; low < high;) {
      const int middle = (low + high) / 2;
      if (along(middle + 1, x, y) > along(middle, x, y)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE int along(int index, int x, int y) const {
    const Corner corner = corners[index];
    return corner.x * x + corner.y * y;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE int reach(int x, int y) const {
    return along(farthest(x, y), x, y);
  }
};

/// One region's share of the working memory. Each array has 2 (`width` + 1) entries.
struct Outline {
  /// Keeps the top chain's `y` positive while it is being raised from 0.
  static constexpr int bias = 1 << 15;

  int width;
  const unsigned* extents;  ///< For each column, the biased `y` of its top and of its bottom.
  Corner* corners;
  std::uint16_t* sizes;  ///< Of each stretch's chain, at the place of its first corner.
};

/// Adds what other edges gave. `Hull{}` is that of no edge. Of two rectangles with the same area
/// the narrower wins, so that a mirror image has the same sides.
CUDAVISION_HOST_DEVICE inline void merge(Hull& hull, const Hull& other) {
  const auto over_edge = [](const Hull& of, unsigned side) {
    return static_cast<double>(std::uint64_t{of.short_side} * side) / of.edge_squared;
  };
  bool is_better = hull.edge_squared == 0;
  if (!is_better && other.edge_squared != 0) {
    const double area = over_edge(hull, hull.long_side);
    const double other_area = over_edge(other, other.long_side);
    const double breadth = over_edge(hull, hull.short_side);
    const double other_breadth = over_edge(other, other.short_side);
    is_better = other_area != area         ? other_area < area
                : other_breadth != breadth ? other_breadth < breadth
                                           : other.edge_squared < hull.edge_squared;
  }
  if (is_better) {
    hull.long_side = other.long_side;
    hull.short_side = other.short_side;
    hull.edge_squared = other.edge_squared;
  }
  hull.twice_area += other.twice_area;
  hull.diameter_squared = max_of(hull.diameter_squared, other.diameter_squared);
}

/// The upright edges at the two ends are in neither chain. They add nothing: a level edge gives the
/// same rectangle, and the diameter is found from a second edge too.
CUDAVISION_HOST_DEVICE inline Hull measure_edge(const Chain& own, const Chain& opposite, int edge) {
  const Corner from = own.corners[edge];
  const Corner to = own.corners[edge + 1];
  const int dx = to.x - from.x;
  const int dy = to.y - from.y;
  const int far = opposite.farthest(dy, dx);
  const int across = opposite.along(far, dy, dx) + own.along(edge, -dy, dx);
  const int sign = dy >= 0 ? 1 : -1;
  const int along = own.reach(sign * dx, sign * dy) + opposite.reach(-sign * dx, sign * dy);
  // The next corner is as far if the two edges are parallel.
  int diameter_squared = 0;
  for (int n = 0; n < 4; ++n) {
    const Corner one = n < 2 ? from : to;
    const Corner other = opposite.corners[min_of(far + n % 2, opposite.size - 1)];
    diameter_squared = max_of(diameter_squared, (one.x - other.x) * (one.x - other.x) +
                                                    (one.y + other.y) * (one.y + other.y));
  }
  return {static_cast<unsigned>(dx * (from.y + to.y)), static_cast<unsigned>(diameter_squared),
          static_cast<unsigned>(max_of(along, across)),
          static_cast<unsigned>(min_of(along, across)), static_cast<unsigned>(dx * dx + dy * dy)};
}

/// Gives each member of a group (core/group.h) its part of the result, to be merged.
template <class Group>
CUDAVISION_HOST_DEVICE Hull measure_hull(const Group& group, const Outline& outline) {
  constexpr int first_span = 8;
  constexpr int branches = 4;
  const int count = outline.width + 1;
  // Even tasks have the top chain, and odd ones the bottom chain.
  for (int task = group.rank(); task / 2 * first_span < count; task += group.size()) {
    const int side = task % 2;
    const int first = task / 2 * first_span;
    unsigned extents[first_span + 1];
    CUDAVISION_DEVICE_UNROLL
    for (int n = 0; n <= first_span; ++n) {
      extents[n] = outline.extents[2 * clamp_to(first + n - 1, 0, outline.width - 1) + side];
    }
    Chain chain{outline.corners + side * count + first, 0};
    CUDAVISION_DEVICE_UNROLL
    for (int n = 0; n < first_span; ++n) {
      if (first + n < count) {
        chain.append(
            {static_cast<std::int16_t>(first + n),
             static_cast<std::int16_t>(max_of(extents[n], extents[n + 1]) - Outline::bias)});
      }
    }
    outline.sizes[side * count + first] = chain.size;
  }
  group.sync();

  for (int span = first_span; span < count; span *= branches) {
    for (int task = group.rank(); task / 2 * span * branches < count; task += group.size()) {
      Corner* const corners = outline.corners + task % 2 * count;
      std::uint16_t* const sizes = outline.sizes + task % 2 * count;
      const int first = task / 2 * span * branches;
      Chain chain{corners + first, sizes[first]};
      for (int next = first + span; next < min_of(first + span * branches, count); next += span) {
        for (int n = next, end = next + sizes[next]; n < end; ++n) {
          chain.append(corners[n]);
        }
      }
      sizes[first] = chain.size;
    }
    group.sync();
  }

  const auto chain_at = [&](int first) {
    return Chain{outline.corners + first, outline.sizes[first]};
  };
  const int top_edges = chain_at(0).size - 1;
  const int edges = top_edges + chain_at(count).size - 1;
  Hull hull{};
  for (int edge = group.rank(); edge < edges; edge += group.size()) {
    const bool is_top = edge < top_edges;
    const int side = is_top ? 0 : count;
    merge(hull,
          measure_edge(chain_at(side), chain_at(count - side), is_top ? edge : edge - top_edges));
  }
  return hull;
}

}  // namespace cudavision::label
