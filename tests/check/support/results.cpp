// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/results.h"

#include "tests/check/support/gstcheck.h"

namespace cudavision::test {

std::vector<const GstStructure*> all_results(const Ref<GstBuffer>& buffer) {
  std::vector<const GstStructure*> results;
  if (GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer.get(), "GstCudaVisionMeta")) {
    const GValue* array = gst_structure_get_value(gst_custom_meta_get_structure(meta), "results");
    for (guint i = 0; i < gst_value_array_get_size(array); ++i) {
      results.push_back(gst_value_get_structure(gst_value_array_get_value(array, i)));
    }
  }
  return results;
}

const GstStructure* first_result(const Ref<GstBuffer>& buffer) {
  const std::vector<const GstStructure*> results = all_results(buffer);
  fail_if(results.empty(), "the buffer has no results");
  return results[0];
}

std::vector<std::string> columns_of(const GstStructure* result) {
  const GValue* array = gst_structure_get_value(result, "columns");
  std::vector<std::string> names(gst_value_array_get_size(array));
  for (guint c = 0; c < names.size(); ++c) {
    names[c] = g_value_get_string(gst_value_array_get_value(array, c));
  }
  return names;
}

std::vector<Row> rows_of(const GstStructure* result) {
  const std::size_t columns = columns_of(result).size();
  gsize size = 0;
  const auto* cells = static_cast<const double*>(g_bytes_get_data(
      static_cast<GBytes*>(g_value_get_boxed(gst_structure_get_value(result, "table"))), &size));
  std::vector<Row> rows;
  for (gsize first = 0; first < size / sizeof(double); first += columns) {
    rows.emplace_back(cells + first, cells + first + columns);
  }
  return rows;
}

}  // namespace cudavision::test
