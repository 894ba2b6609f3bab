// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/meta/box_metas.h"

#include <algorithm>
#include <utility>

namespace cudavision {
namespace {

std::vector<Detection> detections_in(const BoxRows& rows, std::size_t max_items, Size frame) {
  const std::size_t count = std::min(rows.size(), max_items);
  std::vector<Detection> boxes;
  boxes.reserve(count);
  for (std::size_t r = 0; r < count; ++r) {
    const BoxRow row = rows[r];
    const Rect rect = clipped(row.box, frame);
    if (rect.width > 0 && rect.height > 0 && row.found) {
      boxes.push_back({rect, row.is_tracked ? std::optional<guint64>(row.id) : std::nullopt});
    }
  }
  return boxes;
}

guint highest_region_id(GstBuffer* buffer) {
  guint highest = 0;
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    highest = std::max<gint64>(highest, reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta)->id);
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

std::size_t BoxMetas::attach(RegionMetas& regions, const BoxRows& rows, std::size_t max_items,
                             Size frame, GstClockTime running_time) {
  const std::vector<Detection> boxes = detections_in(rows, max_items, frame);
  regions.assign(boxes);
  if (max_items > 0) {
    add_detections(regions.buffer(), regions.type(), boxes, running_time,
                   [&](guint64 track) { return first_seen(track, running_time); });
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
