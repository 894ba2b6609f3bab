// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/count/assignment.h"

#include <algorithm>
#include <functional>

namespace cudavision::count {

void Assignment::clear(std::size_t columns) {
  edges_.clear();
  row_starts_.assign(1, 0);
  column_of_.clear();
  columns_.assign(columns, {});
}

void Assignment::add_row() {
  const auto row = static_cast<int>(column_of_.size());
  row_starts_.push_back(edges_.size());
  column_of_.push_back(none);
  if (!takes_its_favourite(row)) {
    augment(shortest_path(row));
  }
}

/// Most rows have no rival, and need no search.
bool Assignment::takes_its_favourite(int row) {
  const Edge* favourite = nullptr;
  double least = 0;
  for (std::size_t n = row_starts_[row]; n < edges_.size(); ++n) {
    if (const double cost = edges_[n].cost - columns_[edges_[n].column].price; cost < least) {
      least = cost;
      favourite = &edges_[n];
    }
  }
  if (favourite == nullptr) {
    return true;
  }
  Column& column = columns_[favourite->column];
  if (column.row != none) {
    return false;
  }
  column.row = row;
  column.cost = favourite->cost;
  column_of_[row] = favourite->column;
  return true;
}

/// Dijkstra's search, on costs less prices.
Assignment::PathEnd Assignment::shortest_path(int start) {
  PathEnd end{0, start, none};
  const auto leave = [&](int row, double distance) {
    if (distance < end.distance) {
      end = {distance, row, none};
    }
    for (std::size_t n = row_starts_[row]; n < row_starts_[row + 1]; ++n) {
      const Edge& edge = edges_[n];
      Column& column = columns_[edge.column];
      const double further = distance + edge.cost - column.price;
      if (further >= end.distance ||
          (column.search == start && (column.is_settled || further >= column.distance))) {
        continue;
      }
      column = {column.price, column.cost, column.row, start, row, further, edge.cost, false};
      if (column.row == none) {
        end = {further, row, edge.column};
      } else {
        heap_.emplace_back(further, edge.column);
        std::ranges::push_heap(heap_, std::greater());
      }
    }
  };
  heap_.clear();
  settled_.clear();
  leave(start, 0);
  while (!heap_.empty() && heap_.front().first < end.distance &&
         std::ssize(settled_) < longest_search) {
    const int nearest = heap_.front().second;
    std::ranges::pop_heap(heap_, std::greater());
    heap_.pop_back();
    if (Column& column = columns_[nearest]; !std::exchange(column.is_settled, true)) {
      settled_.push_back(nearest);
      leave(column.row, column.distance - (column.cost - column.price));
    }
  }
  return end;
}

void Assignment::augment(const PathEnd& end) {
  for (const int settled : settled_) {
    columns_[settled].price += std::min(columns_[settled].distance - end.distance, 0.0);
  }
  int freed = end.column != none ? end.column : std::exchange(column_of_[end.row], none);
  while (freed != none) {
    Column& column = columns_[freed];
    column.row = column.from_row;
    column.cost = column.from_cost;
    freed = std::exchange(column_of_[column.row], freed);
  }
}

}  // namespace cudavision::count
