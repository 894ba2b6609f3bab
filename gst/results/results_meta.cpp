// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/results_meta.h"

#include <utility>

#include "gst/results/table_builder.h"

namespace cudavision {
namespace {

constexpr const char* meta_name = "GstCudaVisionMeta";

struct BorrowedItems {
  guint64 meta = 0;  ///< The sequence number of the meta whose structures borrow them.
  std::vector<ItemLoan> loans;
};

/// The items that structures on the buffer borrow. They hang on the buffer itself, which outlives
/// its metas whatever an application does to those.
BorrowedItems& borrowed_items(GstBuffer* buffer) {
  static const GQuark key = g_quark_from_static_string("cudavision-borrowed-items");
  auto* items =
      static_cast<BorrowedItems*>(gst_mini_object_get_qdata(GST_MINI_OBJECT(buffer), key));
  if (items == nullptr) {
    items = new BorrowedItems;
    gst_mini_object_set_qdata(GST_MINI_OBJECT(buffer), key, items,
                              [](gpointer owned) { delete static_cast<BorrowedItems*>(owned); });
  }
  return *items;
}

}  // namespace

void register_results_meta() {
  // With no tags, converters and encoders pass it on.
  static const char* tags[] = {nullptr};
  // An application may have registered it, to make results of its own.
  if (gst_meta_get_info(meta_name) == nullptr) {
    gst_meta_register_custom(meta_name, tags, nullptr, nullptr, nullptr);
  }
}

GstStructure* results_meta_on(GstBuffer* buffer) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, meta_name);
  return meta != nullptr ? gst_custom_meta_get_structure(meta) : nullptr;
}

void attach_results(GstBuffer* buffer, ResultStructure result) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, meta_name);
  if (meta == nullptr) {
    meta = gst_buffer_add_custom_meta(buffer, meta_name);
  }
  GstStructure* content = gst_custom_meta_get_structure(meta);
  if (typed_field(content, "results", GST_TYPE_ARRAY) == nullptr) {
    GValue empty = G_VALUE_INIT;
    gst_structure_take_value(content, "results", gst_value_array_init(&empty, 1));
  }
  BorrowedItems& borrowed = borrowed_items(buffer);
  const guint64 number = gst_meta_get_seqnum(&meta->meta);
  if (std::exchange(borrowed.meta, number) != number) {
    // They are from the buffer's last turn through its pool.
    borrowed.loans.clear();
  }
  borrowed.loans.push_back(std::move(result.items));
  GValue value = G_VALUE_INIT;
  g_value_take_boxed(g_value_init(&value, GST_TYPE_STRUCTURE), result.structure.release());
  // In place, since setting the field again would copy every earlier item.
  gst_value_array_append_and_take_value(
      const_cast<GValue*>(gst_structure_get_value(content, "results")), &value);
}

std::vector<TableView> results_on(GstBuffer* buffer) {
  const GstStructure* content = results_meta_on(buffer);
  const GValue* results =
      content != nullptr ? typed_field(content, "results", GST_TYPE_ARRAY) : nullptr;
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
