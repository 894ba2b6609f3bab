// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/video/video.h>

#include <functional>
#include <memory>

#include "gst/backend/backend.h"
#include "gst/util/ref.h"
#include "gst/video/video_buffer.h"

namespace cudavision {

/// The conversions around an algorithm, most often none: from the input to a native format, and
/// from that to what downstream takes.
class Conversions {
 public:
  /// The algorithm writes `produced`, or the format that it reads if that is unknown, at the size
  /// of `output`.
  Conversions(GstCaps* input, GstCaps* output, GstVideoFormat produced, Backend& backend);

  [[nodiscard]] GstCaps* input_caps() const { return input_caps_.get(); }
  [[nodiscard]] GstCaps* output_caps() const { return output_caps_.get(); }
  [[nodiscard]] const GstVideoInfo& input_info() const { return input_; }
  [[nodiscard]] const GstVideoInfo& source_info() const { return source_; }
  [[nodiscard]] const GstVideoInfo& produced_info() const { return produced_; }
  [[nodiscard]] const GstVideoInfo& output_info() const { return output_; }

  [[nodiscard]] bool converts_input() const { return from_input_ != nullptr; }
  [[nodiscard]] bool converts_output() const { return to_output_ != nullptr; }
  /// Whether the output's format or colorimetry differs from the input's.
  [[nodiscard]] bool changes_colors() const;

  /// The input itself if its format is native, or else a converted copy.
  Ref<GstBuffer> source(GstBuffer* input);

  /// Fills `output` with what `write` puts in a picture of the produced format. If `output` is
  /// null, so is the picture's buffer.
  void produce(GstBuffer* output, const std::function<void(const VideoBuffer&)>& write);

 private:
  using Converter = std::function<void(const VideoBuffer& from, const VideoBuffer& to)>;

  /// Null if there is nothing to convert.
  static Converter make_converter(const GstVideoInfo& from, const GstVideoInfo& to);

  Ref<GstCaps> input_caps_;
  Ref<GstCaps> output_caps_;
  GstVideoInfo input_;
  GstVideoInfo source_;
  GstVideoInfo produced_;
  GstVideoInfo output_;
  Converter from_input_;
  Converter to_output_;
  // An allocator recycles blocks of one size.
  Ref<GstAllocator> source_allocator_;
  Ref<GstAllocator> produced_allocator_;
};

}  // namespace cudavision
