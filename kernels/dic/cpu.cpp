// SPDX-License-Identifier: LGPL-2.1-or-later
// The steps that the CPU takes in a way of its own.

#include "kernels/core/dispatch.h"
#include "kernels/dic/cpu_rows.h"
#include "kernels/dic/plan.h"
#include "kernels/dic/strain.h"

namespace cudavision::dic {
namespace {

template <class Pixel>
void refine_point(const Job& job, int index) {
  const Subset<Pixel> subset = pattern_of(job, index).as<Pixel>();
  Refiner refiner(job, index);
  while (refiner.is_busy()) {
    refiner.take(job, index, compare_rows(refiner.pairing(subset, job.spline), job.square));
  }
  conclude(job, index, refiner.best());
}

}  // namespace

void locate_by_icgn(const Cpu& cpu, const Job& job) {
  with_sample_type(job.first.bytes, [&]<class Pixel>(Pixel) {
    run_step(cpu, job.count, job.work_per_pass(), [&](int index) {
      if (!job.points[index].is_cut) {
        refine_point<Pixel>(job, index);
      }
    });
  });
}

void collect(const Cpu& /*cpu*/, const Job& job) {
  for_each_index(job.count, 1024,
                 [&](int index) { job.table[index] = measurement_of(job, index); });
}

void plan_and_collect(const Cpu& cpu, const Job& job) {
  run_lane_step(cpu, job.count, PlanAttempt::work, PlanAttempt{job});
  collect(cpu, job);
  *job.reported_tally = *job.tally;
}

}  // namespace cudavision::dic
