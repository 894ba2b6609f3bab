// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/placement.h"

#include <gst/video/video.h>
#ifdef CUDAVISION_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include <algorithm>
#include <optional>
#include <vector>

#include "gst/original.h"
#include "gst/report/view.h"
#include "gst/results.h"
#include "kernels/core/image.h"

namespace cudavision {
namespace {

/// What is left of a box on the output, if anything.
std::optional<Rect> moved(const Rect& box, const Placement& placement) {
  const auto clip = [](gint64 position, int size) {
    return static_cast<int>(std::clamp<gint64>(position, 0, size));
  };
  const gint64 left = gint64{box.x} + placement.x;
  const gint64 top = gint64{box.y} + placement.y;
  const auto [width, height] = placement.output;
  Rect rect{clip(left, width), clip(top, height)};
  rect.width = clip(left + box.width, width) - rect.x;
  rect.height = clip(top + box.height, height) - rect.y;
  // A box with no area marks a point or a line, which stays if it starts on the output.
  const auto shows = [](gint64 start, int before, int after, int size) {
    return after > 0 || (before == 0 && start >= 0 && start < size);
  };
  return shows(left, box.width, rect.width, width) && shows(top, box.height, rect.height, height)
             ? std::optional(rect)
             : std::nullopt;
}

bool move_region(GstVideoRegionOfInterestMeta& region, const Placement& placement) {
  const auto side = [](guint length) {
    return static_cast<int>(std::min<guint>(length, G_MAXINT));
  };
  // Detectors put negative positions into these unsigned fields.
  const std::optional<Rect> rect = moved(
      {static_cast<int>(region.x), static_cast<int>(region.y), side(region.w), side(region.h)},
      placement);
  if (rect) {
    region.x = rect->x;
    region.y = rect->y;
    region.w = rect->width;
    region.h = rect->height;
  }
  return rect.has_value();
}

/// Returns whether the meta stays.
bool move_meta(GstMeta* meta, const Placement& placement) {
  const GType api = meta->info->api;
  if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
    return move_region(*reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta), placement);
  }
  // A pool's own metas describe the output.
  return GST_META_FLAG_IS_SET(meta, GST_META_FLAG_LOCKED) || api == GST_VIDEO_META_API_TYPE ||
         !gst_meta_api_type_has_tag(api, g_quark_from_string(GST_META_TAG_VIDEO_SIZE_STR));
}

void move_results(GstBuffer* output, const Placement& placement) {
  const auto move = [](View::Extent& extent, int offset, int input_side, int output_side) {
    const double pixel = extent.length / input_side;
    extent = {extent.start - offset * pixel, output_side * pixel};
  };
  for (const TableView& table : results_on(output)) {
    View view(table.structure(), placement.input);
    move(view.x, placement.x, placement.input.width, placement.output.width);
    move(view.y, placement.y, placement.input.height, placement.output.height);
    // In place, since setting the array again would copy every item. It is the output's own.
    view.write_to(const_cast<GstStructure*>(table.structure()));
  }
}

#ifdef CUDAVISION_HAVE_ANALYTICS
// GstAnalytics can neither change nor remove an entry, so the meta is made again.

bool copy_detection(GstAnalyticsMtd entry, GstAnalyticsRelationMeta* to, GstAnalyticsMtd& copy,
                    const Placement& placement) {
  Rect box;
  float confidence = 0;
  gst_analytics_od_mtd_get_location(&entry, &box.x, &box.y, &box.width, &box.height, &confidence);
  const std::optional<Rect> rect = moved(box, placement);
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
    return gst_analytics_relation_meta_add_oriented_od_mtd(
        to, type, static_cast<int>(gint64{box.x} + placement.x),
        static_cast<int>(gint64{box.y} + placement.y), box.width, box.height, angle, confidence,
        &copy);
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

void move_detections(GstAnalyticsRelationMeta* from, GstBuffer* output,
                     const Placement& placement) {
  if (GstMeta* stale = gst_buffer_get_meta(output, GST_ANALYTICS_RELATION_META_API_TYPE)) {
    gst_buffer_remove_meta(output, stale);
  }
  constexpr std::size_t bytes_per_entry = 96;
  const std::size_t count = gst_analytics_relation_get_length(from) + 1;
  GstAnalyticsRelationMetaInitParams sizes{count, count * bytes_per_entry};
  GstAnalyticsRelationMeta* to = gst_buffer_add_analytics_relation_meta_full(output, &sizes);

  const auto relation = [&](guint first, guint second) {
    return gst_analytics_relation_meta_get_relation(from, first, second);
  };
  std::vector<std::pair<guint, guint>> kept;  // The old id and the new.
  std::vector<guint> cropped;
  GstAnalyticsMtd entry;
  GstAnalyticsMtd copy;
  for (gpointer state = nullptr; gst_analytics_relation_meta_iterate(
           from, &state, gst_analytics_od_mtd_get_mtd_type(), &entry);) {
    if (copy_detection(entry, to, copy, placement)) {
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
#endif

}  // namespace

void move_metas([[maybe_unused]] GstBuffer* input, GstBuffer* output, const Placement& placement) {
  drop_original(output);
  move_results(output, placement);
  gst_buffer_foreach_meta(
      output,
      [](GstBuffer* /*buffer*/, GstMeta** meta, gpointer data) -> gboolean {
        if (!move_meta(*meta, *static_cast<const Placement*>(data))) {
          *meta = nullptr;
        }
        return TRUE;
      },
      const_cast<Placement*>(&placement));
#ifdef CUDAVISION_HAVE_ANALYTICS
  if (GstAnalyticsRelationMeta* detections = gst_buffer_get_analytics_relation_meta(input)) {
    move_detections(detections, output, placement);
  }
#endif
}

}  // namespace cudavision
