// SPDX-License-Identifier: LGPL-2.1-or-later
// An analyser's table, as it lies in a result structure.
#pragma once

#include <gst/gst.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cudavision {

/// What the rows of a table stand for. schema.h has the columns of each kind.
enum class ResultKind { boxes, points, field, gauges, histogram, motion };

/// As in the structure's `kind`.
const char* name_of(ResultKind kind);

struct Column {
  /// An integer column holds values that fit a gint.
  enum class Type { integer, real };

  std::string name;
  Type type = Type::real;

  bool operator==(const Column&) const = default;
};

struct Schema {
  ResultKind kind;
  std::vector<Column> columns;

  bool operator==(const Schema&) const = default;
};

/// What a row of a track came from.
struct RowOrigin {
  std::optional<guint> detection;  ///< Its id in GstAnalytics.
  double age = 0;                  ///< In seconds.
};

/// Null unless the field exists with that type.
const GValue* typed_field(const GstStructure* structure, const char* name, GType type);

/// A new array of doubles.
GValue array_of(std::span<const double> numbers);
/// Fills `numbers` from an array, or a field that is one, of just as many doubles, or returns
/// false.
bool get_numbers(const GValue* array, std::span<double> numbers);
bool get_numbers(const GstStructure* structure, const char* name, std::span<double> numbers);
void set_numbers(GstStructure* structure, const char* name, std::span<const double> numbers);

/// A table in a structure, which must outlive the view. A missing value is NaN.
class TableView {
 public:
  /// Nothing unless the structure has `columns`, and a `table` of whole rows.
  static std::optional<TableView> of(const GstStructure* structure);

  /// Named after the analyser's factory.
  [[nodiscard]] const GstStructure* structure() const { return structure_; }
  /// Nothing if it names none, as those that applications make need not.
  [[nodiscard]] std::optional<ResultKind> declared_kind() const;

  [[nodiscard]] std::size_t row_count() const { return cells_.size() / names_.size(); }
  /// Real, unless the structure says otherwise.
  [[nodiscard]] std::vector<Column> columns() const;
  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;
  [[nodiscard]] std::span<const double> row(std::size_t index) const {
    return cells_.subspan(index * names_.size(), names_.size());
  }
  [[nodiscard]] double at(std::size_t row, std::size_t column) const {
    return cells_[row * names_.size() + column];
  }

 private:
  const GstStructure* structure_ = nullptr;
  std::vector<std::string_view> names_;
  std::span<const double> cells_;
};

}  // namespace cudavision
