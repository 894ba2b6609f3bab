// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernels. In each, a warp has a strip of columns and takes it a chunk of 16 rows at a time.
#pragma once

#include "kernels/core/bands.cuh"
#include "kernels/gaussian/writers.cuh"

namespace cudavision::gaussian {

inline constexpr int block_warps = 8;
inline constexpr int fused_blocks_per_multiprocessor = 2;
/// The second of two launches: the chunks that a warp writes, and the warps below each other.
inline constexpr int warp_chunks = 4;
inline constexpr int warps_down = 4;

/// Those of a warp's Samples.
inline constexpr int stored_vectors = 2 * warp_size;

/// One plane's work.
struct Job {
  SampleRows rows;
  FourSamples format;
  MatrixBand across;
  MatrixBand down;
  int reach = 0;     ///< Of a window along a row, in bytes.
  int radius_y = 0;  ///< In rows.
  int margin = 0;    ///< The bytes of a tile on either side of its results.
  int pitch = 0;
  /// For two launches: by strip, by chunk and by lane. The first and the last chunk lie outside the
  /// picture, and stand for all that do.
  uint4* filtered_rows = nullptr;
  int stored_chunks = 0;

  [[nodiscard]] __device__ uint4* stored_chunk(int strip, int chunk) const {
    return filtered_rows + (std::ptrdiff_t{strip} * stored_chunks + chunk) * stored_vectors +
           threadIdx.x % warp_size;
  }
};

/// The grid has a layer for each plane.
struct Launch {
  const uint4* matrices = nullptr;
  int tile_chunks = 0;  ///< The chunks of rows that a block gives.
  Sharpening sharpening;
  Job jobs[Image::max_channels];
};

/// A block's place, and its tile of the input.
template <Precision P>
struct Block {
  __device__ Block(const Band& band, const Launch& launch)
      : job(launch.jobs[blockIdx.z]),
        first_chunk(band.y() * launch.tile_chunks),
        strip(band.x() * block_warps + threadIdx.x / warp_size),
        strip_bytes(strip_samples<P> * sample_bytes<P>(job.format)),
        left(band.x() * block_warps * strip_bytes) {}

  [[nodiscard]] __device__ bool is_beside() const { return left >= job.rows.input.row_bytes; }
  [[nodiscard]] __device__ bool strip_is_beside() const {
    return strip * strip_bytes >= job.rows.input.row_bytes;
  }

  [[nodiscard]] __device__ imgproc::Tile tile_at(std::uint8_t* data, int top, int rows) const {
    return {data, job.pitch, left - job.margin, top, block_warps * strip_bytes + 2 * job.margin,
            rows};
  }

  template <int Kept>
  [[nodiscard]] __device__ RowFilter<P, Kept> row_filter(const Launch& launch,
                                                         const std::uint8_t* tile) const {
    const int lead_bytes = job.across.lead * sample_bytes<P>(job.format);
    return {launch.matrices + job.across.offset, job.across.chunks, job.format,
            tile + (job.margin + strip * strip_bytes - left - lead_bytes), job.pitch};
  }

  const Job& job;
  int first_chunk;
  int strip;  ///< That of the thread's warp.
  int strip_bytes;
  int left;
};

/// How many chunks of the band along rows a fused kernel has registers for.
template <Precision P, int Chunks>
inline constexpr int kept_chunks = P == Precision::half ? Chunks
                                   : Chunks < 5         ? 2
                                                        : 1;

/// Both products. The last `Chunks` chunks of filtered rows stay in registers.
template <Precision P, int Chunks>
__global__ void __launch_bounds__(block_warps* warp_size, fused_blocks_per_multiprocessor)
    fused_kernel(const Band band, const __grid_constant__ Launch launch) {
  extern __shared__ uint4 shared[];
  auto* const tile = reinterpret_cast<std::uint8_t*>(shared);
  const Block<P> block(band, launch);
  const Job& job = block.job;
  const int top = block.first_chunk * chunk_side;
  const int rows = min(launch.tile_chunks * chunk_side, job.rows.height() - top);
  if (block.is_beside() || rows <= 0) {
    return;
  }
  // The weights arrive while the tile does.
  auto across = block.template row_filter<kept_chunks<P, Chunks>>(launch, tile);
  Weights<P> down[Chunks];
#pragma unroll
  for (int i = 0; i < Chunks; ++i) {
    down[i] = Weights<P>::at(launch.matrices + job.down.offset + threadIdx.x % warp_size, i);
  }
  // The tile comes in two parts, so that the lower arrives while the upper is filtered. Its rows
  // beyond the radius are left as they are: they weigh nothing, and any bytes are finite numbers.
  constexpr int lead = (Chunks - 1) * chunk_side / 2;
  const int used_end = lead + rows + job.radius_y;
  const int upper_rows = (rows + 2 * lead) / (2 * chunk_side) * chunk_side;
  const auto part = [&](bool is_lower) {
    const int begin = is_lower ? upper_rows : lead - job.radius_y;
    return block.tile_at(tile + begin * job.pitch, top - lead + begin,
                         (is_lower ? used_end : min(upper_rows, used_end)) - begin);
  };
#pragma unroll 1
  for (int n = 0; n < 2; ++n) {
    imgproc::start_staging(job.rows, part(n == 1));
  }

  Writer<P> writer(job.rows, job.format, launch.sharpening, block.strip, top);
  Samples window[Chunks] = {};
  int y = -2 * lead;
#pragma unroll 1
  for (int n = 0; n < 2; ++n) {
    imgproc::finish_staging(job.rows, part(n == 1), job.reach, n == 1);
    const int end = block.strip_is_beside() ? y : n == 1 ? rows : upper_rows - 2 * lead;
#pragma unroll 1
    for (; y < end; y += chunk_side) {
#pragma unroll
      for (int i = 1; i < Chunks; ++i) {
        window[i - 1] = window[i];
      }
      window[Chunks - 1] = across.next_rows();
      if (y >= 0) {
        Sums sums(Writer<P>::start_of_sums);
#pragma unroll
        for (int i = 0; i < Chunks; ++i) {
          multiply_add(down[i], window[i], sums);
        }
        writer.write(sums);
      }
    }
  }
}

template <Precision P>
__global__ void __launch_bounds__(block_warps* warp_size)
    across_kernel(const Band band, const __grid_constant__ Launch launch) {
  extern __shared__ uint4 shared[];
  auto* const tile = reinterpret_cast<std::uint8_t*>(shared);
  const Block<P> block(band, launch);
  const int chunks = min(launch.tile_chunks, block.job.stored_chunks - block.first_chunk);
  if (block.is_beside() || chunks <= 0) {
    return;
  }
  auto across = block.template row_filter<1>(launch, tile);
  const imgproc::Tile staged =
      block.tile_at(tile, (block.first_chunk - 1) * chunk_side, chunks * chunk_side);
  imgproc::start_staging(block.job.rows, staged);
  imgproc::finish_staging(block.job.rows, staged, block.job.reach);
  if (block.strip_is_beside()) {
    return;
  }
  uint4* to = block.job.stored_chunk(block.strip, block.first_chunk);
#pragma unroll 1
  for (int chunk = 0; chunk < chunks; ++chunk, to += stored_vectors) {
    const Samples samples = across.next_rows();
    to[0] = samples.matrices[0];
    to[warp_size] = samples.matrices[1];
  }
}

/// A block has one strip, so that its warps find each other's chunks in the cache.
template <Precision P>
__global__ void __launch_bounds__(warps_down* warp_size)
    down_kernel(const Band band, const __grid_constant__ Launch launch) {
  const Job& job = launch.jobs[blockIdx.z];
  const int strip = band.x();
  const int first = (band.y() * warps_down + threadIdx.x / warp_size) * warp_chunks;
  if (strip * strip_samples<P> >= job.rows.width() || first * chunk_side >= job.rows.height()) {
    return;
  }
  const uint4* const weights = launch.matrices + job.down.offset + threadIdx.x % warp_size;
  const uint4* const stored = job.stored_chunk(strip, 0);
  const int first_stored = first + 1 - job.down.lead / chunk_side;
  Sums sums[warp_chunks];
  Samples window[warp_chunks];
  const auto load = [&](int chunk) {
    const uint4* const from =
        stored + min(max(first_stored + chunk, 0), job.stored_chunks - 1) * stored_vectors;
    return Samples{{__ldg(from), __ldg(from + warp_size)}};
  };
#pragma unroll
  for (int i = 0; i < warp_chunks; ++i) {
    sums[i] = Sums(Writer<P>::start_of_sums);
    window[i] = load(i);
  }
  // The window is a ring, whose places are constants once the inner loop is unrolled.
#pragma unroll 1
  for (int turn = 0; turn < job.down.chunks; turn += warp_chunks) {
#pragma unroll
    for (int place = 0; place < warp_chunks; ++place) {
      if (const int chunk = turn + place; chunk < job.down.chunks) {
        const Weights<P> chunk_weights = Weights<P>::at(weights, chunk);
        multiply_add(chunk_weights, window[place], sums[0]);
        window[place] = load(chunk + warp_chunks);
#pragma unroll
        for (int i = 1; i < warp_chunks; ++i) {
          multiply_add(chunk_weights, window[(place + i) % warp_chunks], sums[i]);
        }
      }
    }
  }
  Writer<P> writer(job.rows, job.format, launch.sharpening, strip, first * chunk_side);
#pragma unroll
  for (const Sums& chunk_sums : sums) {
    writer.write(chunk_sums);
  }
}

}  // namespace cudavision::gaussian
