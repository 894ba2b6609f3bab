// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

namespace cudavision {

/// Warns, once for each cause, that the frames which are analysed are not what a player shows.
class PresentationWarnings {
 public:
  explicit PresentationWarnings(GstBaseTransform* element) : element_(element) {}

  void set_video(const GstVideoInfo& info) { interlace_mode_ = info.interlace_mode; }
  void check_tags(GstEvent* event);
  void check_frame(const GstBuffer* frame);

 private:
  GstBaseTransform* element_;
  GstVideoInterlaceMode interlace_mode_ = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  bool told_of_orientation_ = false;
  bool told_of_interlacing_ = false;
};

}  // namespace cudavision
