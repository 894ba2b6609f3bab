// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/base/reporter.h"

#include <algorithm>
#include <filesystem>
#include <tuple>
#include <utility>

#include "gst/results/results_meta.h"
#include "gst/util/messages.h"

namespace cudavision {

Properties ReportSettings::properties() {
  // GstAnalytics needs memory by the square of this.
  constexpr int largest_max_items = 10000;
  return {
      repeatable(list(&ReportSettings::location, TableLocation::parse, nullptr,
                      {"location", "Location", "A .csv or .jsonl file for the results"})),
      flag(&ReportSettings::append,
           {"append", "Append", "Add to a file that exists, instead of replacing it"}),
      flag(&ReportSettings::utc,
           {"utc", "UTC", "Give each frame's time in seconds since 1970 too"}),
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
  open_file(settings.snapshot());
}

void Reporter::open_file(const ReportSettings& settings) {
  location_revision_ = settings.location.revision;
  TableLocation location = settings.location.value;
  if (location.path.empty()) {
    file_.reset();
    return;
  }
  // The application may change its working folder.
  location.path = std::filesystem::absolute(location.path);
  if (file_ && file_->path() == location.path) {
    return;
  }
  const bool keeps = settings.append || paths_written_.contains(location.path);
  file_ =
      std::make_unique<TableFile>(std::move(location), FileColumns{schema_->columns, settings.utc},
                                  keeps ? TableFile::OldRows::keep : TableFile::OldRows::replace,
                                  [element = GST_ELEMENT(element_)](const std::string& text) {
                                    warn(element, Error::Kind::file, text);
                                  });
  has_utc_ = settings.utc;
}

void Reporter::follow_location() {
  if (settings_.read([](const ReportSettings& now) { return now.location.revision; }) ==
      location_revision_) {
    return;
  }
  if (file_ && file_->has_begun()) {
    paths_written_.insert(file_->path());
  }
  try {
    open_file(settings_.snapshot());
  } catch (const Error& error) {
    warn(GST_ELEMENT(element_), error.kind(),
         error.what() + (file_ ? ". They go on to \"" + file_->path() + "\"." : ""));
  }
}

void Reporter::set_file_columns() {
  if (file_ && !file_->set_columns({schema_->columns, has_utc_})) {
    warn(GST_ELEMENT(element_), Error::Kind::settings,
         "The CSV file keeps the columns that it started with, so the new ones are "
         "only in messages and metas. A new location or a .jsonl file takes them.");
  }
}

void Reporter::end_stream() {
  follow_location();
  if (file_) {
    file_->begin();
  }
}

void Reporter::set_schema(const Schema& schema) {
  // First, so that a location that is set together with the columns has them.
  follow_location();
  set_file_columns();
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
  const auto [max_items, posts, has_utc] = settings_.read([](const ReportSettings& now) {
    return std::tuple(now.max_items, now.post_messages, now.utc);
  });
  last_item_count_ = std::min<std::size_t>(report.results.row_count(), max_items);
  last_box_count_ = std::min(last_box_count_, last_item_count_);
  prepare(report);
  FrameStamp stamp{frames_++, time_of(report, gst_segment_to_stream_time)};
  if (has_utc) {
    stamp.utc = utc_of(report.regions.buffer());
    gst_structure_set(report.results.fields(), "utc", G_TYPE_DOUBLE, *stamp.utc, nullptr);
  }
  follow_location();
  if (std::exchange(has_utc_, has_utc) != has_utc) {
    set_file_columns();
  }
  if (file_) {
    file_->write(stamp, report.results);
  }
  if (report.results.tracks_restarted()) {
    forget_tracks();
  }

  const std::vector<RowOrigin> origins = std::move(report.results.origins);
  ResultStructure result = std::move(report.results).into_structure(max_items);
  if (schema_->kind == ResultKind::boxes) {
    if (std::optional<TableView> table = TableView::of(result.structure.get())) {
      last_box_count_ =
          boxes_.attach(report.regions, BoxRows({std::move(*table)}), origins, max_items,
                        report.frame, time_of(report, gst_segment_to_running_time));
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
