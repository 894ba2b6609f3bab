// SPDX-License-Identifier: LGPL-2.1-or-later
// The steps of light_meter.h.
#pragma once

#include "kernels/background/lighting.h"
#include "kernels/background/pass.h"

namespace cudavision::background {

inline constexpr int max_probes = 2048;
inline constexpr int light_hypotheses = 256;
/// For one frame. A flat object that covers the picture fits a gain of 0.
inline constexpr float largest_gain = 8;

/// A pixel at which the frame is compared with the model.
struct Probe {
  float expected;
  float seen;
  float tolerance;  ///< The squared error at which it stops being an inlier.
  int weight;       ///< 0 if it says nothing of the light.
  int clipped;      ///< 1 if it is seen at white, -1 if at black, or else 0.

  /// A clipped pixel agrees with any line that takes it further.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float squared_error(const LightLine& line) const {
    const float error = line.apply(expected) - seen;
    return static_cast<float>(clipped) * error > 0 ? 0 : squared(error);
  }

  /// More gain may bring more noise.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool fits(const LightLine& line) const {
    return squared_error(line) < tolerance * max_of(line.gain, 1.0F);
  }
};

struct ProbePosition {
  int x;
  int y;
};

/// What one frame's steps leave for the update, and for the next frame's.
struct LightState {
  Probe probes[max_probes];
  int scores[light_hypotheses];
  LightChange change;
  float noise;  ///< The variance about the line that the model's variances suit, or 0.
};

struct ReadProbe {
  static constexpr double work = 500;
  Pass pass;
  Image input;
  ClipLimits limits;
  const ProbePosition* positions;
  LightState* state;
  bool has_history;  ///< Whether the probes were read in the last frame too.

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    // What was background a frame ago outweighs an object that covers most of the picture.
    constexpr int background_weight = 8;
    constexpr float inlier_variances = 6.25F;
    const ProbePosition at = positions[index];
    Probe& probe = state->probes[index];
    const float seen = pass.scale.apply(input.intensity(at.x, at.y));
    Mixture mixture{};
    pass.load(at.x, at.y, mixture);
    const Component shown =
        mixture.background_near(has_history ? probe.seen : seen, match_variances);
    const Component expected = shown.weight > 0 ? shown : mixture.components[0];
    const int weight = shown.weight > 0 ? background_weight : 1;
    const bool is_blind = mixture.count == 0 || limits.is_clipped(expected.mean);
    const int clipped = !limits.is_clipped(seen) ? 0 : seen > expected.mean ? 1 : -1;
    probe = {expected.mean, seen, inlier_variances * expected.variance, is_blind ? 0 : weight,
             clipped};
  }
};

struct LightJob {
  LightState* state;
  int probe_count;
  float black;

  [[nodiscard]] CUDAVISION_HOST_DEVICE static bool is_plausible(float gain) {
    return gain >= 1 / largest_gain && gain <= largest_gain;
  }

  /// A pure gain or a pure offset through one probe, or the line through two. The first is no
  /// change, and so is any that cannot be.
  [[nodiscard]] CUDAVISION_HOST_DEVICE LightLine hypothesis(int number) const {
    const Probe one = drawn(2 * number);
    const Probe other = drawn(2 * number + 1);
    if (number == 0 || one.weight == 0) {
      return {};
    }
    const int kind = number % 4;
    const float rise = one.seen - (kind == 1 ? black : other.seen);
    const float run = one.expected - (kind == 1 ? black : other.expected);
    const float gain = kind == 0 || run == 0 ? 1 : rise / run;
    return is_plausible(gain) ? LightLine{gain, one.seen - times(gain, one.expected)} : LightLine{};
  }

 private:
  /// The best of a few, by a fixed sequence: most of the picture may be covered or clipped.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Probe drawn(int number) const {
    constexpr int tries = 3;
    Probe best{};
    for (int n = 0; n < tries; ++n) {
      unsigned hash = static_cast<unsigned>(number * tries + n + 1) * 0x9E3779B1U;
      hash = (hash ^ hash >> 15) * 0x85EBCA6BU;
      const Probe probe = state->probes[(hash >> 8) % probe_count];
      if (probe.clipped == 0 && probe.weight > best.weight) {
        best = probe;
      }
    }
    return best;
  }
};

struct ScoreHypothesis {
  static constexpr double work = 20.0 * max_probes;
  LightJob job;

  template <class Group>
  CUDAVISION_HOST_DEVICE void operator()(const Group& group, int number) const {
    constexpr float full_marks = 256;
    const LightLine line = job.hypothesis(number);
    // A low gain squeezes any background into the tolerance round a flat object.
    const float squeeze = squared(min_of(line.gain, 1.0F));
    int score[1] = {};
    for (int n = group.rank(); n < job.probe_count; n += group.size()) {
      const Probe& probe = job.state->probes[n];
      const float error = probe.squared_error(line);
      const float tolerance = times(probe.tolerance, squeeze);
      if (error < tolerance) {
        score[0] += probe.weight * static_cast<int>(full_marks * (1 - error / tolerance));
      }
    }
    group.sum(score);
    if (group.rank() == 0) {
      job.state->scores[number] = score[0];
    }
  }
};

struct FitLight {
  static constexpr double work = 500.0 * max_probes;
  LightJob job;

  template <class Group>
  CUDAVISION_HOST_DEVICE void operator()(const Group& group, int /*index*/) const {
    LightState& state = *job.state;
    int best = 0;
    for (int n = 1; n < light_hypotheses; ++n) {
      best = state.scores[n] > state.scores[best] ? n : best;
    }
    Fit fit = refined(group, job.hypothesis(best));
    if (!fit.is_valid || leaves_much_unchanged(group, fit.line)) {
      const Fit unchanged = refined(group, {});
      fit = unchanged.is_valid ? unchanged : fit;
    }
    group.once([&] {
      state.change = {fit.line, fit.is_valid ? follow_noise(fit, state.noise) : 1,
                      fit.is_noticeable};
    });
  }

 private:
  struct Fit {
    LightLine line;
    double noise = 0;
    bool is_valid = false;
    bool is_noticeable = false;
  };

  /// Weighted, of the expected (x) and the seen (y) levels of a line's inliers.
  struct Moments {
    double mean_x = 0;
    double mean_y = 0;
    double xx = 0;
    double xy = 0;
    double yy = 0;
    bool are_enough = false;

    [[nodiscard]] CUDAVISION_HOST_DEVICE double residual(double gain) const {
      return max_of(yy - times(gain, xy + xy - times(gain, xx)), 0.0);
    }
  };

  template <class Group>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Moments moments_of(const Group& group,
                                                          const LightLine& line) const {
    constexpr int fewest_inliers = 16;
    constexpr int parts_of_weight = 5;  // One of which must be inliers.
    // In whole sixteenths of a level the order of the sums does not matter. They stay below 2^55.
    constexpr float parts = 16;
    enum { all_weight, support, inliers, weight, sum_x, sum_y, sum_xx, sum_xy, sum_yy, sum_count };
    long long sums[sum_count] = {};
    for (int n = group.rank(); n < job.probe_count; n += group.size()) {
      const Probe& probe = job.state->probes[n];
      sums[all_weight] += probe.weight;
      const bool fits = probe.weight > 0 && probe.fits(line);
      sums[support] += fits ? probe.weight : 0;
      if (fits && probe.clipped == 0) {
        const long long x = lroundf(probe.expected * parts);
        const long long y = lroundf(probe.seen * parts);
        sums[inliers] += 1;
        sums[weight] += probe.weight;
        sums[sum_x] += probe.weight * x;
        sums[sum_y] += probe.weight * y;
        sums[sum_xx] += probe.weight * x * x;
        sums[sum_xy] += probe.weight * x * y;
        sums[sum_yy] += probe.weight * y * y;
      }
    }
    group.sum(sums);
    if (sums[inliers] < fewest_inliers || sums[support] * parts_of_weight < sums[all_weight]) {
      return {};
    }
    const double first_scale = times(static_cast<double>(sums[weight]), double{parts});
    const double second_scale = times(first_scale, double{parts});
    const double x = static_cast<double>(sums[sum_x]) / first_scale;
    const double y = static_cast<double>(sums[sum_y]) / first_scale;
    return {x,
            y,
            max_of(static_cast<double>(sums[sum_xx]) / second_scale - times(x, x), 0.0),
            static_cast<double>(sums[sum_xy]) / second_scale - times(x, y),
            static_cast<double>(sums[sum_yy]) / second_scale - times(y, y),
            true};
  }

  /// Least squares. A flat scene cannot tell gain from offset, so its gain is drawn to the pure
  /// gain that explains its mean, and kept between that and 1.
  [[nodiscard]] CUDAVISION_HOST_DEVICE double gain_of(const Moments& moments) const {
    constexpr double flat_variances = 9;
    const double pure = clamp_to((moments.mean_y - job.black) / (moments.mean_x - job.black),
                                 1.0 / largest_gain, double{largest_gain});
    const double drawn = (moments.xy + pure) / (moments.xx + 1);
    if (moments.xx > times(flat_variances, moments.residual(drawn) + 1)) {
      return moments.xy / moments.xx;
    }
    return clamp_to(drawn, min_of(pure, 1.0), max_of(pure, 1.0));
  }

  template <class Group>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Fit refined(const Group& group, LightLine line) const {
    constexpr int rounds = 3;
    Fit fit;
    for (int round = 0; round < rounds; ++round) {
      const Moments moments = moments_of(group, line);
      const double gain = moments.are_enough ? gain_of(moments) : 0;
      line = {static_cast<float>(gain),
              static_cast<float>(moments.mean_y - times(gain, moments.mean_x))};
      if (!LightJob::is_plausible(line.gain)) {
        return {};
      }
      // Less than half a level, or a third of the noise, is left to the model's own learning.
      const double noise = moments.residual(gain);
      const double shift = moments.mean_y - moments.mean_x;
      const double mean_square = times(shift, shift) + times(times(gain - 1, gain - 1), moments.xx);
      fit = {line, noise, true, mean_square > max_of(0.25, noise / 9)};
    }
    return fit;
  }

  /// Light changes everything, so a line that much of the picture defies is that of an object.
  template <class Group>
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool leaves_much_unchanged(const Group& group,
                                                                  const LightLine& line) const {
    constexpr int changed_per_unchanged = 4;
    enum { changed, unchanged, sum_count };
    int weights[sum_count] = {};
    for (int n = group.rank(); n < job.probe_count; n += group.size()) {
      const Probe& probe = job.state->probes[n];
      const bool follows = probe.fits(line);
      const bool stays = probe.fits({});
      weights[changed] += follows && !stays ? probe.weight : 0;
      weights[unchanged] += stays && !follows ? probe.weight : 0;
    }
    group.sum(weights);
    return weights[unchanged] * changed_per_unchanged > weights[changed];
  }

  /// Gives the factor for the model's variances. A camera's gain scales its noise and a lamp does
  /// not, so the residuals decide.
  CUDAVISION_HOST_DEVICE static float follow_noise(const Fit& fit, float& noise) {
    constexpr float rounding_noise = 1.0F / 12;
    constexpr float rate = 1.0F / 32;
    const float measured = static_cast<float>(fit.noise) + rounding_noise;
    const float last = noise > 0 ? noise : measured;
    const float full = fit.is_noticeable ? squared(fit.line.gain) : 1;
    const float factor = clamp_to(measured / last, min_of(full, 1.0F), max_of(full, 1.0F));
    const float scaled = times(factor, last);
    noise = scaled + times(rate, measured - scaled);
    return factor;
  }
};

}  // namespace cudavision::background
