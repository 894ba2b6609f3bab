// SPDX-License-Identifier: LGPL-2.1-or-later
// The B-spline through a picture's samples: making its coefficients, and reading it. The prefilter
// is a causal and an anticausal recursion for each pole, as in Unser, "Splines: a perfect fit for
// signal and image processing", IEEE Signal Processing Magazine 16(6), 1999.
#pragma once

#include <cmath>

#include "kernels/core/image.h"

namespace cudavision::imgproc {

inline constexpr int spline_taps = 6;
/// What the weights along an axis add up to. The coefficients are divided by it in advance.
inline constexpr float weight_total = 120;
/// The prefilter makes this many coefficients at a time.
inline constexpr int run_length = 32;
/// The samples that it needs on either side. One further away weighs under 0.00005.
inline constexpr int run_margin = 12;
inline constexpr int run_samples = run_length + 2 * run_margin;

/// A B-spline of up to six taps.
struct Basis {
  int taps;
  float poles[2];
  /// For the last tap and the two before it: the polynomial in the offset from the middle of a
  /// cell.
  float terms[spline_taps / 2][spline_taps];
  /// How far from its middle a cell's polynomial is as good as the next one's. The more derivatives
  /// they agree in, the further. Any slack lets a whole column keep its taps when the displacement
  /// wavers about a whole number.
  float valid_radius;

  /// Turns samples into coefficients along one axis, all but the margins. `Value` is a float or a
  /// vector of them.
  template <class Value>
  CUDAVISION_HOST_DEVICE void prefilter(Value (&run)[run_samples]) const {
    float gain = 1 / weight_total;
    CUDAVISION_UNROLL
    for (const float pole : poles) {
      if (pole == 0) {
        break;
      }
      // Each pass starts as if its first sample went on for ever, so brightness leaves no error.
      const float steady_gain = 1 / (1 - pole);
      run[0] *= steady_gain;
      CUDAVISION_UNROLL
      for (int n = 1; n < run_samples; ++n) {
        run[n] += pole * run[n - 1];
      }
      run[run_samples - 1] *= steady_gain;
      CUDAVISION_UNROLL
      for (int n = run_samples - 2; n >= 0; --n) {
        run[n] += pole * run[n + 1];
      }
      gain *= (1 - pole) * (1 - pole);
    }
    CUDAVISION_UNROLL
    for (int n = run_margin; n < run_margin + run_length; ++n) {
      run[n] *= gain;
    }
  }

  /// The weights at `offset` from the middle of the taps, which are at least as many as the basis
  /// has. Opposite taps share their even and odd terms.
  template <class Value, int Taps>
  CUDAVISION_HOST_DEVICE void weigh(const Value& offset, Value (&weights)[Taps]) const {
    const Value square = offset * offset;
    CUDAVISION_UNROLL
    for (int n = 0; n < Taps / 2; ++n) {
      const auto& term = terms[n + (spline_taps - Taps) / 2];
      const Value even =
          Taps == 4 ? term[0] + square * term[2] : term[0] + square * (term[2] + square * term[4]);
      const Value odd =
          Taps == 4 ? term[1] + square * term[3] : term[1] + square * (term[3] + square * term[5]);
      weights[n] = even - offset * odd;
      weights[Taps - 1 - n] = even + offset * odd;
    }
  }
};

inline constexpr Basis cubic_basis{
    4, {-0.267949192F, 0}, {{}, {2.5F, 15, 30, 20}, {57.5F, 75, -30, -60}}, 0.51F};

inline constexpr Basis quintic_basis{6,
                                     {-0.430575347F, -0.043096288F},
                                     {{0.03125F, 0.3125F, 1.25F, 2.5F, 2.5F, 1},
                                      {7.40625F, 23.4375F, 26.25F, 7.5F, -7.5F, -5},
                                      {52.5625F, 48.125F, -27.5F, -35, 5, 10}},
                                     0.5625F};

template <int Taps>
CUDAVISION_HOST_DEVICE constexpr Basis basis_of() {
  return Taps == cubic_basis.taps ? cubic_basis : quintic_basis;
}

/// Coefficients for a frame and an apron around it, made only in the tiles that points can reach.
struct Spline {
  static constexpr int tile_width = 3 * run_length;
  static constexpr int tile_height = run_length;
  static constexpr int apron = 4;

  /// After the last coefficient, so that a vector can load the taps of a row at once.
  static constexpr int slack = 2;

  Basis basis{};
  float* coefficients = nullptr;
  /// Set for each tile that a point asks for, and cleared when that is made.
  unsigned* tiles_needed = nullptr;
  int tiles_across = 0;
  int tiles_down = 0;

  static Spline for_frame(int width, int height) {
    return {.tiles_across = divide_up(width + 2 * apron, tile_width),
            .tiles_down = divide_up(height + 2 * apron, tile_height)};
  }

  [[nodiscard]] int tile_count() const { return tiles_across * tiles_down; }
  [[nodiscard]] int coefficient_count() const {
    return tile_count() * tile_width * tile_height + slack;
  }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int stride() const { return tiles_across * tile_width; }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int left_of(int tile) const {
    return tile % tiles_across * tile_width - apron;
  }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int top_of(int tile) const {
    return tile / tiles_across * tile_height - apron;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE float* at(int x, int y) const {
    return coefficients + ((y + apron) * stride() + x + apron);
  }

  /// The picture at (x + dx, y + dy), where `basis` has that many taps.
  template <int Taps>
  [[nodiscard]] CUDAVISION_HOST_DEVICE float value_at(int x, int y, float dx, float dy) const {
    constexpr Basis known = basis_of<Taps>();
    const float right = floorf(dx);
    const float lower = floorf(dy);
    float across[Taps];
    float down[Taps];
    known.weigh(dx - right - 0.5F, across);
    known.weigh(dy - lower - 0.5F, down);
    const float* row =
        at(x + static_cast<int>(right) + 1 - Taps / 2, y + static_cast<int>(lower) + 1 - Taps / 2);
    float total = 0;
    CUDAVISION_UNROLL
    for (int j = 0; j < Taps; ++j, row += stride()) {
      float value = across[0] * row[0];
      CUDAVISION_UNROLL
      for (int i = 1; i < Taps; ++i) {
        value += across[i] * row[i];
      }
      total += down[j] * value;
    }
    return total;
  }

  /// As near to the picture's brightness there as its contrast, give or take a small factor.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float rough_value(int x, int y) const {
    return *at(x, y) * (weight_total * weight_total);
  }
};

}  // namespace cudavision::imgproc
