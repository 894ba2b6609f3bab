// SPDX-License-Identifier: LGPL-2.1-or-later
// Inverse-compositional Gauss-Newton: the warp that maximises a subset's ZNCC.
#pragma once

#include "kernels/dic/reference_sums.h"

namespace cudavision::dic {

inline constexpr int max_iterations = 20;
/// A lopsided subset can take blur for stretch, which would carry its centre off.
inline constexpr float max_lopsided_drift = 0.5F;

/// Sums over a warped subset. g stands for the frame's value less a pivot; see reference_sums.h for
/// f and J.
template <int Parameters>
struct WarpedSums {
  // One array, for many threads to add up.
  float all[3 + Parameters] = {};

  CUDAVISION_HOST_DEVICE float& g() { return all[0]; }
  CUDAVISION_HOST_DEVICE float& gg() { return all[1]; }
  CUDAVISION_HOST_DEVICE float& fg() { return all[2]; }
  /// Times `slope_scale`.
  CUDAVISION_HOST_DEVICE float& jg(int n) { return all[3 + n]; }

  /// Takes column x's sums of g times each slope, and of those times y.
  CUDAVISION_HOST_DEVICE void add_column(int x, float by_x, float by_x_y, float by_y,
                                         float by_y_y) {
    jg(0) += by_x;
    jg(1) += by_x * static_cast<float>(x);
    jg(2) += by_x_y;
    jg(3) += by_y;
    jg(4) += by_y * static_cast<float>(x);
    jg(5) += by_y_y;
  }
};

using AffineSums = WarpedSums<AffineWarp::parameters>;

/// What the AffineSums of a whole square are made from.
template <class Pixel>
struct Pairing {
  Subset<Pixel> subset;
  int subset_pivot = 0;
  const Spline& spline;
  float frame_pivot = 0;
  AffineWarp warp;
};

template <class Warp>
struct FitOf {
  Warp warp;
  float score = 0;
  bool settled = false;
};

using Fit = FitOf<AffineWarp>;

template <int Parameters>
struct Problem {
  Square square;
  ReferenceSums<Parameters> reference;
  Bounds allowed;  ///< The spline is ready here. A fit that leaves it fails.
  float min_score = 0;
};

/// Differences misjudge the slopes of fine or noisy detail, which makes every step too long or too
/// short by a like factor. This learns the factor from how much of the last step is left to do.
template <int Parameters>
class StepScale {
 public:
  /// Scales `step`, which solves for `descent`. Gives the unscaled step's effect on the picture.
  CUDAVISION_HOST_DEVICE float apply(float (&step)[Parameters],
                                     const float (&descent)[Parameters]) {
    float left = 0;
    float effect = 0;
    CUDAVISION_UNROLL
    for (int n = 0; n < Parameters; ++n) {
      left += last_step_[n] * descent[n];
      effect += step[n] * descent[n];
      last_step_[n] = step[n];
    }
    if (last_effect_ > 0) {
      const float done = 1 - left / last_effect_;
      factor_ = fmaxf(factor_ / fmaxf(done, factor_ / 2), 0.5F);
    }
    last_effect_ = effect;
    CUDAVISION_UNROLL
    for (float& part : step) {
      part *= factor_;
    }
    return effect;
  }

 private:
  float last_step_[Parameters] = {};
  float last_effect_ = 0;
  float factor_ = 1;
};

/// The iterations from one start. While it is busy, it takes the WarpedSums at its warp and pivot.
template <class Warp, int Parameters = Warp::parameters>
class GaussNewton {
 public:
  CUDAVISION_HOST_DEVICE GaussNewton(const Problem<Parameters>& problem, const Spline& spline,
                                     const Warp& start)
      : fit_{start}, start_u_(start.u0), start_v_(start.v0), is_busy_(is_allowed(problem)) {
    if (is_busy_) {
      frame_pivot_ = spline.rough_value(start.x, start.y);
    }
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_busy() const { return is_busy_; }
  [[nodiscard]] CUDAVISION_HOST_DEVICE const FitOf<Warp>& fit() const { return fit_; }
  [[nodiscard]] CUDAVISION_HOST_DEVICE float frame_pivot() const { return frame_pivot_; }

  CUDAVISION_HOST_DEVICE void take(const Problem<Parameters>& problem,
                                   const WarpedSums<Parameters>& sums) {
    is_busy_ = iterate(problem, sums) && is_allowed(problem);
  }

 private:
  // In pixels: a step that ends the fit, one that will do when the iterations have run out, and one
  // after which the score hardly rises.
  static constexpr float small_step = 0.001F;
  static constexpr float tolerable_step = 0.005F;
  static constexpr float near_step = 0.02F;
  // Below this there is no maximum to find.
  static constexpr float hopeless_score = 0.2F;

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_allowed(const Problem<Parameters>& problem) const {
    return problem.allowed.contains(fit_.warp.bounds(problem.square));
  }

  /// False if this was the last iteration.
  CUDAVISION_HOST_DEVICE bool iterate(const Problem<Parameters>& problem,
                                      WarpedSums<Parameters> sums) {
    const ReferenceSums<Parameters>& reference = problem.reference;
    const float mean = sums.g() / reference.area;
    const float energy = sums.gg() - mean * sums.g();
    const float covariance = sums.fg() - reference.mean * sums.g();
    // Rounding gives the spline through a flat picture a little texture of its own.
    fit_.score =
        energy > 0.1F ? fmaxf(fminf(covariance / sqrtf(energy * reference.energy), 1), -1) : 0;
    if (fit_.score < hopeless_score) {
      return false;
    }
    frame_pivot_ += mean;

    const float gain = reference.energy / covariance;
    float descent[Parameters];
    float step[Parameters];
    CUDAVISION_UNROLL
    for (int n = 0; n < Parameters; ++n) {
      step[n] = descent[n] =
          gain * (sums.jg(n) * (1 / slope_scale) - reference.mean_slope[n] * sums.g() -
                  reference.contrast_slope[n] * covariance);
    }
    reference.solve(step);
    const float effect = step_scale_.apply(step, descent);
    Warp& warp = fit_.warp;
    warp.compose_inverse(step);
    const float strayed = fmaxf(fabsf(warp.u0 - start_u_), fabsf(warp.v0 - start_v_));
    if (!warp.is_plausible() || (reference.is_lopsided && strayed > max_lopsided_drift)) {
      return false;
    }

    // Measured by its effect on the picture, so that a parameter that cannot be seen need not
    // settle.
    const float squared_step = fmaxf(2 * effect / (reference.weakest + reference.strongest),
                                     step[0] * step[0] + step[3] * step[3]);
    const bool is_futile =
        squared_step < near_step * near_step && fit_.score < problem.min_score - 0.05F;
    if (squared_step < small_step * small_step || is_futile || ++iterations_ == max_iterations) {
      fit_.settled = squared_step < tolerable_step * tolerable_step;
      return false;
    }
    return true;
  }

  FitOf<Warp> fit_;
  float frame_pivot_ = 0;
  float start_u_;
  float start_v_;
  StepScale<Parameters> step_scale_;
  int iterations_ = 0;
  bool is_busy_;
};

}  // namespace cudavision::dic
