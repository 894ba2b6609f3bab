// SPDX-License-Identifier: LGPL-2.1-or-later
// From a buffer to the views that kernels take.
#pragma once

#include <gst/video/video.h>

#include <cstdint>

#include "kernels/core/image.h"

namespace cudavision {

/// A borrowed buffer, and what its caps say it holds.
struct VideoBuffer {
  GstBuffer* buffer;
  const GstVideoInfo& info;
};

/// The meta that says where in a larger frame the picture lies, as videocrop's does, or null.
const GstVideoCropMeta* crop_of(const VideoBuffer& picture);

/// The picture's info with the buffer's own strides and offsets. Throws if the buffer cannot hold
/// such a frame.
GstVideoInfo checked_layout(const VideoBuffer& picture);

/// Whether the buffer holds just the bytes that its caps imply, for a reader that knows no metas.
bool has_default_layout(const VideoBuffer& picture);

/// A range that the caps leave out is limited for YUV, and full otherwise.
Colorimetry colorimetry_of(const GstVideoInfo& info);

/// The bytes of one row that a plane of a native format uses, and the number of rows.
struct PlaneExtent {
  int row_bytes = 0;
  int rows = 0;
};
PlaneExtent plane_extent(const GstVideoInfo& info, unsigned plane);

/// Views a frame of a native format in one block of host or device memory.
Image view_of(const GstVideoInfo& layout, std::uint8_t* block);

/// A picture mapped for the CPU.
class HostMapping {
 public:
  HostMapping(const VideoBuffer& picture, GstMapFlags access);
  ~HostMapping() { gst_video_frame_unmap(&frame_); }
  HostMapping(const HostMapping&) = delete;
  HostMapping& operator=(const HostMapping&) = delete;

  [[nodiscard]] GstVideoFrame* frame() { return &frame_; }
  /// For native formats only.
  [[nodiscard]] Image image() const;

 private:
  GstVideoFrame frame_{};
};

/// Copies a picture of a native format between layouts, on several threads.
void copy_picture(const VideoBuffer& from, const VideoBuffer& to);

}  // namespace cudavision
