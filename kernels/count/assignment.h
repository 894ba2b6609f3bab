// SPDX-License-Identifier: LGPL-2.1-or-later
// The linear assignment problem on a sparse graph, by the shortest augmenting paths of Jonker and
// Volgenant, "A shortest augmenting path algorithm for dense and sparse linear assignment
// problems", Computing 38, 1987. Each row has a column of its own that stands for no match.
#pragma once

#include <span>
#include <utility>
#include <vector>

namespace cudavision::count {

inline constexpr int none = -1;

/// Pairs rows with columns so that the sum of the gains is greatest. Keeps its memory.
class Assignment {
 public:
  /// A search that has passed this many columns takes the best path so far. That bounds the work
  /// in a crowd, where the result may then fall short of the greatest sum.
  static constexpr int longest_search = 256;

  void clear(std::size_t columns);

  /// Offers a column to the next row. The gain is above 0.
  void offer(int column, double gain) { edges_.push_back({column, -gain}); }
  /// Ends that row's offers, and finds it a column if that raises the sum.
  void add_row();

  /// For each row so far its column, or `none`.
  [[nodiscard]] std::span<const int> columns() const { return column_of_; }

 private:
  struct Edge {
    int column;
    double cost;
  };

  struct Column {
    double price = 0;
    double cost = 0;  ///< Of the edge from its row.
    int row = none;
    // The search for this row has reached it, at that distance, by an edge from another row.
    int search = none;
    int from_row = none;
    double distance = 0;
    double from_cost = 0;
    bool is_settled = false;
  };

  /// A path ends in a free column, or else in a row that gives its column up.
  struct PathEnd {
    double distance;
    int row;
    int column;
  };

  bool takes_its_favourite(int row);
  PathEnd shortest_path(int start);
  void augment(const PathEnd& end);

  std::vector<Edge> edges_;
  std::vector<std::size_t> row_starts_;
  std::vector<int> column_of_;
  std::vector<Column> columns_;
  std::vector<int> settled_;
  std::vector<std::pair<double, int>> heap_;
};

}  // namespace cudavision::count
