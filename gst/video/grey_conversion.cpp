// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/video/grey_conversion.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "gst/video/video_buffer.h"
#include "kernels/core/parallel.h"

namespace cudavision {
namespace {

/// GStreamer unpacks both kinds to A, Y, U and V, of 8 or 16 bits with the value at the top.
constexpr std::size_t samples_per_pixel = 4;

int unpacked_bits(const GstVideoInfo& info) {
  return static_cast<int>(gst_video_format_get_info(info.finfo->unpack_format)->bits);
}

int unused_bits(const GstVideoInfo& info) {
  return unpacked_bits(info) - static_cast<int>(info.finfo->depth[0]);
}

GstVideoPackFlags pack_flags(const GstVideoFrame& frame) {
  return GST_VIDEO_FRAME_IS_INTERLACED(&frame) ? GST_VIDEO_PACK_FLAG_INTERLACED
                                               : GST_VIDEO_PACK_FLAG_NONE;
}

}  // namespace

bool GreyConversion::serves(const GstVideoInfo& from, const GstVideoInfo& to) {
  return (GST_VIDEO_INFO_IS_GRAY(&from) && GST_VIDEO_INFO_IS_YUV(&to)) ||
         (GST_VIDEO_INFO_IS_YUV(&from) && GST_VIDEO_INFO_IS_GRAY(&to));
}

GreyConversion::GreyConversion(const GstVideoInfo& from, const GstVideoInfo& to)
    : levels_(std::size_t{1} << from.finfo->depth[0]) {
  const Colorimetry source = colorimetry_of(from);
  const Colorimetry target = colorimetry_of(to);
  const double gain = 1.0 * (target.white - target.black) / (source.white - source.black);
  const long largest = (1 << to.finfo->depth[0]) - 1;
  for (int value = 0; std::uint16_t& level : levels_) {
    const long stored = std::lround(target.black + (value++ - source.black) * gain);
    level = std::clamp(stored, 0L, largest) << unused_bits(to);
  }
}

template <class From, class To>
void GreyConversion::convert_rows(const GstVideoFrame& from, GstVideoFrame& to, int begin,
                                  int end) const {
  constexpr To opaque = std::numeric_limits<To>::max();
  constexpr To neutral = opaque / 2 + 1;
  // Some formats are packed in whole groups of pixels.
  constexpr std::size_t spare_pixels = 16;
  const int width = to.info.width;
  const int shift = unused_bits(from.info);
  std::vector<From> source(samples_per_pixel * (width + spare_pixels));
  std::vector<To> target(source.size(), neutral);
  for (int y = begin; y < end; ++y) {
    from.info.finfo->unpack_func(from.info.finfo, pack_flags(from), source.data(), from.data,
                                 from.info.stride, 0, y, width);
    for (std::size_t at = 0; at < samples_per_pixel * width; at += samples_per_pixel) {
      target[at] = opaque;
      target[at + 1] = static_cast<To>(levels_[source[at + 1] >> shift]);
    }
    to.info.finfo->pack_func(to.info.finfo, pack_flags(to), target.data(), 0, to.data,
                             to.info.stride, to.info.chroma_site, y, width);
  }
}

void GreyConversion::convert(const GstVideoFrame& from, GstVideoFrame& to) const {
  using Narrow = std::uint8_t;
  using Wide = std::uint16_t;
  const bool to_wide = unpacked_bits(to.info) > 8;
  const auto rows = unpacked_bits(from.info) > 8
                        ? (to_wide ? &GreyConversion::convert_rows<Wide, Wide>
                                   : &GreyConversion::convert_rows<Wide, Narrow>)
                        : (to_wide ? &GreyConversion::convert_rows<Narrow, Wide>
                                   : &GreyConversion::convert_rows<Narrow, Narrow>);
  constexpr int pixels_per_task = 1 << 17;
  parallel_for(to.info.height, divide_up(pixels_per_task, to.info.width),
               [&](int begin, int end) { (this->*rows)(from, to, begin, end); });
}

}  // namespace cudavision
