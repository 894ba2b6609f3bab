// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/dic/neighbours.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "kernels/core/parallel.h"
#include "kernels/dic/point.h"

namespace cudavision::dic {
namespace {

constexpr std::array<std::array<int, 2>, Neighbours::directions> directions{
    {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};

/// In subsets, along the longer axis.
constexpr double independent_distance = 0.9;

/// A k-d tree, stored as nested medians.
class PointTree {
 public:
  explicit PointTree(std::span<const Point> points) : points_(points), order_(points.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    build(order_, false);
  }

  /// -1 if there is no point but `left_out`.
  [[nodiscard]] int nearest(const Point& target, int left_out) const {
    Search search{target, left_out};
    visit(order_, false, search);
    return search.best;
  }

 private:
  struct Search {
    Point target;
    int left_out;
    int best = -1;
    double squared_distance = INFINITY;
  };

  void build(std::span<int> node, bool by_y) {
    if (node.size() > 1) {
      const std::size_t middle = node.size() / 2;
      std::ranges::nth_element(node, node.begin() + middle, {},
                               [&](int n) { return by_y ? points_[n].y : points_[n].x; });
      build(node.first(middle), !by_y);
      build(node.subspan(middle + 1), !by_y);
    }
  }

  /// `gap` is how far the target is from the node's box.
  void visit(std::span<const int> node, bool by_y, Search& search, Point gap = {}) const {
    if (node.empty() || gap.x * gap.x + gap.y * gap.y >= search.squared_distance) {
      return;
    }
    const std::size_t middle = node.size() / 2;
    const double dx = search.target.x - points_[node[middle]].x;
    const double dy = search.target.y - points_[node[middle]].y;
    if (dx * dx + dy * dy < search.squared_distance && node[middle] != search.left_out) {
      search.squared_distance = dx * dx + dy * dy;
      search.best = node[middle];
    }
    const std::array halves{node.first(middle), node.subspan(middle + 1)};
    const bool is_beyond = (by_y ? dy : dx) > 0;
    visit(halves[is_beyond ? 1 : 0], !by_y, search, gap);
    visit(halves[is_beyond ? 0 : 1], !by_y, search, by_y ? Point{gap.x, dy} : Point{dx, gap.y});
  }

  std::span<const Point> points_;
  std::vector<int> order_;
};

int in_grid(const Layout& layout, int index, int slot) {
  const Grid& grid = layout.grid;
  const int reach =
      slot < Neighbours::directions
          ? 1
          : static_cast<int>(std::ceil(independent_distance * layout.subset / grid.step));
  const auto [dx, dy] = directions[slot % Neighbours::directions];
  const int column = index % grid.columns + reach * dx;
  const int row = index / grid.columns + reach * dy;
  const bool exists = column >= 0 && column < grid.columns && row >= 0 && row < grid.rows;
  return exists ? row * grid.columns + column : -1;
}

Neighbours among_chosen(const Layout& layout, const PointTree& tree, int index) {
  Neighbours found;
  std::ranges::fill(found.of, -1);
  const Point& own = layout.chosen[index];
  const int nearest = tree.nearest(own, index);
  const auto distance_to = [&](int other) {
    return std::max(std::abs(layout.chosen[other].x - own.x),
                    std::abs(layout.chosen[other].y - own.y));
  };
  for (int slot = 0; nearest >= 0 && slot < Neighbours::slots; ++slot) {
    const bool is_far = slot >= Neighbours::directions;
    const double reach = std::max(distance_to(nearest), is_far ? 1.2 * layout.subset : 0);
    const auto [dx, dy] = directions[slot % Neighbours::directions];
    const int other = tree.nearest({own.x + reach * dx, own.y + reach * dy}, index);
    const std::span alike(found.of + (is_far ? Neighbours::directions : 0), Neighbours::directions);
    if (std::ranges::count(alike, other) == 0 &&
        (!is_far || distance_to(other) >= independent_distance * layout.subset)) {
      found.of[slot] = other;
    }
  }
  return found;
}

}  // namespace

std::vector<Neighbours> find_neighbours(const Layout& layout, const imgproc::ClearanceMap& region) {
  std::vector<Neighbours> all(layout.count());
  const PointTree tree(layout.chosen);
  for_each_index(static_cast<int>(all.size()), 256, [&](int index) {
    Neighbours& own = all[index];
    if (layout.grid.step == 0) {
      own = among_chosen(layout, tree, index);
    }
    const Point origin = layout.position(index);
    for (int slot = 0; int& other : own.of) {
      if (layout.grid.step > 0) {
        other = in_grid(layout, index, slot++);
      }
      if (other >= 0) {
        const Vector2 step = step_between(origin, layout.position(other));
        other = region.is_clear(origin.x, origin.y, step.x, step.y) ? other : -1;
      }
    }
  });
  return all;
}

}  // namespace cudavision::dic
