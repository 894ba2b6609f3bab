// SPDX-License-Identifier: LGPL-2.1-or-later
// A picture's colour channels with subsampled chroma repeated, so that each pixel has all of them.
#pragma once

#include "kernels/core/rows.h"
#include "kernels/core/scratch.h"

namespace cudavision::imgproc {

CUDAVISION_HOST_DEVICE inline int color_channels(const Image& image) {
  return image.channel_count < 3 ? 1 : 3;
}

/// The sample that covers a pixel. Subsampling is by 1, 2 or 4, so half of it is its logarithm.
CUDAVISION_HOST_DEVICE inline std::uint8_t* covering_sample(const Channel& channel, int x, int y) {
  return channel.at(x >> (channel.subsampling_x >> 1), y >> (channel.subsampling_y >> 1));
}

/// The colour channels at full resolution. Reading `slack` values past a row's end is safe.
class UpsampledPlanes {
 public:
  UpsampledPlanes(const Cpu& cpu, const Image& image, int slack, Scratch& scratch)
      : pitch_(image.width() + slack),
        channels_(color_channels(image)),
        values_(scratch.reserve<std::uint16_t>(cpu, pitch_ * channels_ * image.height())) {
    parallel_for(image.height(), rows_per_task(image), [&](int begin, int end) {
      for (int y = begin; y < end; ++y) {
        for (int c = 0; c < channels_; ++c) {
          const Channel channel = image.channels[c];
          for (int x = 0; x < image.width(); ++x) {
            row(c, y)[x] = channel.sample.load(covering_sample(channel, x, y));
          }
        }
      }
    });
  }

  [[nodiscard]] std::uint16_t* row(int c, int y) const {
    return values_ + (y * channels_ + c) * pitch_;
  }

 private:
  std::ptrdiff_t pitch_;
  int channels_;
  std::uint16_t* values_;
};

}  // namespace cudavision::imgproc
