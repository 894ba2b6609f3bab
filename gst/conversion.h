// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/video/video.h>

#include <functional>
#include <memory>

#include "gst/backend.h"
#include "gst/picture.h"
#include "gst/ref.h"

namespace cudavision {

/// The conversions around an algorithm, most often none: from the input to a native format, and
/// from that to what downstream takes.
class Conversions {
 public:
  Conversions(GstCaps* input, GstCaps* output, Backend& backend);

  [[nodiscard]] bool converts_output() const { return to_output_ != nullptr; }
  /// Whether the output's format or colorimetry differs from the input's.
  [[nodiscard]] bool changes_colors() const;

  /// Calls `process` with an input and an output in the native format.
  void around(GstBuffer* input, GstBuffer* output,
              const std::function<void(const Picture&, const Picture&)>& process);

 private:
  using Converter = std::unique_ptr<GstVideoConverter, ReleaseWith<gst_video_converter_free>>;

  /// Null if there is nothing to convert.
  static Converter make_converter(const GstVideoInfo& from, const GstVideoInfo& to);

  GstVideoInfo input_;
  GstVideoInfo native_;
  GstVideoInfo output_;
  Converter from_input_;
  Converter to_output_;
  Ref<GstAllocator> allocator_;
};

}  // namespace cudavision
