// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

#include <optional>

#include "gst/meta/box_metas.h"
#include "gst/properties/settings_store.h"
#include "gst/results/table.h"
#include "gst/results/table_file.h"

namespace cudavision {

/// The properties of every analyser.
struct ReportSettings {
  Parsed<TableLocation> location;
  bool post_messages = false;
  int max_items = 256;

  static Properties properties();
};

/// Sends an analyser's results to its file, its buffers and the bus, from start to stop. Methods
/// throw Error.
class Reporter {
 public:
  Reporter(GstBaseTransform* element, const SettingsStore<ReportSettings>& settings,
           std::vector<Column> columns);

  /// Call when track ids start again.
  void forget_tracks() { boxes_ = {}; }

  /// No table from new_table() may be left.
  void set_columns(std::vector<Column> columns);
  [[nodiscard]] Results new_table() const;

  /// `output` is writable and has the times of the frame that was analysed.
  void report(Results results, GstBuffer* output, const GstVideoInfo& frame);

 private:
  GstBaseTransform* element_;
  const SettingsStore<ReportSettings>& settings_;
  const char* factory_name_;
  TableHeader header_;
  std::optional<TableFile> file_;
  BoxMetas boxes_;
  guint64 frames_ = 0;
  std::size_t last_item_count_ = 0;
};

}  // namespace cudavision
