// SPDX-License-Identifier: LGPL-2.1-or-later
// The planes of memory that a picture's channels lie in.
#pragma once

#include <algorithm>

#include "kernels/core/image.h"

namespace cudavision {

/// The bytes of a channel and of those interleaved with it.
struct Plane {
  std::uint8_t* data = nullptr;
  int row_stride = 0;  ///< Narrow, so that a GPU finds a row in one instruction.
  int row_bytes = 0;
  int rows = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE std::uint8_t* row(int y) const {
    return data + std::ptrdiff_t{y} * row_stride;
  }

  /// Whether every row starts at a multiple of `bytes`, a power of two.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_aligned(unsigned bytes) const {
    return ((reinterpret_cast<std::uintptr_t>(data) | static_cast<std::uintptr_t>(row_stride)) &
            (bytes - 1)) == 0;
  }
};

/// No format has more than one plane of interleaved channels.
inline bool is_interleaved(const Channel& channel) {
  return channel.pixel_stride > channel.sample.bytes;
}

/// Whether channel `index` is the first of its plane.
inline bool leads_plane(const Image& image, int index) {
  return !is_interleaved(image.channels[index]) ||
         std::none_of(image.channels, image.channels + index, is_interleaved);
}

inline Plane plane_of(const Image& image, int index) {
  const Channel& own = image.channels[index];
  Plane plane{own.data, static_cast<int>(own.row_stride), own.width * own.pixel_stride, own.height};
  for (int c = 0; c < image.channel_count && is_interleaved(own); ++c) {
    if (const Channel& other = image.channels[c]; is_interleaved(other)) {
      plane.data = std::min(plane.data, other.data);
      plane.row_bytes = std::max(plane.row_bytes, other.width * other.pixel_stride);
    }
  }
  return plane;
}

}  // namespace cudavision
