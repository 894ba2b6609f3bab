// SPDX-License-Identifier: LGPL-2.1-or-later
// One kernel measures the hulls and writes the table straight to host memory, so that most of it
// crosses the bus while the widest regions are still being measured.
#include "kernels/label/measuring.h"

#include "kernels/core/launch.cuh"

namespace cudavision::label {
namespace {

constexpr int hull_threads = 128;

struct OneThread {
  __device__ static int rank() { return 0; }
  __device__ static int size() { return 1; }
  __device__ static void sync() {}
};

struct PinnedTable {
  unsigned* column_count;
  Region* regions;
  MeasureArrays sums;
  Hull* hulls;
};

/// The block copies the items that are `wanted`, with neighbouring threads on neighbouring words.
template <class Item>
__device__ void send(Item* to, const Item* from, unsigned count, const bool* wanted = nullptr) {
  static_assert(alignof(Item) == sizeof(uint2));
  constexpr unsigned words = sizeof(Item) / sizeof(uint2);
  for (unsigned n = threadIdx.x; n < count * words; n += hull_threads) {
    if (wanted == nullptr || wanted[n / words]) {
      reinterpret_cast<uint2*>(to)[n] = reinterpret_cast<const uint2*>(from)[n];
    }
  }
}

__device__ void finish_wide(const MeasureJob& job, const PinnedTable& table, unsigned blocks,
                            Hull* parts) {
  const unsigned count = job.has_outlines() ? *job.wide_count : 0;
  for (unsigned n = blockIdx.x; n < count; n += blocks) {
    const unsigned index = job.wide_regions[n];
    Hull own = measure_hull(BlockGroup<BlockSize::exactly, hull_threads>{}, job.outline_of(index));
    for (unsigned half = hull_threads / 2; half > 0; half /= 2) {
      if (threadIdx.x >= half && threadIdx.x < 2 * half) {
        parts[threadIdx.x] = own;
      }
      __syncthreads();
      if (threadIdx.x < half) {
        merge(own, parts[threadIdx.x + half]);
      }
    }
    if (threadIdx.x == 0) {
      table.hulls[index] = own;
    }
  }
}

__device__ void finish_batch(const MeasureJob& job, const PinnedTable& table, unsigned first,
                             Hull* hulls) {
  __shared__ bool is_narrow[hull_threads];
  const unsigned count = min(job.count - first, unsigned{hull_threads});
  send(table.regions + first, job.regions + first, count);
  if (job.sums.intensities != nullptr) {
    send(table.sums.intensities + first, job.sums.intensities + first, count);
  }
  if (!job.has_outlines()) {
    return;
  }
  send(table.sums.shapes + first, job.sums.shapes + first, count);
  const unsigned index = first + threadIdx.x;
  is_narrow[threadIdx.x] = index < job.count && job.width_of(index) <= MeasureJob::widest_narrow;
  if (is_narrow[threadIdx.x]) {
    hulls[threadIdx.x] = measure_hull(OneThread{}, job.outline_of(index));
  }
  __syncthreads();
  send(table.hulls + first, hulls, count, is_narrow);
}

/// The first `wide_blocks` share the wide regions. Each other block has a batch of all regions.
__global__ void __launch_bounds__(hull_threads, 8)
    finish_regions(const __grid_constant__ MeasureJob job,
                   const __grid_constant__ PinnedTable table, const unsigned wide_blocks) {
  __shared__ Hull hulls[hull_threads];
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    *table.column_count = job.sums.shapes != nullptr ? *job.column_count : 0;
  }
  if (blockIdx.x < wide_blocks) {
    finish_wide(job, table, wide_blocks, hulls);
  } else {
    finish_batch(job, table, (blockIdx.x - wide_blocks) * hull_threads, hulls);
  }
}

}  // namespace

MeasureTable finish_measures(const Gpu& gpu, const MeasureJob& job, Scratch& storage) {
  const std::size_t room = with_headroom(job.count);
  const std::size_t shapes = job.sums.shapes != nullptr ? room : 0;
  const std::size_t intensities = job.sums.intensities != nullptr ? room : 0;
  PinnedTable table{};
  table.regions = reinterpret_cast<Region*>(storage.reserve_pinned<std::uint8_t>(
      room * sizeof(Region) + shapes * (sizeof(ShapeSums) + sizeof(Hull)) +
      intensities * sizeof(IntensitySums) + sizeof(unsigned)));
  table.sums.shapes = reinterpret_cast<ShapeSums*>(table.regions + room);
  table.hulls = reinterpret_cast<Hull*>(table.sums.shapes + shapes);
  table.sums.intensities = reinterpret_cast<IntensitySums*>(table.hulls + shapes);
  table.column_count = reinterpret_cast<unsigned*>(table.sums.intensities + intensities);

  // Fewer than fit at once, so that the batches start with them.
  constexpr unsigned wide_blocks_per_multiprocessor = 6;
  const unsigned wide_blocks =
      shapes > 0 ? std::min(job.count, wide_blocks_per_multiprocessor * gpu.multiprocessors) : 0;
  launch(gpu, finish_regions, {wide_blocks + divide_up(job.count, hull_threads), hull_threads}, job,
         table, wide_blocks);
  wait(gpu, "measure regions");
  return {table.regions, table.sums, table.hulls, *table.column_count};
}

}  // namespace cudavision::label
