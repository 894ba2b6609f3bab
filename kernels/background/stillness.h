// SPDX-License-Identifier: LGPL-2.1-or-later
// Keeps what has stopped out of the background, for a time.
//
// A foreground pixel has a candidate for what stands there, chosen by the majority vote of Boyer
// and Moore, "MJRTY: a fast majority vote algorithm", 1991, so that it outlasts what passes in
// front. The mixture learns only the sample that starts a candidate. So it still learns leaves and
// flicker, while the background behind a thing that stands is kept as it was.
#pragma once

#include "kernels/background/mixture.h"
#include "kernels/core/minmax.h"

namespace cudavision::background {

/// Frames for which a candidate outlasts something else.
inline constexpr int max_votes = 25;
/// The one sample of a candidate must stay well short of making it background.
inline constexpr int least_foreground_history = 25;

struct Candidate {
  float mean;
  std::uint32_t since;
};

/// Times are in milliseconds, and wrap round.
struct Stillness {
  std::uint8_t* votes = nullptr;  ///< 0 if the pixel has no candidate.
  Candidate* candidates = nullptr;
  std::uint32_t now = 0;
  std::uint32_t keep = 0;
  Learning foreground_learning;

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_on() const { return votes != nullptr; }

  /// Learns `value` or holds it back, and returns whether it is foreground.
  CUDAVISION_HOST_DEVICE bool update(Mixture& mixture, std::ptrdiff_t index, float value,
                                     const Learning& learning) const {
    // What the thing hides stays background for a while, in case it drives off.
    constexpr float absorbed_weight = 0.75F;
    constexpr float mean_rate = 0.125F;
    const int count = votes[index];
    Candidate& candidate = candidates[index];
    const bool is_foreground =
        mixture.background_near(value, learning.variance_threshold).weight == 0;
    if (!is_foreground) {
      // Something that passes may look like the background for a frame or two.
      if (count > 0) {
        votes[index] = static_cast<std::uint8_t>(count / 4);
      }
    } else if (count > 0 &&
               squared(value - candidate.mean) <
                   match_variances * max_of(mixture.components[0].variance, first_variance)) {
      candidate.mean += times(mean_rate, value - candidate.mean);
      const bool expires = now - candidate.since >= keep;
      if (expires) {
        mixture.absorb(candidate.mean, absorbed_weight);
      }
      votes[index] = static_cast<std::uint8_t>(expires ? 0 : min_of(count + 1, max_votes));
      return !expires;
    } else if (count > 1) {
      votes[index] = static_cast<std::uint8_t>(count - 1);
      return true;
    } else {
      candidate = {value, now};
      votes[index] = 1;
    }
    const Learning chosen = is_foreground ? foreground_learning : learning;
    mixture.learn(value, chosen);
    return is_foreground;
  }

  /// The candidate becomes background when it is next seen.
  CUDAVISION_HOST_DEVICE void expire(std::ptrdiff_t index) const {
    candidates[index].since = now - keep;
  }
};

}  // namespace cudavision::background
