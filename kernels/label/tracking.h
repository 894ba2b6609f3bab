// SPDX-License-Identifier: LGPL-2.1-or-later
// Gives regions to the counter of kernels/count, and brings its findings back to them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/count/count.h"
#include "kernels/label/label.h"

namespace cudavision::label {

/// Unseen tracks are kept and sought on every frame, so this bounds memory and time.
inline constexpr int longest_gap = 1000;

struct TrackedRegion {
  int track_id = 0;
  int crossed = 0;
};

class Tracking {
 public:
  /// Takes the next frame's regions, found within `roi`. Returns an entry for each.
  std::vector<TrackedRegion> follow(std::span<const Region> regions, const Rect& roi,
                                    const count::TimeStep& step, const count::FrameLimits& limits,
                                    const std::optional<count::Line>& line);

 private:
  count::Counter counter_;
  std::vector<count::Detection> detections_;
};

}  // namespace cudavision::label
