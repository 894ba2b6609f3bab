// SPDX-License-Identifier: LGPL-2.1-or-later
// A block finds the corners of one tile. It tests every pixel for early rejection and lists the few
// that pass, so that full warps weigh them.
#pragma once

#include "kernels/core/bands.cuh"
#include "kernels/core/quads.cuh"
#include "kernels/susan/bins.cuh"
#include "kernels/susan/early_reject.cuh"

namespace cudavision::susan {

inline constexpr int tile_threads = 256;
inline constexpr int tile_width = warp_size * quad_size;
inline constexpr int tile_height = tile_threads / warp_size * rows_per_thread;

/// Tiles overlap: a corner needs its neighbours, and a tile starts at a whole quad. Each reports
/// this much, from its second column and row.
inline constexpr int reported_width = tile_width - quad_size;
inline constexpr int reported_height = tile_height - 2;

inline __host__ __device__ int first_tile_left(const Rect& area) {
  return (area.x - 1) / quad_size * quad_size;
}

/// Lives in shared memory. `HalfSide` is at least the disc's, and only at `square_radius` the
/// square's.
template <int Stride, int HalfSide>
class Tile {
 public:
  __device__ void search(const Band& band, const QuadReader<Stride>& reader, const Job& job,
                         const CoarseReject& reject, const CoarseWeights& weights,
                         const Bins& bins) {
    const int left = first_tile_left(job.area) + band.x() * reported_width;
    const int top = job.area.y - 1 + band.y() * reported_height;
    load(reader, weights, reject.shift, left, top);
    __syncthreads();
    const unsigned* const first_quad =
        &coarse_[(own_top() + HalfSide) * quads_across + side_quads + own_quad()];
    const unsigned pixels =
        QuadRejection<quads_across, HalfSide>(job, reject, first_quad).passing();
    list(pixels);
    if (__syncthreads_or(pixels != 0) == 0) {
      return;
    }
    weigh(job, weights.shift);
    __syncthreads();
    report(job, bins, left, top);
  }

 private:
  /// These strides have only samples of eight bits.
  static constexpr bool in_bytes = Stride == 1 || Stride > 2;
  using Sample = std::conditional_t<in_bytes, std::uint8_t, std::uint16_t>;

  static constexpr int side_quads = divide_up(HalfSide, quad_size);
  static constexpr int quads_across = warp_size + 2 * side_quads;
  static constexpr int quad_count = quads_across * (tile_height + 2 * HalfSide);
  static constexpr int sample_pitch = quads_across * quad_size;
  /// Padded, so that the rows of a thread's pixels lie in different banks.
  static constexpr int usan_area_pitch = tile_width + quad_size;

  __device__ static int own_quad() { return threadIdx.x % warp_size; }
  __device__ static int own_top() { return threadIdx.x / warp_size * rows_per_thread; }

  /// What lies beyond the picture is arbitrary: no corner depends on it.
  __device__ void load(const QuadReader<Stride>& reader, const CoarseWeights& weights,
                       int coarse_shift, int left, int top) {
    constexpr int rows_at_once = tile_threads / quads_across;
    constexpr int rounds = divide_up(tile_height + 2 * HalfSide, rows_at_once);
    constexpr int quads_at_once = rows_at_once * quads_across;
    const int column = static_cast<int>(threadIdx.x % quads_across) - side_quads;
    // Negative positions wrap round, so that one bound keeps them all in the picture.
    const unsigned x = min(0U + left + column * quad_size, reader.width() - 1U) & ~(quad_size - 1U);
    const unsigned y = top - HalfSide + threadIdx.x / quads_across;
    // All loads come first, so that they are in flight together.
    Quad quads[rounds];
#pragma unroll
    for (int round = 0; round < rounds; ++round) {
      quads[round] = reader.read(x, min(y + round * rows_at_once, reader.height() - 1U));
    }
    weights_[threadIdx.x] = weights.by_step[threadIdx.x];
#pragma unroll
    for (int row = 0; row < rows_per_thread; ++row) {
      *reinterpret_cast<uint4*>(
          &usan_areas_[(own_top() + row) * usan_area_pitch + own_quad() * quad_size]) = {
          no_score, no_score, no_score, no_score};
    }
    if (threadIdx.x == 0) {
      listed_ = 0;
    }
#pragma unroll
    for (int round = 0; round < rounds; ++round) {
      const int first = round * quads_at_once;
      if (static_cast<int>(threadIdx.x) < min(quads_at_once, quad_count - first)) {
        keep(first + threadIdx.x, quads[round], coarse_shift);
      }
    }
  }

  __device__ void keep(int index, const Quad& quad, int coarse_shift) {
    const unsigned* const values = quad.values;
    const auto bytes = [&](int shift) {
      return values[0] >> shift | values[1] >> shift << 8 | values[2] >> shift << 16 |
             values[3] >> shift << 24;
    };
    if constexpr (in_bytes) {
      reinterpret_cast<unsigned*>(samples_)[index] = bytes(0);
      coarse_[index] = bytes(0) >> 1 & ~top_bits;
    } else {
      reinterpret_cast<uint2*>(samples_)[index] = {values[0] | values[1] << 16,
                                                   values[2] | values[3] << 16};
      coarse_[index] = bytes(coarse_shift);
    }
  }

  __device__ void list(unsigned pixels) {
    if (pixels == 0) {
      return;
    }
    std::uint16_t* entry = &list_[atomicAdd(&listed_, __popc(pixels))];
    while (pixels != 0) {
      const int bit = 31 - __clz(pixels);
      pixels ^= 1U << bit;
      *entry++ = threadIdx.x * 32 + bit;
    }
  }

  /// Where an entry of the list lies in the tile.
  [[nodiscard]] __device__ int2 position_of(unsigned index) const {
    const int thread = list_[index] / 32;
    const int bit = list_[index] % 32;
    return {thread % warp_size * quad_size + bit / 8,
            thread / warp_size * rows_per_thread + bit % 8};
  }

  __device__ void weigh(const Job& job, int weight_shift) {
    const unsigned listed = listed_;
    for (unsigned index = threadIdx.x; index < listed; index += tile_threads) {
      const auto [x, y] = position_of(index);
      const Sample* const centre =
          &samples_[(y + HalfSide) * sample_pitch + side_quads * quad_size + x];
      const auto usan_area_by = [&](const auto& weights) {
        return HalfSide == square_half_side ? usan_area_in_square(centre, sample_pitch, weights)
                                            : job.disc.usan_area(centre, sample_pitch, weights);
      };
      unsigned& usan_area = usan_areas_[y * usan_area_pitch + x];
      if constexpr (in_bytes) {
        // The copy has every difference, so none is clamped.
        usan_area = usan_area_by(Weights{weights_, ~0U});
      } else {
        // A bound will do for a pixel that does not score.
        const unsigned lowest = usan_area_by(CoarseWeights{weights_, weight_shift});
        usan_area = weight_shift == 0 || lowest >= job.limit ? lowest : usan_area_by(job.weights);
      }
    }
  }

  __device__ void report(const Job& job, const Bins& bins, int left, int top) const {
    const int min_x = max(job.area.x - left, 1);
    const int max_x = min(job.area.x + job.area.width - 1 - left, reported_width);
    const int max_y = min(job.area.y + job.area.height - 1 - top, reported_height);
    const unsigned listed = listed_;
    const unsigned lane = threadIdx.x % warp_size;
    for (unsigned first = threadIdx.x - lane; first < listed; first += tile_threads) {
      const auto [x, y] = position_of(min(first + lane, listed - 1));
      const unsigned* const usan_area = &usan_areas_[y * usan_area_pitch + x];
      const bool is_corner = first + lane < listed && x >= min_x && x <= max_x && y >= 1 &&
                             y <= max_y && job.is_corner(usan_area, usan_area_pitch);
      bins.insert(is_corner, left + x, top + y, *usan_area);
    }
  }

  alignas(uint4) unsigned usan_areas_[tile_height * usan_area_pitch];
  alignas(uint2) Sample samples_[quad_count * quad_size];
  unsigned coarse_[quad_count + 1];  ///< Early rejection may load a word that it does not use.
  unsigned weights_[CoarseWeights::count];
  std::uint16_t list_[tile_width * tile_height];
  unsigned listed_;

  static_assert(tile_threads == CoarseWeights::count, "Each thread copies one");
};

template <int Stride, int HalfSide>
__global__ void __launch_bounds__(tile_threads)
    search_tiles(const Band band, const __grid_constant__ QuadReader<Stride> reader,
                 const __grid_constant__ Job job, const __grid_constant__ CoarseReject reject,
                 const __grid_constant__ CoarseWeights weights, const __grid_constant__ Bins bins) {
  __shared__ Tile<Stride, HalfSide> tile;
  if (band.x() == 0 && band.y() == 0) {
    bins.clear_next_counters();
  }
  tile.search(band, reader, job, reject, weights, bins);
}

}  // namespace cudavision::susan
