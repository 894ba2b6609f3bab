// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/samples.h"

#include "tests/check/support/gstcheck.h"

#include <algorithm>
#include <random>

namespace cudavision::test {
namespace {

void for_each_sample(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags access,
                     const auto& visit) {
  GstVideoFrame frame;
  fail_unless(gst_video_frame_map(&frame, &info, buffer, access));
  for (unsigned c = 0; c < info.finfo->n_components; ++c) {
    for (int y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT(&info, c); ++y) {
      guint8* at = GST_VIDEO_FRAME_COMP_DATA(&frame, c) +
                   std::ptrdiff_t{y} * GST_VIDEO_FRAME_COMP_STRIDE(&frame, c);
      if (c == GST_VIDEO_COMP_V && g_str_has_prefix(info.finfo->name, "P01")) {
        ++at;  // GStreamer puts V one byte after U, in the middle of it.
      }
      for (int x = 0; x < GST_VIDEO_INFO_COMP_WIDTH(&info, c); ++x) {
        visit(c, x, y, at);
        at += info.finfo->pixel_stride[c];
      }
    }
  }
  gst_video_frame_unmap(&frame);
}

bool big_endian(const GstVideoInfo& info) { return g_str_has_suffix(info.finfo->name, "BE"); }

}  // namespace

Samples::Samples(const std::string& format, int width, int height) {
  fail_unless(gst_video_info_set_format(&info, gst_video_format_from_string(format.c_str()), width,
                                        height));
  info.fps_n = 25;
  for (unsigned c = 0; c < info.finfo->n_components; ++c) {
    Component& component = components.emplace_back();
    component.width = GST_VIDEO_INFO_COMP_WIDTH(&info, c);
    component.height = GST_VIDEO_INFO_COMP_HEIGHT(&info, c);
    component.values.resize(static_cast<std::size_t>(component.width) * component.height);
  }
}

Ref<GstCaps> Samples::caps() const { return adopt(gst_video_info_to_caps(&info)); }

const std::vector<std::string>& listed_formats() {
  static const std::vector<std::string> formats = {
      "GRAY8",     "GRAY16_LE", "GRAY16_BE", "I420",      "YV12",      "NV12",      "NV21",
      "Y42B",      "Y444",      "YUY2",      "UYVY",      "A420",      "I420_10LE", "I420_12LE",
      "I422_10LE", "Y444_10LE", "P010_10LE", "P016_LE",   "Y444_16LE", "RGB",       "BGR",
      "GBR",       "RGBx",      "BGRx",      "xRGB",      "xBGR",      "RGBA",      "BGRA",
      "ARGB",      "ABGR",      "P012_LE",   "I422_12LE", "Y444_12LE", "A444_10LE", "GBR_10LE",
      "GBR_12LE",  "AYUV",      "AYUV64",    "ARGB64"};
  return formats;
}

Samples random_samples(const std::string& format, int width, int height, unsigned seed) {
  Samples samples(format, width, height);
  const int max = samples.max_value();
  std::mt19937 random(seed);
  std::uniform_int_distribution<int> noise(-max / 8, max / 8);
  for (Component& component : samples.components) {
    const unsigned salt = random();
    for (int y = 0; y < component.height; ++y) {
      for (int x = 0; x < component.width; ++x) {
        const unsigned block = (x / 11 * 7919U + y / 7 * 104729U + salt) * 2654435761U;
        const int base = static_cast<int>(block >> 16) & max;
        component.at(x, y) = std::clamp(base + noise(random), 0, max);
      }
    }
  }
  return samples;
}

Samples flat_samples(const std::string& format, int width, int height, int value) {
  Samples samples(format, width, height);
  for (Component& component : samples.components) {
    std::ranges::fill(component.values, value);
  }
  return samples;
}

void write_samples(const Samples& samples, GstBuffer* buffer) {
  const GstVideoFormatInfo* format = samples.info.finfo;
  const bool big = big_endian(samples.info);
  for_each_sample(buffer, samples.info, GST_MAP_WRITE, [&](unsigned c, int x, int y, guint8* at) {
    const int word = samples.components[c].at(x, y) << format->shift[c];
    at[big ? 1 : 0] = word & 0xFF;
    if (format->depth[c] > 8) {
      at[big ? 0 : 1] = word >> 8;
    }
  });
}

Samples read_samples(GstBuffer* buffer, GstCaps* caps) {
  GstVideoInfo info;
  fail_unless(gst_video_info_from_caps(&info, caps));
  Samples samples(info.finfo->name, info.width, info.height);
  const bool big = big_endian(info);
  for_each_sample(buffer, info, GST_MAP_READ, [&](unsigned c, int x, int y, const guint8* at) {
    const int high = info.finfo->depth[c] > 8 ? at[big ? 0 : 1] : 0;
    samples.components[c].at(x, y) = (high << 8 | at[big ? 1 : 0]) >> info.finfo->shift[c];
  });
  return samples;
}

Ref<GstBuffer> tight_buffer(const Samples& samples) {
  auto buffer = adopt(gst_buffer_new_and_alloc(samples.info.size));
  gst_buffer_memset(buffer.get(), 0, 0, samples.info.size);
  write_samples(samples, buffer.get());
  return buffer;
}

Ref<GstBuffer> bytes_of(const Ref<GstBuffer>& buffer) {
  return adopt(gst_buffer_copy_region(buffer.get(), GST_BUFFER_COPY_MEMORY, 0, -1));
}

void describe_layout(GstBuffer* buffer, GstVideoInfo layout) {
  gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, layout.finfo->format,
                                 layout.width, layout.height, layout.finfo->n_planes, layout.offset,
                                 layout.stride);
}

int largest_difference(const Samples& one, const Samples& other) {
  fail_unless_equals_string(one.info.finfo->name, other.info.finfo->name);
  fail_unless(one.info.width == other.info.width && one.info.height == other.info.height);
  int largest = 0;
  for (std::size_t c = 0; c < one.components.size(); ++c) {
    const std::vector<int>& ours = one.components[c].values;
    for (std::size_t i = 0; i < ours.size(); ++i) {
      largest = std::max(largest, std::abs(ours[i] - other.components[c].values[i]));
    }
  }
  return largest;
}

}  // namespace cudavision::test
