// SPDX-License-Identifier: LGPL-2.1-or-later
// The pictures that steps pass to each other.
#pragma once

#include "kernels/core/scratch.h"
#include "kernels/imgproc/region.h"
#include "kernels/imgproc/samples.h"

namespace cudavision::label {

/// A value for each pixel of the roi, in the frame's coordinates. Rows start on 16 bytes.
template <class Value>
struct RoiPlane {
  Value* values = nullptr;
  int stride = 0;
  Rect roi;

  static RoiPlane in(const auto& processor, Scratch& scratch, const Rect& roi) {
    const int stride = round_up(roi.x + roi.width, 16 / sizeof(Value));
    return {scratch.reserve<Value>(processor, std::size_t{1} * stride * (roi.y + roi.height)),
            stride, roi};
  }

  /// In raster order. Below 2^28 in a plane from in().
  [[nodiscard]] CUDAVISION_HOST_DEVICE int index(int x, int y) const { return y * stride + x; }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Value& operator()(int x, int y) const {
    return values[index(x, y)];
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Value or_zero(int x, int y) const {
    const bool inside = static_cast<unsigned>(x - roi.x) < static_cast<unsigned>(roi.width) &&
                        static_cast<unsigned>(y - roi.y) < static_cast<unsigned>(roi.height);
    return inside ? (*this)(x, y) : Value{};
  }

  /// As a picture that reaches from the origin to the roi's far corner.
  [[nodiscard]] Image image() const {
    Image image;
    Channel& channel = image.channels[image.channel_count++];
    channel.data = reinterpret_cast<std::uint8_t*>(values);
    channel.pixel_stride = sizeof(Value);
    channel.row_stride = stride * channel.pixel_stride;
    channel.width = roi.x + roi.width;
    channel.height = roi.y + roi.height;
    return image;
  }
};

/// Ids count from 1, and background is 0.
using IdPlane = RoiPlane<unsigned>;
using MaskPlane = RoiPlane<std::uint8_t>;

struct Foreground {
  imgproc::Samples samples;
  unsigned threshold = 0;
  imgproc::RegionView region;

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool contains(int x, int y) const {
    return region.contains(x, y) && samples.at(x, y) > threshold;
  }

  static Foreground of(const MaskPlane& mask) {
    const Rect& roi = mask.roi;
    return {{mask.values, mask.stride, roi.x + roi.width, roi.y + roi.height}, 0, {roi}};
  }
};

/// Whether a pixel shares a side with one outside the region.
CUDAVISION_HOST_DEVICE inline bool is_on_border(const imgproc::RegionView& region, int x, int y) {
  return !region.contains(x - 1, y) || !region.contains(x + 1, y) || !region.contains(x, y - 1) ||
         !region.contains(x, y + 1);
}

}  // namespace cudavision::label
