// SPDX-License-Identifier: LGPL-2.1-or-later
// Which video formats the kernels take, and which one best stands in for another.
#pragma once

#include <gst/video/video.h>

#include <span>

namespace cudavision {

/// The formats whose components are whole bytes or 16-bit words, I420 leading.
std::span<const GstVideoFormat> native_formats();

bool is_native(GstVideoFormat format);

/// The candidate that loses least of `source`; of equals, the first. `candidates` is not empty.
GstVideoFormat least_lossy(GstVideoFormat source, std::span<const GstVideoFormat> candidates);

/// Whether both are YUV, both RGB or both grey, so that one colorimetry suits them.
bool same_color_model(GstVideoFormat first, GstVideoFormat second);

}  // namespace cudavision
