// SPDX-License-Identifier: LGPL-2.1-or-later
// What the base class and an element know of each other.
#pragma once

#include <gst/video/video.h>

#include <algorithm>
#include <utility>

#include "gst/properties/lists.h"
#include "gst/properties/settings_store.h"
#include "gst/results/table.h"
#include "gst/util/debug.h"
#include "gst/video/size.h"
#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision {

/// One frame's work, with both pictures in the memory that `executor` works on.
struct Frame {
  Executor executor;
  Image input;
  Image output;
  int level_bits = 0;
  GstBuffer* buffer = nullptr;  ///< The input, for its metas. Null when `input` is empty.
  GstElement* element = nullptr;

  /// Posts a warning about the stream, which goes on.
  void warn(const std::string& text) const {
    GST_ELEMENT_WARNING(element, STREAM, FORMAT, ("%s", text.c_str()), (nullptr));
  }

  /// The stored value that a level property means in the input's format.
  [[nodiscard]] double stored(double level) const { return stored(level, input); }
  [[nodiscard]] double stored(double level, const Image& picture) const {
    return level * picture.channels[0].sample.max_value() / ((1 << level_bits) - 1);
  }

  /// `roi` clipped to the input. All zero if nothing is left.
  [[nodiscard]] Rect region(const Roi& roi) const {
    const Rect wanted = roi.value.value_or(Rect{0, 0, input.width(), input.height()});
    const int x = std::max(wanted.x, 0);
    const int y = std::max(wanted.y, 0);
    const int right = std::min(wanted.x + wanted.width, input.width());
    const int bottom = std::min(wanted.y + wanted.height, input.height());
    return right > x && bottom > y ? Rect{x, y, right - x, bottom - y} : Rect{};
  }
};

/// What an element's settings ask of the base class.
struct Plan {
  enum class Output {
    picture,
    mask,         ///< The base class keeps the input for a cudadraw downstream.
    passthrough,  ///< Frame::output is empty, and the base class passes the picture on.
  };

  Output output = Output::picture;
  /// The format of Frame::output, if it is not the input's.
  GstVideoFormat format = GST_VIDEO_FORMAT_UNKNOWN;
  /// The element keeps a history of frames. Before a break in the stream or a change of settings it
  /// is drained, by calls with an empty input, and then reset.
  bool temporal = false;
  /// How many calls a temporal element gets with an empty output before its first frame is due. A
  /// drain makes one call for each frame still owed, which is fewer after a very short stream.
  int delay = 0;
  /// Frame::input is the picture from before it became a mask, where that was kept.
  bool on_original = false;
  /// The bits of Frame::output if the input is grey: 8, 16, or 0 for the input's.
  int grey_depth = 0;
  /// Where the input's top left pixel lies in the output. The base class moves the metas along.
  int x = 0;
  int y = 0;

  /// The format of Frame::output for a stream in `input`, or unknown if it is Frame::input's.
  [[nodiscard]] GstVideoFormat format_for(const GstVideoFormatInfo* input) const {
    if (grey_depth == 0 || !GST_VIDEO_FORMAT_INFO_IS_GRAY(input) ||
        std::cmp_equal(input->depth[0], grey_depth)) {
      return format;
    }
    return grey_depth == 8 ? GST_VIDEO_FORMAT_GRAY8 : GST_VIDEO_FORMAT_GRAY16_LE;
  }
};

/// An element as the base class sees it. Only properties() and output_size() may be called outside
/// the streaming thread and state changes. Methods throw Error.
class Algorithm {
 public:
  virtual ~Algorithm() = default;

  virtual PropertyStore& properties() = 0;
  /// By the properties' present values, not the adopted ones: peers negotiate ahead of a frame.
  [[nodiscard]] virtual Size output_size() const = 0;
  [[nodiscard]] virtual bool has_new_settings() const = 0;
  /// Makes the properties' present values those that later calls use, unless it throws.
  virtual Plan adopt_settings() = 0;
  /// Empty unless the element is an analyser.
  [[nodiscard]] virtual std::vector<Column> columns() const = 0;

  // These run with the back end's CUDA context current.
  virtual void start() = 0;
  virtual void stop() = 0;
  virtual void reset() = 0;
  /// Writes every sample of the output. `results` is null unless the element is an analyser.
  virtual void process(const Frame& frame, Results* results) = 0;
};

}  // namespace cudavision
