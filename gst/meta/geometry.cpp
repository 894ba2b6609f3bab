// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/meta/geometry.h"

#include <gst/video/video.h>

#include <algorithm>

#include "gst/meta/analytics.h"
#include "gst/meta/original_meta.h"
#include "gst/meta/view.h"
#include "gst/results/table.h"

namespace cudavision {
namespace {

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

}  // namespace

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

void move_metas(GstBuffer* input, GstBuffer* output, const Placement& placement) {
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
  move_detections(input, output, placement);
}

}  // namespace cudavision
