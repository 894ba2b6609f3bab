// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/video/video_buffer.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <utility>

#include "kernels/core/error.h"
#include "kernels/core/parallel.h"

namespace cudavision {
namespace {

std::string describe(GstVideoFormat format, unsigned width, unsigned height) {
  return std::to_string(width) + "x" + std::to_string(height) + " " +
         gst_video_format_to_string(format);
}

std::string describe(const GstVideoInfo& info) {
  return describe(info.finfo->format, info.width, info.height);
}

bool planes_fit(const GstVideoInfo& layout, std::size_t buffer_size) {
  const GstVideoFormatInfo* format = layout.finfo;
  const auto size = static_cast<std::int64_t>(buffer_size);
  for (unsigned plane = 0; plane < format->n_planes; ++plane) {
    if (layout.offset[plane] >= buffer_size) {
      return false;
    }
    // A tiled format's stride counts tiles.
    const PlaneExtent extent =
        GST_VIDEO_FORMAT_INFO_IS_TILED(format) ? PlaneExtent{1, 1} : plane_extent(layout, plane);
    const auto first_row = static_cast<std::int64_t>(layout.offset[plane]);
    const std::int64_t last_row =
        first_row + std::int64_t{layout.stride[plane]} * (extent.rows - 1);
    if (last_row < 0 || std::max(first_row, last_row) + extent.row_bytes > size) {
      return false;
    }
  }
  return true;
}

/// Arrays from NumPy or OpenCV have no padding.
std::string hint_at_padding(const GstVideoInfo& info) {
  const int row_bytes = plane_extent(info, 0).row_bytes;
  return row_bytes % 4 != 0 && info.stride[0] == GST_ROUND_UP_4(row_bytes)
             ? ": unless a GstVideoMeta gives the stride, rows are padded to four bytes, here "
               "from " +
                   std::to_string(row_bytes) + " to " + std::to_string(info.stride[0])
             : "";
}

/// From the start of a plane to the picture's first sample in it.
std::ptrdiff_t bytes_before_crop(const VideoBuffer& picture, unsigned plane, int stride) {
  const GstVideoCropMeta* crop = crop_of(picture);
  const GstVideoFormatInfo* format = picture.info.finfo;
  if (crop == nullptr || (GST_VIDEO_FORMAT_INFO_HAS_PALETTE(format) && plane == 1)) {
    return 0;
  }
  const auto c = std::ranges::find(format->plane, plane) - format->plane;
  const bool shares_words = format->n_planes == 1 && format->w_sub[1] > 0;
  if (GST_VIDEO_FORMAT_INFO_IS_TILED(format) || format->pixel_stride[c] == 0 ||
      (shares_words && crop->x % (1U << format->w_sub[1]) != 0)) {
    throw Error(Error::Kind::input,
                "A " + describe(picture.info) + " frame cannot be cropped in place at x = " +
                    std::to_string(crop->x) + ". Crop at an even x, or in system memory");
  }
  return std::ptrdiff_t{crop->y >> format->h_sub[c]} * stride +
         std::ptrdiff_t{crop->x >> format->w_sub[c]} * format->pixel_stride[c];
}

Role role_of(const GstVideoFormatInfo* format, unsigned component) {
  if (component == GST_VIDEO_COMP_A) {
    return Role::alpha;
  }
  if (GST_VIDEO_FORMAT_INFO_IS_RGB(format)) {
    return Role::color;
  }
  return component == GST_VIDEO_COMP_Y ? Role::luma : Role::chroma;
}

SampleFormat sample_format(const GstVideoFormatInfo* format, unsigned component) {
  const auto depth = static_cast<int>(format->depth[component]);
  const bool foreign_order =
      GST_VIDEO_FORMAT_INFO_IS_LE(format) != (std::endian::native == std::endian::little);
  return {.bytes = depth > 8 ? 2 : 1,
          .depth = depth,
          .shift = static_cast<int>(format->shift[component]),
          .swapped = depth > 8 && foreign_order};
}

unsigned first_byte(const GstVideoFormatInfo* format, unsigned component) {
  // For V in P010 and its kin, GStreamer's table counts samples instead of bytes.
  const unsigned offset = format->poffset[component];
  return format->depth[component] > 8 ? GST_ROUND_UP_2(offset) : offset;
}

Image view_of_planes(const GstVideoInfo& layout, const gpointer planes[]) {
  const GstVideoFormatInfo* format = layout.finfo;
  Image image;
  image.colorimetry = colorimetry_of(layout);
  for (unsigned c = 0; c < format->n_components; ++c) {
    image.channels[image.channel_count++] = {
        .data = static_cast<std::uint8_t*>(planes[format->plane[c]]) + first_byte(format, c),
        .row_stride = GST_VIDEO_INFO_COMP_STRIDE(&layout, c),
        .pixel_stride = format->pixel_stride[c],
        .width = GST_VIDEO_INFO_COMP_WIDTH(&layout, c),
        .height = GST_VIDEO_INFO_COMP_HEIGHT(&layout, c),
        .subsampling_x = 1 << format->w_sub[c],
        .subsampling_y = 1 << format->h_sub[c],
        .sample = sample_format(format, c),
        .role = role_of(format, c)};
  }
  // The spare byte of RGBx travels as alpha does, since some sinks show it as alpha.
  if (GST_VIDEO_FORMAT_INFO_IS_RGB(format) && format->n_components == 3 &&
      format->pixel_stride[0] == 4) {
    Channel& spare = image.channels[image.channel_count++] = image.channels[0];
    const bool leads = std::min(format->poffset[0], format->poffset[2]) > 0;
    spare.data = static_cast<std::uint8_t*>(planes[0]) + (leads ? 0 : 3);
    spare.role = Role::alpha;
  }
  return image;
}

}  // namespace

Colorimetry colorimetry_of(const GstVideoInfo& info) {
  int offsets[GST_VIDEO_MAX_COMPONENTS];
  int spans[GST_VIDEO_MAX_COMPONENTS];
  const bool full =
      info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255 ||
      (info.colorimetry.range == GST_VIDEO_COLOR_RANGE_UNKNOWN && !GST_VIDEO_INFO_IS_YUV(&info));
  gst_video_color_range_offsets(full ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235,
                                info.finfo, offsets, spans);
  Colorimetry colorimetry{offsets[0], offsets[0] + spans[0], offsets[1], spans[1]};
  double red = 0;
  double blue = 0;
  if (GST_VIDEO_INFO_IS_YUV(&info) &&
      gst_video_color_matrix_get_Kr_Kb(info.colorimetry.matrix, &red, &blue)) {
    colorimetry.red_share = static_cast<float>(red);
    colorimetry.blue_share = static_cast<float>(blue);
  }
  return colorimetry;
}

PlaneExtent plane_extent(const GstVideoInfo& info, unsigned plane) {
  const GstVideoFormatInfo* format = info.finfo;
  if (GST_VIDEO_FORMAT_INFO_HAS_PALETTE(format) && plane == 1) {
    return {.row_bytes = 256 * 4, .rows = 1};
  }
  PlaneExtent extent{.row_bytes = 1, .rows = 1};
  for (unsigned c = 0; c < format->n_components; ++c) {
    if (format->plane[c] == plane) {
      const int row_bytes = GST_VIDEO_INFO_COMP_WIDTH(&info, c) * format->pixel_stride[c];
      extent = {std::max(extent.row_bytes, row_bytes), GST_VIDEO_INFO_COMP_HEIGHT(&info, c)};
    }
  }
  return extent;
}

const GstVideoCropMeta* crop_of(const VideoBuffer& picture) {
  const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(picture.buffer);
  const GstVideoMeta* whole = crop != nullptr ? gst_buffer_get_video_meta(picture.buffer) : nullptr;
  const auto selects = [](guint64 start, guint length, int side, guint whole_side) {
    return std::cmp_equal(length, side) && start + length <= whole_side;
  };
  return whole != nullptr && selects(crop->x, crop->width, picture.info.width, whole->width) &&
                 selects(crop->y, crop->height, picture.info.height, whole->height)
             ? crop
             : nullptr;
}

GstVideoInfo checked_layout(const VideoBuffer& picture) {
  GstVideoInfo layout = picture.info;
  const std::size_t size = gst_buffer_get_size(picture.buffer);
  const GstVideoMeta* meta = gst_buffer_get_video_meta(picture.buffer);
  if (meta != nullptr) {
    if (meta->format != layout.finfo->format || meta->n_planes != layout.finfo->n_planes ||
        std::cmp_less(meta->width, layout.width) || std::cmp_less(meta->height, layout.height)) {
      throw Error(Error::Kind::input, "A buffer holds a " +
                                          describe(meta->format, meta->width, meta->height) +
                                          " frame, but its caps say " + describe(layout));
    }
    std::ranges::copy(meta->offset, layout.offset);
    std::ranges::copy(meta->stride, layout.stride);
    for (unsigned plane = 0; plane < meta->n_planes; ++plane) {
      layout.offset[plane] += bytes_before_crop(picture, plane, layout.stride[plane]);
    }
  }
  if (meta != nullptr ? !planes_fit(layout, size) : size < layout.size) {
    throw Error(Error::Kind::input,
                "A buffer of " + std::to_string(size) + " bytes is too small for its " +
                    describe(layout) + " frame" + (meta == nullptr ? hint_at_padding(layout) : ""));
  }
  return layout;
}

bool has_default_layout(const VideoBuffer& picture) {
  const GstVideoInfo layout = checked_layout(picture);
  const unsigned planes = layout.finfo->n_planes;
  return gst_buffer_get_size(picture.buffer) == picture.info.size &&
         std::equal(layout.offset, layout.offset + planes, picture.info.offset) &&
         std::equal(layout.stride, layout.stride + planes, picture.info.stride);
}

Image view_of(const GstVideoInfo& layout, std::uint8_t* block) {
  gpointer planes[GST_VIDEO_MAX_PLANES] = {};
  for (unsigned plane = 0; plane < layout.finfo->n_planes; ++plane) {
    planes[plane] = block + layout.offset[plane];
  }
  return view_of_planes(layout, planes);
}

HostMapping::HostMapping(const VideoBuffer& picture, GstMapFlags access) {
  checked_layout(picture);
  const auto flags = static_cast<GstMapFlags>(access | int{GST_VIDEO_FRAME_MAP_FLAG_NO_REF});
  if (!gst_video_frame_map(&frame_, &picture.info, picture.buffer, flags)) {
    throw Error(Error::Kind::input, "Could not map a " + describe(picture.info) + " frame");
  }
  // A meta may describe a larger, padded frame.
  frame_.info.width = picture.info.width;
  frame_.info.height = picture.info.height;
  for (unsigned plane = 0; plane < picture.info.finfo->n_planes; ++plane) {
    frame_.data[plane] = static_cast<std::uint8_t*>(frame_.data[plane]) +
                         bytes_before_crop(picture, plane, frame_.info.stride[plane]);
  }
}

Image HostMapping::image() const { return view_of_planes(frame_.info, frame_.data); }

void copy_picture(const VideoBuffer& from, const VideoBuffer& to) {
  HostMapping source(from, GST_MAP_READ);
  HostMapping target(to, GST_MAP_WRITE);
  const auto row = [](const GstVideoFrame* frame, unsigned plane, std::ptrdiff_t y) {
    return static_cast<std::uint8_t*>(frame->data[plane]) + y * frame->info.stride[plane];
  };
  // A task is the same band of every plane.
  constexpr std::size_t bytes_per_band = 1 << 20;
  const auto bands = static_cast<int>(1 + from.info.size / bytes_per_band);
  parallel_for(bands, 1, [&](int begin, int end) {
    for (unsigned plane = 0; plane < from.info.finfo->n_planes; ++plane) {
      const PlaneExtent extent = plane_extent(from.info, plane);
      for (int y = extent.rows * begin / bands; y < extent.rows * end / bands; ++y) {
        std::memcpy(row(target.frame(), plane, y), row(source.frame(), plane, y), extent.row_bytes);
      }
    }
  });
}

}  // namespace cudavision
