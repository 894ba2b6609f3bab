// SPDX-License-Identifier: LGPL-2.1-or-later
// The two rules for patch_filter.h. Powers are in units of what noise alone would give.
#pragma once

#include "kernels/denoise/noise_model.h"
#include "kernels/denoise/patch_filter.h"

namespace cudavision::denoise {

CUDAVISION_HOST_DEVICE inline void add_cell(const FloatPlane& plane, int x, int y, Cell& cell) {
  CUDAVISION_DEVICE_UNROLL
  for (int j = 0; j < cell_side; ++j) {
    cell[j] = cell[j] + load_aligned(plane.at(cell_side * x, cell_side * y + j));
  }
}

CUDAVISION_HOST_DEVICE inline void store_cell(const FloatPlane& plane, int x, int y,
                                              const Cell& cell) {
  CUDAVISION_DEVICE_UNROLL
  for (int j = 0; j < cell_side; ++j) {
    store_aligned(plane.at(cell_side * x, cell_side * y + j), cell[j]);
  }
}

// The evidence that a coefficient has really changed is a sum of four terms. The constants of this
// folder were fitted to the clips that benchmarks/denoise_accuracy.py names for that.
inline constexpr float by_frequency = 0.42F;  ///< The power of the coefficient and its neighbours.
inline constexpr float by_patch = 0.78F;      ///< The patch's mean power.
inline constexpr float by_excess = 2.5F;      ///< The square of that power's excess over chance.
inline constexpr float by_speed = 1.3F;  ///< Up to a sample a frame: moving things change more.
inline constexpr float most_power_by_chance = 1.35F;
inline constexpr float evidence_of_noise = 2.25F;  ///< This much of the sum means no change.
inline constexpr float change_per_evidence = 0.55F;

/// The least error that a history is believed to have, which limits how long it is.
inline constexpr float least_error = 0.03F;
/// With this share of the picture changed, it is another shot.
inline constexpr float share_of_a_cut = 0.4F;

/// Over time: a Kalman filter for each coefficient, whose process noise is the change that the
/// noise cannot explain. It moves the target towards the other picture.
struct MergeRule {
  static constexpr bool is_spatial = false;

  Comparison comparison;
  Picture target;
  Picture result;  ///< May be the target.
  bool other_is_earlier = false;
  /// Whether the later picture is a repeat. Then it adds nothing, and the earlier one is taken.
  const bool* is_repeat = nullptr;
  Brightness brightness;
  const NoiseModel* noise = nullptr;

  [[nodiscard]] CUDAVISION_HOST_DEVICE const FloatPlane& source(int plane) const {
    return comparison.differences[plane];
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE const float* weights(int plane) const {
    return noise->merge_weights[plane];
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Gain<float> gain(int plane, int x, int y) const {
    const PatchMatch match = comparison.matches[plane].at(x, y);
    const float errors = match.target_error + match.other_error;
    const float variance = interpolate(noise->variances[plane], brightness.bin_at(plane, x, y));
    const float per_power = 1 / (variance * errors);

    const Grid<PatchMatch>& cells = comparison.matches[plane];
    const float energy = (cells.at(x, y).energy + cells.at(x + 1, y).energy) +
                         (cells.at(x, y + 1).energy + cells.at(x + 1, y + 1).energy);
    const float power = energy * per_power / patch_area;
    const float excess = clamp_to(power - most_power_by_chance, 0.0F, 1e3F);
    const float evidence = by_patch * power + by_excess * excess * excess +
                           by_speed * min_of(match.speed, 1.0F) - evidence_of_noise;
    const bool is_cut = static_cast<float>(*comparison.changed_cells) >
                        share_of_a_cut * static_cast<float>(comparison.probed_cells);
    const float share_in_repeat = other_is_earlier ? 1 : 0;
    const float share = *is_repeat ? share_in_repeat : match.target_error * variance * per_power;
    return {change_per_evidence * by_frequency * per_power, 1 + change_per_evidence * evidence,
            is_cut ? 0 : share};
  }

  CUDAVISION_HOST_DEVICE void record(int plane, int x, int y, float share, float kept) const {
    const PatchMatch& match = comparison.matches[plane].at(x, y);
    const float least = *is_repeat ? min_of(match.target_error, match.other_error) : least_error;
    result.errors[plane].at(x, y) =
        max_of(match.target_error * (1 - share * kept / patch_area), least);
  }

  CUDAVISION_HOST_DEVICE void finish(int plane, int x, int y, Cell& cell) const {
    add_cell(target.planes[plane], x, y, cell);
    store_cell(result.planes[plane], x, y, cell);
  }
};

// The signal's power is taken as a share of what a coefficient has over a threshold.
inline constexpr float power_of_noise = 2.25F;
inline constexpr float signal_per_power = 0.8F;

inline constexpr float coarse_share = 0.12F;  ///< Of the merge's variance, at half size.

/// Over space: a Wiener filter for the noise that the merge has left. It keeps each patch's mean,
/// so a second pass at half size takes the blotches that this leaves.
struct ShrinkRule {
  static constexpr bool is_spatial = true;

  bool is_coarse = false;
  Picture merged;
  Cleaned cleaned;
  Brightness brightness;
  const NoiseModel* noise = nullptr;

  [[nodiscard]] CUDAVISION_HOST_DEVICE const FloatPlane& source(int plane) const {
    const FloatPlane* const planes = is_coarse ? cleaned.half : merged.planes;
    return planes[plane];
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE const float* weights(int plane) const {
    return (is_coarse ? noise->coarse_weights : noise->shrink_weights)[plane];
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Gain<float> gain(int plane, int x, int y) const {
    const int scale = is_coarse ? 2 : 1;
    const float variance =
        interpolate(noise->variances[plane], brightness.bin_at(plane, scale * x, scale * y)) *
        merged.error(plane, scale * x, scale * y);
    return {(is_coarse ? signal_per_power / coarse_share : signal_per_power) / variance,
            1 - signal_per_power * power_of_noise, -1};
  }

  CUDAVISION_HOST_DEVICE static void record(int /*plane*/, int /*x*/, int /*y*/, float /*share*/,
                                            float /*kept*/) {}

  CUDAVISION_HOST_DEVICE void finish(int plane, int x, int y, Cell& cell) const {
    if (is_coarse) {
      store_cell(cleaned.corrections[plane], x, y, cell);
      return;
    }
    add_cell(merged.planes[plane], x, y, cell);
    store_cell(cleaned.fine[plane], x, y, cell);
    CUDAVISION_DEVICE_UNROLL
    for (int j = 0; j < 2; ++j) {
      const Float4 sums = cell[2 * j] + cell[2 * j + 1];
      float* const means = cleaned.half[plane].at(2 * x, 2 * y + j);
      means[0] = (sums[0] + sums[1]) * 0.25F;
      means[1] = (sums[2] + sums[3]) * 0.25F;
    }
  }
};

}  // namespace cudavision::denoise
