// SPDX-License-Identifier: LGPL-2.1-or-later
// Pictures as plain numbers, and their way into and out of buffers.
#pragma once

#include <gst/video/video.h>

#include <string>
#include <vector>

#include "gst/util/ref.h"

namespace cudavision::test {

struct Component {
  int width = 0;
  int height = 0;
  std::vector<int> values;

  int& at(int x, int y) { return values[y * width + x]; }
  [[nodiscard]] int at(int x, int y) const { return values[y * width + x]; }
};

struct Samples {
  /// All zero.
  Samples(const std::string& format, int width, int height);

  [[nodiscard]] int max_value() const { return (1 << info.finfo->depth[0]) - 1; }
  [[nodiscard]] Ref<GstCaps> caps() const;

  GstVideoInfo info{};
  std::vector<Component> components;
};

/// The formats that the interface promises to process without conversion.
const std::vector<std::string>& listed_formats();

/// Blocks of random brightness with noise on top, so that there are edges and flat parts.
Samples random_samples(const std::string& format, int width, int height, unsigned seed = 1);
Samples flat_samples(const std::string& format, int width, int height, int value);

void write_samples(const Samples& samples, GstBuffer* buffer);
Samples read_samples(GstBuffer* buffer, GstCaps* caps);

/// Pageable memory in the default layout.
Ref<GstBuffer> tight_buffer(const Samples& samples);

/// The same memory with no metas.
Ref<GstBuffer> bytes_of(const Ref<GstBuffer>& buffer);

/// Adds a video meta with the strides and offsets of `layout`.
void describe_layout(GstBuffer* buffer, GstVideoInfo layout);

/// Fails unless both have one format and size.
int largest_difference(const Samples& one, const Samples& other);

}  // namespace cudavision::test
