// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/peers/meanshift_direct.h"

#include "kernels/core/launch.cuh"
#include "kernels/core/plane.h"

namespace cudavision::bench {
namespace {

/// A pixel is `Alphas` samples that are copied, then `Colors` that are filtered.
template <class Sample, class Distance, int Colors, int Alphas = 0>
__global__ void shift_pixel(const Plane input, const Plane output, int width, int radius,
                            double sigma, int iterations) {
  constexpr int stride = Alphas + Colors;
  const int own_x = blockIdx.x * blockDim.x + threadIdx.x;
  const int own_y = blockIdx.y * blockDim.y + threadIdx.y;
  if (own_x >= width || own_y >= input.rows) {
    return;
  }
  const auto limit = static_cast<Distance>(sigma * sigma);
  const Sample* own = reinterpret_cast<const Sample*>(input.row(own_y)) + own_x * stride;
  int x = own_x;
  int y = own_y;
  int color[Colors];
  for (int c = 0; c < Colors; ++c) {
    color[c] = own[Alphas + c];
  }

  for (int iteration = 0; iteration < iterations; ++iteration) {
    int count = 0;
    int sum_x = 0;
    int sum_y = 0;
    int sums[Colors] = {};
    const int left = max(x - radius, 0);
    const int right = min(x + radius, width - 1);
    const int bottom = min(y + radius, input.rows - 1);
    for (int j = max(y - radius, 0); j <= bottom; ++j) {
      const Sample* pixel = reinterpret_cast<const Sample*>(input.row(j)) + left * stride;
      for (int i = left; i <= right; ++i, pixel += stride) {
        int values[Colors];
        Distance distance = 0;
        for (int c = 0; c < Colors; ++c) {
          values[c] = __ldg(pixel + Alphas + c);
          distance += static_cast<Distance>(values[c] - color[c]) * (values[c] - color[c]);
        }
        if (distance <= limit) {
          ++count;
          sum_x += i;
          sum_y += j;
          for (int c = 0; c < Colors; ++c) {
            sums[c] += values[c];
          }
        }
      }
    }
    if (count == 0) {
      break;
    }
    const int moved = abs(sum_x / count - x) + abs(sum_y / count - y);
    x = sum_x / count;
    y = sum_y / count;
    Distance change = moved;
    for (int c = 0; c < Colors; ++c) {
      const int mean = sums[c] / count;
      change += static_cast<Distance>(mean - color[c]) * (mean - color[c]);
      color[c] = mean;
    }
    if (moved == 0 || change <= 1) {
      break;
    }
  }

  Sample* result = reinterpret_cast<Sample*>(output.row(own_y)) + own_x * stride;
  for (int c = 0; c < stride; ++c) {
    result[c] = c < Alphas ? own[c] : color[c - Alphas];
  }
}

}  // namespace

void direct_meanshift(const Gpu& gpu, const Image& input, const Image& output,
                      const meanshift::Parameters& parameters) {
  const bool deep = input.channels[0].sample.bytes == 2;
  const auto kernel =
      input.is_rgb()
          ? (deep ? shift_pixel<std::uint16_t, std::int64_t, 3, 1>
                  : shift_pixel<std::uint8_t, int, 3>)
          : (deep ? shift_pixel<std::uint16_t, unsigned, 1> : shift_pixel<std::uint8_t, int, 1>);
  const dim3 block(32, 8);
  const dim3 grid(divide_up(input.width(), block.x), divide_up(input.height(), block.y));
  launch(gpu, kernel, {grid, block}, plane_of(input, 0), plane_of(output, 0), input.width(),
         parameters.radius, parameters.sigma_color, parameters.iterations);
}

}  // namespace cudavision::bench
