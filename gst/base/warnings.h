// SPDX-License-Identifier: LGPL-2.1-or-later
// Warnings that are posted when their cause arises, not on every frame that it lasts.
#pragma once

#include <string>
#include <utility>

#include "gst/base/frame.h"
#include "gst/util/ref.h"
#include "gst/video/size.h"

namespace cudavision {

class WarnOnce {
 public:
  /// Whether the cause is new.
  bool arises(bool cause) { return !std::exchange(lasts_, cause) && cause; }

  void warn_if(bool cause, const Frame& frame, const char* text) {
    if (arises(cause)) {
      frame.warn(text);
    }
  }

 private:
  bool lasts_ = false;
};

/// Warns of a brightness that no sample can have: most likely raw counts, without level-bits.
class LevelWarning {
 public:
  void check(const Frame& frame, const char* property, double level) {
    const int largest = (1 << frame.level_bits) - 1;
    if (warning_.arises(level > largest)) {
      frame.warn(adopt(g_strdup_printf("%s (%g) is above %d, the largest level with level-bits=%d. "
                                       "For raw counts, set level-bits to the video's depth",
                                       property, level, largest, frame.level_bits))
                     .get());
    }
  }

 private:
  WarnOnce warning_;
};

class ResizeWarning {
 public:
  /// Warns if the frame's size is not the last one's, unless there is no `consequence`.
  void check(const Frame& frame, const char* consequence) {
    const Size size = frame.size;
    const Size last = std::exchange(last_, size);
    if (last != Size{} && last != size && consequence != nullptr) {
      frame.warn("The frame size changed from " + text_of(last) + " to " + text_of(size) + ": " +
                 consequence);
    }
  }

 private:
  Size last_;
};

}  // namespace cudavision
