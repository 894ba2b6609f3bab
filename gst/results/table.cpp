// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/table.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace cudavision {
namespace {

static_assert(std::endian::native == std::endian::little, "Tables are little-endian float64");

constexpr const char* meta_name = "GstCudaVisionMeta";

GValue new_array(std::size_t capacity) {
  GValue array = G_VALUE_INIT;
  gst_value_array_init(&array, capacity);
  return array;
}

void append_structure(GValue* array, GstStructure* owned) {
  GValue value = G_VALUE_INIT;
  g_value_take_boxed(g_value_init(&value, GST_TYPE_STRUCTURE), owned);
  gst_value_array_append_and_take_value(array, &value);
}

/// Fields come in the order of the columns. That of a missing value is removed.
void fill_item(GstStructure* item, const double* row) {
  const auto fill = [](auto /*name*/, GValue* field, gpointer next) -> gboolean {
    const double cell = *(*static_cast<const double**>(next))++;
    if (std::isnan(cell)) {
      return FALSE;
    }
    if (G_VALUE_TYPE(field) == G_TYPE_INT) {
      g_value_set_int(field, static_cast<int>(cell));
    } else {
      g_value_set_double(field, cell);
    }
    return TRUE;
  };
#if GST_CHECK_VERSION(1, 26, 0)
  gst_structure_filter_and_map_in_place_id_str(item, fill, &row);
#else
  gst_structure_filter_and_map_in_place(item, fill, &row);
#endif
}

GValue bytes_of(std::vector<double> cells) {
  auto* owned = new std::vector<double>(std::move(cells));
  GValue value = G_VALUE_INIT;
  g_value_take_boxed(
      g_value_init(&value, G_TYPE_BYTES),
      g_bytes_new_with_free_func(
          owned->data(), owned->size() * sizeof(double),
          [](gpointer data) { delete static_cast<std::vector<double>*>(data); }, owned));
  return value;
}

/// Null unless the field exists with that type.
const GValue* typed_field(const GstStructure* structure, const char* name, GType type) {
  const GValue* value = gst_structure_get_value(structure, name);
  return value != nullptr && G_VALUE_HOLDS(value, type) ? value : nullptr;
}

template <class Range>
std::optional<std::size_t> index_of(const Range& range, std::string_view name, auto projection) {
  const auto found = std::ranges::find(range, name, projection);
  return found != range.end() ? std::optional<std::size_t>(found - range.begin()) : std::nullopt;
}

}  // namespace

TableHeader::TableHeader(std::vector<Column> columns)
    : columns_(std::move(columns)), item_(gst_structure_new_empty("item")) {
  for (const Column& column : columns_) {
    g_value_set_interned_string(g_value_init(&names_.emplace_back(), G_TYPE_STRING),
                                g_intern_string(column.name.c_str()));
    if (names_.size() <= max_item_fields) {
      GValue zero = G_VALUE_INIT;
      g_value_init(&zero, column.type == Column::Type::integer ? G_TYPE_INT : G_TYPE_DOUBLE);
      gst_structure_take_value(item_.get(), column.name.c_str(), &zero);
    }
  }
}

GValue TableHeader::names() const {
  GValue array = new_array(names_.size());
  for (GValue name : names_) {
    gst_value_array_append_and_take_value(&array, &name);
  }
  return array;
}

Ref<GstStructure> TableHeader::blank_item() const { return adopt(gst_structure_copy(item_.get())); }

Cells Results::add_rows(std::size_t count) {
  const std::size_t added = count * columns().size();
  cells_.resize(cells_.size() + added, std::numeric_limits<double>::quiet_NaN());
  return {std::span(cells_).last(added)};
}

std::optional<std::size_t> Results::column(std::string_view name) const {
  return index_of(columns(), name, &Column::name);
}

void Results::prepare_items(std::size_t count) {
  while (items_.size() < count) {
    items_.push_back(header_->blank_item());
  }
}

Ref<GstStructure> Results::into_structure(std::size_t max_items) && {
  const std::size_t item_count = std::min(row_count(), max_items);
  GValue items = new_array(item_count);
  prepare_items(item_count);
  for (std::size_t r = 0; r < item_count; ++r) {
    fill_item(items_[r].get(), row(r).data());
    append_structure(&items, items_[r].release());
  }
  gst_structure_set(fields(), "count", G_TYPE_UINT, static_cast<guint>(row_count()), nullptr);
  GValue names = header_->names();
  GValue table = bytes_of(std::move(cells_));
  gst_structure_take_value(fields(), "columns", &names);
  gst_structure_take_value(fields(), "table", &table);
  gst_structure_take_value(fields(), "items", &items);
  return std::move(fields_);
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

std::optional<std::size_t> TableView::column(std::string_view name) const {
  return index_of(names_, name, std::identity{});
}

void register_results_meta() {
  // With no tags, converters and encoders pass it on.
  static const char* tags[] = {nullptr};
  // An application may have registered it, to make results of its own.
  if (gst_meta_get_info(meta_name) == nullptr) {
    gst_meta_register_custom(meta_name, tags, nullptr, nullptr, nullptr);
  }
}

void attach_results(GstBuffer* buffer, Ref<GstStructure> structure) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, meta_name);
  GstStructure* content = gst_custom_meta_get_structure(
      meta != nullptr ? meta : gst_buffer_add_custom_meta(buffer, meta_name));
  if (typed_field(content, "results", GST_TYPE_ARRAY) == nullptr) {
    GValue empty = new_array(1);
    gst_structure_take_value(content, "results", &empty);
  }
  // In place, since setting the field again would copy every earlier item.
  append_structure(const_cast<GValue*>(gst_structure_get_value(content, "results")),
                   structure.release());
}

std::vector<TableView> results_on(GstBuffer* buffer) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, meta_name);
  const GValue* results =
      meta != nullptr ? typed_field(gst_custom_meta_get_structure(meta), "results", GST_TYPE_ARRAY)
                      : nullptr;
  std::vector<TableView> tables;
  for (guint i = 0; results != nullptr && i < gst_value_array_get_size(results); ++i) {
    const GValue* result = gst_value_array_get_value(results, i);
    if (GST_VALUE_HOLDS_STRUCTURE(result)) {
      if (auto table = TableView::of(gst_value_get_structure(result))) {
        tables.push_back(std::move(*table));
      }
    }
  }
  return tables;
}

}  // namespace cudavision
