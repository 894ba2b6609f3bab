// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/meta/box_metas.h"

#include <algorithm>
#include <utility>

#include "gst/meta/regions.h"

namespace cudavision {
namespace {

std::vector<Detection> detections_in(const BoxRows& rows, std::span<const RowOrigin> origins,
                                     std::size_t max_items, Size frame) {
  const std::size_t count = std::min(rows.size(), max_items);
  std::vector<Detection> boxes;
  boxes.reserve(count);
  for (std::size_t r = 0; r < count; ++r) {
    const BoxRow row = rows[r];
    const Rect rect = clipped(row.box, frame);
    if (rect.width <= 0 || rect.height <= 0 || !row.found) {
      continue;
    }
    // In place: copying a structure that was just written in parts stalls the processor.
    Detection& box = boxes.emplace_back();
    box.rect = rect;
    if (row.is_tracked) {
      box.track = row.id;
    }
    if (r < origins.size()) {
      box.origin = origins[r];
    }
  }
  return boxes;
}

guint highest_region_id(GstBuffer* buffer) {
  guint highest = 0;
  for (const GstVideoRegionOfInterestMeta* region : regions_on(buffer)) {
    highest = std::max<gint64>(highest, region->id);
  }
  return highest;
}

}  // namespace

void RegionMetas::resize(std::size_t count) {
  for (; metas_.size() > count; metas_.pop_back()) {
    gst_buffer_remove_meta(buffer_, &metas_.back()->meta);
  }
  if (metas_.size() == count) {
    return;
  }
  metas_.reserve(count);
  for (guint id = highest_region_id(buffer_); metas_.size() < count;) {
    metas_.push_back(gst_buffer_add_video_region_of_interest_meta_id(buffer_, type_, 0, 0, 0, 0));
    metas_.back()->id = static_cast<int>(++id);
  }
}

void RegionMetas::assign(std::span<const Detection> boxes) {
  resize(boxes.size());
  for (std::size_t n = 0; n < boxes.size(); ++n) {
    const Rect& rect = boxes[n].rect;
    metas_[n]->x = rect.x;
    metas_[n]->y = rect.y;
    metas_[n]->w = rect.width;
    metas_[n]->h = rect.height;
  }
}

std::size_t BoxMetas::attach(RegionMetas& regions, const BoxRows& rows,
                             std::span<const RowOrigin> origins, std::size_t max_items, Size frame,
                             GstClockTime running_time) {
  const std::vector<Detection> boxes = detections_in(rows, origins, max_items, frame);
  regions.assign(boxes);
  if (max_items > 0) {
    add_detections(regions.buffer(), regions.type(), boxes, running_time,
                   [&](guint64 track, double age) {
                     const auto since = static_cast<GstClockTime>(std::llround(age * GST_SECOND));
                     return first_seen(track, running_time - (GST_CLOCK_TIME_IS_VALID(running_time)
                                                                  ? std::min(since, running_time)
                                                                  : 0));
                   });
  }
  return boxes.size();
}

GstClockTime BoxMetas::first_seen(guint64 track, GstClockTime now) {
  constexpr std::size_t remembered = 1 << 15;
  if (recent_.size() >= remembered) {
    older_ = std::exchange(recent_, {});
  }
  const auto older = older_.find(track);
  return recent_.try_emplace(track, older != older_.end() ? older->second : now).first->second;
}

}  // namespace cudavision
