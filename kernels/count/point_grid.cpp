// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/count/point_grid.h"

#include <numeric>
#include <tuple>

namespace cudavision::count {

void PointGrid::assign(std::span<const Entry> entries) {
  origin_ = entries.empty() ? Point{} : entries[0].point;
  Point end = origin_;
  for (const auto& [point, index] : entries) {
    origin_ = {std::min(origin_.x, point.x), std::min(origin_.y, point.y)};
    end = {std::max(end.x, point.x), std::max(end.y, point.y)};
  }
  const double width = end.x - origin_.x;
  const double height = end.y - origin_.y;
  const double count = std::max(static_cast<double>(entries.size()), 1.0);
  cell_size_ = std::max({std::sqrt(width * height / count), std::max(width, height) / count, 1.0});
  cells_per_pixel_ = 1 / cell_size_;
  columns_ = static_cast<int>(width * cells_per_pixel_) + 1;
  rows_ = static_cast<int>(height * cells_per_pixel_) + 1;

  // A counting sort, which fills each cell from its end.
  const auto cell = [&](const Point& point) {
    return row_of(point.y) * columns_ + column_of(point.x);
  };
  starts_.assign(static_cast<std::size_t>(columns_) * rows_ + 1, 0);
  for (const Entry& entry : entries) {
    ++starts_[cell(entry.point)];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  entries_.resize(entries.size());
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    entries_[--starts_[cell(entry->point)]] = *entry;
  }
}

std::span<const PointGrid::Neighbour> PointGrid::first_found(std::size_t count) {
  const auto first = std::span(found_).first(std::min(count, found_.size()));
  std::ranges::partial_sort(found_, found_.begin() + std::ssize(first), {},
                            [](const Neighbour& one) { return std::tie(one.distance, one.index); });
  return first;
}

}  // namespace cudavision::count
