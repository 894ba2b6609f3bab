// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/table.h"

#include <algorithm>
#include <array>

namespace cudavision {
namespace {

constexpr std::array kind_names = {"boxes", "points", "field", "gauges", "histogram", "motion"};

std::optional<std::size_t> index_of(const auto& names, std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), name);
  return found != names.end() ? std::optional<std::size_t>(found - names.begin()) : std::nullopt;
}

}  // namespace

const char* name_of(ResultKind kind) { return kind_names[static_cast<int>(kind)]; }

const GValue* typed_field(const GstStructure* structure, const char* name, GType type) {
  const GValue* value = gst_structure_get_value(structure, name);
  return value != nullptr && G_VALUE_HOLDS(value, type) ? value : nullptr;
}

bool get_numbers(const GstStructure* structure, const char* name, std::span<double> numbers) {
  return get_numbers(typed_field(structure, name, GST_TYPE_ARRAY), numbers);
}

bool get_numbers(const GValue* array, std::span<double> numbers) {
  if (array == nullptr || gst_value_array_get_size(array) != numbers.size()) {
    return false;
  }
  for (guint i = 0; i < numbers.size(); ++i) {
    const GValue* number = gst_value_array_get_value(array, i);
    if (!G_VALUE_HOLDS_DOUBLE(number)) {
      return false;
    }
    numbers[i] = g_value_get_double(number);
  }
  return true;
}

GValue array_of(std::span<const double> numbers) {
  GValue array = G_VALUE_INIT;
  gst_value_array_init(&array, numbers.size());
  for (const double number : numbers) {
    GValue value = G_VALUE_INIT;
    g_value_set_double(g_value_init(&value, G_TYPE_DOUBLE), number);
    gst_value_array_append_and_take_value(&array, &value);
  }
  return array;
}

void set_numbers(GstStructure* structure, const char* name, std::span<const double> numbers) {
  GValue array = array_of(numbers);
  gst_structure_take_value(structure, name, &array);
}

std::optional<TableView> TableView::of(const GstStructure* structure) {
  const GValue* names = typed_field(structure, "columns", GST_TYPE_ARRAY);
  const GValue* table = typed_field(structure, "table", G_TYPE_BYTES);
  if (names == nullptr || table == nullptr || g_value_get_boxed(table) == nullptr) {
    return std::nullopt;
  }
  TableView view;
  view.structure_ = structure;
  for (guint c = 0; c < gst_value_array_get_size(names); ++c) {
    const GValue* value = gst_value_array_get_value(names, c);
    const char* name = G_VALUE_HOLDS_STRING(value) ? g_value_get_string(value) : nullptr;
    view.names_.emplace_back(name != nullptr ? name : "");
  }
  gsize size = 0;
  const void* cells = g_bytes_get_data(static_cast<GBytes*>(g_value_get_boxed(table)), &size);
  if (view.names_.empty() || size % (view.names_.size() * sizeof(double)) != 0) {
    return std::nullopt;
  }
  view.cells_ = {static_cast<const double*>(cells), size / sizeof(double)};
  return view;
}

std::optional<ResultKind> TableView::declared_kind() const {
  const char* name = gst_structure_get_string(structure_, "kind");
  const auto index = index_of(kind_names, name != nullptr ? name : "");
  return index ? std::optional(static_cast<ResultKind>(*index)) : std::nullopt;
}

std::vector<Column> TableView::columns() const {
  const GValue* field = typed_field(structure_, "integer-columns", G_TYPE_BYTES);
  auto* const bytes = field != nullptr ? static_cast<GBytes*>(g_value_get_boxed(field)) : nullptr;
  gsize count = 0;
  const auto* marks =
      bytes != nullptr ? static_cast<const guint8*>(g_bytes_get_data(bytes, &count)) : nullptr;
  std::vector<Column> columns;
  for (std::size_t c = 0; c < names_.size(); ++c) {
    const bool is_integer = marks != nullptr && c < count && marks[c] != 0;
    columns.push_back(
        {std::string(names_[c]), is_integer ? Column::Type::integer : Column::Type::real});
  }
  return columns;
}

std::optional<std::size_t> TableView::column(std::string_view name) const {
  return index_of(names_, name);
}

}  // namespace cudavision
