// SPDX-License-Identifier: LGPL-2.1-or-later
// The work on those channels of a plane that have one size.
#pragma once

#include "kernels/warp/warp.h"

namespace cudavision::warp {

struct Raster {
  std::uint8_t* data = nullptr;
  int row_stride = 0;  ///< Narrow, so that a GPU finds a row in one instruction.
  int pixel_stride = 0;
  int width = 0;
  int height = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE std::uint8_t* at(int x, int y) const {
    return data + std::ptrdiff_t{y} * row_stride + std::ptrdiff_t{x * pixel_stride};
  }

  /// The largest power of two, up to 16, that every row starts on.
  [[nodiscard]] int alignment() const {
    const auto bits =
        static_cast<int>(reinterpret_cast<std::uintptr_t>(data) % 16) | row_stride | 16;
    return bits & -bits;
  }
};

struct Pass {
  Raster from;
  Raster to;
  int channels = 0;
  int channel_stride = 0;  ///< In bytes.
  SampleFormat sample;
  unsigned fill[Image::max_channels] = {};
  bool replicates = false;
  int taps = 0;  ///< Along each axis: 1, 2 or 4.
  float cubic_a = 0;

  /// From the output's samples to the input's or, with a lens, to focal lengths.
  double matrix[9] = {};
  bool has_lens = false;
  Distortion<float> distortion;
  float from_lens[6] = {};  ///< From focal lengths to the input's samples.

  /// Whether a pixel is its samples alone, in the machine's byte order.
  [[nodiscard]] bool is_packed() const {
    return from.pixel_stride == channels * sample.bytes && !sample.swapped;
  }
};

/// Calls `use` with the number of taps as a std::integral_constant.
void with_taps(const Pass& pass, const auto& use) {
  if (pass.taps == 1) {
    use(std::integral_constant<int, 1>{});
  } else if (pass.taps == 2) {
    use(std::integral_constant<int, 2>{});
  } else {
    use(std::integral_constant<int, 4>{});
  }
}

void run(const Cpu& cpu, const Pass& pass);
#ifdef CUDAVISION_HAVE_CUDA
void run(const Gpu& gpu, const Pass& pass);
#endif

}  // namespace cudavision::warp
