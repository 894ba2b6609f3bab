// SPDX-License-Identifier: LGPL-2.1-or-later
// Results for cudadraw that come from no analyser.
#pragma once

#include "tests/check/support/harness.h"

namespace cudavision::test {

/// An analyser's structure, as an application would make it.
struct Table {
  std::vector<double> cells = {};
  std::string fields = {};
  std::string columns = "id,x,y,width,height";
};

struct Region {
  const char* type;
  int x;
  int y;
  int width;
  int height;
  int id = 0;
};

struct Metas {
  std::vector<Table> tables = {};
  std::vector<Region> regions = {};
};

inline void add_tables(GstBuffer* buffer, const std::vector<Table>& tables) {
  GValue results = G_VALUE_INIT;
  gst_value_array_init(&results, tables.size());
  for (const Table& table : tables) {
    const std::string text = "cudalabel,columns=(string)<" + table.columns + ">" + table.fields;
    GstStructure* structure = gst_structure_new_from_string(text.c_str());
    fail_if(structure == nullptr, "%s", text.c_str());
    GValue value = G_VALUE_INIT;
    g_value_take_boxed(g_value_init(&value, G_TYPE_BYTES),
                       g_bytes_new(table.cells.data(), table.cells.size() * sizeof(double)));
    gst_structure_take_value(structure, "table", &value);
    value = G_VALUE_INIT;
    g_value_take_boxed(g_value_init(&value, GST_TYPE_STRUCTURE), structure);
    gst_value_array_append_and_take_value(&results, &value);
  }
  GstCustomMeta* meta = gst_buffer_add_custom_meta(buffer, "GstCudaVisionMeta");
  gst_structure_take_value(gst_custom_meta_get_structure(meta), "results", &results);
}

inline Ref<GstBuffer> buffer_with(const Samples& input, const Metas& metas) {
  Ref<GstBuffer> buffer = tight_buffer(input);
  add_tables(buffer.get(), metas.tables);
  for (const Region& region : metas.regions) {
    gst_buffer_add_video_region_of_interest_meta(buffer.get(), region.type, region.x, region.y,
                                                 region.width, region.height)
        ->id = region.id;
  }
  return buffer;
}

inline Samples drawn(const Samples& input, const Metas& metas,
                     const std::string& chain = "cudadraw") {
  const Harness harness(chain);
  harness.set_caps(input.caps());
  return harness.read(harness.transform(buffer_with(input, metas)));
}

inline void expect_as_on_cpu(const Samples& input, const Metas& metas,
                             const std::string& element = "cudadraw") {
  const Samples output = drawn(input, metas, element);
  fail_unless(largest_difference(output, drawn(input, metas, element + " backend=cpu")) == 0,
              "%s %dx%d", input.info.finfo->name, input.info.width, input.info.height);
  fail_if(largest_difference(output, input) == 0);
  if (GST_VIDEO_INFO_HAS_ALPHA(&input.info)) {
    fail_unless(output.components[3].values == input.components[3].values);
  }
}

}  // namespace cudavision::test
