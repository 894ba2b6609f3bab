// SPDX-License-Identifier: LGPL-2.1-or-later
// The time between frames, for elements that model motion.
#pragma once

#include <algorithm>
#include <utility>

#include "gst/base/frame.h"
#include "kernels/count/linker.h"

namespace cudavision {

class FrameClock {
 public:
  /// A frame with no timestamp, or with that of the last, comes one period after it.
  count::TimeStep step_to(const Frame& frame) {
    const GstClockTime time = GST_BUFFER_PTS(frame.buffer);
    const GstClockTime last = std::exchange(last_time_, time);
    const double stamped = GST_CLOCK_TIME_IS_VALID(time) && GST_CLOCK_TIME_IS_VALID(last)
                               ? seconds(std::max(time, last) - std::min(time, last))
                               : 0;
    double period = frame.rate > 0 ? 1 / frame.rate : seconds(GST_BUFFER_DURATION(frame.buffer));
    if (period == 0) {
      // One long step among short ones means that frames were dropped.
      const double before = std::exchange(last_stamped_, stamped);
      period = stamped == 0 ? usual_period : before == 0 ? stamped : std::min(stamped, before);
    }
    return {stamped > 0 ? stamped : period, period};
  }

 private:
  static constexpr double usual_period = 1.0 / 25;

  /// 0 for none, and for less than any camera takes.
  static double seconds(GstClockTime time) {
    return GST_CLOCK_TIME_IS_VALID(time) && time >= 10 ? static_cast<double>(time) / GST_SECOND : 0;
  }

  GstClockTime last_time_ = GST_CLOCK_TIME_NONE;
  double last_stamped_ = 0;
};

}  // namespace cudavision
