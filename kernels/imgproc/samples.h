// SPDX-License-Identifier: LGPL-2.1-or-later
// A picture's intensities as one plain plane.
#pragma once

#include "kernels/core/image.h"
#include "kernels/core/scratch.h"

namespace cudavision::imgproc {

/// A view of stored intensities in host or device memory: bytes, or aligned native 16-bit words.
struct Samples {
  const std::uint8_t* data = nullptr;
  int row_stride = 0;  ///< In bytes.
  int width = 0;
  int height = 0;
  int bytes = 1;

  [[nodiscard]] CUDAVISION_HOST_DEVICE const std::uint8_t* row(int y) const {
    return data + std::ptrdiff_t{y} * row_stride;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned at(int x, int y) const {
    return bytes == 1 ? row(y)[x] : reinterpret_cast<const std::uint16_t*>(row(y))[x];
  }

  /// `area` lies inside.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Samples crop(const Rect& area) const {
    return {row(area.y) + std::ptrdiff_t{area.x} * bytes, row_stride, area.width, area.height,
            bytes};
  }

  /// As a grey picture, which may be written only if the samples may.
  [[nodiscard]] Image image(int depth) const {
    Image grey;
    grey.channels[grey.channel_count++] = {
        const_cast<std::uint8_t*>(data), row_stride, bytes, width, height, 1, 1, {bytes, depth}};
    return grey;
  }
};

/// Scales stored values from one depth to another, so that the largest stays the largest.
struct DepthChange {
  DepthChange(const Image& image, int depth)
      : from_max(image.channels[0].sample.max_value()), to_max((1U << depth) - 1) {}

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool changes() const { return from_max != to_max; }
  [[nodiscard]] int bytes() const { return to_max > UINT8_MAX ? 2 : 1; }
  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned apply(unsigned value) const {
    return (value * to_max + from_max / 2) / from_max;
  }

  unsigned from_max;
  unsigned to_max;
};

/// Copies a picture's intensities, scaled to `depth` bits, into `storage`, where they outlive it.
Samples copy_intensities(const Cpu& cpu, const Image& image, int depth, Scratch& storage);
#ifdef CUDAVISION_HAVE_CUDA
Samples copy_intensities(const Gpu& gpu, const Image& image, int depth, Scratch& storage);
#endif

/// A picture's intensities at `depth` bits: its own first plane if that is plain, or else a copy in
/// `storage`.
Samples intensities(const auto& processor, const Image& image, int depth, Scratch& storage) {
  const Channel& first = image.channels[0];
  const SampleFormat& sample = first.sample;
  const auto misalignment =
      (reinterpret_cast<std::uintptr_t>(first.data) | first.row_stride) & (sample.bytes - 1);
  // A sample of 10 or 12 bits can have stray bits above it, so those are copied too.
  if (image.is_rgb() || first.pixel_stride != sample.bytes || sample.depth != 8 * sample.bytes ||
      sample.depth != depth || sample.swapped || misalignment != 0) {
    return copy_intensities(processor, image, depth, storage);
  }
  return {first.data, static_cast<int>(first.row_stride), first.width, first.height, sample.bytes};
}

/// The same at the picture's own depth.
Samples intensities(const auto& processor, const Image& image, Scratch& storage) {
  return intensities(processor, image, image.channels[0].sample.depth, storage);
}

}  // namespace cudavision::imgproc
