// SPDX-License-Identifier: LGPL-2.1-or-later
// Takes the place of analytics.cpp where GStreamer has no GstAnalytics.
#include "gst/meta/analytics.h"

namespace cudavision {

bool has_detection_meta(GstBuffer* /*buffer*/) { return false; }

std::vector<DetectionEntry> detections_on(GstBuffer* /*buffer*/) { return {}; }

void add_detections(GstBuffer* /*buffer*/, GQuark /*type*/, std::span<const Detection> /*boxes*/,
                    GstClockTime /*running_time*/,
                    const std::function<GstClockTime(guint64, double)>& /*first_seen*/) {}

Ref<GstBuffer> copy_of_detections(GstBuffer* /*buffer*/) { return nullptr; }

void move_detections(GstBuffer* /*input*/, GstBuffer* /*output*/, const Geometry& /*geometry*/) {}

bool copied_as_detections(GstMeta* /*meta*/, GstBuffer* /*from*/, GstBuffer* /*to*/) {
  return false;
}

Ref<GstBuffer> copy_with_detections(GstBuffer* buffer, bool deep) {
  return adopt(deep ? gst_buffer_copy_deep(buffer) : gst_buffer_copy(buffer));
}

}  // namespace cudavision
