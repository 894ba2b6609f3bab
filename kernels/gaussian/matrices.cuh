// SPDX-License-Identifier: LGPL-2.1-or-later
// The bands of the Toeplitz matrices, as chunks of 16x16 weights for the left of a product.
//
// Lane 4 g + t holds a vector of each chunk. Its words 0 and 2 are of row g, and 1 and 3 of row
// g + 8; words 0 and 1 have the columns 2 t and 2 t + 1, and 2 and 3 those eight further on. Which
// sample a row or a column stands for is free. Along rows it is chosen so that a lane reads four
// neighbours, and ends up with neighbours to write.
#pragma once

#include <cuda_fp16.h>

#include "kernels/core/launch.cuh"
#include "kernels/gaussian/pass.h"

namespace cudavision::gaussian {

inline constexpr int chunk_side = 16;

enum class Precision {
  half,   ///< A chunk is one matrix. A warp has two groups of 16 columns, which share it.
  split,  ///< It is the upper and lower parts of the weights times `split_scale`, for one group.
};

inline constexpr float split_scale = 1 << 15;

template <Precision P>
inline constexpr int chunk_matrices = P == Precision::half ? 1 : 2;
template <Precision P>
inline constexpr int chunk_vectors = chunk_matrices<P> * warp_size;
/// The samples of a row that a warp writes.
template <Precision P>
inline constexpr int strip_samples = P == Precision::half ? 2 * chunk_side : chunk_side;

struct MatrixBand {
  int lead = 0;  ///< How many samples its first chunk starts before the first result.
  int chunks = 0;
  int offset = 0;  ///< In vectors, among those of all bands.
};

/// How many samples of a row, of any channel, a window reaches each way.
inline int reach_of(const SampleRows& rows, double sigma) {
  int reach = 0;
  for (const SampleRows::Slot& slot : std::span(rows.slots, rows.period)) {
    reach = std::max(reach, slot.copied ? 0 : radius_for(sigma, slot.subsampling_x) * slot.step);
  }
  return reach;
}

/// `weight(chunk, row, column)` gives each.
template <Precision P>
void fill_band(const MatrixBand& band, const auto& weight, std::span<uint4> all) {
  for (int n = 0; n < band.chunks * chunk_vectors<P>; ++n) {
    const int lane = n % warp_size;
    __half halves[8];
    for (int i = 0; i < 8; ++i) {
      const double exact =
          weight(n / chunk_vectors<P>, lane / 4 + i / 2 % 2 * 8, lane % 4 * 2 + i % 2 + i / 4 * 8);
      const __half upper = __double2half(std::rint(exact * split_scale));
      halves[i] = P == Precision::half ? __double2half(exact)
                  : n / warp_size % 2 == 0
                      ? upper
                      : __double2half(exact * split_scale - __half2float(upper));
    }
    std::memcpy(&all[band.offset + n], static_cast<const void*>(halves), sizeof halves);
  }
}

inline double weight_at(std::span<const double> weights, int offset) {
  const std::size_t distance = std::abs(offset);
  return distance < weights.size() ? weights[distance] : 0;
}

template <Precision P>
void fill_band_across(const MatrixBand& band, const SampleRows& rows, double sigma,
                      std::span<uint4> all) {
  std::vector<double> weights[SampleRows::max_period];
  for (int slot = 0; slot < rows.period; ++slot) {
    weights[slot] = weights_for(sigma, rows.slots[slot].subsampling_x);
  }
  const auto weight = [&](int chunk, int row, int column) {
    const auto sample = [](int index) { return index % 8 / 2 * 4 + index / 8 * 2 + index % 2; };
    const int offset = chunk * chunk_side + sample(column) - band.lead - sample(row);
    // A strip starts at any slot of a period of 3, but those are all alike.
    const int slot = sample(row) % rows.period;
    const int step = rows.slots[slot].step;
    return offset % step == 0 ? weight_at(weights[slot], offset / step) : 0;
  };
  fill_band<P>(band, weight, all);
}

template <Precision P>
void fill_band_down(const MatrixBand& band, const SampleRows& rows, double sigma,
                    std::span<uint4> all) {
  const std::vector<double> weights = weights_for(sigma, rows.subsampling_y);
  const auto weight = [&](int chunk, int row, int column) {
    return weight_at(weights, chunk * chunk_side + column - band.lead - row);
  };
  fill_band<P>(band, weight, all);
}

}  // namespace cudavision::gaussian
