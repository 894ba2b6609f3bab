// SPDX-License-Identifier: LGPL-2.1-or-later
// Each block counts a strip of a tile's rows in shared memory. Few bins are kept in several copies,
// so that lanes do not meet in a bank. Bins too many to fit are split into slices, each with blocks
// of its own.
#include <bit>
#include <utility>

#include "kernels/core/memory.h"
#include "kernels/histogram/histogram.h"
#include "kernels/histogram/sources.cuh"

namespace cudavision::histogram {
namespace {

constexpr int block_size = 1024;
constexpr int byte_values = 256;
constexpr int min_counters = byte_values * warp_size;
constexpr int min_strip_pixels = 16 * block_size;

/// A block's threads, laid over pieces as a rectangle. The few that are left over rest.
struct ThreadLayout {
  /// Enough to divide a thread's index exactly.
  static constexpr int fraction_bits = 20;

  /// Its height is a multiple of `row_period`, so that a thread's pieces all start in one column.
  static ThreadLayout for_rows_of(int pieces, int row_period) {
    const int max_across = block_size / row_period;
    const int across = divide_up(pieces, divide_up(pieces, max_across));
    return {across, max_across / across * row_period, divide_up(1 << fraction_bits, across)};
  }

  int across = 0;
  int down = 0;
  int per_across = 0;
};

/// The grid runs over strips and their slices, then tiles across, then tiles down.
struct Job {
  int width = 0;  ///< Of the picture.
  int height = 0;
  Rect tile;  ///< The first.
  int strip_rows = 0;
  ThreadLayout threads;
  int slice_bits = 0;
  unsigned slice_bins = 0;
  unsigned copies = 0;
  std::uint32_t* counts = nullptr;
  std::uint32_t* to_clear = nullptr;  ///< As many as the counts.
};

/// The whole pieces of an area of the picture. A thread goes down a column of them.
template <class Source>
__device__ void add_pieces(const Source& source, const ThreadLayout& threads, const Rect& area,
                           const SharedCounters& shared) {
  const int own_row = threadIdx.x * threads.per_across >> ThreadLayout::fraction_bits;
  const int own_column = threadIdx.x - own_row * threads.across;
  const int last_start = area.x + area.width - Source::pixels;
  const int bottom = own_row < threads.down ? area.y + area.height : 0;
  const int first_start = source.next_start(area.x, area.y + own_row);
#pragma unroll 1
  for (int x = first_start + own_column * Source::pixels; x <= last_start;
       x += threads.across * Source::pixels) {
#pragma unroll 1
    for (int top = area.y + own_row; top < bottom; top += Source::in_flight * threads.down) {
      // All loads come first, so that they are in flight together.
      typename Source::Piece pieces[Source::in_flight];
#pragma unroll
      for (int i = 0; i < Source::in_flight; ++i) {
        if (const int y = top + i * threads.down; i == 0 || y < bottom) {
          pieces[i] = source.load(x, y);
        }
      }
#pragma unroll
      for (int i = 0; i < Source::in_flight; ++i) {
        if (i == 0 || top + i * threads.down < bottom) {
          source.add(pieces[i], shared);
        }
      }
    }
  }
}

/// The pixels of a strip that are in no whole piece of `inside`, its part within the picture.
template <class Source>
__device__ void add_loose_pixels(const Source& source, const Job& job, const Rect& strip,
                                 const Rect& inside, const SharedCounters& shared) {
  const auto pixels_in_pieces = [&](int start) {
    return max(inside.x + inside.width - start, 0) & -Source::pixels;
  };
  const unsigned max_in_row =
      source.row_period() == 1
          ? strip.width - pixels_in_pieces(source.next_start(strip.x, 0))
          : min(strip.width, 2 * (Source::pixels - 1) + strip.width - inside.width);
  const unsigned beside = max_in_row * inside.height;
  const unsigned below = strip.width * (strip.height - inside.height);
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < beside + below; i += block_size) {
    int x = strip.x;
    int y = strip.y;
    if (i < beside) {
      x += i % max_in_row;
      y += i / max_in_row;
      const int start = source.next_start(strip.x, y);
      x += x >= start ? pixels_in_pieces(start) : 0;
    } else {
      x += (i - beside) % strip.width;
      y += (i - beside) / strip.width + inside.height;
    }
    if (x < strip.x + strip.width) {
      shared.add(source.sample(reflect_101(x, job.width), reflect_101(y, job.height)));
    }
  }
}

template <class Source>
__global__ void __launch_bounds__(block_size, 1)
    count_strip(const __grid_constant__ Job job, const __grid_constant__ Source source) {
  extern __shared__ uint4 shared_counters[];
  const unsigned bins = Source::has_plain_bytes ? byte_values : job.slice_bins;
  const unsigned copies = Source::has_plain_bytes ? warp_size : job.copies;
  const int slice_bits = Source::has_plain_bytes ? 0 : job.slice_bits;
  for (unsigned first = 0; first < bins * copies / 4; first += block_size) {
    shared_counters[first + threadIdx.x] = {};
  }
  const SharedCounters shared{.counters = reinterpret_cast<unsigned*>(shared_counters),
                              .first_bin = (blockIdx.x & ((1U << slice_bits) - 1)) * bins,
                              .bins = bins,
                              .copies = copies,
                              .own_copy = threadIdx.x & (copies - 1)};
  const int rows_above = (blockIdx.x >> slice_bits) * job.strip_rows;
  const Rect strip{job.tile.x + static_cast<int>(blockIdx.y) * job.tile.width,
                   job.tile.y + static_cast<int>(blockIdx.z) * job.tile.height + rows_above,
                   job.tile.width, min(job.strip_rows, job.tile.height - rows_above)};
  const Rect inside{strip.x, strip.y, max(min(job.width - strip.x, strip.width), 0),
                    max(min(job.height - strip.y, strip.height), 0)};
  __syncthreads();

  add_pieces(source, job.threads, inside, shared);
  add_loose_pixels(source, job, strip, inside, shared);
  __syncthreads();

  const unsigned tile = blockIdx.z * gridDim.y + blockIdx.y;
  const unsigned first = tile * (bins << slice_bits) + shared.first_bin;
  for (unsigned bin = threadIdx.x; bin < bins; bin += block_size) {
    unsigned count = 0;
    for (unsigned i = 0; i < copies; ++i) {
      count += shared.counters[(bin * copies + shared.own_copy) ^ i];
    }
    if (count > 0) {
      atomicAdd(job.counts + first + bin, count);
    }
    if (rows_above == 0) {
      job.to_clear[first + bin] = 0;
    }
  }
}

void add_counts(const Gpu& gpu, const Image& image, const Tiling& tiling, std::uint32_t* counts,
                std::uint32_t* to_clear) {
  const unsigned bins = std::min<unsigned>(
      bin_count(image), std::bit_floor(gpu.shared_bytes_per_block / sizeof *counts));
  const unsigned slices = bin_count(image) / bins;
  const Rect& tile = tiling.first;
  const int max_strips = std::max<int>(gpu.multiprocessors / (slices * tiling.count()), 1);
  const int strip_rows =
      std::max(divide_up(tile.height, max_strips), divide_up(min_strip_pixels, tile.width));
  const dim3 grid(divide_up(tile.height, strip_rows) * slices, tiling.side, tiling.side);
  with_source(image, tiling.inside, [&]<class Source>(const Source& source) {
    const int pieces = std::max(tile.width / Source::pixels, 1);
    const Job job{.width = image.width(),
                  .height = image.height(),
                  .tile = tile,
                  .strip_rows = strip_rows,
                  .threads = ThreadLayout::for_rows_of(pieces, source.row_period()),
                  .slice_bits = std::countr_zero(slices),
                  .slice_bins = bins,
                  .copies = std::max(min_counters / bins, 1U),
                  .counts = counts,
                  .to_clear = to_clear};
    launch(gpu, count_strip<Source>, {grid, block_size, bins * job.copies * sizeof *counts}, job,
           source);
  });
}

}  // namespace

const std::uint32_t* Counter::count(const Gpu& gpu, const Image& image, const Tiling& tiling) {
  const std::size_t size = tiling.count() * bin_count(image);
  // Nothing counts as clear until the launch has succeeded.
  const bool is_clear = std::exchange(clear_size_, 0) == size;
  auto* const sets = counts_.reserve<std::uint32_t>(gpu, 2 * size);
  std::uint32_t* const counts = sets + clear_set_ * size;
  if (!is_clear) {
    fill_zero(gpu, counts, size, "clear a histogram");
  }
  clear_set_ = 1 - clear_set_;
  add_counts(gpu, image, tiling, counts, sets + clear_set_ * size);
  clear_size_ = size;
  return counts;
}

}  // namespace cudavision::histogram
