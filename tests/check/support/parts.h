// SPDX-License-Identifier: LGPL-2.1-or-later
// Small frames whose results are known by sight.
#pragma once

#include "tests/check/support/harness.h"

namespace cudavision::test {

inline Samples no_parts() { return {"GRAY8", 16, 8}; }

/// 4x3 at (2, 1), and 6x2 at (10, 6) in the corner.
inline Samples two_parts() {
  Samples frame = no_parts();
  for (int n = 0; n < 12; ++n) {
    frame.components[0].at(2 + n % 4, 1 + n / 4) = 255;
    frame.components[0].at(10 + n % 6, 6 + n / 6) = 255;
  }
  return frame;
}

/// What an element makes of 110 amid 100s, both times `scale`.
inline int spot_after(const std::string& element, const char* format, int scale) {
  Samples input = flat_samples(format, 9, 9, 100 * scale);
  input.components[0].at(4, 4) = 110 * scale;
  return run_alone(element, input).components[0].at(4, 4);
}

inline Ref<GstBuffer> timed(const Samples& frame, GstClockTime time) {
  Ref<GstBuffer> buffer = tight_buffer(frame);
  GST_BUFFER_PTS(buffer.get()) = time;
  GST_BUFFER_DURATION(buffer.get()) = 40 * GST_MSECOND;
  return buffer;
}

}  // namespace cudavision::test
