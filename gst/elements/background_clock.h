// SPDX-License-Identifier: LGPL-2.1-or-later
// The stream time between cudabackground's frames, also where timestamps are missing or jump back.
#pragma once

#include <gst/base/gstbasetransform.h>

#include <algorithm>
#include <chrono>

#include "gst/base/frame.h"

namespace cudavision {

class BackgroundClock {
 public:
  /// The time since the last call's frame.
  std::chrono::nanoseconds advance(const Frame& frame) {
    const GstSegment& segment = GST_BASE_TRANSFORM(frame.element)->segment;
    const GstClockTime time =
        segment.format == GST_FORMAT_TIME
            ? gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, GST_BUFFER_PTS(frame.buffer))
            : GST_CLOCK_TIME_NONE;
    const bool is_reversed = segment.rate * segment.applied_rate < 0;
    const GstClockTime earlier = is_reversed ? time : last_;
    const GstClockTime later = is_reversed ? last_ : time;
    const GstClockTime step = GST_CLOCK_TIME_IS_VALID(later) && later > earlier
                                  ? later - earlier - std::min(guessed_, later - earlier)
                                  : usual_step(frame);
    if (GST_CLOCK_TIME_IS_VALID(time) && time != last_) {
      last_ = time;
      guessed_ = 0;
    } else {
      guessed_ += step;
    }
    return std::chrono::nanoseconds(std::min<GstClockTime>(step, G_MAXINT64));
  }

 private:
  static GstClockTime usual_step(const Frame& frame) {
    constexpr GstClockTime last_resort = GST_SECOND / 25;
    if (GST_BUFFER_DURATION_IS_VALID(frame.buffer) && GST_BUFFER_DURATION(frame.buffer) > 0) {
      return GST_BUFFER_DURATION(frame.buffer);
    }
    return frame.rate > 0 ? static_cast<GstClockTime>(GST_SECOND / frame.rate) : last_resort;
  }

  GstClockTime last_ = GST_CLOCK_TIME_NONE;  ///< Later than any valid time.
  GstClockTime guessed_ = 0;                 ///< What has been counted since then.
};

}  // namespace cudavision
