// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernels that write a frame's result to host memory.
#include "kernels/core/collectives.cuh"
#include "kernels/histogram/partial_statistics.h"

namespace cudavision::histogram {
namespace {

/// A block for each section, and a thread for each value.
__global__ void __launch_bounds__(PartialStatistics::section_values)
    reduce_section(const std::uint32_t* counts, const Binning binning, PartialStatistics* partial) {
  __shared__ std::uint32_t warp_pixels[warp_size];
  __shared__ std::uint64_t warp_sums[2][warp_size];
  const unsigned value = blockIdx.x * blockDim.x + threadIdx.x;
  const std::uint32_t count = counts[value];
  const int bin = binning.bin_of(value);
  const bool ends_bin = value + 1 == gridDim.x * blockDim.x || binning.bin_of(value + 1) != bin;

  const BlockSum pixels = block_scan(count, warp_pixels);
  if (ends_bin) {
    partial->through[bin] = pixels.through();
  }
  Totals& totals = partial->sections[blockIdx.x];
  if (count > 0 && pixels.through() == count) {
    totals.min = static_cast<int>(value);
  }
  if (count > 0 && pixels.through() == pixels.all) {
    totals.max = static_cast<int>(value);
  }
  const std::uint64_t own = std::uint64_t{count} * value;
  const std::uint64_t sum = block_scan(own, warp_sums[0]).all;
  const std::uint64_t squares = block_scan(own * value, warp_sums[1]).all;
  if (threadIdx.x == 0) {
    totals.pixels = pixels.all;
    totals.sum = sum;
    totals.squares = squares;
  }
}

__global__ void copy_count(const std::uint32_t* from, std::uint32_t* to) {
  to[threadIdx.x] = from[threadIdx.x];
}

}  // namespace

void copy_counts(const Gpu& gpu, const std::uint32_t* from, int values, std::uint32_t* to) {
  launch(gpu, copy_count, {1, dim3(values)}, from, to);
}

void reduce_counts(const Gpu& gpu, const std::uint32_t* counts, int values, const Binning& binning,
                   PartialStatistics* partial) {
  launch(gpu, reduce_section,
         {dim3(values / PartialStatistics::section_values), PartialStatistics::section_values},
         counts, binning, partial);
}

}  // namespace cudavision::histogram
