// SPDX-License-Identifier: LGPL-2.1-or-later
// Nearest-neighbour search, for matching tracks to regions.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/label/label.h"

namespace cudavision::label {

struct Circle {
  Point centre;
  double radius = 0;
};

/// A k-d tree, from which points can be removed.
class KdTree {
 public:
  struct Found {
    unsigned index;  ///< Among the points that the tree was built from.
    double squared_distance;
  };

  explicit KdTree(std::span<const Point> points);

  /// The remaining point in both circles that is nearest to the centre of `around`.
  [[nodiscard]] std::optional<Found> nearest(const Circle& around, const Circle& within) const;

  /// Returns whether the point was still there.
  bool remove(unsigned index);

 private:
  struct Entry {
    Point point;
    unsigned index;
    bool removed;
  };

  /// The children of node n are 2n and 2n + 1, and have half of its entries each.
  struct Node {
    Point min;
    Point max;
    unsigned begin = 0;
    unsigned end = 0;
    unsigned remaining = 0;

    [[nodiscard]] double squared_distance(const Point& point) const;
  };

  void split(unsigned node);

  std::vector<Entry> entries_;
  std::vector<unsigned> positions_;  ///< Of each point in `entries_`.
  std::vector<Node> nodes_;
  unsigned first_leaf_;
};

}  // namespace cudavision::label
