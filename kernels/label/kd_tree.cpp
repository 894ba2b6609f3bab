// SPDX-License-Identifier: LGPL-2.1-or-later
// Builds the tree by median splits, and searches it depth first.
#include "kernels/label/kd_tree.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "kernels/core/parallel.h"

namespace cudavision::label {
namespace {

constexpr unsigned leaf_size = 16;
constexpr unsigned points_per_task = 4096;

double square(double value) { return value * value; }

double squared_distance(const Point& one, const Point& other) {
  return square(one.x - other.x) + square(one.y - other.y);
}

}  // namespace

double KdTree::Node::squared_distance(const Point& point) const {
  return square(std::max({min.x - point.x, point.x - max.x, 0.0})) +
         square(std::max({min.y - point.y, point.y - max.y, 0.0}));
}

KdTree::KdTree(std::span<const Point> points)
    : positions_(points.size()),
      first_leaf_(std::bit_ceil(static_cast<unsigned>(points.size()) / leaf_size)) {
  const auto count = static_cast<unsigned>(points.size());
  entries_.reserve(count);
  for (unsigned index = 0; index < count; ++index) {
    entries_.push_back({points[index], index, false});
  }
  nodes_.resize(std::size_t{2} * first_leaf_);
  nodes_[1].end = count;
  for (unsigned level = 1; level <= first_leaf_; level *= 2) {
    const auto grain = static_cast<int>(1 + points_per_task / (1 + count / level));
    parallel_for(static_cast<int>(level), grain, [&](int begin, int end) {
      for (int n = begin; n < end; ++n) {
        split(level + n);
      }
    });
  }
  for (unsigned position = 0; position < count; ++position) {
    positions_[entries_[position].index] = position;
  }
}

void KdTree::split(unsigned node) {
  Node& own = nodes_[node];
  own.remaining = own.end - own.begin;
  const std::span<Entry> entries = std::span(entries_).subspan(own.begin, own.remaining);
  Point min{HUGE_VAL, HUGE_VAL};
  Point max{-HUGE_VAL, -HUGE_VAL};
  for (const Entry& entry : entries) {
    min = {std::min(min.x, entry.point.x), std::min(min.y, entry.point.y)};
    max = {std::max(max.x, entry.point.x), std::max(max.y, entry.point.y)};
  }
  own.min = min;
  own.max = max;
  if (node >= first_leaf_) {
    return;
  }
  const auto axis = max.x - min.x > max.y - min.y ? &Point::x : &Point::y;
  const unsigned half = own.remaining / 2;
  std::ranges::nth_element(entries, entries.begin() + half, {},
                           [axis](const Entry& entry) { return entry.point.*axis; });
  Node* const children = &nodes_[std::size_t{2} * node];
  children[0].begin = own.begin;
  children[0].end = children[1].begin = own.begin + half;
  children[1].end = own.end;
}

std::optional<KdTree::Found> KdTree::nearest(const Circle& around, const Circle& within) const {
  std::optional<Found> found;
  double bound = std::nextafter(square(around.radius), HUGE_VAL);
  const double squared_radius = square(within.radius);
  std::array<unsigned, 32> pending{1};
  for (std::size_t depth = 1; depth > 0;) {
    const unsigned n = pending[--depth];
    const Node& node = nodes_[n];
    if (node.remaining == 0 || node.squared_distance(around.centre) >= bound ||
        node.squared_distance(within.centre) > squared_radius) {
      continue;
    }
    if (n < first_leaf_) {
      const unsigned child = 2 * n;
      const bool first_is_nearer = nodes_[child].squared_distance(around.centre) <=
                                   nodes_[child + 1].squared_distance(around.centre);
      pending[depth++] = first_is_nearer ? child + 1 : child;
      pending[depth++] = first_is_nearer ? child : child + 1;
      continue;
    }
    for (const Entry& entry : std::span(entries_).subspan(node.begin, node.end - node.begin)) {
      const double distance = squared_distance(entry.point, around.centre);
      if (distance < bound && !entry.removed &&
          squared_distance(entry.point, within.centre) <= squared_radius) {
        found = {entry.index, bound = distance};
      }
    }
  }
  return found;
}

bool KdTree::remove(unsigned index) {
  const unsigned position = positions_[index];
  if (entries_[position].removed) {
    return false;
  }
  entries_[position].removed = true;
  for (std::size_t n = 1;; n = position < nodes_[2 * n].end ? 2 * n : 2 * n + 1) {
    --nodes_[n].remaining;
    if (n >= first_leaf_) {
      return true;
    }
  }
}

}  // namespace cudavision::label
