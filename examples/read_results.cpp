// SPDX-License-Identifier: LGPL-2.1-or-later
// Reads an analyser's results from the bus and from metas, and changes a property while playing.
#include <gst/app/gstappsink.h>
#include <gst/video/video.h>

#include <cstdio>
#include <span>

namespace {

/// `items` has a structure for each of the first `max-items` rows.
void print_items(const GstStructure* result) {
  guint64 frame = 0;
  gst_structure_get_uint64(result, "frame", &frame);
  const GValue* items = gst_structure_get_value(result, "items");
  for (guint i = 0; i < gst_value_array_get_size(items); ++i) {
    const GstStructure* item = gst_value_get_structure(gst_value_array_get_value(items, i));
    int track = 0;
    int area = 0;
    gst_structure_get(item, "track_id", G_TYPE_INT, &track, "area", G_TYPE_INT, &area, nullptr);
    std::printf("bus: frame=%" G_GUINT64_FORMAT " track_id=%d area=%d\n", frame, track, area);
  }
}

/// `table` has every row, and is the quick way to read many.
void print_table(const GstStructure* result) {
  const GValue* columns = gst_structure_get_value(result, "columns");
  const guint width = gst_value_array_get_size(columns);
  auto* table = static_cast<GBytes*>(g_value_get_boxed(gst_structure_get_value(result, "table")));
  const std::span cells(static_cast<const double*>(g_bytes_get_data(table, nullptr)),
                        g_bytes_get_size(table) / sizeof(double));
  for (std::size_t row = 0; row < cells.size() / width; ++row) {
    std::printf("table:");
    for (guint c = 0; c < width; ++c) {
      std::printf(" %s=%g", g_value_get_string(gst_value_array_get_value(columns, c)),
                  cells[row * width + c]);
    }
    std::printf("\n");
  }
}

void print_metas(GstBuffer* buffer) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, "GstCudaVisionMeta");
  const GValue* results = gst_structure_get_value(gst_custom_meta_get_structure(meta), "results");
  for (guint analyser = 0; analyser < gst_value_array_get_size(results); ++analyser) {
    print_table(gst_value_get_structure(gst_value_array_get_value(results, analyser)));
  }

  gpointer state = nullptr;
  while (const GstMeta* next = gst_buffer_iterate_meta_filtered(
             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    const auto* box = reinterpret_cast<const GstVideoRegionOfInterestMeta*>(next);
    std::printf("region: x=%u y=%u width=%u height=%u\n", box->x, box->y, box->w, box->h);
  }
}

/// Handles the messages that are waiting. Returns false after an error.
bool read_bus(GstBus* bus) {
  for (;;) {
    g_autoptr(GstMessage) message = gst_bus_pop(bus);
    g_autoptr(GError) error = nullptr;
    if (message == nullptr) {
      return true;
    }
    if (gst_message_has_name(message, "cudalabel")) {
      print_items(gst_message_get_structure(message));
    } else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING) {
      gst_message_parse_warning(message, &error, nullptr);
      g_printerr("Warning: %s\n", error->message);
    } else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
      gst_message_parse_error(message, &error, nullptr);
      g_printerr("Error: %s\n", error->message);
      return false;
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  g_autoptr(GError) error = nullptr;
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "videotestsrc pattern=ball num-buffers=12 ! video/x-raw,format=GRAY8 "
      "! cudamorphology name=grow operation=dilate size=1 "
      "! cudalabel track=true post-messages=true ! appsink name=sink max-buffers=1 sync=false",
      &error);
  if (error != nullptr) {
    g_printerr("Error: %s\n", error->message);
    return 1;
  }
  g_autoptr(GstElement) grow = gst_bin_get_by_name(GST_BIN(pipeline), "grow");
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);

  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  bool ok = read_bus(bus);
  for (int frame = 0; ok; ++frame) {
    g_autoptr(GstSample) sample = gst_app_sink_pull_sample(GST_APP_SINK(sink));
    ok = read_bus(bus);
    if (sample == nullptr) {
      break;
    }
    print_metas(gst_sample_get_buffer(sample));
    if (frame == 4) {
      // It applies to the next frame that reaches the element; up to two are past it already.
      g_object_set(grow, "size", 11, nullptr);
    }
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return ok ? 0 : 1;
}
