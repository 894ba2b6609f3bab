// SPDX-License-Identifier: LGPL-2.1-or-later
// What is remembered of a box, and the rules that change it.
#pragma once

#include "kernels/correlation/search.h"
#include "kernels/tracker/resampled_patch.h"

namespace cudavision::tracker {

/// What a box looks like: a running mean of its normalised cells, with a little of the first frame.
template <class Level>
struct Pattern {
  static constexpr int cells = Level::cells;

  alignas(16) std::uint8_t rounded[cells][cells];
  std::uint8_t first[cells][cells];
  std::uint16_t mean[cells][cells];  ///< In 256ths.

  CUDAVISION_HOST_DEVICE void set(int x, int y, int value) {
    mean[y][x] = static_cast<std::uint16_t>(value * 256);
    rounded[y][x] = first[y][x] = static_cast<std::uint8_t>(value);
  }

  CUDAVISION_HOST_DEVICE void blend(int x, int y, int value, Fixed rate) {
    const Fixed blended = mean[y][x] + times(value * 256 - mean[y][x], rate);
    mean[y][x] = static_cast<std::uint16_t>(blended);
    const Fixed anchored = blended + times(Fixed{first[y][x]} * 256 - blended, first_share);
    rounded[y][x] = static_cast<std::uint8_t>((anchored + 128) / 256);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE imgproc::Samples samples() const {
    return {&rounded[0][0], cells, cells, cells};
  }
};

struct Window {
  static constexpr int rows = max_of(coarse_window_side, fine_window_side);
  static constexpr int row_stride = round_up(rows, 16);

  alignas(16) std::uint8_t cells[rows][row_stride];

  [[nodiscard]] CUDAVISION_HOST_DEVICE imgproc::Samples samples(const Rect& area) const {
    return {&cells[0][0], row_stride, area.width, area.height};
  }
};

struct Match {
  Pose pose;
  Fixed score = -unit;
};

/// The highest point of the parabola through three scores, between the outer two. Unlike
/// correlation::fit_peak it is in fixed point, where no compiler can fuse two roundings into one.
struct ParabolaPeak {
  Fixed offset = 0;
  Fixed rise = 0;

  CUDAVISION_HOST_DEVICE ParabolaPeak(Fixed before, Fixed middle, Fixed after) {
    // An exact copy lies in the middle, though its neighbours are never quite symmetric.
    if (const Fixed slope = (after - before) / 2; slope != 0 && middle < unit) {
      offset = slope * unit / max_of(2 * middle - before - after, magnitude(slope));
      rise = times(slope, offset) / 2;
    }
  }
};

/// A fine window, resampled so that its middle position is `pose`.
struct Probe {
  Pose pose;
  int radius = 0;

  /// With one more position on each side, for the fit.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Rect area() const {
    const int border = radius + 1;
    return {-border, -border, Fine::cells + 2 * border, Fine::cells + 2 * border};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Match match(const correlation::Peak& peak) const {
    if (!peak.exists()) {
      return {pose};
    }
    const auto score = [&](int dx, int dy) {
      return static_cast<Fixed>(peak.scores[1 + dy][1 + dx] * unit);
    };
    const ParabolaPeak across(score(-1, 0), score(0, 0), score(1, 0));
    const ParabolaPeak down(score(0, -1), score(0, 0), score(0, 1));
    return {pose.moved<Fine>((area().x + peak.x) * unit + across.offset,
                             (area().y + peak.y) * unit + down.offset),
            min_of(score(0, 0) + across.rise + down.rise, unit)};
  }
};

/// Where a box is, and how well it has been going.
struct MotionState {
  Status status;
  Fixed velocity_x = 0;
  Fixed velocity_y = 0;
  Fixed usual_score = unit;
  std::int64_t learnt_frames = 1;  ///< How many frames the patterns have been made from.
  int contrast = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Pose predicted(const Rules& rules) const {
    const Fixed limit = rules.search_radius * unit;
    Pose pose = status.pose;
    pose.x.centre += clamp_to(velocity_x, -limit, limit);
    pose.y.centre += clamp_to(velocity_y, -limit, limit);
    return pose;
  }

  /// Whether `far` is convincing enough to leave `near` for.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool should_jump(const Rules& rules, const Match& near,
                                                        const Match& far) const {
    const Fixed length = predicted(rules).distance_to(far.pose);
    const Fixed headroom = max_of(usual_score - rules.min_score, 0);
    return far.score > near.score + times(jump_margin, min_of(2 * length, unit)) &&
           far.score >= rules.min_score + times(headroom, times(jump_cutoff, length));
  }

  /// Early frames count alike, so that the first one's background soon fades from the patterns.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Fixed learning_rate(const Rules& rules) const {
    if (rules.learning_rate == 0 || status.score >= learnt_score) {
      return 0;
    }
    return max_of(rules.learning_rate, unit / (learnt_frames + 1));
  }

  CUDAVISION_HOST_DEVICE void arrive(const Match& match) {
    if (status.missed == 0) {
      velocity_x += times(match.pose.x.centre - status.pose.x.centre - velocity_x, velocity_rate);
      velocity_y += times(match.pose.y.centre - status.pose.y.centre - velocity_y, velocity_rate);
    }
    usual_score += times(match.score - usual_score, usual_rate);
    status = {match.pose, match.score};
  }

  CUDAVISION_HOST_DEVICE void miss(Fixed score) {
    velocity_x = 0;
    velocity_y = 0;
    status.score = score;
    ++status.missed;
  }
};

/// As a share of the size, from the scores of three sizes. A poor match says little about size, so
/// it goes only part of the way to the best one.
CUDAVISION_HOST_DEVICE inline Fixed growth(Fixed same, Fixed smaller, Fixed larger) {
  const Fixed steps = ParabolaPeak(smaller, same, larger).offset;
  return times(times(scale_step, steps), times(same, same));
}

struct Target {
  static constexpr int max_probes = 3;

  MotionState motion;
  Pattern<Fine> fine;
  Pattern<Coarse> coarse;
  Probe positions[2];       ///< Near and far.
  Probe sizes[max_probes];  ///< The same, smaller and larger.
  Window windows[max_probes];
};

}  // namespace cudavision::tracker
