// SPDX-License-Identifier: LGPL-2.1-or-later
// An analyser's table: as the element fills it, and as an element downstream reads it.
#pragma once

#include <gst/gst.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gst/util/ref.h"

namespace cudavision {

struct Column {
  /// An integer column holds values that fit a gint.
  enum class Type { integer, real };

  std::string name;
  Type type = Type::real;

  bool operator==(const Column&) const = default;
};

/// The columns of an analyser's tables, and what every frame's structure makes of them.
class TableHeader {
 public:
  /// A structure searches all its fields to add one, so an item holds only the first columns.
  static constexpr std::size_t max_item_fields = 5000;

  explicit TableHeader(std::vector<Column> columns);

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  /// A new array.
  [[nodiscard]] GValue names() const;
  /// A new structure whose fields are zero.
  [[nodiscard]] Ref<GstStructure> blank_item() const;

 private:
  std::vector<Column> columns_;
  std::vector<GValue> names_;  ///< Interned, so they own nothing.
  Ref<GstStructure> item_;
};

/// Cells of a table, to be filled row by row.
struct Cells {
  void put(auto... values) {
    auto cell = rest.begin();
    ((*cell++ = static_cast<double>(values)), ...);
    rest = rest.subspan(sizeof...(values));
  }

  std::span<double> rest;
};

/// One frame's rows. A missing value is NaN.
class Results {
 public:
  /// Both arguments must outlive this.
  Results(const char* name, const TableHeader& header)
      : header_(&header), fields_(gst_structure_new_empty(name)) {}

  /// The cells of `count` more rows, all missing. Valid until the next call.
  Cells add_rows(std::size_t count);

  /// Takes whatever else the frame's structure should hold.
  GstStructure* fields() { return fields_.get(); }

  [[nodiscard]] std::span<const Column> columns() const { return header_->columns(); }
  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;
  [[nodiscard]] std::size_t row_count() const { return cells_.size() / columns().size(); }
  [[nodiscard]] std::span<const double> row(std::size_t index) const {
    return std::span(cells_).subspan(index * columns().size(), columns().size());
  }

  /// Says that this frame's ids name new tracks.
  void restart_tracks() { tracks_restarted_ = true; }
  [[nodiscard]] bool tracks_restarted() const { return tracks_restarted_; }

  /// Does ahead of time most of the work of making that many `items`.
  void prepare_items(std::size_t count);

  /// The fields, with `count`, `columns`, `table` and the first rows as `items`.
  Ref<GstStructure> into_structure(std::size_t max_items) &&;

 private:
  const TableHeader* header_;
  std::vector<double> cells_;
  Ref<GstStructure> fields_;
  std::vector<Ref<GstStructure>> items_;
  bool tracks_restarted_ = false;
};

/// A table in a structure, which must outlive the view.
class TableView {
 public:
  /// Nothing unless the structure has `columns`, and a `table` of whole rows.
  static std::optional<TableView> of(const GstStructure* structure);

  /// Named after the analyser's factory. `frame-width` and `frame-height` (gint) give the size of
  /// the frame that was analysed.
  [[nodiscard]] const GstStructure* structure() const { return structure_; }

  [[nodiscard]] std::size_t row_count() const { return cells_.size() / names_.size(); }
  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;
  [[nodiscard]] double at(std::size_t row, std::size_t column) const {
    return cells_[row * names_.size() + column];
  }

 private:
  const GstStructure* structure_ = nullptr;
  std::vector<std::string_view> names_;
  std::span<const double> cells_;
};

/// Makes GstCudaVisionMeta known. Call once, before the functions below.
void register_results_meta();

/// Adds an analyser's structure to those on a writable buffer.
void attach_results(GstBuffer* buffer, Ref<GstStructure> structure);

/// The table of each analyser that the buffer has passed, upstream first.
std::vector<TableView> results_on(GstBuffer* buffer);

}  // namespace cudavision
