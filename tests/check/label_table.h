// SPDX-License-Identifier: LGPL-2.1-or-later
// What the two files of cudalabel's tests share.
#pragma once

#include <algorithm>

#include "tests/check/support/rig.h"

namespace cudavision::test {

using Row = std::vector<double>;

/// Borrowed: the structure of the first analyser that the buffer passed.
inline const GstStructure* label_result(const Ref<GstBuffer>& buffer) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer.get(), "GstCudaVisionMeta");
  fail_unless(meta != nullptr);
  return gst_value_get_structure(gst_value_array_get_value(
      gst_structure_get_value(gst_custom_meta_get_structure(meta), "results"), 0));
}

inline std::vector<Row> label_rows(const Ref<GstBuffer>& buffer) {
  const GstStructure* result = label_result(buffer);
  const guint columns = gst_value_array_get_size(gst_structure_get_value(result, "columns"));
  gsize size = 0;
  const auto* cells = static_cast<const double*>(g_bytes_get_data(
      static_cast<GBytes*>(g_value_get_boxed(gst_structure_get_value(result, "table"))), &size));
  std::vector<Row> rows;
  for (gsize first = 0; first < size / sizeof(double); first += columns) {
    rows.emplace_back(cells + first, cells + first + columns);
  }
  return rows;
}

/// White where `is_foreground(x, y)`.
Samples grey_mask(int width, int height, const auto& is_foreground) {
  Samples samples("GRAY8", width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      samples.components[0].at(x, y) = is_foreground(x, y) ? 255 : 0;
    }
  }
  return samples;
}

void add_label_tracking_tests(TCase* tests);

}  // namespace cudavision::test
