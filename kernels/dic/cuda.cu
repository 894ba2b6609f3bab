// SPDX-License-Identifier: LGPL-2.1-or-later
// The steps that take a thread for each point or each piece of a row.
#include "kernels/core/dispatch.h"
#include "kernels/core/launch.cuh"
#include "kernels/core/memory.h"
#include "kernels/dic/steps.h"
#include "kernels/dic/strain.h"

namespace cudavision::dic {
namespace {

constexpr int points_per_block = 64;
constexpr int pad_block_size = 256;

LaunchShape for_points(const Job& job) {
  return {dim3(divide_up(job.count, points_per_block)), dim3(points_per_block)};
}

__device__ int thread_index() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

/// A thread writes 16 bytes.
template <class Pixel>
__global__ void pad_kernel(const correlation::Samples samples, const Padded padded) {
  constexpr int count = sizeof(uint4) / sizeof(Pixel);
  const int across = padded.row_bytes / static_cast<int>(sizeof(uint4));
  const int index = thread_index();
  if (index >= across * padded.rows) {
    return;
  }
  const int x = index % across * count - Padded::lead;
  const auto* row = reinterpret_cast<const Pixel*>(
      samples.row(reflect_101_once(index / across - Padded::lead, samples.height)));
  const bool is_inside = x >= 0 && x + count <= samples.width;
  uint4 packed;
  if (is_inside && reinterpret_cast<std::uintptr_t>(row) % sizeof(uint4) == 0) {
    packed = *reinterpret_cast<const uint4*>(row + x);
  } else {
    unsigned words[4] = {};
#pragma unroll
    for (int n = 0; n < count; ++n) {
      const unsigned value = row[is_inside ? x + n : reflect_101_once(x + n, samples.width)];
      words[n / (count / 4)] |= value << (n % (count / 4) * 8 * sizeof(Pixel));
    }
    packed = {words[0], words[1], words[2], words[3]};
  }
  reinterpret_cast<uint4*>(padded.data)[index] = packed;
}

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
__global__ void table_kernel(const __grid_constant__ Job job, Measurement* table) {
  constexpr int pieces = sizeof(Measurement) / sizeof(uint4);
  __shared__ uint4 staged[points_per_block * pieces];
  if (thread_index() < job.count) {
    const Measurement measurement =
        with_strain(job.measurements, thread_index(), job.grid, job.method.strain_window);
    memcpy(&staged[threadIdx.x * pieces], &measurement, sizeof measurement);
  }
  __syncthreads();
  const int first = static_cast<int>(blockIdx.x) * points_per_block;
  const int count = min(points_per_block, job.count - first) * pieces;
  for (int n = static_cast<int>(threadIdx.x); n < count; n += points_per_block) {
    reinterpret_cast<uint4*>(table + first)[n] = staged[n];
  }
}

}  // namespace

void pad(const Gpu& gpu, const correlation::Samples& samples, const Padded& padded) {
  static_assert(Padded::alignment == sizeof(uint4) && Padded::lead % sizeof(uint4) == 0);
  const int threads = padded.row_bytes / Padded::alignment * padded.rows;
  with_sample_type(padded.bytes, [&](auto pixel) {
    launch(gpu, pad_kernel<decltype(pixel)>,
           {dim3(divide_up(threads, pad_block_size)), dim3(pad_block_size)}, samples, padded);
  });
}

void aim_searches(const Gpu& gpu, const Job& job) { launch(gpu, aim_kernel, for_points(job), job); }

void locate_by_peaks(const Gpu& gpu, const Job& job) {
  launch(gpu, peak_kernel, for_points(job), job);
}

const Measurement* collect(const Gpu& gpu, const Job& job, Scratch& storage) {
  auto* table = storage.reserve_pinned<Measurement>(job.count);
  launch(gpu, table_kernel, for_points(job), job, table);
  wait(gpu, "follow the points");
  return table;
}

}  // namespace cudavision::dic
