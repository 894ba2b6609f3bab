// SPDX-License-Identifier: LGPL-2.1-or-later
// The filter that all passes use: it keeps that part of each patch's spectrum which looks like
// noise. Patches overlap by half, and a window blends them.
//
// A rule says what is filtered and how:
//
//   source(plane)                     a FloatPlane
//   is_spatial                        see filter_rows()
//   weights(plane)                    as in NoiseModel
//   Gain gain(plane, x, y)            for a patch
//   record(plane, x, y, share, kept)  hears the sum of a patch's attenuations
//   finish(plane, x, y, cell)         takes what was kept of a cell
//
// `Real` is a float on a GPU, and on a CPU it holds four patches that lie side by side.
#pragma once

#include "kernels/denoise/dct.h"

namespace cudavision::denoise {

/// A coefficient is multiplied by `share` / max(1, `slope` * power + `offset`), where the power is
/// a weighted mean over itself and its neighbours in frequency.
template <class Real>
struct Gain {
  Real slope;
  Real offset;
  Real share;
};

inline constexpr std::int32_t twice_the_bits_of_1 = 0x7F000000;

/// 1 / max(1, value), or up to an eighth more: a float's bits are nearly its logarithm.
CUDAVISION_HOST_DEVICE inline float attenuation(float value) {
  return with_bits_of<float>(twice_the_bits_of_1 - with_bits_of<std::int32_t>(fmaxf(value, 1)));
}

#ifndef __CUDACC__
inline Float4 attenuation(Float4 value) {
  return reinterpret_cast<Float4>(twice_the_bits_of_1 -
                                  reinterpret_cast<Int4>(value > 1 ? value : 1));
}
#endif

inline constexpr float window_0 = 0.3F;
inline constexpr float window_1 = 0.45F;

/// Weights four apart add up to 1.
CUDAVISION_HOST_DEVICE inline float window_at(int n) {
  const int from_edge = n < cell_side ? n : patch_side - 1 - n;
  const float outer = from_edge % 3 == 0 ? window_0 : window_1;
  return from_edge < 2 ? outer : 1 - outer;
}

/// The taps (1, 2, 1) along a row of powers, whose ends are repeated.
template <class Real>
CUDAVISION_HOST_DEVICE void smooth_powers(const Real* row, const float* weights, bool is_first,
                                          Real (&smoothed)[patch_side]) {
  const Float4 own_weights[] = {load_aligned(weights), load_aligned(weights + 4)};
  Real powers[patch_side];
  CUDAVISION_DEVICE_UNROLL
  for (int i = 0; i < patch_side; ++i) {
    powers[i] = row[i] * row[i] * own_weights[i / 4][i % 4];
  }
  if (is_first) {
    // The mean says nothing about its neighbours.
    powers[0] = powers[1];
  }
  Real before = powers[0] + powers[0];
  CUDAVISION_DEVICE_UNROLL
  for (int i = 0; i < patch_side; ++i) {
    const Real after = powers[i] + powers[min_of(i + 1, patch_side - 1)];
    smoothed[i] = before + after;
    before = after;
  }
}

/// Of all coefficients but the mean.
template <class Real>
CUDAVISION_HOST_DEVICE Real mean_power(const Real (&patch)[patch_area], const float* weights) {
  Real sums[4] = {};
  CUDAVISION_DEVICE_UNROLL
  for (int n = 1; n < patch_area; ++n) {
    sums[n % 4] = sums[n % 4] + patch[n] * patch[n] * load_aligned(weights + n / 4 * 4)[n % 4];
  }
  return ((sums[0] + sums[1]) + (sums[2] + sums[3])) * (1.0F / (patch_area - 1));
}

/// What the taps of both directions add up to.
inline constexpr float smoothing_sum = 16;

/// Filters a patch, but leaves its columns transformed: the two patches that share them are added
/// first. Gives the sum of the attenuations. A `Spatial` filter takes the patch's mean for signal,
/// and raises the offset by up to 1 in a patch with texture, where faint detail is likelier.
template <bool Spatial, class Real>
CUDAVISION_HOST_DEVICE Real filter_rows(Real (&patch)[patch_area], const float* weights,
                                        const Gain<Real>& gain) {
  transform_patch(patch);
  Real offset = gain.offset;
  if constexpr (Spatial) {
    offset = offset + 1 - attenuation(mean_power(patch, weights) * gain.slope);
  }
  const Real slope = gain.slope * (1 / smoothing_sum);
  Real window[cell_side];
  CUDAVISION_DEVICE_UNROLL
  for (int i = 0; i < cell_side; ++i) {
    window[i] = gain.share * (window_at(i) / patch_area);
  }
  Real own[patch_side];
  Real above[patch_side];
  smooth_powers(patch, weights, true, own);
  CUDAVISION_DEVICE_UNROLL
  for (int i = 0; i < patch_side; ++i) {
    above[i] = own[i] + own[i];
  }
  Real kept{};
  CUDAVISION_DEVICE_UNROLL
  for (int j = 0; j < patch_side; ++j) {
    Real* const row = patch + j * patch_side;
    const int next_row = min_of(j + 1, patch_side - 1) * patch_side;
    Real next[patch_side];
    smooth_powers(patch + next_row, weights + next_row, false, next);
    CUDAVISION_DEVICE_UNROLL
    for (int i = 0; i < patch_side; ++i) {
      const Real below = own[i] + next[i];
      const bool is_mean = i == 0 && j == 0;
      const Real power =
          is_mean ? row[0] * row[0] * (weights[0] * smoothing_sum) : above[i] + below;
      const Real factor = is_mean && Spatial ? Real{} : attenuation(power * slope + offset);
      row[i] = row[i] * factor;
      kept = kept + factor;
      above[i] = below;
      own[i] = next[i];
    }
    inverse_dct<1>(row);
    CUDAVISION_DEVICE_UNROLL
    for (int i = 0; i < patch_side; ++i) {
      row[i] = row[i] * window[min_of(i, patch_side - 1 - i)];
    }
  }
  return kept;
}

/// Finishes the left half of a patch, to which the right half of its neighbour has been added.
template <class Real>
CUDAVISION_HOST_DEVICE void finish_columns(Real (&patch)[patch_area]) {
  CUDAVISION_DEVICE_UNROLL
  for (int i = 0; i < cell_side; ++i) {
    inverse_dct<patch_side>(patch + i);
    CUDAVISION_DEVICE_UNROLL
    for (int j = 0; j < patch_side; ++j) {
      patch[j * patch_side + i] = patch[j * patch_side + i] * window_at(j);
    }
  }
}

template <class Rule>
void filter_patches(const Cpu& cpu, int planes, const Rule& rule);

#ifdef CUDAVISION_HAVE_CUDA
template <class Rule>
void filter_patches(const Gpu& gpu, int planes, const Rule& rule);
#endif

}  // namespace cudavision::denoise
