// SPDX-License-Identifier: LGPL-2.1-or-later
// A Kalman filter for a box that moves at a constant velocity, in continuous time. Its noise grows
// with the box's size, by the constants that DeepSORT and ByteTrack have for 30 frames a second.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/core/geometry.h"

namespace cudavision::count {

/// What a box covers of one axis.
struct Interval {
  double start;
  double length;

  [[nodiscard]] double middle() const { return start + length / 2; }
  [[nodiscard]] double end() const { return start + length; }
};

class AxisMotion {
 public:
  double velocity = 0;  ///< In pixels a second.

  void place(const Interval& seen, const Interval& bounds) {
    middle_ = seen.middle();
    length_ = seen.length;
    cut_ = cut_of(seen, bounds);
  }

  /// An end that the picture's edge cuts off stays there.
  [[nodiscard]] Interval after(double seconds) const {
    const double step = velocity * seconds;
    const double start = middle_ - length_ / 2 + (cut_ == Cut::start ? 0 : step);
    const double end = middle_ + length_ / 2 + (cut_ == Cut::end ? 0 : step);
    return {start, std::max(end - start, 0.0)};
  }

  void update(const Interval& seen, const Interval& bounds, double seconds) {
    constexpr double frame_rate = 30;
    constexpr double position_noise = frame_rate / (20 * 20);
    constexpr double velocity_noise = frame_rate * frame_rate * frame_rate / (160 * 160);
    constexpr double length_gain = 0.6;
    const double scale = length_ * length_;
    const double drift = velocity_noise * scale * seconds;
    position_variance_ += seconds * (2 * covariance_ + seconds * (velocity_variance_ + drift / 3) +
                                     position_noise * scale);
    covariance_ += seconds * (velocity_variance_ + drift / 2);
    velocity_variance_ += drift;

    const double noise = take_in(seen, bounds);
    const double innovation = seen.middle() - (middle_ + velocity * seconds);
    const double weight = 1 / (position_variance_ + noise);
    middle_ = seen.middle() - innovation * noise * weight;
    velocity += innovation * covariance_ * weight;
    length_ += length_gain * (seen.length - length_);
    velocity_variance_ -= covariance_ * covariance_ * weight;
    covariance_ *= noise * weight;
    position_variance_ *= noise * weight;
    // After a very short step, rounding may have taken too much.
    velocity_variance_ =
        std::max(velocity_variance_, covariance_ * covariance_ / position_variance_);
  }

  /// Starts again from the last two places. The velocity between them gets that `share`.
  void restart(const Interval& seen, const Interval& bounds, double seconds, double share) {
    const double noise = take_in(seen, bounds);
    velocity += share * ((seen.middle() - middle_) / seconds - velocity);
    middle_ = seen.middle();
    length_ = seen.length;
    position_variance_ = noise;
    covariance_ = noise / seconds;
    velocity_variance_ = 2 * covariance_ / seconds;
  }

  [[nodiscard]] bool is_cut() const { return cut_ != Cut::neither; }

 private:
  enum class Cut : char { neither, start, end };

  static Cut cut_of(const Interval& seen, const Interval& bounds) {
    const bool start = std::abs(seen.start - bounds.start) < 1;
    const bool end = std::abs(seen.end() - bounds.end()) < 1;
    return start == end ? Cut::neither : start ? Cut::start : Cut::end;
  }

  /// Allows for a change of length, and returns the variance of the middle that was seen.
  double take_in(const Interval& seen, const Interval& bounds) {
    const Cut before = cut_;
    cut_ = cut_of(seen, bounds);
    // Of a thing that enters or leaves, only the inner end shows how it moves.
    if (const Cut cut = is_cut() ? cut_ : before; cut != Cut::neither) {
      middle_ += (cut == Cut::start ? -0.5 : 0.5) * (seen.length - length_);
      length_ = seen.length;
    }
    // Elsewhere either end may have changed.
    const double change = (seen.length - length_) / 2;
    return length_ * length_ / (20 * 20) + change * change;
  }

  double middle_ = 0;
  double length_ = 0;
  double position_variance_ = 0;
  double covariance_ = 0;
  double velocity_variance_ = 0;
  Cut cut_ = Cut::neither;
};

class Motion {
 public:
  Motion() = default;
  /// `bounds` is the part of the picture in which boxes are found.
  Motion(const Box& seen, const Box& bounds) { place(seen, bounds); }

  /// Keeps the velocity.
  void place(const Box& seen, const Box& bounds) {
    x_.place(across(seen), across(bounds));
    y_.place(down(seen), down(bounds));
  }

  [[nodiscard]] Point velocity() const { return {x_.velocity, y_.velocity}; }
  void set_velocity(const Point& velocity) {
    x_.velocity = velocity.x;
    y_.velocity = velocity.y;
  }

  /// Where the box will be, that long after it was last seen.
  [[nodiscard]] Box after(double seconds) const {
    const Interval x = x_.after(seconds);
    const Interval y = y_.after(seconds);
    return {x.start, y.start, x.length, y.length};
  }

  void update(const Box& seen, const Box& bounds, double seconds) {
    x_.update(across(seen), across(bounds), seconds);
    y_.update(down(seen), down(bounds), seconds);
  }

  void restart(const Box& seen, const Box& bounds, double seconds, double share) {
    x_.restart(across(seen), across(bounds), seconds, share);
    y_.restart(down(seen), down(bounds), seconds, share);
  }

  /// Whether the edge of the picture may hide a part of the thing.
  [[nodiscard]] bool is_cut() const { return x_.is_cut() || y_.is_cut(); }

 private:
  static Interval across(const Box& box) { return {box.x, box.width}; }
  static Interval down(const Box& box) { return {box.y, box.height}; }

  AxisMotion x_;
  AxisMotion y_;
};

}  // namespace cudavision::count
