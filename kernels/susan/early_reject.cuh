// SPDX-License-Identifier: LGPL-2.1-or-later
// Early rejection on the top seven bits of each sample, which leave a byte room for a carry. It
// takes four pixels to an instruction, and looks no farther from them than it must.
#pragma once

#include <algorithm>

#include "kernels/core/launch.cuh"
#include "kernels/core/quads.cuh"
#include "kernels/susan/job.h"

namespace cudavision::susan {

/// A thread tests this many quads, one below the other. In its answer, bit 8 x column + row
/// stands for each pixel.
inline constexpr int rows_per_thread = 4;

inline constexpr unsigned each_byte = 0x01010101;
inline constexpr unsigned top_bits = 0x80 * each_byte;

struct CoarseReject {
  CoarseReject(const Job& job, int depth) : shift(depth - 7) {
    // Samples whose top bits are n apart differ by less than n + 1 steps.
    const int steps = (job.reject.difference + 1) >> shift;
    is_of_use = job.reject.enough < job.disc.pixels && steps > 0;
    far_bias = (0x80 - steps) * each_byte;
    pass_bias = (0x7F + std::min(job.reject.enough, square_neighbours + 1)) * each_byte;
  }

  int shift;
  bool is_of_use;
  unsigned far_bias;   ///< Carries a difference that may be too large into the top bit.
  unsigned pass_bias;  ///< Keeps its top bit when too few near pixels of a square are subtracted.
};

/// The least weight in each of 256 steps of difference. It fits in shared memory, which the weights
/// of deep samples do not.
struct CoarseWeights {
  static constexpr int count = 256;

  const unsigned* by_step;
  int shift;  ///< With 0, these are the weights themselves.

  __device__ unsigned operator()(int one, int other) const {
    return by_step[min(__sad(one, other, 0) >> shift, count - 1U)];
  }
};

/// 0xFF in each byte whose top bit is set. __byte_perm does not offer this mode.
__device__ inline unsigned spread_top_bits(unsigned bytes) {
  unsigned spread = 0;  // NOLINT(misc-const-correctness): the instruction writes it.
  asm("prmt.b32 %0, %1, 0, 0xBA98;" : "=r"(spread) : "r"(bytes));
  return spread;
}

/// One thread's pixels, in a plane of coarse samples that is `Pitch` words wide. `HalfSide` is at
/// least the disc's, and only at `square_radius` the square's.
template <int Pitch, int HalfSide>
class QuadRejection {
 public:
  __device__ QuadRejection(const Job& job, const CoarseReject& reject, const unsigned* first_quad)
      : job_(job), reject_(reject), first_quad_(first_quad) {}

  /// Those that may score. Called by whole warps.
  [[nodiscard]] __device__ unsigned passing() const {
    if (!reject_.is_of_use) {
      return ((1U << rows_per_thread) - 1) * each_byte;
    }
    const int half_side = HalfSide == square_half_side ? HalfSide : job_.disc.half_side;
    if (half_side > square_half_side && job_.reject.enough > square_neighbours) {
      return passing_disc();
    }
    Counts far = {};
    unsigned pixels = passing_ring<1>(far);
    if (half_side >= square_half_side && are_many(pixels)) {
      pixels = passing_ring<square_half_side>(far);
      if (half_side > square_half_side && are_many(pixels)) {
        pixels = passing_disc();
      }
    }
    return pixels;
  }

 private:
  /// For each row, 255 times the far pixels of each byte.
  using Counts = unsigned[rows_per_thread];

  /// Otherwise, weighing what is left costs less than more tests.
  __device__ static bool are_many(unsigned pixels) {
    return __popc(__ballot_sync(whole_warp, pixels != 0)) >= 12;
  }

  /// `top_bit_if_passing` is given the number of far pixels in each byte.
  template <class Test>
  __device__ static unsigned gather(const Counts& far, const Test& top_bit_if_passing) {
    constexpr unsigned inverse_of_255 = 0 - each_byte;  // Modulo 2^32.
    unsigned pixels = 0;
#pragma unroll
    for (int row = 0; row < rows_per_thread; ++row) {
      pixels |= (top_bit_if_passing(far[row] * inverse_of_255) & top_bits) >> (7 - row);
    }
    return pixels;
  }

  /// The four samples that lie this far from the first quad.
  [[nodiscard]] __device__ unsigned quad_at(int x, int y) const {
    const unsigned* const words = first_quad_ + y * Pitch + (x >> 2);
    return (x & 3) == 0 ? words[0] : __funnelshift_r(words[0], words[1], 8 * (x & 3));
  }

  [[nodiscard]] __device__ unsigned far_apart(unsigned one, unsigned other) const {
    return spread_top_bits(__vabsdiffu4(one, other) + reject_.far_bias);
  }

  /// Adds the pixels at a distance of `Ring` to `far`, which holds those of the smaller rings.
  template <int Ring>
  __device__ unsigned passing_ring(Counts& far) const {
#pragma unroll
    for (int y = -Ring; y < rows_per_thread + Ring; ++y) {
#pragma unroll
      for (int x = -Ring; x <= Ring; ++x) {
#pragma unroll
        for (int row = 0; row < rows_per_thread; ++row) {
          if (max(abs(x), abs(y - row)) == Ring) {
            // Upper first, so that two of the thread's own quads are compared only once.
            far[row] += y < row ? far_apart(quad_at(x, y), quad_at(0, row))
                                : far_apart(quad_at(0, row), quad_at(x, y));
          }
        }
      }
    }
    const unsigned bias = reject_.pass_bias - 4 * Ring * (Ring + 1) * each_byte;
    return gather(far, [&](unsigned counts) { return counts + bias; });
  }

  [[nodiscard]] __device__ unsigned passing_disc() const {
    const Disc& disc = job_.disc;
    Counts far = {};
#pragma unroll 1
    for (int x = -disc.half_side; x <= disc.half_side; ++x) {
      // Down a column, each quad that is loaded serves all rows.
      const int half_height = disc.half_widths[abs(x)];
      const unsigned* words = first_quad_ - half_height * Pitch + (x >> 2);
      const auto next_quad = [&] {
        words += Pitch;
        return __funnelshift_r(words[-Pitch], words[1 - Pitch], 8 * x);
      };
      unsigned others[rows_per_thread];
#pragma unroll
      for (int row = 1; row < rows_per_thread; ++row) {
        others[row] = next_quad();
      }
#pragma unroll rows_per_thread
      for (int y = -half_height; y <= half_height; ++y) {
#pragma unroll
        for (int row = 0; row < rows_per_thread; ++row) {
          others[row] = row + 1 < rows_per_thread ? others[row + 1] : next_quad();
          far[row] += far_apart(others[row], quad_at(0, row));
        }
      }
    }
    const unsigned min_far = (disc.pixels - job_.reject.enough) * each_byte;
    return gather(far, [&](unsigned counts) { return __vcmpgeu4(counts, min_far); });
  }

  const Job& job_;
  const CoarseReject& reject_;
  const unsigned* first_quad_;
};

}  // namespace cudavision::susan
