// SPDX-License-Identifier: LGPL-2.1-or-later
// Finds the points near a place, in a uniform grid of about one point a cell.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "kernels/count/boxes.h"

namespace cudavision::count {

class PointGrid {
 public:
  /// No search looks at more points than this, so a heap of them cannot stall a frame.
  static constexpr int longest_search = 4096;

  struct Entry {
    Point point;
    int index;
  };

  struct Neighbour {
    double distance;
    int index;
  };

  /// Keeps its memory.
  void assign(std::span<const Entry> entries);

  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

  /// Visits each entry that is no further than `reach` from `middle` along either axis. False if
  /// there were too many.
  bool for_each_near(const Point& middle, const Point& reach, const auto& visit) const {
    const int left = column_of(middle.x - reach.x);
    const int right = column_of(middle.x + reach.x);
    const int bottom = row_of(middle.y + reach.y);
    int budget = longest_search;
    for (int row = row_of(middle.y - reach.y); row <= bottom && budget > 0; ++row) {
      const int begin = starts_[row * columns_ + left];
      const int count = std::min(starts_[row * columns_ + right + 1] - begin, budget);
      budget -= std::max(count, 1);
      for (const Entry& entry : entries().subspan(begin, count)) {
        if (std::max(std::abs(entry.point.x - middle.x) - reach.x,
                     std::abs(entry.point.y - middle.y) - reach.y) <= 0) {
          visit(entry);
        }
      }
    }
    return budget > 0;
  }

  /// Up to `count` points within `radius` whose index `suits`, nearest first, until the next call.
  std::span<const Neighbour> nearest(const Point& middle, double radius, std::size_t count,
                                     const auto& suits) {
    // The square doubles until the circle in it holds enough.
    for (int cells = 1;; cells *= 2) {
      const bool is_last = cells * cell_size_ >= radius || cells >= std::max(columns_, rows_);
      const double reach = is_last ? radius : cells * cell_size_;
      found_.clear();
      const bool is_whole = for_each_near(middle, {reach, reach}, [&](const Entry& entry) {
        const double squared = squared_distance(entry.point, middle);
        if (squared <= reach * reach && suits(entry.index)) {
          found_.push_back({std::sqrt(squared), entry.index});
        }
      });
      if (is_last || found_.size() >= count || !is_whole) {
        return first_found(count);
      }
    }
  }

 private:
  static int cell_of(double position, int count) {
    return position > 0 ? static_cast<int>(std::min(position, count - 1.0)) : 0;
  }
  [[nodiscard]] int column_of(double x) const {
    return cell_of((x - origin_.x) * cells_per_pixel_, columns_);
  }
  [[nodiscard]] int row_of(double y) const {
    return cell_of((y - origin_.y) * cells_per_pixel_, rows_);
  }

  std::span<const Neighbour> first_found(std::size_t count);

  Point origin_;
  double cell_size_ = 1;
  double cells_per_pixel_ = 1;
  int columns_ = 1;
  int rows_ = 1;
  std::vector<Entry> entries_;     ///< By cell, in raster order.
  std::vector<int> starts_{0, 0};  ///< Of each cell in `entries_`, and their end.
  std::vector<Neighbour> found_;
};

}  // namespace cudavision::count
