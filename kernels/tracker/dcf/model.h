// SPDX-License-Identifier: LGPL-2.1-or-later
// What the correlation filter remembers of a box, and the rules by which it looks and chooses.
#pragma once

#include "kernels/tracker/dcf/response.h"
#include "kernels/tracker/target.h"

namespace cudavision::tracker::dcf {

/// The windows of one frame.
enum class Look {
  expected,  ///< Where the box's velocity leads.
  smaller,   ///< The same place at two other sizes.
  larger,
  proposed,   ///< Where the template's search of the whole radius points.
  neighbour,  ///< While lost or in doubt, round the last place where the box was surely right.
  anywhere,   ///< While lost, a place within the radius.
};
inline constexpr int looks = 6;

struct Candidate {
  Pose pose;
  Response response{};
  bool exists = false;
};

struct Choice {
  Pose pose;
  float evidence = 0;
  float growth = 0;  ///< As a share of the size.
  bool is_jump = false;
};

/// From 0 at `low` to 1 at `high`.
CUDAVISION_HOST_DEVICE inline float ramp(float value, float low, float high) {
  return clamp_to((value - low) / (high - low), 0.0F, 1.0F);
}

/// `pose`, moved by shares from -1 to 1 of the two distances, with its centre kept in the frame.
CUDAVISION_HOST_DEVICE inline Pose spread(Pose pose, const View& view, float across, float down,
                                          Fixed distance_x, Fixed distance_y) {
  const auto move = [](Span& span, float share, Fixed distance, int pixels) {
    const Fixed low = clamp_to(span.centre - distance, 0, pixels * unit);
    const Fixed high = clamp_to(span.centre + distance, 0, pixels * unit);
    span.centre = low + times(high - low, to_fixed((share + 1) / 2));
  };
  move(pose.x, across, distance_x, view.samples.width);
  move(pose.y, down, distance_y, view.samples.height);
  return pose;
}

/// The place itself and its eight neighbours take turns.
CUDAVISION_HOST_DEVICE inline Pose neighbour_of(const Pose& pose, std::int64_t turn,
                                                const View& view, Fixed radius) {
  const auto place = static_cast<int>(turn * 4 % 9);
  const int row = place / 3;
  const SearchWindow window(pose);
  return spread(pose, view, static_cast<float>(place % 3 - 1), static_cast<float>(row - 1),
                min_of(radius, to_fixed(neighbour_cells * window.x.cell)),
                min_of(radius, to_fixed(neighbour_cells * window.y.cell)));
}

/// Multiples of the plastic number's inverse powers fill a square evenly, however many are taken.
CUDAVISION_HOST_DEVICE inline Pose anywhere_near(const Status& status, const View& view,
                                                 Fixed radius) {
  const auto share = [&](double step) {
    return 2 * to_float(status.missed * to_fixed(step) % unit) - 1;
  };
  return spread(status.pose, view, share(0.75487767), share(0.56984029), radius, radius);
}

/// How well a box has been going, and how a new match is judged by that.
struct Record {
  float usual_evidence;
  float usual_zncc;
  Pose trusted_pose;
  std::int64_t doubtful_frames;  ///< Since the box was at that pose.

  /// 1 for as much as usual. Among many places some match by chance, hence the doubt.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float score(float evidence, float doubt = 1) const {
    const float share = evidence / max_of(usual_evidence, 1e-3F);
    return clamp_to(1 - (1 - share) * doubt, -1.0F, 1.0F);
  }

  /// With the template's `zncc` as a second opinion.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float judge(float evidence, float zncc, bool is_jump,
                                                   bool was_lost) const {
    const float doubt =
        1 + (weak_doubt - 1) * ramp(static_cast<float>(doubtful_frames), 0, doubting_frames);
    const float of_filter = score(evidence, is_jump ? float{jump_doubt} : doubt);
    if (is_jump || was_lost) {
      // What always looked the same should come back so.
      return usual_zncc >= unchanging_zncc ? min_of(of_filter, zncc) : of_filter;
    }
    // Texture that is finer than the filter's cells is the template's to vouch for.
    return doubtful_frames == 0 && zncc >= rigid_zncc ? max_of(of_filter, zncc) : of_filter;
  }
};

struct Model {
  Filters filters;
  ColourModel colours;
  Record record;
  Candidate candidates[looks];

  [[nodiscard]] CUDAVISION_HOST_DEVICE const Candidate& candidate(Look look) const {
    return candidates[static_cast<int>(look)];
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Choice choose(const Rules& rules) const {
    const Candidate& expected = candidate(Look::expected);
    Choice choice{expected.pose, expected.response.evidence()};
    if (candidate(Look::larger).exists) {
      const Vertex best(candidate(Look::smaller).response.peak, expected.response.peak,
                        candidate(Look::larger).response.peak);
      // When a figure changes its pose, a smaller box on the part that stayed fits best.
      choice.growth = best.offset * size_step * size_gain *
                      ramp(record.score(choice.evidence), unsure_score, 1);
    }
    // Or it could move to a look-alike that stands out better.
    if (record.score(choice.evidence) >= sure_score) {
      return choice;
    }
    for (int look = static_cast<int>(Look::proposed); look < looks; ++look) {
      const Candidate& other = candidates[look];
      const float evidence = other.response.evidence();
      if (other.exists && evidence > choice.evidence * jump_ratio &&
          record.score(evidence, jump_doubt) >= to_float(rules.min_score)) {
        choice = {other.pose, evidence, 0, true};
      }
    }
    return choice;
  }
};

}  // namespace cudavision::tracker::dcf
