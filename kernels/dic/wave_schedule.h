// SPDX-License-Identifier: LGPL-2.1-or-later
// Decides in which frames the planned attempts are made. Waves cost several first passes, and a
// scene with faint or edge-like subsets plans some in every frame, to little effect.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "kernels/dic/job.h"

namespace cudavision::dic {

class WaveSchedule {
 public:
  /// Nothing waits for longer than this many frames, nor at all in a series that is so short.
  static constexpr int patience = 16;

  [[nodiscard]] bool is_due(const Tally& tally, FrameNumber frame) const {
    const bool is_routine = frame < patience || frame % patience == 0;
    // Where most attempts are for such subsets, a few of the others are too.
    constexpr int stray_share = 16;
    return tally.planned > 0 && (is_routine || pays_ || tally.urgent * stray_share > tally.planned);
  }

  /// Takes the tallies of a frame's `count` points before and after its waves.
  void learn(const Tally& before, const Tally& after, int count) {
    constexpr double of_clear_points = 0.005;
    constexpr double of_any_points = 0.03;
    pays_ = after.remade > of_clear_points * count ||
            std::abs(before.missing - after.missing) > of_any_points * count;
  }

 private:
  bool pays_ = false;  ///< Whether the last waves changed many points.
};

}  // namespace cudavision::dic
