// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/video/formats.h"

#include <algorithm>
#include <tuple>

namespace cudavision {
namespace {

constexpr GstVideoFormat native[] = {
    GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_YV12, GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_NV21,
    GST_VIDEO_FORMAT_Y42B, GST_VIDEO_FORMAT_Y444, GST_VIDEO_FORMAT_YUY2, GST_VIDEO_FORMAT_UYVY,
    GST_VIDEO_FORMAT_A420, GST_VIDEO_FORMAT_I420_10LE, GST_VIDEO_FORMAT_I420_12LE,
    GST_VIDEO_FORMAT_I422_10LE, GST_VIDEO_FORMAT_Y444_10LE, GST_VIDEO_FORMAT_P010_10LE,
    GST_VIDEO_FORMAT_P016_LE, GST_VIDEO_FORMAT_Y444_16LE, GST_VIDEO_FORMAT_GRAY8,
    GST_VIDEO_FORMAT_GRAY16_LE, GST_VIDEO_FORMAT_GRAY16_BE, GST_VIDEO_FORMAT_RGB,
    GST_VIDEO_FORMAT_BGR, GST_VIDEO_FORMAT_GBR, GST_VIDEO_FORMAT_RGBx, GST_VIDEO_FORMAT_BGRx,
    GST_VIDEO_FORMAT_xRGB, GST_VIDEO_FORMAT_xBGR, GST_VIDEO_FORMAT_RGBA, GST_VIDEO_FORMAT_BGRA,
    GST_VIDEO_FORMAT_ARGB, GST_VIDEO_FORMAT_ABGR,
    // Rarer formats of decoders, and deep ones with alpha that hold any other without loss.
    GST_VIDEO_FORMAT_P012_LE, GST_VIDEO_FORMAT_I422_12LE, GST_VIDEO_FORMAT_Y444_12LE,
    GST_VIDEO_FORMAT_A444_10LE, GST_VIDEO_FORMAT_GBR_10LE, GST_VIDEO_FORMAT_GBR_12LE,
    GST_VIDEO_FORMAT_AYUV, GST_VIDEO_FORMAT_AYUV64, GST_VIDEO_FORMAT_ARGB64};

constexpr unsigned color_model_flags =
    GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB | GST_VIDEO_FORMAT_FLAG_GRAY;

struct Traits {
  explicit Traits(const GstVideoFormatInfo* info)
      : grey(GST_VIDEO_FORMAT_INFO_IS_GRAY(info)),
        palette(GST_VIDEO_FORMAT_INFO_HAS_PALETTE(info)),
        alpha(GST_VIDEO_FORMAT_INFO_HAS_ALPHA(info)),
        depth(static_cast<int>(info->depth[0])),
        // Grey counts as 4:2:0, which every player shows.
        shift_x(grey ? 1 : static_cast<int>(info->w_sub[1])),
        shift_y(grey ? 1 : static_cast<int>(info->h_sub[1])) {}

  bool grey;
  bool palette;
  bool alpha;
  int depth;
  int shift_x;
  int shift_y;
};

/// Orders by what is lost, the gravest first, and then by what is wasted.
auto loss(GstVideoFormat source, GstVideoFormat target) {
  const Traits from(gst_video_format_get_info(source));
  const Traits to(gst_video_format_get_info(target));
  const int chroma_lost =
      std::max(to.shift_x - from.shift_x, 0) + std::max(to.shift_y - from.shift_y, 0);
  const int chroma_changed =
      std::abs(to.shift_x - from.shift_x) + std::abs(to.shift_y - from.shift_y);
  return std::tuple(source != target, to.grey && !from.grey, to.palette,
                    from.grey && chroma_changed > 0, from.alpha && !to.alpha,
                    std::max(from.depth - to.depth, 0), chroma_lost,
                    !same_color_model(source, target), chroma_changed, to.depth, to.alpha);
}

}  // namespace

std::span<const GstVideoFormat> native_formats() { return native; }

bool is_native(GstVideoFormat format) {
  return std::ranges::find(native, format) != std::end(native);
}

GstVideoFormat least_lossy(GstVideoFormat source, std::span<const GstVideoFormat> candidates) {
  return *std::ranges::min_element(
      candidates, {}, [source](GstVideoFormat target) { return loss(source, target); });
}

bool same_color_model(GstVideoFormat first, GstVideoFormat second) {
  return (gst_video_format_get_info(first)->flags & color_model_flags) ==
         (gst_video_format_get_info(second)->flags & color_model_flags);
}

}  // namespace cudavision
