// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/tiling.h"

#include "tests/check/support/gstcheck.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace cudavision::test {
namespace {

constexpr int small_tiles = 8;

int in_small(int position, int large, int small, int tile) {
  if (position >= large - 2 * tile) {
    return position - (large - small);
  }
  return position < tile ? position : tile + position % tile;
}

}  // namespace

Tiling::Tiling(const std::string& format, Size large, Size tile)
    : tile_(tile),
      small_{small_tiles * tile.width + large.width % tile.width,
             small_tiles * tile.height + large.height % tile.height} {
  fail_unless(gst_video_info_set_format(&large_, gst_video_format_from_string(format.c_str()),
                                        large.width, large.height));
  // The default depends on the size.
  large_.colorimetry = Samples(format, small_.width, small_.height).info.colorimetry;
}

Size Tiling::shift() const { return {large_.width - small_.width, large_.height - small_.height}; }

Ref<GstCaps> Tiling::caps() const { return adopt(gst_video_info_to_caps(&large_)); }

Ref<GstBuffer> Tiling::allocate(GstAllocator* allocator) const {
  GstVideoInfo layout = large_;
  GstVideoAlignment padding{};
  padding.padding_right = 64;
  fail_unless(gst_video_info_align(&layout, &padding));
  auto buffer = adopt(gst_buffer_new_allocate(allocator, layout.size, nullptr));
  describe_layout(buffer.get(), layout);
  return buffer;
}

void Tiling::for_each_row(const Samples& small, GstBuffer* large, GstMapFlags access,
                          const auto& visit) const {
  const GstVideoFormatInfo* format = large_.finfo;
  GstVideoFrame from;
  GstVideoFrame to;
  fail_unless(gst_video_frame_map(&from, &small.info, tight_buffer(small).get(), GST_MAP_READ));
  fail_unless(gst_video_frame_map(&to, &large_, large, access));
  const auto row = [](const GstVideoFrame& frame, unsigned plane, std::ptrdiff_t y) {
    return static_cast<guint8*>(frame.data[plane]) + y * frame.info.stride[plane];
  };
  // In the formats used here, plane n holds component n.
  for (unsigned plane = 0; plane < format->n_planes; ++plane) {
    const auto bytes = [&](int pixels) {
      return (pixels >> format->w_sub[plane]) * format->pixel_stride[plane];
    };
    const auto rows = [&](int pixels) { return pixels >> format->h_sub[plane]; };
    std::vector<int> columns(bytes(large_.width));
    for (int x = 0; int& column : columns) {
      column = in_small(x++, bytes(large_.width), bytes(small_.width), bytes(tile_.width));
    }
    std::vector<std::vector<guint8>> widened(rows(small_.height));
    for (int y = 0; y < rows(large_.height); ++y) {
      const int small_y = in_small(y, rows(large_.height), rows(small_.height), rows(tile_.height));
      std::vector<guint8>& wide = widened[small_y];
      if (wide.empty()) {
        wide.resize(columns.size());
        std::ranges::transform(columns, wide.begin(),
                               [narrow = row(from, plane, small_y)](int x) { return narrow[x]; });
      }
      visit(wide, row(to, plane, y));
    }
  }
  gst_video_frame_unmap(&to);
  gst_video_frame_unmap(&from);
}

void Tiling::write(const Samples& small, GstBuffer* large) const {
  for_each_row(small, large, GST_MAP_WRITE, [](std::span<const guint8> wanted, guint8* row) {
    std::memcpy(row, wanted.data(), wanted.size());
  });
}

int Tiling::largest_difference(const Samples& small, GstBuffer* large) const {
  const std::size_t step = large_.finfo->depth[0] > 8 ? 2 : 1;
  const auto sample = [step](const guint8* at) { return step == 2 ? GST_READ_UINT16_LE(at) : *at; };
  int largest = 0;
  for_each_row(small, large, GST_MAP_READ, [&](std::span<const guint8> wanted, const guint8* row) {
    if (std::memcmp(row, wanted.data(), wanted.size()) == 0) {
      return;
    }
    for (std::size_t at = 0; at < wanted.size(); at += step) {
      largest = std::max(largest, std::abs(sample(row + at) - sample(&wanted[at])));
    }
  });
  return largest;
}

}  // namespace cudavision::test
