// SPDX-License-Identifier: LGPL-2.1-or-later
// All that follows a frame's first pass: rejecting false matches, seeking lost points, and renewing
// references.
//
//   Review       Match -> whether it is believed
//   PlanAttempt  -> a list of Attempts, and the Tally
//   MakeAttempt  Attempt -> a better Match, and perhaps a new reference
//
// Those three make a wave. Waves go on until nothing is planned, so found points spread a few steps
// of the grid in each. Where points are still lost, seeder.h gives new starts. Most frames need no
// wave, and the host learns that together with their table.
#pragma once

#include "kernels/dic/seed_schedule.h"
#include "kernels/dic/seeder.h"
#include "kernels/dic/wave_schedule.h"

namespace cudavision::dic {

/// Memory that only some settings or some frames need. Each call may be repeated.
class LateMemory {
 public:
  void provide_spline(const Executor& executor, Job& job);
  void provide_pages(const Executor& executor, Job& job);

 private:
  Scratch coefficients_;
  Scratch pages_;
};

class Recovery {
 public:
  /// For a new first frame, in which that many points were found.
  void restart(int depth, int usable_points);

  /// Waits for the job's table. Gives whether the previous frame should become the kept one.
  bool finish(const Executor& executor, Job& job, LateMemory& memory);

 private:
  void seed(const Executor& executor, Job& job, LateMemory& memory, SeedEffort effort);

  Seeder seeder_;
  SeedSchedule seed_schedule_;
  WaveSchedule wave_schedule_;
};

}  // namespace cudavision::dic
