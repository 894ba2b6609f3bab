// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/outputs.h"

#include <gst/app/gstappsink.h>

#include <algorithm>
#include <cmath>

namespace cudavision::test {
namespace {

/// Right and down by one sample, with what leaves coming back on the other side.
Samples moved(const Samples& picture) {
  Samples next = picture;
  for (std::size_t c = 0; c < next.components.size(); ++c) {
    const Component& from = picture.components[c];
    for (int y = 0; y < from.height; ++y) {
      for (int x = 0; x < from.width; ++x) {
        next.components[c].at((x + 1) % from.width, (y + 1) % from.height) = from.at(x, y);
      }
    }
  }
  return next;
}

std::string table_difference(const ResultTable& table, const ResultTable& expected,
                             double tolerance) {
  if (table.columns != expected.columns) {
    return "the columns differ";
  }
  if (table.rows.size() != expected.rows.size()) {
    return std::to_string(table.rows.size()) + " rows, not " + std::to_string(expected.rows.size());
  }
  for (std::size_t r = 0; r < table.rows.size(); ++r) {
    for (std::size_t c = 0; c < table.columns.size(); ++c) {
      const double cell = table.rows[r][c];
      const double wanted = expected.rows[r][c];
      if (std::isnan(cell) != std::isnan(wanted) || std::abs(cell - wanted) > tolerance) {
        return adopt(g_strdup_printf("%s of row %zu is %.17g, not %.17g", table.columns[c].c_str(),
                                     r, cell, wanted))
            .get();
      }
    }
  }
  return {};
}

std::string frame_difference(const Output& output, const Output& expected, int tolerance,
                             double table_tolerance) {
  if (const int levels = largest_difference(output.picture, expected.picture); levels > tolerance) {
    return "the pictures differ by " + std::to_string(levels);
  }
  if (output.tables.size() != expected.tables.size()) {
    return "the number of tables differs";
  }
  std::string text;
  for (std::size_t t = 0; t < output.tables.size() && text.empty(); ++t) {
    text = table_difference(output.tables[t], expected.tables[t], table_tolerance);
  }
  return text;
}

bool has_finding(const ResultTable& table) {
  const std::size_t found = std::ranges::find(table.columns, "found") - table.columns.begin();
  return std::ranges::any_of(
      table.rows, [&](const Row& row) { return found == row.size() || row[found] != 0; });
}

}  // namespace

std::vector<Samples> random_clip(const ElementUnderTest& element, const std::string& format,
                                 int width, int height, unsigned seed) {
  std::vector<Samples> clip{random_samples(format, width, height, seed)};
  if (element.descriptor->keeps_state) {
    clip.push_back(moved(clip[0]));
  }
  return clip;
}

void for_each_odd_and_extreme_clip(const ElementUnderTest& element,
                                   const std::function<void(const std::vector<Samples>&)>& visit) {
  for (const char* format : {"GRAY8", "I420", "NV12", "YUY2", "P010_10LE", "RGBA"}) {
    for (const auto& [width, height] :
         {std::pair{1, 1}, {1, 37}, {37, 1}, {2, 3}, {321, 241}, {16384, 2}, {2, 16384}}) {
      visit(random_clip(element, format, width, height));
    }
  }
}

Output read_output(const Ref<GstBuffer>& buffer, GstCaps* caps) {
  Output output{read_samples(buffer.get(), caps), {}};
  for (const GstStructure* result : all_results(buffer)) {
    output.tables.push_back({columns_of(result), rows_of(result)});
  }
  return output;
}

Outputs run_clip(const Harness& harness, const std::vector<Samples>& clip,
                 const BufferMaker& make_buffer) {
  harness.set_caps(clip.at(0).caps());
  Outputs outputs;
  for (const Samples& frame : clip) {
    outputs.push_back(read_output(harness, harness.transform(make_buffer(frame))));
  }
  return outputs;
}

Outputs outputs_at_sink(const Pipeline& pipeline) {
  Outputs outputs;
  GstAppSink* sink = GST_APP_SINK(pipeline.element("sink"));
  while (const auto sample = adopt(gst_app_sink_try_pull_sample(sink, 0))) {
    outputs.push_back(
        read_output(share(gst_sample_get_buffer(sample.get())), gst_sample_get_caps(sample.get())));
  }
  return outputs;
}

void flush(const Harness& harness) {
  fail_unless(gst_harness_push_event(harness.gst(), gst_event_new_flush_start()));
  fail_unless(gst_harness_push_event(harness.gst(), gst_event_new_flush_stop(TRUE)));
}

std::string difference(const Outputs& outputs, const Outputs& expected, int tolerance,
                       double table_tolerance) {
  if (outputs.size() != expected.size()) {
    return std::to_string(outputs.size()) + " frames, not " + std::to_string(expected.size());
  }
  for (std::size_t n = 0; n < outputs.size(); ++n) {
    const std::string text = frame_difference(outputs[n], expected[n], tolerance, table_tolerance);
    if (!text.empty()) {
      const GstVideoInfo& info = expected[n].picture.info;
      return adopt(g_strdup_printf("frame %zu of %dx%d %s: %s", n, info.width, info.height,
                                   info.finfo->name, text.c_str()))
          .get();
    }
  }
  return {};
}

bool has_findings(const Outputs& outputs) {
  return !outputs.empty() && !outputs.back().tables.empty() &&
         std::ranges::all_of(outputs.back().tables, has_finding);
}

void expect_same(const ElementUnderTest& element, const Outputs& outputs, const Outputs& expected) {
  const char* name = element.description.c_str();
  fail_if(expected.empty(), "%s: no frames", name);
  const GstVideoInfo& info = expected[0].picture.info;
  fail_unless(has_findings(expected) == element.descriptor->finds_rows(),
              "%s finds nothing in %dx%d %s", name, info.width, info.height, info.finfo->name);
  const std::string text = difference(outputs, expected);
  fail_unless(text.empty(), "%s: %s", name, text.c_str());
}

}  // namespace cudavision::test
