// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/video/video.h>

#include <span>
#include <unordered_map>
#include <vector>

#include "gst/meta/analytics.h"
#include "gst/results/schema.h"

namespace cudavision {

/// One analyser's region metas on a writable buffer. Their ids follow the highest there.
class RegionMetas {
 public:
  RegionMetas(GstBuffer* buffer, GQuark type) : buffer_(buffer), type_(type) {}

  [[nodiscard]] GstBuffer* buffer() const { return buffer_; }
  [[nodiscard]] GQuark type() const { return type_; }

  /// Adds empty ones, or removes the last.
  void resize(std::size_t count);
  void assign(std::span<const Detection> boxes);

 private:
  GstBuffer* buffer_;
  GQuark type_;
  std::vector<GstVideoRegionOfInterestMeta*> metas_;
};

/// Turns rows that are boxes into the metas that other plugins read.
class BoxMetas {
 public:
  /// Boxes are clipped to `frame`. `origins` may be empty. Returns how many boxes there are.
  std::size_t attach(RegionMetas& regions, const BoxRows& rows, std::span<const RowOrigin> origins,
                     std::size_t max_items, Size frame, GstClockTime running_time);

 private:
  GstClockTime first_seen(guint64 track, GstClockTime now);

  // Tracks are forgotten in bulk: when `recent_` is full it replaces `older_`.
  std::unordered_map<guint64, GstClockTime> recent_;
  std::unordered_map<guint64, GstClockTime> older_;
};

}  // namespace cudavision
