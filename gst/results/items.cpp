// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/items.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cudavision {
namespace {

/// Bounds what a pool keeps after a queue has emptied.
constexpr std::size_t max_spare_frames = 8;

void list_fields(const GstStructure* item, std::vector<GValue*>& fields) {
  const auto add = [](auto /*name*/, const GValue* field, gpointer list) -> gboolean {
    static_cast<std::vector<GValue*>*>(list)->push_back(const_cast<GValue*>(field));
    return TRUE;
  };
#if GST_CHECK_VERSION(1, 26, 0)
  gst_structure_foreach_id_str(item, add, &fields);
#else
  gst_structure_foreach(item, add, &fields);
#endif
}

/// Returns whether a value is missing.
bool fill(std::span<GValue* const> fields, const double* cell) {
  bool missing = false;
  for (GValue* field : fields) {
    // As g_value_set_int() and g_value_set_double() do, without their checks of the type.
    if (std::isnan(*cell)) {
      missing = true;
    } else if (G_VALUE_TYPE(field) == G_TYPE_INT) {
      field->data[0].v_int = static_cast<int>(*cell);
    } else {
      field->data[0].v_double = *cell;
    }
    ++cell;
  }
  return missing;
}

void remove_missing(GstStructure* item, const double* row) {
  const auto stays = [](auto /*name*/, GValue* /*field*/, gpointer next) -> gboolean {
    return !std::isnan(*(*static_cast<const double**>(next))++);
  };
#if GST_CHECK_VERSION(1, 26, 0)
  gst_structure_filter_and_map_in_place_id_str(item, stays, &row);
#else
  gst_structure_filter_and_map_in_place(item, stays, &row);
#endif
}

}  // namespace

ItemPool::ItemPool(std::span<const Column> columns) : blank_(gst_structure_new_empty("item")) {
  for (const Column& column : columns.first(std::min(columns.size(), max_fields))) {
    GValue zero = G_VALUE_INIT;
    g_value_init(&zero, column.type == Column::Type::integer ? G_TYPE_INT : G_TYPE_DOUBLE);
    gst_structure_take_value(blank_.get(), column.name.c_str(), &zero);
  }
}

Items::Items(std::shared_ptr<ItemPool> pool) : pool_(std::move(pool)) {
  const std::lock_guard lock(pool_->mutex_);
  if (!pool_->spare_.empty()) {
    items_ = std::move(pool_->spare_.back());
    pool_->spare_.pop_back();
  }
  // So that the destructor cannot fail.
  pool_->spare_.reserve(max_spare_frames);
}

Items::~Items() {
  drop_array();
  const std::lock_guard lock(pool_->mutex_);
  if (pool_->spare_.size() < max_spare_frames) {
    pool_->spare_.push_back(std::move(items_));
  }
}

void Items::drop_array() {
  if (G_IS_VALUE(&array_)) {
    g_value_unset(&array_);
  }
  fields_.clear();
}

void Items::prepare(std::size_t count) {
  if (G_IS_VALUE(&array_) && gst_value_array_get_size(&array_) > count) {
    drop_array();
  }
  if (!G_IS_VALUE(&array_)) {
    gst_value_array_init(&array_, count);
  }
  items_.resize(std::max(items_.size(), count));
  const GstStructure* blank = pool_->blank_.get();
  const int field_count = gst_structure_n_fields(blank);
  fields_.reserve(count * field_count);
  for (std::size_t n = gst_value_array_get_size(&array_); n < count; ++n) {
    Ref<GstStructure>& item = items_[n];
    // One that lost a field to a missing value is of no more use.
    if (!item || gst_structure_n_fields(item.get()) != field_count) {
      item.reset(gst_structure_copy(blank));
    }
    list_fields(item.get(), fields_);
    GValue borrowed = G_VALUE_INIT;
    g_value_set_static_boxed(g_value_init(&borrowed, GST_TYPE_STRUCTURE), item.get());
    gst_value_array_append_and_take_value(&array_, &borrowed);
  }
}

GValue Items::to_array(std::size_t count, const double* cells, std::size_t columns) {
  prepare(count);
  const std::size_t field_count = std::min(columns, ItemPool::max_fields);
  for (std::size_t n = 0; n < count; ++n) {
    const double* const row = cells + n * columns;
    if (fill(std::span(fields_).subspan(n * field_count, field_count), row)) {
      remove_missing(items_[n].get(), row);
    }
  }
  return std::exchange(array_, G_VALUE_INIT);
}

}  // namespace cudavision
