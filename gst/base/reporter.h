// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

#include <memory>
#include <set>
#include <string>

#include "gst/meta/box_metas.h"
#include "gst/properties/settings_store.h"
#include "gst/results/table_builder.h"
#include "gst/results/table_file.h"

namespace cudavision {

/// The properties of every analyser.
struct ReportSettings {
  Parsed<TableLocation> location;
  bool append = false;
  bool utc = false;
  bool post_messages = false;
  int max_items = 256;

  static Properties properties();
};

/// Sends an analyser's results to its file, its buffers and the bus, from start to stop. Methods
/// throw Error.
class Reporter {
 public:
  Reporter(GstBaseTransform* element, const SettingsStore<ReportSettings>& settings,
           std::shared_ptr<const Schema> schema);

  /// Call when track ids start again.
  void forget_tracks() { boxes_ = {}; }

  /// One frame's table, on its way to the buffer that it describes.
  struct Report {
    Results results;
    RegionMetas regions;
    Size frame;
    bool is_prepared = false;
  };

  /// No earlier report may be left. `output` is writable and has the times of the analysed frame.
  [[nodiscard]] Report begin(const std::shared_ptr<const Schema>& schema, GstBuffer* output,
                             Size frame);
  /// Does the part of send() that needs no rows, for as many as the last frame had. It is what the
  /// host does while it waits for the GPU.
  void prepare(Report& report) const;
  void send(Report report);
  /// Leaves a file of this stream's results, even if it had no frame.
  void end_stream();

 private:
  void set_schema(const Schema& schema);
  void open_file(const ReportSettings& settings);
  void follow_location();
  void set_file_columns();
  /// By gst_segment_to_stream_time() or its like.
  GstClockTime time_of(const Report& report, decltype(gst_segment_to_stream_time) convert) const;

  GstBaseTransform* element_;
  const SettingsStore<ReportSettings>& settings_;
  const char* factory_name_;
  std::shared_ptr<const Schema> schema_;  ///< The last one given, which equals that of the header.
  TableHeader header_;
  std::unique_ptr<TableFile> file_;
  unsigned location_revision_ = 0;
  std::set<std::string> paths_written_;
  bool has_utc_ = false;
  BoxMetas boxes_;
  guint64 frames_ = 0;
  std::size_t last_item_count_ = 0;
  std::size_t last_box_count_ = 0;
};

}  // namespace cudavision
