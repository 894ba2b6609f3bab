// SPDX-License-Identifier: LGPL-2.1-or-later
// An analyser's table, as the element fills it.
#pragma once

#include <gst/gst.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "gst/results/items.h"
#include "gst/results/table.h"
#include "gst/util/ref.h"

namespace cudavision {

/// What all tables of one schema share.
class TableHeader {
 public:
  explicit TableHeader(Schema schema);

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const std::shared_ptr<ItemPool>& item_pool() const { return item_pool_; }
  /// A new array.
  [[nodiscard]] GValue names() const;
  /// A byte for each column: 1 if it holds integers.
  [[nodiscard]] GBytes* integer_marks() const { return integer_marks_.get(); }

 private:
  Schema schema_;
  std::vector<GValue> names_;  ///< Interned, so they own nothing.
  Ref<GBytes> integer_marks_;
  std::shared_ptr<ItemPool> item_pool_;
};

/// Cells of a table, to be filled row by row. Those that are left are missing.
class Cells {
 public:
  explicit Cells(std::span<double> cells) : rest_(cells) {}
  ~Cells() { std::ranges::fill(rest_, std::numeric_limits<double>::quiet_NaN()); }
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;

  void put(auto... values) {
    auto cell = rest_.begin();
    ((*cell++ = static_cast<double>(values)), ...);
    rest_ = rest_.subspan(sizeof...(values));
  }

  /// The last `count` cells, which the caller must all write.
  std::span<double> take_last(std::size_t count) {
    return std::exchange(rest_, rest_.first(rest_.size() - count)).last(count);
  }

 private:
  std::span<double> rest_;
};

/// A finished result structure, and the items that it borrows.
struct ResultStructure {
  ItemLoan items;
  Ref<GstStructure> structure;
};

/// One frame's rows. A missing value is NaN.
class Results {
 public:
  /// `header` must outlive this.
  Results(const char* name, const TableHeader& header);

  /// Does ahead of time the part of into_structure() that needs no values.
  void prepare(std::size_t likely_items);

  /// The cells of all rows. Call it once at most.
  Cells set_rows(std::size_t count);

  /// Takes whatever else the frame's structure should hold.
  GstStructure* fields() { return fields_.get(); }

  [[nodiscard]] std::span<const Column> columns() const { return header_->schema().columns; }
  [[nodiscard]] std::size_t row_count() const { return row_count_; }
  [[nodiscard]] std::span<const double> row(std::size_t index) const {
    return {cells_.get() + index * columns().size(), columns().size()};
  }

  /// One for each row, if the rows are tracks of another element's boxes.
  std::vector<RowOrigin> origins;

  /// Says that this frame's ids name new tracks.
  void restart_tracks() { tracks_restarted_ = true; }
  [[nodiscard]] bool tracks_restarted() const { return tracks_restarted_; }

  /// The fields, with `kind`, `count`, `columns`, `table` and the first rows as `items`.
  ResultStructure into_structure(std::size_t max_items) &&;

 private:
  const TableHeader* header_;
  std::unique_ptr<double[]> cells_;
  std::size_t row_count_ = 0;
  Ref<GstStructure> fields_;
  std::unique_ptr<Items> items_;
  bool tracks_restarted_ = false;
};

}  // namespace cudavision
