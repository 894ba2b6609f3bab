// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <string>

#include "gst/util/ref.h"
#include "gst/video/video_buffer.h"

namespace cudavision {

/// A picture file, decoded by GStreamer.
class ImageFile {
 public:
  /// Throws an Error that names the file and the cause, in words that can follow a colon.
  explicit ImageFile(const std::string& path);

  [[nodiscard]] int width() const { return image_.width(); }
  [[nodiscard]] int height() const { return image_.height(); }

  /// Whether a pixel is at least half opaque.
  [[nodiscard]] bool is_opaque(int x, int y) const;

  /// The intensity that a pixel would have in the format and colorimetry of `stream`.
  [[nodiscard]] unsigned intensity_in(const Image& stream, int x, int y) const;

 private:
  Ref<GstSample> sample_;
  GstVideoInfo info_;
  HostMapping mapping_;
  Image image_;
};

}  // namespace cudavision
