// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/base/reporter.h"

#include <algorithm>
#include <utility>

#include "gst/results/results_meta.h"

namespace cudavision {

Properties ReportSettings::properties() {
  // GstAnalytics needs memory by the square of this.
  constexpr int largest_max_items = 10000;
  return {
      list(&ReportSettings::location, TableLocation::parse, nullptr,
           {"location", "Location", "A .csv or .jsonl file for the results, replaced at start"},
           Mutable::when_stopped),
      flag(&ReportSettings::post_messages,
           {"post-messages", "Post messages", "Post each frame's results on the bus"}),
      number(&ReportSettings::max_items, 0, largest_max_items,
             {"max-items", "Maximum items",
              "How many rows also become structures and region metas (tables hold them all)"}),
  };
}

Reporter::Reporter(GstBaseTransform* element, const SettingsStore<ReportSettings>& settings,
                   std::shared_ptr<const Schema> schema)
    : element_(element),
      settings_(settings),
      factory_name_(GST_OBJECT_NAME(gst_element_get_factory(GST_ELEMENT(element)))),
      schema_(std::move(schema)),
      header_(*schema_) {
  if (TableLocation location = settings.snapshot().location.value; !location.path.empty()) {
    file_.emplace(std::move(location), schema_->columns);
  }
}

void Reporter::set_schema(const Schema& schema) {
  if (file_ && !file_->set_columns(schema.columns)) {
    GST_ELEMENT_WARNING(element_, RESOURCE, SETTINGS,
                        ("The CSV file keeps the columns that it started with, so the new ones are "
                         "only in messages and metas. A .jsonl location takes them."),
                        (nullptr));
  }
  header_ = TableHeader(schema);
  if (std::ranges::count(schema.columns, "track_id", &Column::name) == 0) {
    forget_tracks();
  }
}

Reporter::Report Reporter::begin(const std::shared_ptr<const Schema>& schema, GstBuffer* output,
                                 Size frame) {
  if (std::exchange(schema_, schema) != schema && *schema != header_.schema()) {
    set_schema(*schema);
  }
  return {{factory_name_, header_}, {output, g_quark_from_string(factory_name_)}, frame};
}

GstClockTime Reporter::time_of(const Report& report,
                               decltype(gst_segment_to_stream_time) convert) const {
  const GstSegment& segment = element_->segment;
  return segment.format == GST_FORMAT_TIME
             ? convert(&segment, GST_FORMAT_TIME, GST_BUFFER_PTS(report.regions.buffer()))
             : GST_CLOCK_TIME_NONE;
}

void Reporter::prepare(Report& report) const {
  if (std::exchange(report.is_prepared, true)) {
    return;
  }
  const GstBuffer* output = report.regions.buffer();
  // clang-format off
  gst_structure_set(report.results.fields(),
      "element", G_TYPE_STRING, adopt(gst_element_get_name(element_)).get(),
      "frame", G_TYPE_UINT64, frames_,
      "timestamp", G_TYPE_UINT64, GST_BUFFER_PTS(output),
      "stream-time", G_TYPE_UINT64, time_of(report, gst_segment_to_stream_time),
      "running-time", G_TYPE_UINT64, time_of(report, gst_segment_to_running_time),
      "duration", G_TYPE_UINT64, GST_BUFFER_DURATION(output),
      "frame-width", G_TYPE_INT, report.frame.width,
      "frame-height", G_TYPE_INT, report.frame.height, nullptr);
  // clang-format on
  report.results.prepare(last_item_count_);
  report.regions.resize(last_box_count_);
}

void Reporter::send(Report report) {
  const auto [max_items, posts] = settings_.read(
      [](const ReportSettings& now) { return std::pair(now.max_items, now.post_messages); });
  last_item_count_ = std::min<std::size_t>(report.results.row_count(), max_items);
  last_box_count_ = std::min(last_box_count_, last_item_count_);
  prepare(report);
  const guint64 number = frames_++;
  if (file_) {
    file_->write(number, time_of(report, gst_segment_to_stream_time), report.results);
  }
  if (report.results.tracks_restarted()) {
    forget_tracks();
  }

  ResultStructure result = std::move(report.results).into_structure(max_items);
  if (schema_->kind == ResultKind::boxes) {
    if (std::optional<TableView> table = TableView::of(result.structure.get())) {
      last_box_count_ =
          boxes_.attach(report.regions, BoxRows({std::move(*table)}), max_items, report.frame);
    }
  }
  if (posts) {
    gst_element_post_message(
        GST_ELEMENT(element_),
        gst_message_new_element(GST_OBJECT(element_), gst_structure_copy(result.structure.get())));
  }
  attach_results(report.regions.buffer(), std::move(result));
}

}  // namespace cudavision
