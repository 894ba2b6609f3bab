// SPDX-License-Identifier: LGPL-2.1-or-later
// A stage's samples against the frame at one pose: their ZNCC, and which way the pose should go.
// A group shares the samples.
#pragma once

#include "kernels/correlation/score.h"
#include "kernels/template_match/planes.h"
#include "kernels/template_match/pose/pose.h"

namespace cudavision::template_match {

/// x, y, angle and scale.
inline constexpr int pose_parameters = 4;
/// With no more samples in a channel than these, a comparison's sums fit 64 bits.
inline constexpr int max_fit_samples = 1 << 16;

/// Over a channel of a stage, the values sum to 0, and so do the slopes of each parameter.
struct alignas(16) FitSample {
  std::int16_t column = 0;  ///< On the stage's lattice.
  std::int16_t row = 0;
  int value = 0;
  std::int16_t slopes[pose_parameters] = {};
};

/// The template's samples for one level of the pyramid.
struct Sampling {
  int first = 0;  ///< Of the model's samples. The channels follow each other.
  int count = 0;  ///< In each channel.
  Offset origin;  ///< Of the lattice.
  float pitch = 1;
  float squares = 0;  ///< Of all values.
  /// The parameters are in pixels of the template: the angle and the scale at this distance.
  float radius = 1;
  bool turns = false;
  bool scales = false;
  /// Of a value and of a slope, in the units in which the Hessian's first two diagonal entries
  /// average 1.
  float value_unit = 1;
  float slope_unit = 1;
  float hessian[pose_parameters][pose_parameters] = {};
};

struct Comparison {
  float score = 0;
  float gradient[pose_parameters] = {};  ///< Of the squared residuals, if the score is above 0.
};

/// The sum of products less their means' share. It is exactly 0 if the first side is flat.
CUDAVISION_HOST_DEVICE inline double centred(std::int64_t products, std::int64_t first,
                                             std::int64_t second, std::int64_t count) {
  const double mean = static_cast<double>(first) / static_cast<double>(max_of(count, 1));
  return static_cast<double>(products) - mean * static_cast<double>(second);
}

CUDAVISION_HOST_DEVICE inline float between(float first, float second, float share) {
  return first + share * (second - first);
}

/// The samples of a plane round a point, and how far past the middle ones it lies.
template <class Sample, int Taps>
struct Neighbourhood {
  float taps[Taps][Taps];
  Offset share;

  CUDAVISION_HOST_DEVICE Neighbourhood(const Samples& plane, Offset at) {
    // Truncation rounds down from here on, and nothing further out is asked for.
    constexpr int margin = 4;
    const int x = static_cast<int>(at.x + margin) - margin;
    const int y = static_cast<int>(at.y + margin) - margin;
    share = {at.x - x, at.y - y};
    CUDAVISION_UNROLL
    for (int j = 0; j < Taps; ++j) {
      const auto* const row =
          reinterpret_cast<const Sample*>(plane.row(replicate(y + j + 1 - Taps / 2, plane.height)));
      CUDAVISION_UNROLL
      for (int i = 0; i < Taps; ++i) {
        taps[j][i] = row[replicate(x + i + 1 - Taps / 2, plane.width)];
      }
    }
  }
};

/// One pose's comparison. `factor` is that of the level.
class Comparer {
 public:
  CUDAVISION_HOST_DEVICE Comparer(const Sampling& sampling, const FitSample* all_samples,
                                  float factor, const Pose& pose)
      : sampling_(sampling), samples_(all_samples + sampling.first) {
    const Offset arm = pose.turned(sampling.origin);
    origin_ = {(pose.x + arm.x - (factor - 1) / 2) / factor,
               (pose.y + arm.y - (factor - 1) / 2) / factor};
    across_ = pose.turned({sampling.pitch / factor, 0});
  }

  /// With the frame's slopes, interpolated linearly. This gradient leads uphill even for a poor
  /// match, but the frame's noise draws its zero towards the middles between pixels.
  template <class Group>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Comparison by_frame_slopes(const Group& group,
                                                                  const Planes& level) const {
    float cross = 0;
    float spread = 0;
    float with_seen[pose_parameters] = {};
    float with_wanted[pose_parameters] = {};
    for (int c = 0; c < level.count; ++c) {
      std::int64_t sums[shared_sums + 3 * pose_parameters] = {};
      const Samples& plane = level.channels[c];
      plane.bytes == 1 ? add_frame_slopes<std::uint8_t>(group, plane, c, sums)
                       : add_frame_slopes<std::uint16_t>(group, plane, c, sums);
      group.sum(sums);
      spread += static_cast<float>(centred(sums[1], sums[0], sums[0], sampling_.count));
      cross += static_cast<float>(sums[2]);
      CUDAVISION_UNROLL
      for (int k = 0; k < pose_parameters; ++k) {
        const std::int64_t* const own = &sums[shared_sums + 3 * k];
        with_seen[k] += static_cast<float>(centred(own[1], sums[0], own[0], sampling_.count));
        with_wanted[k] += static_cast<float>(own[2]);
      }
    }
    Comparison made{correlation::normalise(cross, spread, sampling_.squares)};
    if (made.score > 0) {
      const float gain = cross / spread;
      const float unit = gain * sampling_.value_unit * sampling_.value_unit / made.score;
      CUDAVISION_UNROLL
      for (int k = 0; k < pose_parameters; ++k) {
        const bool is_free = k < 2 || (k == 2 ? sampling_.turns : sampling_.scales);
        made.gradient[k] = is_free ? unit * (gain * with_seen[k] - with_wanted[k]) : 0;
      }
    }
    return made;
  }

  /// With the template's slopes, and Catmull-Rom interpolation. Noise does not bias this gradient,
  /// but it holds only near the pose of a fair match.
  template <class Group>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Comparison by_template_slopes(const Group& group,
                                                                     const Planes& level) const {
    float cross = 0;
    float spread = 0;
    float with_seen[pose_parameters] = {};
    for (int c = 0; c < level.count; ++c) {
      std::int64_t sums[shared_sums + pose_parameters] = {};
      const Samples& plane = level.channels[c];
      plane.bytes == 1 ? add_template_slopes<std::uint8_t>(group, plane, c, sums)
                       : add_template_slopes<std::uint16_t>(group, plane, c, sums);
      group.sum(sums);
      spread += static_cast<float>(centred(sums[1], sums[0], sums[0], sampling_.count));
      cross += static_cast<float>(sums[2]);
      CUDAVISION_UNROLL
      for (int k = 0; k < pose_parameters; ++k) {
        with_seen[k] += static_cast<float>(sums[shared_sums + k]);
      }
    }
    Comparison made{correlation::normalise(cross, spread, sampling_.squares)};
    if (made.score > 0) {
      const float unit = sampling_.slope_unit * sampling_.value_unit * sampling_.squares / cross;
      CUDAVISION_UNROLL
      for (int k = 0; k < pose_parameters; ++k) {
        made.gradient[k] = unit * with_seen[k];
      }
    }
    return made;
  }

 private:
  /// Of the frame's values, their squares, and their products with the template's.
  static constexpr int shared_sums = 3;

  /// In 64ths of a stored unit.
  CUDAVISION_HOST_DEVICE static int fixed_point(float value) {
    return static_cast<int>(64 * value);
  }

  CUDAVISION_HOST_DEVICE static float catmull_rom(const float (&p)[4], float t) {
    const float cubic = 3 * (p[1] - p[2]) + p[3] - p[0];
    const float square = 2 * p[0] - 5 * p[1] + 4 * p[2] - p[3];
    return p[1] + 0.5F * t * (p[2] - p[0] + t * (square + t * cubic));
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Offset place_of(const FitSample& sample) const {
    return {origin_.x + (across_.x * sample.column - across_.y * sample.row),
            origin_.y + (across_.y * sample.column + across_.x * sample.row)};
  }

  CUDAVISION_HOST_DEVICE static void add_shared(int seen, int wanted, std::int64_t* sums) {
    sums[0] += seen;
    sums[1] += std::int64_t{seen} * seen;
    sums[2] += std::int64_t{seen} * wanted;
  }

  /// For each parameter, the sums of its slopes and of their products with both sides.
  template <class Sample, class Group>
  CUDAVISION_HOST_DEVICE void add_frame_slopes(const Group& group, const Samples plane, int channel,
                                               std::int64_t* sums) const {
    const int count = sampling_.count;
    const float pitch = sampling_.pitch / sampling_.radius;
    const Offset first{sampling_.origin.x / sampling_.radius,
                       sampling_.origin.y / sampling_.radius};
    const Offset axis{across_.x / sampling_.pitch, across_.y / sampling_.pitch};
    for (int i = group.rank(); i < count; i += group.size()) {
      const FitSample sample = samples_[channel * count + i];
      const Neighbourhood<Sample, 2> near(plane, place_of(sample));
      const auto& taps = near.taps;
      const float above = between(taps[0][0], taps[0][1], near.share.x);
      const float below = between(taps[1][0], taps[1][1], near.share.x);
      const Offset in_frame{between(taps[0][1] - taps[0][0], taps[1][1] - taps[1][0], near.share.y),
                            below - above};
      const Offset slope{axis.x * in_frame.x + axis.y * in_frame.y,
                         axis.x * in_frame.y - axis.y * in_frame.x};
      const Offset arm{first.x + pitch * sample.column, first.y + pitch * sample.row};
      const int slopes[] = {fixed_point(slope.x), fixed_point(slope.y),
                            fixed_point(arm.x * slope.y - arm.y * slope.x),
                            fixed_point(arm.x * slope.x + arm.y * slope.y)};
      const int seen = fixed_point(between(above, below, near.share.y));
      add_shared(seen, sample.value, sums);
      CUDAVISION_UNROLL
      for (int k = 0; k < pose_parameters; ++k) {
        sums[shared_sums + 3 * k] += slopes[k];
        sums[shared_sums + 3 * k + 1] += std::int64_t{slopes[k]} * seen;
        sums[shared_sums + 3 * k + 2] += std::int64_t{slopes[k]} * sample.value;
      }
    }
  }

  /// For each parameter, the sum of its slopes' products with the frame.
  template <class Sample, class Group>
  CUDAVISION_HOST_DEVICE void add_template_slopes(const Group& group, const Samples plane,
                                                  int channel, std::int64_t* sums) const {
    const int count = sampling_.count;
    for (int i = group.rank(); i < count; i += group.size()) {
      const FitSample sample = samples_[channel * count + i];
      const Neighbourhood<Sample, 4> near(plane, place_of(sample));
      float rows[4];
      CUDAVISION_UNROLL
      for (int j = 0; j < 4; ++j) {
        rows[j] = catmull_rom(near.taps[j], near.share.x);
      }
      const int seen = fixed_point(catmull_rom(rows, near.share.y));
      add_shared(seen, sample.value, sums);
      CUDAVISION_UNROLL
      for (int k = 0; k < pose_parameters; ++k) {
        sums[shared_sums + k] += std::int64_t{seen} * sample.slopes[k];
      }
    }
  }

  const Sampling& sampling_;
  const FitSample* samples_;
  Offset origin_;  ///< Of the lattice, on the level.
  Offset across_;  ///< From a column to the next.
};

}  // namespace cudavision::template_match
