// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/reporter.h"

#include <algorithm>

namespace cudavision {

Properties ReportSettings::properties() {
  // GstAnalytics needs memory by the square of this.
  constexpr int most_items = 10000;
  return {
      list(&ReportSettings::location, TableLocation::parse, nullptr,
           {"location", "Location", "A .csv or .jsonl file for the results, replaced at start"},
           Mutable::when_stopped),
      flag(&ReportSettings::post_messages,
           {"post-messages", "Post messages", "Post each frame's results on the bus"}),
      number(&ReportSettings::max_items, 0, most_items,
             {"max-items", "Maximum items",
              "How many rows also become structures and region metas (tables hold them all)"}),
  };
}

Reporter::Reporter(GstBaseTransform* element, const SettingsStore<ReportSettings>& settings,
                   std::vector<Column> columns)
    : element_(element),
      settings_(settings),
      factory_name_(GST_OBJECT_NAME(gst_element_get_factory(GST_ELEMENT(element)))),
      header_(std::move(columns)) {
  if (TableLocation location = settings.snapshot().location.value; !location.path.empty()) {
    file_.emplace(std::move(location), header_.columns());
  }
}

void Reporter::set_columns(std::vector<Column> columns) {
  if (columns == header_.columns()) {
    return;
  }
  if (file_ && !file_->set_columns(columns)) {
    GST_ELEMENT_WARNING(element_, RESOURCE, SETTINGS,
                        ("The CSV file keeps the columns that it started with, so the new ones are "
                         "only in messages and metas. A .jsonl location takes them."),
                        (nullptr));
  }
  header_ = TableHeader(std::move(columns));
  if (!new_table().column("track_id")) {
    forget_tracks();
  }
}

Results Reporter::new_table() const {
  Results results(factory_name_, header_);
  // Now the GPU is still busy with upstream's work on this frame. Afterwards it would be idle.
  results.prepare_items(last_item_count_);
  return results;
}

void Reporter::report(Results results, GstBuffer* output, const GstVideoInfo& frame) {
  const ReportSettings settings = settings_.snapshot();
  const guint64 number = frames_++;
  const GstClockTime timestamp = GST_BUFFER_PTS(output);
  const auto in_segment = [&](auto convert) {
    const GstSegment& segment = element_->segment;
    return segment.format == GST_FORMAT_TIME ? convert(&segment, GST_FORMAT_TIME, timestamp)
                                             : GST_CLOCK_TIME_NONE;
  };
  const GstClockTime stream_time = in_segment(gst_segment_to_stream_time);

  if (file_) {
    file_->write(number, stream_time, results);
  }
  if (results.tracks_restarted()) {
    forget_tracks();
  }
  boxes_.attach(output, g_quark_from_string(factory_name_), results, settings.max_items, frame);

  // clang-format off
  gst_structure_set(results.fields(),
      "element", G_TYPE_STRING, adopt(gst_element_get_name(element_)).get(),
      "frame", G_TYPE_UINT64, number,
      "timestamp", G_TYPE_UINT64, timestamp,
      "stream-time", G_TYPE_UINT64, stream_time,
      "running-time", G_TYPE_UINT64, in_segment(gst_segment_to_running_time),
      "duration", G_TYPE_UINT64, GST_BUFFER_DURATION(output),
      "frame-width", G_TYPE_INT, frame.width,
      "frame-height", G_TYPE_INT, frame.height, nullptr);
  // clang-format on
  last_item_count_ = std::min<std::size_t>(results.row_count(), settings.max_items);
  Ref<GstStructure> structure = std::move(results).into_structure(settings.max_items);
  if (settings.post_messages) {
    gst_element_post_message(
        GST_ELEMENT(element_),
        gst_message_new_element(GST_OBJECT(element_), gst_structure_copy(structure.get())));
  }
  attach_results(output, std::move(structure));
}

}  // namespace cudavision
