// SPDX-License-Identifier: LGPL-2.1-or-later
// What the CPU and CUDA paths are asked to do, and the maths that they share.
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"
#include "kernels/core/scratch.h"
#include "kernels/imgproc/upsampled_planes.h"

namespace cudavision::meanshift {

using imgproc::color_channels;
using imgproc::covering_sample;

struct Job {
  Image input;
  Image output;
  int radius = 0;
  int iterations = 0;
  std::uint64_t limit = 0;  ///< The largest squared colour distance that is selected.
};

/// Grey is the first part, with zeros after it.
struct Color {
  static constexpr int size = 3;

  unsigned parts[size] = {};
};

/// Only the top-left pixel of a block writes its subsampled chroma.
CUDAVISION_HOST_DEVICE inline void store_color(const Image& image, int x, int y,
                                               const Color& color) {
  for (int c = 0; c < Color::size; ++c) {
    const Channel& channel = image.channels[c];
    if (c < color_channels(image) &&
        ((x & (channel.subsampling_x - 1)) | (y & (channel.subsampling_y - 1))) == 0) {
      channel.sample.store(covering_sample(channel, x, y), color.parts[c]);
    }
  }
}

/// Over the selected pixels of a window, with positions counted from its top-left corner. The
/// largest possible is 65 x 65 x 65535, which takes 29 bits.
struct Sums {
  unsigned count = 0;
  unsigned x = 0;
  unsigned y = 0;
  Color color;
};

/// Divides `Sums` by their count, truncating.
class Mean {
 public:
  CUDAVISION_HOST_DEVICE explicit Mean(unsigned count) : count_(count) {}

  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned of(unsigned sum) const {
#ifdef __CUDA_ARCH__
    // Just below 2^32 / count, so with a sum of 29 bits and a mean of 16 it is at most one short.
    const auto reciprocal = static_cast<unsigned>(__fdividef(0x1p32F - 0x1p12F, count_));
    const unsigned estimate = __umulhi(sum, reciprocal);
    return estimate + (sum - estimate * count_ >= count_ ? 1 : 0);
#else
    return sum / count_;
#endif
  }

 private:
  unsigned count_;
};

/// Where a pixel's search has got to. Being a mean of pixels, it never leaves the frame.
struct Path {
  int x = 0;
  int y = 0;
  Color color;

  /// Moves to the means of the window whose corner is (left, top). False if the path ends there.
  CUDAVISION_HOST_DEVICE bool advance(const Sums& sums, int left, int top) {
    if (sums.count == 0) {
      return false;
    }
    const Mean mean(sums.count);
    const int dx = left + static_cast<int>(mean.of(sums.x)) - x;
    const int dy = top + static_cast<int>(mean.of(sums.y)) - y;
    x += dx;
    y += dy;
    bool recolored = false;
    for (int c = 0; c < Color::size; ++c) {
      const unsigned part = mean.of(sums.color.parts[c]);
      recolored |= part != color.parts[c];
      color.parts[c] = part;
    }
    // In whole numbers, this is: it moved, and |dx| + |dy| + |dcolour|^2 > 1.
    return dx * dx + dy * dy > (recolored ? 0 : 1);
  }
};

void run(const Cpu& cpu, const Job& job, Scratch& scratch);

#ifdef CUDAVISION_HAVE_CUDA
void run(const Gpu& gpu, const Job& job, Scratch& scratch);
#endif

}  // namespace cudavision::meanshift
