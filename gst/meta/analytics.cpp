// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/meta/analytics.h"

#include <gst/analytics/analytics.h>
#include <gst/video/video.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

namespace cudavision {
namespace {

/// Replaces the buffer's relation meta by an empty one with room for that many entries.
GstAnalyticsRelationMeta* new_meta(GstBuffer* buffer, std::size_t entries) {
  if (GstMeta* old = gst_buffer_get_meta(buffer, GST_ANALYTICS_RELATION_META_API_TYPE)) {
    gst_buffer_remove_meta(buffer, old);
  }
  constexpr std::size_t bytes_per_entry = 96;
  GstAnalyticsRelationMetaInitParams sizes{entries, entries * bytes_per_entry};
  return gst_buffer_add_analytics_relation_meta_full(buffer, &sizes);
}

/// The buffer's relation meta, ready for `added` more entries.
GstAnalyticsRelationMeta* relation_meta_for(GstBuffer* buffer, std::size_t added) {
  // A meta grows in steps of its first size, and copies its square table of relations at each. So
  // one from upstream or from a pool is replaced, unless a few steps will do.
  constexpr std::size_t few = 16;
  const GType api = GST_ANALYTICS_RELATION_META_API_TYPE;
  GstAnalyticsRelationMeta* old = gst_buffer_get_analytics_relation_meta(buffer);
  if (old != nullptr && (added <= few || GST_META_FLAG_IS_SET(gst_buffer_get_meta(buffer, api),
                                                              GST_META_FLAG_LOCKED))) {
    return old;
  }
  const std::size_t kept = old != nullptr ? gst_analytics_relation_get_length(old) : 0;
  const Ref<GstBuffer> aside = kept > 0 ? copy_of_detections(buffer) : nullptr;
  GstAnalyticsRelationMeta* meta = new_meta(buffer, kept + added + few);
  if (aside) {
    copied_as_detections(gst_buffer_get_meta(aside.get(), api), aside.get(), buffer);
  }
  return meta;
}

bool copy_detection(GstAnalyticsMtd entry, GstAnalyticsRelationMeta* to, GstAnalyticsMtd& copy,
                    const Geometry& geometry) {
  Rect box;
  float confidence = 0;
  gst_analytics_od_mtd_get_location(&entry, &box.x, &box.y, &box.width, &box.height, &confidence);
  const std::optional<Rect> rect = geometry.apply(box);
  if (!rect) {
    return false;
  }
  const GQuark type = gst_analytics_od_mtd_get_obj_type(&entry);
#if GST_CHECK_VERSION(1, 26, 0)
  float angle = 0;
  gst_analytics_od_mtd_get_oriented_location(&entry, &box.x, &box.y, &box.width, &box.height,
                                             &angle, &confidence);
  if (angle != 0) {
    // Clipping would leave no rectangle.
    const Point centre{box.x + (box.width - 1) / 2.0, box.y + (box.height - 1) / 2.0};
    const Point moved = geometry.transform.apply(centre);
    const double cosine = std::cos(double{angle});
    const double sine = std::sin(double{angle});
    const Point along = geometry.transform.apply_to_step(centre, {cosine, sine});
    const Point across = geometry.transform.apply_to_step(centre, {-sine, cosine});
    if (!std::isfinite(along.x + across.x)) {
      return false;
    }
    const auto whole = [](double value) { return static_cast<int>(std::lround(value)); };
    const int width = whole(box.width * std::hypot(along.x, along.y));
    const int height = whole(box.height * std::hypot(across.x, across.y));
    const double turn = std::remainder(std::atan2(along.y, along.x) - angle, 2 * std::numbers::pi);
    return gst_analytics_relation_meta_add_oriented_od_mtd(
        to, type, whole(moved.x - (width - 1) / 2.0), whole(moved.y - (height - 1) / 2.0), width,
        height, static_cast<float>(angle + turn), confidence, &copy);
  }
#endif
  return gst_analytics_relation_meta_add_od_mtd(to, type, rect->x, rect->y, rect->width,
                                                rect->height, confidence, &copy);
}

bool copy_track(GstAnalyticsMtd entry, GstAnalyticsRelationMeta* to, GstAnalyticsMtd& copy) {
  guint64 id = 0;
  GstClockTime first_seen = 0;
  GstClockTime last_seen = 0;
  gboolean lost = FALSE;
  return gst_analytics_tracking_mtd_get_info(&entry, &id, &first_seen, &last_seen, &lost) &&
         gst_analytics_relation_meta_add_tracking_mtd(to, id, first_seen, &copy) &&
         gst_analytics_tracking_mtd_update_last_seen(&copy, last_seen) &&
         (!lost || gst_analytics_tracking_mtd_set_lost(&copy));
}

bool copy_classes(GstAnalyticsMtd entry, GstAnalyticsRelationMeta* to, GstAnalyticsMtd& copy) {
  std::vector<float> levels;
  std::vector<GQuark> classes;
  for (gsize i = 0; i < gst_analytics_cls_mtd_get_length(&entry); ++i) {
    levels.push_back(gst_analytics_cls_mtd_get_level(&entry, i));
    classes.push_back(gst_analytics_cls_mtd_get_quark(&entry, i));
  }
  return !levels.empty() && gst_analytics_relation_meta_add_cls_mtd(
                                to, levels.size(), levels.data(), classes.data(), &copy);
}

}  // namespace

bool has_detection_meta(GstBuffer* buffer) {
  return gst_buffer_get_analytics_relation_meta(buffer) != nullptr;
}

std::vector<DetectionEntry> detections_on(GstBuffer* buffer) {
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
  std::vector<DetectionEntry> detections;
  GstAnalyticsODMtd entry;
  for (gpointer state = nullptr;
       meta != nullptr && gst_analytics_relation_meta_iterate(
                              meta, &state, gst_analytics_od_mtd_get_mtd_type(), &entry);) {
    auto& [id, type, box, confidence] =
        detections.emplace_back(entry.id, gst_analytics_od_mtd_get_obj_type(&entry));
    gst_analytics_od_mtd_get_location(&entry, &box.x, &box.y, &box.width, &box.height, &confidence);
  }
  return detections;
}

void add_detections(GstBuffer* buffer, GQuark type, std::span<const Detection> boxes,
                    GstClockTime running_time,
                    const std::function<GstClockTime(guint64, double)>& first_seen) {
  const std::size_t tracks =
      std::ranges::count(boxes, true, [](const Detection& box) { return box.track.has_value(); });
  // Also with no boxes: objectdetectionoverlay goes on drawing the last ones on a frame with no
  // meta.
  GstAnalyticsRelationMeta* meta = relation_meta_for(buffer, boxes.size() + tracks);
  for (const auto& [rect, track, origin] : boxes) {
    GstAnalyticsODMtd detection{origin.detection.value_or(0), meta};
    GstAnalyticsTrackingMtd tracking;
    if ((origin.detection ||
         gst_analytics_relation_meta_add_od_mtd(meta, type, rect.x, rect.y, rect.width, rect.height,
                                                1, &detection)) &&
        track &&
        gst_analytics_relation_meta_add_tracking_mtd(meta, *track, first_seen(*track, origin.age),
                                                     &tracking)) {
      gst_analytics_tracking_mtd_update_last_seen(&tracking, running_time);
      gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection.id,
                                               tracking.id);
    }
  }
}

Ref<GstBuffer> copy_of_detections(GstBuffer* buffer) {
  GstMeta* meta = gst_buffer_get_meta(buffer, GST_ANALYTICS_RELATION_META_API_TYPE);
  if (meta == nullptr) {
    return nullptr;
  }
  auto copy = adopt(gst_buffer_new());
  copied_as_detections(meta, buffer, copy.get());
  return copy;
}

// GstAnalytics can neither change nor remove an entry, so the meta is made again.
void move_detections(GstBuffer* input, GstBuffer* output, const Geometry& geometry) {
  GstAnalyticsRelationMeta* from = gst_buffer_get_analytics_relation_meta(input);
  if (from == nullptr) {
    return;
  }
  GstAnalyticsRelationMeta* to = new_meta(output, gst_analytics_relation_get_length(from) + 1);

  const auto relation = [&](guint first, guint second) {
    return gst_analytics_relation_meta_get_relation(from, first, second);
  };
  std::vector<std::pair<guint, guint>> kept;  // The old id and the new.
  std::vector<guint> cropped;
  GstAnalyticsMtd entry;
  GstAnalyticsMtd copy;
  for (gpointer state = nullptr; gst_analytics_relation_meta_iterate(
           from, &state, gst_analytics_od_mtd_get_mtd_type(), &entry);) {
    if (copy_detection(entry, to, copy, geometry)) {
      kept.emplace_back(entry.id, copy.id);
    } else {
      cropped.push_back(entry.id);
    }
  }
  const auto detections = static_cast<std::ptrdiff_t>(kept.size());
  for (const auto& [type, copy_entry] :
       {std::pair{gst_analytics_tracking_mtd_get_mtd_type(), &copy_track},
        {gst_analytics_cls_mtd_get_mtd_type(), &copy_classes}}) {
    const auto describes = [&](guint detection) {
      return (relation(detection, entry.id) | relation(entry.id, detection)) != 0;
    };
    for (gpointer state = nullptr;
         gst_analytics_relation_meta_iterate(from, &state, type, &entry);) {
      const bool orphaned = std::ranges::any_of(cropped, describes) &&
                            std::ranges::none_of(kept.begin(), kept.begin() + detections, describes,
                                                 &std::pair<guint, guint>::first);
      if (!orphaned && copy_entry(entry, to, copy)) {
        kept.emplace_back(entry.id, copy.id);
      }
    }
  }
  for (const auto& [old_first, first] : kept) {
    for (const auto& [old_second, second] : kept) {
      if (const auto type = relation(old_first, old_second); type != GST_ANALYTICS_REL_TYPE_NONE) {
        gst_analytics_relation_meta_set_relation(to, type, first, second);
      }
    }
  }
}

bool copied_as_detections(GstMeta* meta, GstBuffer* from, GstBuffer* to) {
  if (meta->info->api != GST_ANALYTICS_RELATION_META_API_TYPE) {
    return false;
  }
  GstVideoInfo any_size;
  gst_video_info_set_format(&any_size, GST_VIDEO_FORMAT_GRAY8, 1, 1);
  GstVideoMetaTransform by_one{&any_size, &any_size};
  return meta->info->transform_func(to, meta, from, gst_video_meta_transform_scale_get_quark(),
                                    &by_one);
}

Ref<GstBuffer> copy_with_detections(GstBuffer* buffer, bool deep) {
  auto copy = adopt(deep ? gst_buffer_copy_deep(buffer) : gst_buffer_copy(buffer));
  const GType api = GST_ANALYTICS_RELATION_META_API_TYPE;
  if (GstMeta* damaged = copy ? gst_buffer_get_meta(copy.get(), api) : nullptr) {
    gst_buffer_remove_meta(copy.get(), damaged);
    copied_as_detections(gst_buffer_get_meta(buffer, api), buffer, copy.get());
  }
  return copy;
}

}  // namespace cudavision
