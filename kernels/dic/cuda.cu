// SPDX-License-Identifier: LGPL-2.1-or-later
// The steps that take a thread for each point.
#include "kernels/core/bands.cuh"
#include "kernels/core/memory.h"
#include "kernels/dic/steps.h"
#include "kernels/dic/strain.h"

namespace cudavision::dic {
namespace {

constexpr int points_per_block = 64;

LaunchShape for_points(const Job& job) {
  return {dim3(divide_up(job.count, points_per_block)), dim3(points_per_block)};
}

__device__ int thread_index() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

__global__ void aim_kernel(const __grid_constant__ Job job) {
  if (thread_index() < job.count) {
    aim_search(job, thread_index());
  }
}

__global__ void peak_kernel(const __grid_constant__ Job job) {
  if (thread_index() < job.count) {
    locate_by_peak(job, thread_index());
  }
}

/// `table` is in host memory, which takes whole lines much faster than scattered pieces.
__global__ void table_kernel(const Band band, const __grid_constant__ Job job, Measurement* table) {
  constexpr int pieces = sizeof(Measurement) / sizeof(uint4);
  __shared__ uint4 staged[points_per_block * pieces];
  const int first = static_cast<int>(band.x()) * points_per_block;
  if (const int index = first + static_cast<int>(threadIdx.x); index < job.count) {
    const Measurement measurement =
        with_strain(job.measurements, index, job.grid, job.method.strain_window);
    memcpy(&staged[threadIdx.x * pieces], &measurement, sizeof measurement);
  }
  __syncthreads();
  const int count = min(points_per_block, job.count - first) * pieces;
  for (int n = static_cast<int>(threadIdx.x); n < count; n += points_per_block) {
    reinterpret_cast<uint4*>(table + first)[n] = staged[n];
  }
}

}  // namespace

void aim_searches(const Gpu& gpu, const Job& job) { launch(gpu, aim_kernel, for_points(job), job); }

void locate_by_peaks(const Gpu& gpu, const Job& job) {
  launch(gpu, peak_kernel, for_points(job), job);
}

const Measurement* collect(const Gpu& gpu, const Job& job, Scratch& storage) {
  auto* table = storage.reserve_pinned<Measurement>(job.count);
  // Most GPUs are 32 or 64 times slower at doubles.
  constexpr double work_per_neighbour = 1000;
  const int window = job.method.strain_window;
  launch_in_bands(gpu, table_kernel, for_points(job),
                  work_per_neighbour * points_per_block * window * window, job, table);
  wait(gpu, "follow the points");
  return table;
}

}  // namespace cudavision::dic
