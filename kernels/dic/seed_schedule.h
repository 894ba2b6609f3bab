// SPDX-License-Identifier: LGPL-2.1-or-later
// Decides in which frames seeds are worth their cost, which is that of several frames. Points that
// never match, or that come and go, are sought ever more rarely.
#pragma once

#include <algorithm>

#include "kernels/dic/job.h"

namespace cudavision::dic {

enum class SeedEffort {
  none,
  quick,     ///< The coarsest picture, without strain.
  ordinary,  ///< Every picture, without strain.
  thorough,  ///< And then with strain, while many points are gone.
};

class SeedSchedule {
 public:
  explicit SeedSchedule(int usable_points = 0) : usable_(usable_points) {}

  /// Whether far more points have just gone than usually do.
  [[nodiscard]] bool is_sudden_loss(const Tally& tally) const {
    constexpr int few = 4;
    return tally.just_gone > 3 * usual_loss_ &&
           (tally.just_gone >= few || tally.just_gone * few * few >= usable_);
  }

  [[nodiscard]] bool are_many_gone(const Tally& tally) const {
    return tally.gone * 10 >= found(tally);
  }

  /// Call once for each frame, with its tally before any seeds.
  SeedEffort effort_for(const Tally& tally, FrameNumber frame) {
    const bool is_mostly_gone = tally.gone > found(tally) || found(tally) == 0;
    if (tally.missing == 0) {
      return SeedEffort::none;
    }
    if (is_sudden_loss(tally)) {
      pause_ = 0;
    } else if (frame < next_) {
      return is_mostly_gone ? SeedEffort::quick : SeedEffort::none;
    }
    const bool is_sudden = pause_ == 0;
    pause_ = std::min(pause_ + 1 + pause_ / 2, longest_pause);
    next_ = frame + (is_mostly_gone ? 1 + pause_ / 8 : pause_);
    return is_sudden || is_mostly_gone ? SeedEffort::thorough : SeedEffort::ordinary;
  }

  /// And with its last tally.
  void end_frame(const Tally& tally) { usual_loss_ += (tally.just_gone - usual_loss_) / 8; }

 private:
  static constexpr int longest_pause = 64;

  [[nodiscard]] int found(const Tally& tally) const { return usable_ - tally.missing; }

  int usable_;
  double usual_loss_ = 0;
  int pause_ = 0;
  FrameNumber next_ = 0;
};

}  // namespace cudavision::dic
