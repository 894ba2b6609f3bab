// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/table_builder.h"

#include <bit>

namespace cudavision {

static_assert(std::endian::native == std::endian::little, "Tables are little-endian float64");

TableHeader::TableHeader(Schema schema)
    : schema_(std::move(schema)), item_pool_(std::make_shared<ItemPool>(schema_.columns)) {
  std::vector<guint8> marks;
  for (const Column& column : schema_.columns) {
    marks.push_back(column.type == Column::Type::integer ? 1 : 0);
    g_value_set_interned_string(g_value_init(&names_.emplace_back(), G_TYPE_STRING),
                                g_intern_string(column.name.c_str()));
  }
  integer_marks_ = adopt(g_bytes_new(marks.data(), marks.size()));
}

GValue TableHeader::names() const {
  GValue array = G_VALUE_INIT;
  gst_value_array_init(&array, names_.size());
  for (GValue name : names_) {
    gst_value_array_append_and_take_value(&array, &name);
  }
  return array;
}

Results::Results(const char* name, const TableHeader& header)
    : header_(&header), fields_(gst_structure_new_empty(name)) {}

void Results::prepare(std::size_t likely_items) {
  if (items_) {
    return;
  }
  gst_structure_set(fields(), "kind", G_TYPE_STRING, name_of(header_->schema().kind),
                    "integer-columns", G_TYPE_BYTES, header_->integer_marks(), nullptr);
  GValue names = header_->names();
  gst_structure_take_value(fields(), "columns", &names);
  items_ = std::make_unique<Items>(header_->item_pool());
  items_->prepare(likely_items);
}

Cells Results::set_rows(std::size_t count) {
  cells_ = std::make_unique_for_overwrite<double[]>(count * columns().size());
  row_count_ = count;
  return Cells({cells_.get(), count * columns().size()});
}

ResultStructure Results::into_structure(std::size_t max_items) && {
  const std::size_t item_count = std::min(row_count_, max_items);
  prepare(item_count);
  GValue items = items_->to_array(item_count, cells_.get(), columns().size());
  // The table is freed with its structure, unless a copy keeps it. The next frame then finds the
  // same items, still in the cache.
  struct Storage {
    std::unique_ptr<double[]> cells;
    ItemLoan items;
  };
  ItemLoan loan(std::move(items_));
  auto* const storage = new Storage{std::move(cells_), loan};
  GValue table = G_VALUE_INIT;
  g_value_take_boxed(g_value_init(&table, G_TYPE_BYTES),
                     g_bytes_new_with_free_func(
                         storage->cells.get(), row_count_ * columns().size() * sizeof(double),
                         [](gpointer owned) { delete static_cast<Storage*>(owned); }, storage));
  gst_structure_set(fields(), "count", G_TYPE_UINT, static_cast<guint>(row_count_), nullptr);
  gst_structure_take_value(fields(), "table", &table);
  gst_structure_take_value(fields(), "items", &items);
  return {std::move(loan), std::move(fields_)};
}

}  // namespace cudavision
