// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/video/video.h>

#include <unordered_map>

#include "gst/results/table.h"

namespace cudavision {

/// Turns rows that are boxes into the metas that other plugins read.
class BoxMetas {
 public:
  /// The metas get `type`, and their boxes are clipped to `frame`. The buffer must be writable.
  void attach(GstBuffer* buffer, GQuark type, const Results& results, std::size_t max_items,
              const GstVideoInfo& frame);

 private:
  GstClockTime first_seen(guint64 track, GstClockTime now);

  // Tracks are forgotten in bulk: when `recent_` is full it replaces `older_`.
  std::unordered_map<guint64, GstClockTime> recent_;
  std::unordered_map<guint64, GstClockTime> older_;
};

}  // namespace cudavision
