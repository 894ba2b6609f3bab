// SPDX-License-Identifier: LGPL-2.1-or-later
// The first pass's steps on the GPU, but for icgn.cu's, and the table.
#include "kernels/core/steps.cuh"
#include "kernels/dic/first_pass.h"
#include "kernels/dic/strain.h"

CUDAVISION_GPU_GROUP_STEP(dic::TakeSubset);
CUDAVISION_GPU_STEP(dic::LookRound);
CUDAVISION_GPU_STEP(dic::AimSearch);
CUDAVISION_GPU_STEP(dic::LocateByPeak);
CUDAVISION_GPU_GROUP_STEP(dic::FitCutSubset);
CUDAVISION_GPU_GROUP_STEP(dic::FitQuadratic);

namespace cudavision::dic {
namespace {

constexpr int points_per_block = 64;

/// The table is in host memory, which takes whole lines much faster than scattered pieces.
__global__ void table_kernel(const Band band, const __grid_constant__ Job job) {
  constexpr int pieces = sizeof(Measurement) / sizeof(uint4);
  __shared__ uint4 staged[points_per_block * pieces];
  const int first = static_cast<int>(band.x()) * points_per_block;
  const int index = first + static_cast<int>(threadIdx.x);
  if (index == 0) {
    *job.reported_tally = *job.tally;
  }
  if (index < job.count) {
    const Measurement measurement = measurement_of(job, index);
    memcpy(&staged[threadIdx.x * pieces], &measurement, sizeof measurement);
  }
  __syncthreads();
  const int count = min(points_per_block, job.count - first) * pieces;
  for (int n = static_cast<int>(threadIdx.x); n < count; n += points_per_block) {
    reinterpret_cast<uint4*>(job.table + first)[n] = staged[n];
  }
}

}  // namespace

void collect(const Gpu& gpu, const Job& job) {
  const int window = job.method.strain_window;
  // Most GPUs are 32 or 64 times slower at doubles.
  const double work_per_neighbour =
      1000 + (job.region.data != nullptr ? 10.0 * window * job.grid.step : 0);
  launch_in_bands(gpu, table_kernel,
                  {dim3(divide_up(job.count, points_per_block)), dim3(points_per_block)},
                  work_per_neighbour * points_per_block * window * window, job);
  wait(gpu, "follow the points");
}

}  // namespace cudavision::dic
