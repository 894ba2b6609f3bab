// SPDX-License-Identifier: LGPL-2.1-or-later
// Where a temporal filter keeps its earlier frames.
#pragma once

#include <span>

#include "kernels/core/image.h"

namespace cudavision::imgproc {

/// Numbered blocks of memory that keep the last `size` frames of a stream.
struct Ring {
  int first = 0;
  int size = 1;

  [[nodiscard]] int operator[](std::int64_t frame) const {
    return first + static_cast<int>(frame % size);
  }
};

/// Of a plane whose rows start on a cache line.
inline int stride_for(int row_bytes) {
  constexpr int cache_line = 128;
  return round_up(row_bytes, cache_line);
}

/// Gives each channel a plane of its own, within the bytes that `reserve(size)` returns.
void lay_out_planes(std::span<Channel> channels, const auto& reserve) {
  std::size_t size = 0;
  for (Channel& channel : channels) {
    channel.pixel_stride = channel.sample.bytes;
    channel.row_stride = stride_for(channel.width * channel.sample.bytes);
    size += channel.row_stride * channel.height;
  }
  std::uint8_t* next = reserve(size);
  for (Channel& channel : channels) {
    channel.data = next;
    next = channel.row(channel.height);
  }
}

}  // namespace cudavision::imgproc
