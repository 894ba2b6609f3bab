// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernels. In each, a warp has a strip of columns and takes it a chunk of 16 rows at a time.
#pragma once

#include "kernels/core/bands.cuh"
#include "kernels/gaussian/products.cuh"

namespace cudavision::gaussian {

inline constexpr int max_block_warps = 8;
/// The second of two launches: the chunks that a warp writes, and the warps below each other.
inline constexpr int warp_chunks = 4;
inline constexpr int warps_down = 4;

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
    return filtered_rows + (std::ptrdiff_t{strip} * stored_chunks + chunk) * chunk_vectors +
           threadIdx.x % warp_size;
  }
};

struct Launch {
  imgproc::PlaneJobs<Job> planes;
  const uint4* matrices = nullptr;
  int tile_chunks = 0;  ///< The chunks of rows that a block gives.
  bool sharpens = false;
  float sharpen = 0;
  Plane detail;
};

/// Writes a lane's part of a strip.
template <Precision P>
class Writer {
 public:
  __device__ Writer(const Launch& launch, const Job& job, int strip)
      : launch_(launch),
        job_(job),
        x_(strip * strip_samples(P) + threadIdx.x % 4 * lane_samples(P)),
        input_(column_of(job.rows.input)),
        output_(column_of(job.rows.output)) {}

  __device__ void write(int top, const Sums& sums) const {
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const int y = top + threadIdx.x % warp_size / 4 + 8 * i;
      if (y < job_.rows.height()) {
        write_row(y, [&](int matrix, int x) { return sums.values[matrix][x / 2][2 * i + x % 2]; });
      }
    }
  }

 private:
  [[nodiscard]] __device__ imgproc::Column column_of(const Plane& plane) const {
    const int bytes = sample_bytes<P>(job_.format);
    return {plane, x_ * bytes, lane_samples(P) * bytes};
  }

  __device__ void write_row(int y, const auto& sum) const
    requires(P == Precision::half)
  {
    const auto word = [&](int matrix) {
      const auto rounded = [&](int x) {
        return __float_as_uint(sum(matrix, x) + (1.5F * FourSamples::whole_numbers + 128));
      };
      return __byte_perm(__byte_perm(rounded(0), rounded(1), 0x40),
                         __byte_perm(rounded(2), rounded(3), 0x40), 0x5410);
    };
    uint2 stored{word(0), word(1)};
    if (job_.format.copies()) {
      stored = job_.format.with_copied(stored, input_.load<uint2>(y));
    }
    output_.store(y, stored);
  }

  __device__ void write_row(int y, const auto& sum) const
    requires(P == Precision::split)
  {
    const FourSamples& format = job_.format;
    float values[4];
#pragma unroll
    for (int x = 0; x < 4; ++x) {
      values[x] = fmaf(sum(0, x) + sum(1, x), 256 / split_scale, 128 * 256);
    }
    const uint2 own = launch_.sharpens || format.copies() ? format.load(input_, y) : uint2{};
    if (launch_.sharpens) {
      float own_values[4];
      format.to_floats(own, own_values);
      const bool is_detail = launch_.detail.data != nullptr;
#pragma unroll
      for (int x = 0; x < 4; ++x) {
        values[x] = fmaf(launch_.sharpen, own_values[x] - values[x], is_detail ? 0 : own_values[x]);
      }
      if (is_detail) {
        if (x_ * static_cast<int>(sizeof(float)) < launch_.detail.row_bytes) {
          const float scale = 1 / format.level();
          reinterpret_cast<float4*>(launch_.detail.row(y))[x_ / 4] = {
              values[0] * scale, values[1] * scale, values[2] * scale, values[3] * scale};
        }
        return;
      }
    }
    format.store(output_, y, format.with_copied(format.stored(values), own));
  }

  const Launch& launch_;
  const Job& job_;
  int x_;
  imgproc::Column input_;
  imgproc::Column output_;
};

/// A block's place, and its tile of the input.
template <Precision P>
struct Block {
  __device__ Block(const Band& band, const Launch& launch)
      : plane(launch.planes.index_at(band.y())),
        job(launch.planes.jobs[plane]),
        first_chunk((band.y() - launch.planes.tops[plane]) * launch.tile_chunks),
        strip((band.x() * blockDim.x + threadIdx.x) / warp_size),
        strip_bytes(strip_samples(P) * sample_bytes<P>(job.format)),
        width(blockDim.x / warp_size * strip_bytes),
        left(band.x() * width) {}

  [[nodiscard]] __device__ bool is_outside() const { return left >= job.rows.input.row_bytes; }
  [[nodiscard]] __device__ bool strip_is_outside() const {
    return strip * strip_bytes >= job.rows.input.row_bytes;
  }

  __device__ void stage(std::uint8_t* to, int top, int rows) const {
    imgproc::stage(job.rows, {to, job.pitch, left - job.margin, top, width + 2 * job.margin, rows},
                   job.reach);
  }

  [[nodiscard]] __device__ RowFilter<P> row_filter(const uint4* band,
                                                   const std::uint8_t* tile) const {
    const int lead_bytes = job.across.lead * sample_bytes<P>(job.format);
    return {band, job.across.chunks, job.format,
            tile + (job.margin + strip * strip_bytes - left - lead_bytes), job.pitch};
  }

  int plane;
  const Job& job;
  int first_chunk;
  int strip;  ///< That of the thread's warp.
  int strip_bytes;
  int width;  ///< Of its results, in bytes.
  int left;
};

/// Both products. The last `Chunks` chunks of filtered rows stay in registers. Shared memory has
/// the band along rows, and then the tile.
template <Precision P, int Chunks>
__global__ void __launch_bounds__(max_block_warps* warp_size, FUSED_BLOCKS)
    fused_kernel(const Band band, const __grid_constant__ Launch launch) {
  extern __shared__ uint4 shared[];
  const Block<P> block(band, launch);
  const Job& job = block.job;
  if (block.is_outside()) {
    return;
  }
#pragma unroll 1
  for (int i = threadIdx.x; i < job.across.vectors(); i += blockDim.x) {
    __pipeline_memcpy_async(shared + i, launch.matrices + job.across.offset + i, sizeof(uint4));
  }
  Weights down[Chunks];
#pragma unroll
  for (int i = 0; i < Chunks; ++i) {
    down[i] = weights_down<P>(launch.matrices + job.down.offset + threadIdx.x % warp_size, i);
  }
  auto* const tile = reinterpret_cast<std::uint8_t*>(shared + job.across.vectors());
  const int top = block.first_chunk * chunk_side;
  const int rows = min(launch.tile_chunks * chunk_side, job.rows.height() - top);
  // Rows beyond the radius weigh nothing, and any bytes are finite numbers.
  block.stage(tile + (job.down.lead - job.radius_y) * job.pitch, top - job.radius_y,
              rows + 2 * job.radius_y);
  if (block.strip_is_outside()) {
    return;
  }

  const RowFilter<P> across = block.row_filter(shared, tile);
  const Writer<P> writer(launch, job, block.strip);
  Samples window[Chunks] = {};
#pragma unroll 1
  for (int chunk = 0; (chunk - Chunks + 1) * chunk_side < rows; ++chunk) {
#pragma unroll
    for (int i = 1; i < Chunks; ++i) {
      window[i - 1] = window[i];
    }
    window[Chunks - 1] = across.filter(chunk * chunk_side);
    if (chunk >= Chunks - 1) {
      Sums sums;
#pragma unroll
      for (int i = 0; i < Chunks; ++i) {
        multiply_add<P>(down[i], window[i], sums);
      }
      writer.write(top + (chunk - Chunks + 1) * chunk_side, sums);
    }
  }
}

template <Precision P>
__global__ void __launch_bounds__(max_block_warps* warp_size)
    across_kernel(const Band band, const __grid_constant__ Launch launch) {
  extern __shared__ uint4 shared[];
  const Block<P> block(band, launch);
  const Job& job = block.job;
  if (block.is_outside()) {
    return;
  }
  auto* const tile = reinterpret_cast<std::uint8_t*>(shared);
  const int chunks = min(launch.tile_chunks, job.stored_chunks - block.first_chunk);
  block.stage(tile, (block.first_chunk - 1) * chunk_side, chunks * chunk_side);
  if (block.strip_is_outside()) {
    return;
  }
  const RowFilter<P> across = block.row_filter(launch.matrices + job.across.offset, tile);
#pragma unroll 1
  for (int chunk = 0; chunk < chunks; ++chunk) {
    const Samples samples = across.filter(chunk * chunk_side);
    uint4* const to = job.stored_chunk(block.strip, block.first_chunk + chunk);
    to[0] = samples.matrices[0];
    to[warp_size] = samples.matrices[1];
  }
}

/// A block has one strip, so that its warps find each other's chunks in the cache.
template <Precision P>
__global__ void __launch_bounds__(warps_down* warp_size)
    down_kernel(const Band band, const __grid_constant__ Launch launch) {
  const int plane = launch.planes.index_at(band.y());
  const Job& job = launch.planes.jobs[plane];
  const int strip = band.x();
  const int first =
      ((band.y() - launch.planes.tops[plane]) * warps_down + threadIdx.x / warp_size) * warp_chunks;
  if (strip * strip_samples(P) >= job.rows.width() || first * chunk_side >= job.rows.height()) {
    return;
  }
  const uint4* const weights = launch.matrices + job.down.offset + threadIdx.x % warp_size;
  const auto load = [&](int chunk) {
    const uint4* const from = job.stored_chunk(
        strip, replicate(first + 1 + chunk - job.down.lead / chunk_side, job.stored_chunks));
    return Samples{{__ldg(from), __ldg(from + warp_size)}};
  };
  Sums sums[warp_chunks];
  Samples next = load(0);
#pragma unroll 1
  for (int chunk = 0; chunk < job.down.chunks + warp_chunks - 1; ++chunk) {
    const Samples samples = next;
    next = load(chunk + 1);
#pragma unroll
    for (int i = 0; i < warp_chunks; ++i) {
      if (chunk >= i && chunk - i < job.down.chunks) {
        multiply_add<P>(weights_down<P>(weights, chunk - i), samples, sums[i]);
      }
    }
  }
  const Writer<P> writer(launch, job, strip);
#pragma unroll
  for (int i = 0; i < warp_chunks; ++i) {
    writer.write((first + i) * chunk_side, sums[i]);
  }
}

}  // namespace cudavision::gaussian
