// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/base/presentation.h"

#include <algorithm>
#include <string>
#include <utility>

#include "gst/util/messages.h"
#include "gst/util/upstream.h"

namespace cudavision {

void PresentationWarnings::check_tags(GstEvent* event) {
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event, &tags);
  const char* orientation = nullptr;
  if (told_of_orientation_ ||
      !gst_tag_list_peek_string_index(tags, GST_TAG_IMAGE_ORIENTATION, 0, &orientation) ||
      g_str_equal(orientation, "rotate-0")) {
    return;
  }
  // In GStreamer 1.22, videoflip leaves the tag that it has applied.
  if (std::ranges::none_of(steps_upstream(element_->sinkpad), [](const UpstreamStep& step) {
        return is_set(step.element.get(), "video-direction");
      })) {
    told_of_orientation_ = true;
    warn(GST_ELEMENT(element_), Error::Kind::input,
         std::string("The video has the orientation tag ") + orientation +
             ", but is analysed as it is stored. Put cudawarp, or videoflip video-direction=auto, "
             "after the decoder.");
  }
}

void PresentationWarnings::check_frame(const GstBuffer* frame) {
  const bool is_interlaced = interlace_mode_ == GST_VIDEO_INTERLACE_MODE_MIXED
                                 ? GST_BUFFER_FLAG_IS_SET(frame, GST_VIDEO_BUFFER_FLAG_INTERLACED)
                                 : interlace_mode_ != GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  if (is_interlaced && !std::exchange(told_of_interlacing_, true)) {
    warn(GST_ELEMENT(element_), Error::Kind::input,
         "The video is interlaced, so what moves is analysed as a comb of lines. Put deinterlace "
         "after the decoder.");
  }
}

}  // namespace cudavision
