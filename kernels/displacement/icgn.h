// SPDX-License-Identifier: LGPL-2.1-or-later
// Inverse-compositional Gauss-Newton: the affine warp that maximises a subset's ZNCC.
#pragma once

#include "kernels/displacement/warp.h"

namespace cudavision::displacement {

inline constexpr int most_iterations = 30;

/// Sums over a warped subset. g stands for the frame's value less a pivot; see Texture for f and J.
struct Comparison {
  // One array, for a team to add up.
  float all[3 + warp_parameters] = {};

  CUDAVISION_HOST_DEVICE float& g() { return all[0]; }
  CUDAVISION_HOST_DEVICE float& gg() { return all[1]; }
  CUDAVISION_HOST_DEVICE float& fg() { return all[2]; }
  /// Times Subset::slope_scale.
  CUDAVISION_HOST_DEVICE float& jg(int n) { return all[3 + n]; }
};

/// What a Comparison is made from.
template <class Pixel>
struct Pairing {
  Subset<Pixel> subset;
  int subset_pivot = 0;
  Spline spline;
  float frame_pivot = 0;
  Warp warp;
};

/// Adds a piece of a column. Its taps stay in registers, and one new row of them serves the next
/// pixel, unless the warp has carried that into another cell.
template <class Pixel>
CUDAVISION_HOST_DEVICE void compare_column(const Pairing<Pixel>& pairing, int x, int top,
                                           int bottom, Comparison& sums) {
  const Warp& warp = pairing.warp;
  const float column_u = warp.u(x, 0);
  const float column_v = warp.v(x, 0);
  float taps[spline_taps][spline_taps] = {};
  const float* next_taps = nullptr;
  const auto load_row = [&](float(&row)[spline_taps]) {
    CUDAVISION_UNROLL
    for (int n = 0; n < spline_taps; ++n) {
      row[n] = next_taps[n];
    }
    next_taps += pairing.spline.stride();
  };
  float cell_u = HUGE_VALF;
  float cell_v = HUGE_VALF;
  float along_x[2] = {};
  float along_y[2] = {};
  const Pixel* pixel = pairing.subset.at(x, top);

  for (int y = top; y < bottom;) {
    CUDAVISION_UNROLL
    for (int oldest = 0; oldest < spline_taps; ++oldest) {
      const auto row = static_cast<float>(y);
      const float u = column_u + warp.uy * row;
      const float v = column_v + warp.vy * row;
      if (fmaxf(fabsf(u - cell_u), fabsf(v - cell_v)) > cell_reach) {
        const float whole_u = floorf(u);
        const float whole_v = floorf(v);
        cell_u = whole_u + 0.5F;
        cell_v = whole_v + 0.5F;
        next_taps = pairing.spline.at(warp.x + x + static_cast<int>(whole_u) - 2,
                                      warp.y + y + static_cast<int>(whole_v) - 2);
        CUDAVISION_UNROLL
        for (int n = 0; n < spline_taps - 1; ++n) {
          load_row(taps[(oldest + n) % spline_taps]);
        }
      }
      load_row(taps[(oldest + spline_taps - 1) % spline_taps]);

      float across[spline_taps];
      float down[spline_taps];
      spline_weights(u - cell_u, across);
      spline_weights(v - cell_v, down);
      float g = -pairing.frame_pivot;
      CUDAVISION_UNROLL
      for (int j = 0; j < spline_taps; ++j) {
        const float(&line)[spline_taps] = taps[(oldest + j) % spline_taps];
        float value = across[0] * line[0];
        CUDAVISION_UNROLL
        for (int i = 1; i < spline_taps; ++i) {
          value += across[i] * line[i];
        }
        g += down[j] * value;
      }

      const float by_x = Subset<Pixel>::slope(pixel, 1) * g;
      const float by_y = Subset<Pixel>::slope(pixel, pairing.subset.stride) * g;
      sums.g() += g;
      sums.gg() += g * g;
      sums.fg() += static_cast<float>(*pixel - pairing.subset_pivot) * g;
      along_x[0] += by_x;
      along_x[1] += by_x * row;
      along_y[0] += by_y;
      along_y[1] += by_y * row;
      pixel += pairing.subset.stride;
      if (++y == bottom) {
        break;
      }
    }
  }
  sums.jg(0) += along_x[0];
  sums.jg(1) += along_x[0] * static_cast<float>(x);
  sums.jg(2) += along_x[1];
  sums.jg(3) += along_y[0];
  sums.jg(4) += along_y[0] * static_cast<float>(x);
  sums.jg(5) += along_y[1];
}

struct Fit {
  Warp warp;
  float score = 0;
  bool settled = false;
};

template <class Pixel>
struct Problem {
  Subset<Pixel> subset;
  const Square& square;
  const Texture& texture;
  const Spline& spline;
  Bounds allowed;  ///< The spline is ready here. A fit that leaves it fails.
  float min_score = 0;
};

template <class Team, class Pixel>
CUDAVISION_HOST_DEVICE Fit fit_warp(const Team& team, const Problem<Pixel>& problem,
                                    const Warp& start) {
  // In pixels: a step that ends the fit, and one that will do when the iterations have run out.
  constexpr float small_step = 0.001F;
  constexpr float tolerable_step = 0.02F;
  // Below this there is nothing to climb.
  constexpr float hopeless_score = 0.2F;

  const auto& [subset, square, texture, spline, allowed, min_score] = problem;
  Pairing<Pixel> pairing{subset, texture.pivot, spline, 0, start};
  Warp& warp = pairing.warp;
  float score = 0;
  for (int iteration = 1; allowed.contains(warp.bounds(square)); ++iteration) {
    if (iteration == 1) {
      pairing.frame_pivot = spline.rough_value(warp.x, warp.y);
    }
    Comparison sums;
    square.share_out(
        team, [&](int x, int top, int bottom) { compare_column(pairing, x, top, bottom, sums); });
    team.sum(sums.all);
    const float mean = sums.g() / square.area();
    const float energy = sums.gg() - mean * sums.g();
    const float covariance = sums.fg() - texture.mean * sums.g();
    // Rounding gives the spline through a flat picture a little texture of its own.
    score = energy > 0.1F ? fmaxf(fminf(covariance / sqrtf(energy * texture.energy), 1), -1) : 0;
    if (score < hopeless_score) {
      break;
    }
    pairing.frame_pivot += mean;

    const float gain = texture.energy / covariance;
    float descent[warp_parameters];
    float step[warp_parameters];
    CUDAVISION_UNROLL
    for (int n = 0; n < warp_parameters; ++n) {
      step[n] = descent[n] =
          gain * (sums.jg(n) * (1 / subset.slope_scale) - texture.mean_slope[n] * sums.g() -
                  texture.contrast_slope[n] * covariance);
    }
    texture.solve(step);
    warp.compose_inverse(step);
    if (!warp.is_plausible()) {
      break;
    }

    // Measured by what it changes in the picture, so that a parameter that cannot be seen need
    // not settle.
    float change = 0;
    CUDAVISION_UNROLL
    for (int n = 0; n < warp_parameters; ++n) {
      change += step[n] * descent[n];
    }
    const float squared_step = fmaxf(2 * change / (texture.weakest + texture.strongest),
                                     step[0] * step[0] + step[3] * step[3]);
    const bool will_do = squared_step < tolerable_step * tolerable_step;
    const bool is_futile = will_do && score < min_score - 0.05F;
    if (squared_step < small_step * small_step || is_futile || iteration == most_iterations) {
      return {warp, score, will_do};
    }
  }
  return {warp, score, false};
}

}  // namespace cudavision::displacement
