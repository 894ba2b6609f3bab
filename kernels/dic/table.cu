// SPDX-License-Identifier: LGPL-2.1-or-later
// Writes the table to host memory. That mostly waits for the bus, so other blocks plan meanwhile.
#include "kernels/core/steps.cuh"
#include "kernels/dic/plan.h"
#include "kernels/dic/strain.h"

namespace cudavision::dic {
namespace {

constexpr int block_size = lane_step_block_size;
constexpr int rows_per_block = block_size / 2;
constexpr int plans_per_block = block_size / lanes_per_index;

/// Host memory takes whole lines much faster than scattered pieces.
__device__ void write_rows(const Job& job, int first) {
  constexpr int pieces = sizeof(Measurement) / sizeof(uint4);
  __shared__ uint4 staged[rows_per_block * pieces];
  const auto thread = static_cast<int>(threadIdx.x);
  const int rows = min(rows_per_block, job.count - first);
  if (thread < rows) {
    const Measurement measurement = measurement_of(job, first + thread);
    memcpy(&staged[thread * pieces], &measurement, sizeof measurement);
  }
  __syncthreads();
  for (int n = thread; n < rows * pieces; n += block_size) {
    reinterpret_cast<uint4*>(job.table + first)[n] = staged[n];
  }
}

/// The block that ends last reports the tally.
__device__ void plan_points(const PlanAttempt& plan, int first) {
  const Job& job = plan.job;
  if (const int index = first + static_cast<int>(threadIdx.x) / lanes_per_index;
      index < job.count) {
    plan(LaneGroup<lanes_per_index>{}, index);
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    if (atomicAdd(&job.tally->surveyed, plans_per_block) + plans_per_block >= job.count) {
      __threadfence();
      *job.reported_tally = *job.tally;
    }
  }
}

__global__ void __launch_bounds__(block_size, 6)
    table_kernel(const Band band, const __grid_constant__ PlanAttempt plan) {
  const auto block = static_cast<int>(band.x());
  if (const int writers = divide_up(plan.job.count, rows_per_block); block < writers) {
    write_rows(plan.job, block * rows_per_block);
  } else {
    plan_points(plan, (block - writers) * plans_per_block);
  }
}

void launch_and_wait(const Gpu& gpu, const Job& job, int planners) {
  const int window = job.method.strain_window;
  // Most GPUs are 32 or 64 times slower at doubles.
  const double work_per_neighbour =
      1000 + (job.region.data != nullptr ? 10.0 * window * job.grid.step : 0);
  launch_in_bands(gpu, table_kernel,
                  {dim3(divide_up(job.count, rows_per_block) + planners), dim3(block_size)},
                  work_per_neighbour * rows_per_block * window * window, PlanAttempt{job});
  wait(gpu, "follow the points");
}

}  // namespace

void collect(const Gpu& gpu, const Job& job) { launch_and_wait(gpu, job, 0); }

void plan_and_collect(const Gpu& gpu, const Job& job) {
  launch_and_wait(gpu, job, divide_up(job.count, plans_per_block));
}

}  // namespace cudavision::dic
