// SPDX-License-Identifier: LGPL-2.1-or-later
// Reads region metas, whoever made them.
#pragma once

#include <gst/video/video.h>

#include <vector>

#include "kernels/core/geometry.h"

namespace cudavision {

/// Borrowed, in the buffer's order.
inline std::vector<const GstVideoRegionOfInterestMeta*> regions_on(GstBuffer* buffer) {
  std::vector<const GstVideoRegionOfInterestMeta*> regions;
  gpointer state = nullptr;
  while (const GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    regions.push_back(reinterpret_cast<const GstVideoRegionOfInterestMeta*>(meta));
  }
  return regions;
}

inline Box box_of(const GstVideoRegionOfInterestMeta& region) {
  // Detectors put negative positions into these unsigned fields.
  return {1.0 * static_cast<gint>(region.x), 1.0 * static_cast<gint>(region.y), 1.0 * region.w,
          1.0 * region.h};
}

}  // namespace cudavision
