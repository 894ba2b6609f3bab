// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/video/video.h>

#include <cstdint>
#include <vector>

#include "gst/util/ref.h"
#include "gst/video/video_buffer.h"

namespace cudavision::bench {

/// The format and size of a case's frames.
struct Video {
  GstVideoFormat format = GST_VIDEO_FORMAT_GRAY8;
  int width = 3840;
  int height = 2160;

  [[nodiscard]] GstVideoInfo info() const {
    GstVideoInfo layout;
    gst_video_info_set_format(&layout, format, width, height);
    return layout;
  }

  auto operator<=>(const Video&) const = default;
};

/// A frame in host memory, in the default layout.
struct HostFrame {
  explicit HostFrame(const GstVideoInfo& layout) : info(layout), bytes(layout.size) {}

  [[nodiscard]] Image image() const { return view_of(info, data()); }
  /// A buffer that borrows the bytes.
  [[nodiscard]] Ref<GstBuffer> buffer() const;

  GstVideoInfo info;
  std::vector<std::uint8_t> bytes;

 private:
  /// Views have no read-only form.
  [[nodiscard]] std::uint8_t* data() const { return const_cast<std::uint8_t*>(bytes.data()); }
};

HostFrame frame_of(GstSample* sample);

/// Throws if any sample is more than `tolerance` levels off.
void require_close(const HostFrame& actual, const HostFrame& expected, int tolerance);

/// The mean absolute difference of two frames' samples, in stored values.
double mean_difference(const HostFrame& one, const HostFrame& other);

}  // namespace cudavision::bench
