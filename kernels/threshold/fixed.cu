// SPDX-License-Identifier: LGPL-2.1-or-later
// Compares each pixel with one level, or with two, on the GPU.
#include "kernels/threshold/compare.cuh"

namespace cudavision::threshold {
namespace {

template <int Stride>
constexpr int rows_per_thread = Stride == 1 || Stride == 2 ? 8 / Stride : 2;

__device__ unsigned level_in_force(int level, const int* device_level) {
  const int found = device_level != nullptr ? __ldg(device_level) : no_level;
  return found != no_level ? found : level;
}

/// The usual case, which a region's registers would slow.
template <int Stride>
struct Above {
  static constexpr int rows = rows_per_thread<Stride>;
  static constexpr bool takes_regions = false;

  __device__ void operator()(int x, int top, unsigned (&on)[rows]) const {
    const unsigned limit = level_in_force(level, device_level);
    // All loads come first, so that they are in flight together.
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      on[row] = reader.above(x, min(top + row, reader.height() - 1), limit);
    }
  }

  QuadReader<Stride> reader;
  int level;
  const int* device_level;
};

template <int Stride>
struct Between {
  static constexpr int rows = rows_per_thread<Stride>;
  static constexpr bool takes_regions = true;

  __device__ void operator()(int x, int top, unsigned (&on)[rows]) const {
    const unsigned low = level_in_force(band.low, device_low);
    const unsigned high = band.high;
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const Quad quad = reader.read(x, min(top + row, reader.height() - 1));
      on[row] = 0;
#pragma unroll
      for (int i = 0; i < quad_size; ++i) {
        on[row] |= quad.values[i] > low && quad.values[i] <= high ? 0xFFU << 8 * i : 0;
      }
    }
  }

  QuadReader<Stride> reader;
  Band band;
  const int* device_low = nullptr;
};

}  // namespace

void mask_above(const Gpu& gpu, const Mask& mask, int level, const int* device_level) {
  if (mask.clipping.is_needed) {
    const auto largest = static_cast<int>(mask.writer.input.channels[0].sample.max_value());
    launch_compare<Between>(gpu, mask, Band{level, largest}, device_level);
  } else {
    launch_compare<Above>(gpu, mask, level, device_level);
  }
}

void mask_in_band(const Gpu& gpu, const Mask& mask, const Band& band) {
  launch_compare<Between>(gpu, mask, band);
}

}  // namespace cudavision::threshold
