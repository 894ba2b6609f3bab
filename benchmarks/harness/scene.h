// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/video/video.h>

#include <cstdint>
#include <string>
#include <vector>

#include "gst/util/ref.h"
#include "gst/video/video_buffer.h"

namespace cudavision::bench {

/// A frame in host memory, in the default layout.
struct HostFrame {
  explicit HostFrame(const GstVideoInfo& layout) : info(layout), bytes(layout.size) {}

  [[nodiscard]] Image image() { return view_of(info, bytes.data()); }
  /// A buffer that borrows the bytes.
  [[nodiscard]] Ref<GstBuffer> buffer();

  GstVideoInfo info;
  std::vector<std::uint8_t> bytes;
};

/// The picture that the cases work on.
class Scene {
 public:
  /// Tiles the pictures in a folder or, if that is empty, a generated one.
  explicit Scene(const std::string& photo_folder);

  [[nodiscard]] HostFrame frame(GstVideoFormat format, int width, int height) const;
  [[nodiscard]] bool has_photos() const { return has_photos_; }

 private:
  std::vector<HostFrame> tiles_;
  bool has_photos_;
};

/// Throws if any sample is more than `tolerance` levels off.
void require_close(HostFrame actual, HostFrame expected, int tolerance);

}  // namespace cudavision::bench
