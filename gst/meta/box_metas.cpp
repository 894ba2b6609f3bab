// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/meta/box_metas.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "gst/meta/analytics.h"

namespace cudavision {
namespace {

/// Nothing if the rows are not boxes.
std::optional<std::vector<Detection>> boxes_in(const Results& results, std::size_t max_items,
                                               const GstVideoInfo& frame) {
  const auto x = results.column("x");
  const auto y = results.column("y");
  const auto width = results.column("width");
  const auto height = results.column("height");
  const auto found = results.column("found");
  // A box that can be lost and found is followed under its id.
  const auto track = results.column(found ? "id" : "track_id");
  if (!x || !y || !width || !height) {
    return std::nullopt;
  }
  // A missing value becomes 0, which leaves no box.
  const auto clip = [](double position, int size) {
    return static_cast<int>(std::lround(std::fmin(std::fmax(position, 0), size)));
  };
  std::vector<Detection> boxes;
  for (std::size_t r = 0; r < std::min(results.row_count(), max_items); ++r) {
    const std::span<const double> row = results.row(r);
    Detection box{{clip(row[*x], frame.width), clip(row[*y], frame.height)}, {}};
    box.rect.width = clip(row[*x] + row[*width], frame.width) - box.rect.x;
    box.rect.height = clip(row[*y] + row[*height], frame.height) - box.rect.y;
    if (track && !std::isnan(row[*track])) {
      box.track = static_cast<guint64>(row[*track]);
    }
    if (box.rect.width > 0 && box.rect.height > 0 && (!found || row[*found] != 0)) {
      boxes.push_back(box);
    }
  }
  return boxes;
}

void add_regions(GstBuffer* buffer, GQuark type, std::span<const Detection> boxes) {
  guint last_id = 0;
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    last_id = std::max<gint64>(last_id, reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta)->id);
  }
  for (const auto& [rect, track] : boxes) {
    gst_buffer_add_video_region_of_interest_meta_id(buffer, type, rect.x, rect.y, rect.width,
                                                    rect.height)
        ->id = static_cast<int>(++last_id);
  }
}

}  // namespace

void BoxMetas::attach(GstBuffer* buffer, GQuark type, const Results& results, std::size_t max_items,
                      const GstVideoInfo& frame) {
  const auto boxes = boxes_in(results, max_items, frame);
  if (!boxes || max_items == 0) {
    return;
  }
  add_regions(buffer, type, *boxes);
  add_detections(buffer, type, *boxes,
                 [&](guint64 track) { return first_seen(track, GST_BUFFER_PTS(buffer)); });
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
