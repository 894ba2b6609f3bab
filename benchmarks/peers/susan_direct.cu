// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/peers/susan_direct.h"

#include <algorithm>

#include "kernels/core/launch.cuh"

namespace cudavision::bench {
namespace {

template <class Sample>
__global__ void score(const Sample* __restrict__ input, int pitch, int width, int height,
                      int radius, int margin, float per_difference, float geom_threshold,
                      float* __restrict__ scores) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < margin || y < margin || x >= width - margin || y >= height - margin) {
    return;
  }
  const Sample* const centre = input + y * pitch + x;
  const int own = *centre;
  float alike = 0;
  for (int j = 1 - radius; j < radius; ++j) {
    for (int i = 1 - radius; i < radius; ++i) {
      if (i * i + j * j < radius * radius) {
        const float ratio = static_cast<float>(centre[j * pitch + i] - own) * per_difference;
        const float cube = ratio * ratio * ratio;
        alike += __expf(-cube * cube);
      }
    }
  }
  scores[y * width + x] = fmaxf(geom_threshold - alike, 0);
}

template <class Sample>
void launch_scoring(const Gpu& gpu, const Channel& grey, const susan::Parameters& parameters,
                    float* scores) {
  const dim3 block(32, 8);
  const dim3 grid(divide_up(grey.width, block.x), divide_up(grey.height, block.y));
  launch(gpu, score<Sample>, {grid, block}, reinterpret_cast<const Sample*>(grey.data),
         static_cast<int>(grey.row_stride / sizeof(Sample)), grey.width, grey.height,
         parameters.radius, std::max(parameters.edge, parameters.radius),
         static_cast<float>(1 / parameters.diff_threshold),
         static_cast<float>(parameters.geom_threshold), scores);
}

}  // namespace

void score_directly(const Gpu& gpu, const Channel& grey, const susan::Parameters& parameters,
                    float* scores) {
  (grey.sample.bytes == 1 ? launch_scoring<std::uint8_t>
                          : launch_scoring<std::uint16_t>)(gpu, grey, parameters, scores);
}

}  // namespace cudavision::bench
