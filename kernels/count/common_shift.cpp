// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/count/common_shift.h"

#include <vector>

namespace cudavision::count {
namespace {

/// Stops counting at `enough`.
std::size_t unexplained_by(const Point& shift, std::span<const Box> before, const PointGrid& now,
                           std::size_t index_count, const Box& bounds, std::size_t enough) {
  std::size_t unexplained = 0;
  std::vector<bool> is_explained(index_count);
  for (const Box& box : before) {
    const Point moved = centre_of({box.x + shift.x, box.y + shift.y, box.width, box.height});
    const double slack = std::max({box.width / 2, box.height / 2, 1.5});
    bool is_found = false;
    now.for_each_near(moved, {slack, slack}, [&](const PointGrid::Entry& entry) {
      is_explained[entry.index] = is_found = true;
    });
    if (!is_found && contains(bounds, moved) && ++unexplained >= enough) {
      return unexplained;
    }
  }
  return unexplained + std::ranges::count_if(now.entries(), [&](const PointGrid::Entry& entry) {
           return !is_explained[entry.index] &&
                  contains(bounds, {entry.point.x - shift.x, entry.point.y - shift.y});
         });
}

}  // namespace

std::optional<Point> common_shift(std::span<const Box> before, const PointGrid& now,
                                  std::size_t index_count, const Box& bounds, double reach) {
  constexpr std::size_t tried = 6;
  if (before.empty()) {
    return std::nullopt;
  }
  // The one nearest to the middle is the least likely to have left, or to be cut.
  const Point from = centre_of(std::ranges::min(before, {}, [&](const Box& box) {
    return squared_distance(centre_of(box), centre_of(bounds));
  }));
  std::vector<Point> shifts;
  now.for_each_near(from, {reach, reach}, [&](const PointGrid::Entry& entry) {
    shifts.push_back({entry.point.x - from.x, entry.point.y - from.y});
  });
  std::ranges::stable_sort(shifts, {}, [](const Point& shift) { return distance(shift, {}); });
  shifts.resize(std::min(shifts.size(), tried));

  std::optional<Point> best;
  std::size_t fewest = (before.size() + now.entries().size()) / 4 + 1;
  for (const Point& shift : shifts) {
    if (fewest == 0 || distance(shift, {}) > reach) {
      break;
    }
    if (const std::size_t count = unexplained_by(shift, before, now, index_count, bounds, fewest);
        count < fewest) {
      fewest = count;
      best = shift;
    }
  }
  return best;
}

}  // namespace cudavision::count
