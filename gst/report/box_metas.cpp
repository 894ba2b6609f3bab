// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/report/box_metas.h"

#ifdef CUDAVISION_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/core/image.h"

namespace cudavision {
namespace {

struct Box {
  Rect rect;
  std::optional<guint64> track;
};

/// Nothing if the rows are not boxes.
std::optional<std::vector<Box>> boxes_in(const Results& results, std::size_t max_items,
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
  std::vector<Box> boxes;
  for (std::size_t r = 0; r < std::min(results.row_count(), max_items); ++r) {
    const std::span<const double> row = results.row(r);
    Box box{{clip(row[*x], frame.width), clip(row[*y], frame.height)}, {}};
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

void add_regions(GstBuffer* buffer, GQuark type, std::span<const Box> boxes) {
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

#ifdef CUDAVISION_HAVE_ANALYTICS
/// The buffer's relation meta, ready for `added` more entries.
GstAnalyticsRelationMeta* relation_meta_for(GstBuffer* buffer, std::size_t added) {
  // A meta grows in steps of its first size, and copies its square table of relations at each. So
  // one from upstream or from a pool is replaced, unless a few steps will do.
  constexpr std::size_t few = 16;
  constexpr std::size_t bytes_per_entry = 96;
  const GType api = GST_ANALYTICS_RELATION_META_API_TYPE;
  GstAnalyticsRelationMeta* old = gst_buffer_get_analytics_relation_meta(buffer);
  if (old != nullptr && (added <= few || GST_META_FLAG_IS_SET(gst_buffer_get_meta(buffer, api),
                                                              GST_META_FLAG_LOCKED))) {
    return old;
  }
  const std::size_t kept = old != nullptr ? gst_analytics_relation_get_length(old) : 0;
  const Ref<GstBuffer> aside = kept > 0 ? adopt(gst_buffer_new()) : nullptr;
  if (aside) {
    copied_as_detections(gst_buffer_get_meta(buffer, api), buffer, aside.get());
  }
  if (old != nullptr) {
    gst_buffer_remove_meta(buffer, gst_buffer_get_meta(buffer, api));
  }
  const std::size_t entries = kept + added + few;
  GstAnalyticsRelationMetaInitParams sizes{entries, entries * bytes_per_entry};
  GstAnalyticsRelationMeta* meta = gst_buffer_add_analytics_relation_meta_full(buffer, &sizes);
  if (aside) {
    copied_as_detections(gst_buffer_get_meta(aside.get(), api), aside.get(), buffer);
  }
  return meta;
}

void add_detections(GstBuffer* buffer, GQuark type, std::span<const Box> boxes,
                    const auto& first_seen) {
  const std::size_t tracks =
      std::ranges::count(boxes, true, [](const Box& box) { return box.track.has_value(); });
  // Also with no boxes: objectdetectionoverlay goes on drawing the last ones on a frame with no
  // meta.
  GstAnalyticsRelationMeta* meta = relation_meta_for(buffer, boxes.size() + tracks);
  for (const auto& [rect, track] : boxes) {
    GstAnalyticsODMtd detection;
    GstAnalyticsTrackingMtd tracking;
    if (gst_analytics_relation_meta_add_od_mtd(meta, type, rect.x, rect.y, rect.width, rect.height,
                                               1, &detection) &&
        track &&
        gst_analytics_relation_meta_add_tracking_mtd(meta, *track, first_seen(*track), &tracking)) {
      gst_analytics_tracking_mtd_update_last_seen(&tracking, GST_BUFFER_PTS(buffer));
      gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection.id,
                                               tracking.id);
    }
  }
}
#endif

}  // namespace

void BoxMetas::attach(GstBuffer* buffer, GQuark type, const Results& results, std::size_t max_items,
                      const GstVideoInfo& frame) {
  const auto boxes = boxes_in(results, max_items, frame);
  if (!boxes || max_items == 0) {
    return;
  }
  add_regions(buffer, type, *boxes);
#ifdef CUDAVISION_HAVE_ANALYTICS
  add_detections(buffer, type, *boxes,
                 [&](guint64 track) { return first_seen(track, GST_BUFFER_PTS(buffer)); });
#endif
}

GstClockTime BoxMetas::first_seen(guint64 track, GstClockTime now) {
  constexpr std::size_t remembered = 1 << 15;
  if (recent_.size() >= remembered) {
    older_ = std::exchange(recent_, {});
  }
  const auto older = older_.find(track);
  return recent_.try_emplace(track, older != older_.end() ? older->second : now).first->second;
}

bool copied_as_detections([[maybe_unused]] GstMeta* meta, [[maybe_unused]] GstBuffer* from,
                          [[maybe_unused]] GstBuffer* to) {
#ifdef CUDAVISION_HAVE_ANALYTICS
  if (meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE) {
    GstVideoInfo any_size;
    gst_video_info_set_format(&any_size, GST_VIDEO_FORMAT_GRAY8, 1, 1);
    GstVideoMetaTransform by_one{&any_size, &any_size};
    return meta->info->transform_func(to, meta, from, gst_video_meta_transform_scale_get_quark(),
                                      &by_one);
  }
#endif
  return false;
}

Ref<GstBuffer> writable(Ref<GstBuffer> buffer) {
  if (gst_buffer_is_writable(buffer.get())) {
    return buffer;
  }
  auto copy = adopt(gst_buffer_copy(buffer.get()));
  if (!copy) {
    throw std::bad_alloc();
  }
#ifdef CUDAVISION_HAVE_ANALYTICS
  const GType api = GST_ANALYTICS_RELATION_META_API_TYPE;
  if (GstMeta* damaged = gst_buffer_get_meta(copy.get(), api)) {
    gst_buffer_remove_meta(copy.get(), damaged);
    copied_as_detections(gst_buffer_get_meta(buffer.get(), api), buffer.get(), copy.get());
  }
#endif
  return copy;
}

}  // namespace cudavision
