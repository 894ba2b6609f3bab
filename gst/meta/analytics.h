// SPDX-License-Identifier: LGPL-2.1-or-later
// All that touches GstAnalytics, which GStreamer has from 1.24. Without it there are no detections.
#pragma once

#include <gst/gst.h>

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "gst/meta/geometry.h"
#include "gst/results/table.h"
#include "gst/util/ref.h"

namespace cudavision {

struct Detection {
  Rect rect;
  std::optional<guint64> track;
  RowOrigin origin;
};

/// One that is on a buffer.
struct DetectionEntry {
  guint id;
  GQuark type;
  Rect rect;
  float confidence;
};

/// Whether the buffer has a meta for detections, even an empty one.
bool has_detection_meta(GstBuffer* buffer);
std::vector<DetectionEntry> detections_on(GstBuffer* buffer);

/// The buffer must be writable. A box that came from a detection adds only its track, related to
/// that. `first_seen` gives the running time at which a track of that age began.
void add_detections(GstBuffer* buffer, GQuark type, std::span<const Detection> boxes,
                    GstClockTime running_time,
                    const std::function<GstClockTime(guint64, double)>& first_seen);

/// An empty buffer with the detections of `buffer`, or null if that has no such meta.
Ref<GstBuffer> copy_of_detections(GstBuffer* buffer);

/// Gives the writable `output` what is left on it of the detections of `input`.
void move_detections(GstBuffer* input, GstBuffer* output, const Geometry& geometry);

/// Copies the meta if it is GstAnalytics', whose plain copy loses detections in GStreamer 1.28.1.
bool copied_as_detections(GstMeta* meta, GstBuffer* from, GstBuffer* to);

/// gst_buffer_copy() or its deep form, mended in the same way. Null if memory runs out.
Ref<GstBuffer> copy_with_detections(GstBuffer* buffer, bool deep = false);

}  // namespace cudavision
