// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/base/orientation.h"

#include <gst/video/video.h>

#include <optional>
#include <utility>

namespace cudavision {
namespace {

GstTagList* tags_in(GstEvent* event) {
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event, &tags);
  return tags;
}

std::optional<warp::Orientation> orientation_in(GstEvent* event) {
  GstVideoOrientationMethod method{};
  if (GST_EVENT_TYPE(event) != GST_EVENT_TAG ||
      !gst_video_orientation_from_tag(tags_in(event), &method)) {
    return std::nullopt;
  }
  // In the order of the enum: four turns, the two flips, and the two diagonals.
  constexpr warp::Orientation by_method[] = {{false, 0}, {false, 1}, {false, 2}, {false, 3},
                                             {true, 0},  {true, 2},  {true, 3},  {true, 1}};
  return by_method[method];
}

}  // namespace

bool OrientationTag::see(GstEvent* event) {
  const warp::Orientation old = orientation_;
  if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
    *this = {};
  } else if (const std::optional<warp::Orientation> stated = orientation_in(event)) {
    orientation_ = *stated;
    event_.reset(gst_event_ref(event));
  }
  return orientation_ != old;
}

Ref<GstEvent> OrientationTag::for_downstream(Ref<GstEvent> event, bool is_applied) {
  if (event != event_) {
    return event;
  }
  was_applied_ = is_applied;
  if (!is_applied) {
    return event;
  }
  // Not removed, since muxers and sinks merge new tags into those that they have.
  GstTagList* upright = gst_tag_list_copy(tags_in(event.get()));
  gst_tag_list_add(upright, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", nullptr);
  return adopt(gst_event_new_tag(upright));
}

Ref<GstEvent> OrientationTag::correction(bool is_applied) {
  return event_ && is_applied != was_applied_
             ? for_downstream(adopt(gst_event_ref(event_.get())), is_applied)
             : nullptr;
}

}  // namespace cudavision
