// SPDX-License-Identifier: LGPL-2.1-or-later
// Takes the place of analytics.cpp where GStreamer has no GstAnalytics.
#include "gst/meta/analytics.h"

namespace cudavision {

void add_detections(GstBuffer* /*buffer*/, GQuark /*type*/, std::span<const Detection> /*boxes*/,
                    const std::function<GstClockTime(guint64)>& /*first_seen*/) {}

void move_detections(GstBuffer* /*input*/, GstBuffer* /*output*/, const Placement& /*placement*/) {}

bool copied_as_detections(GstMeta* /*meta*/, GstBuffer* /*from*/, GstBuffer* /*to*/) {
  return false;
}

Ref<GstBuffer> copy_with_detections(GstBuffer* buffer) { return adopt(gst_buffer_copy(buffer)); }

}  // namespace cudavision
