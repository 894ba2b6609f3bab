// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

#include "gst/meta/geometry.h"
#include "gst/video/video_buffer.h"

namespace cudavision {

/// Mends the metas of a writable buffer whose picture has moved. Regions, detections and results
/// move along, and whatever else depends on the frame's size is dropped.
void move_metas(GstBuffer* buffer, const Geometry& geometry);

/// The same for a writable buffer with a crop_of(), whose other metas describe the whole frame.
void move_metas_into_crop(const VideoBuffer& picture);

}  // namespace cudavision
