// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/meta/move_metas.h"

#include <gst/video/video.h>

#include <algorithm>
#include <tuple>

#include "gst/meta/analytics.h"
#include "gst/meta/original_meta.h"
#include "gst/results/results_meta.h"
#include "gst/results/view.h"

namespace cudavision {
namespace {

bool move_region(GstVideoRegionOfInterestMeta& region, const Geometry& geometry) {
  const auto side = [](guint length) {
    return static_cast<int>(std::min<guint>(length, G_MAXINT));
  };
  // Detectors put negative positions into these unsigned fields.
  const std::optional<Rect> rect = geometry.apply(
      {static_cast<int>(region.x), static_cast<int>(region.y), side(region.w), side(region.h)});
  if (rect) {
    region.x = rect->x;
    region.y = rect->y;
    region.w = rect->width;
    region.h = rect->height;
  }
  return rect.has_value();
}

/// Returns whether the meta stays.
bool move_meta(GstMeta* meta, const Geometry& geometry) {
  const GType api = meta->info->api;
  if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
    return move_region(*reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta), geometry);
  }
  // A pool's own metas describe the output.
  return GST_META_FLAG_IS_SET(meta, GST_META_FLAG_LOCKED) || api == GST_VIDEO_META_API_TYPE ||
         !gst_meta_api_type_has_tag(api, g_quark_from_string(GST_META_TAG_VIDEO_SIZE_STR));
}

}  // namespace

void move_metas(GstBuffer* buffer, const Geometry& geometry) {
  drop_original(buffer);
  for (const TableView& table : results_on(buffer)) {
    move_view(writable_structure(table), geometry.transform, geometry.input, geometry.output);
  }
  const Ref<GstBuffer> detections = copy_of_detections(buffer);
  gst_buffer_foreach_meta(
      buffer,
      [](GstBuffer* /*buffer*/, GstMeta** meta, gpointer data) -> gboolean {
        if (!move_meta(*meta, *static_cast<const Geometry*>(data))) {
          *meta = nullptr;
        }
        return TRUE;
      },
      const_cast<Geometry*>(&geometry));
  if (detections) {
    move_detections(detections.get(), buffer, geometry);
  }
}

void move_metas_into_crop(const VideoBuffer& picture) {
  const GstVideoCropMeta crop = *crop_of(picture);
  const GstVideoMeta* whole = gst_buffer_get_video_meta(picture.buffer);
  move_metas(picture.buffer, {{static_cast<int>(whole->width), static_cast<int>(whole->height)},
                              {picture.info.width, picture.info.height},
                              Transform2d::shift(-1.0 * crop.x, -1.0 * crop.y)});
  // It went with the other metas that depend on the size, unless it is a pool's own.
  if (crop_of(picture) == nullptr) {
    GstVideoCropMeta* again = gst_buffer_add_video_crop_meta(picture.buffer);
    std::tie(again->x, again->y, again->width, again->height) =
        std::tie(crop.x, crop.y, crop.width, crop.height);
  }
}

}  // namespace cudavision
