// SPDX-License-Identifier: LGPL-2.1-or-later
// What an element's settings ask of the base class. Any part goes with any other.
#pragma once

#include <gst/video/video.h>

#include <utility>

namespace cudavision {

struct OutputSpec {
  enum class Kind {
    image,
    mask,         ///< The base class keeps the input for an element downstream that wants it.
    passthrough,  ///< Frame::output is empty, and the base class passes the picture on.
  };

  Kind kind = Kind::image;
  /// The format of Frame::output, if it is not the input's.
  GstVideoFormat format = GST_VIDEO_FORMAT_UNKNOWN;
  /// The bits of Frame::output if the input is grey: 8, 16, or 0 for the input's.
  int grey_depth = 0;

  /// The format of Frame::output for a stream in `input`, or unknown if it is Frame::input's.
  [[nodiscard]] GstVideoFormat format_for(const GstVideoFormatInfo* input) const {
    if (grey_depth == 0 || !GST_VIDEO_FORMAT_INFO_IS_GRAY(input) ||
        std::cmp_equal(input->depth[0], grey_depth)) {
      return format;
    }
    return grey_depth == 8 ? GST_VIDEO_FORMAT_GRAY8 : GST_VIDEO_FORMAT_GRAY16_LE;
  }
};

inline constexpr OutputSpec mask_output{OutputSpec::Kind::mask};
inline constexpr OutputSpec passthrough{OutputSpec::Kind::passthrough};

enum class InputChoice {
  original,  ///< The picture from before it became a mask, where that was kept.
  current,
};

struct Lookahead {
  /// How many later frames the element sees, in look_ahead(), before process() gets a frame. It is
  /// the only source of latency.
  int frames = 0;
  /// Whether process() needs Frame::input. Without, it may be empty, and upstream has its buffer
  /// back at once.
  bool needs_input = true;
};

struct Plan {
  OutputSpec output = {};
  InputChoice input = InputChoice::current;
  Lookahead lookahead = {};
  /// Without, a picture that is passed through is never mapped, and the work runs on the CPU.
  bool reads_picture = true;
  /// Whether Frame::original is wanted beside the input.
  bool reads_original = false;
  /// Whether the picture is passed through, unread, while the output has the input's size.
  bool only_resizes = false;
};

}  // namespace cudavision
