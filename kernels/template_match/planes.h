// SPDX-License-Identifier: LGPL-2.1-or-later
// What a search compares of a picture: its intensities, or its red, green and blue.
#pragma once

#include "kernels/core/minmax.h"
#include "kernels/core/steps.h"
#include "kernels/imgproc/samples.h"

namespace cudavision::template_match {

using imgproc::Samples;

inline constexpr int max_channels = 3;

/// One for each channel, all of one size.
struct Planes {
  Samples channels[max_channels];
  int count = 1;

  [[nodiscard]] CUDAVISION_HOST_DEVICE int width() const { return channels[0].width; }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int height() const { return channels[0].height; }

  /// For the step that fills planes made by reserve_planes().
  CUDAVISION_HOST_DEVICE void store(int channel, int x, int y, unsigned value) const {
    const Samples& plane = channels[channel];
    SampleFormat{.bytes = plane.bytes}.store_word(
        const_cast<std::uint8_t*>(plane.row(y)) + x * plane.bytes, value);
  }
};

inline constexpr int row_alignment = 16;

Planes reserve_planes(const auto& processor, Scratch& storage, int count, Size size, int bytes) {
  const int stride = round_up(size.width * bytes, row_alignment);
  const std::size_t plane_bytes = std::size_t{1} * stride * size.height;
  const auto* const data = storage.reserve<std::uint8_t>(processor, count * plane_bytes);
  Planes planes;
  planes.count = count;
  for (int c = 0; c < count; ++c) {
    planes.channels[c] = {data + c * plane_bytes, stride, size.width, size.height, bytes};
  }
  return planes;
}

/// A step for each pixel. The colours of YUV have the black and the white of its luma.
struct SeparateColors {
  Image image;
  Rect roi;
  Planes planes;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const int x = index % roi.width;
    const int y = index / roi.width;
    float values[max_channels];
    CUDAVISION_UNROLL
    for (int c = 0; c < max_channels; ++c) {
      const Channel& from = image.channels[c];
      values[c] = static_cast<float>(from.sample.load(
          from.at((roi.x + x) / from.subsampling_x, (roi.y + y) / from.subsampling_y)));
    }
    if (!image.is_rgb()) {
      const Colorimetry& levels = image.colorimetry;
      const float gain = 2.0F * (levels.white - levels.black) / levels.chroma_span;
      const float luma = values[0];
      const float blue = gain * (1 - levels.blue_share) * (values[1] - levels.neutral);
      const float red = gain * (1 - levels.red_share) * (values[2] - levels.neutral);
      values[0] = luma + red;
      values[1] = luma - (levels.red_share * red + levels.blue_share * blue) /
                             (1 - levels.red_share - levels.blue_share);
      values[2] = luma + blue;
    }
    const auto highest = static_cast<float>(image.channels[0].sample.max_value());
    CUDAVISION_UNROLL
    for (int c = 0; c < max_channels; ++c) {
      planes.store(c, x, y, static_cast<unsigned>(clamp_to(values[c] + 0.5F, 0.0F, highest)));
    }
  }
};

/// The `roi` of a picture in one channel or, if it has colours, in three.
Planes planes_of(const auto& processor, const Image& image, const Rect& roi, int channels,
                 Scratch& storage) {
  if (channels == 1) {
    return {{imgproc::intensities(processor, image, storage).crop(roi)}};
  }
  constexpr double work_per_pixel = 200;
  const Planes planes = reserve_planes(processor, storage, channels, {roi.width, roi.height},
                                       image.channels[0].sample.bytes);
  run_step(processor, roi.width * roi.height, work_per_pixel, SeparateColors{image, roi, planes});
  return planes;
}

}  // namespace cudavision::template_match
