// SPDX-License-Identifier: LGPL-2.1-or-later
// The steps of a frame on the CPU.

#include "kernels/core/dispatch.h"
#include "kernels/core/group.h"
#include "kernels/core/parallel.h"
#include "kernels/dic/cpu_rows.h"
#include "kernels/dic/steps.h"
#include "kernels/dic/strain.h"

namespace cudavision::dic {
namespace {

int subsets_per_task(const Job& job) {
  return divide_up(1 << 13, job.square.size * job.square.size);
}

template <class Pixel>
void refine_point(const Job& job, int index) {
  const Subset<Pixel> subset = subset_of<Pixel>(job, index, job.points[index]);
  Refiner refiner(job, index);
  while (refiner.is_busy()) {
    refiner.take(job, index, compare_rows(refiner.pairing(subset, job.spline), job.square));
  }
  conclude(job, index, refiner.best());
}

}  // namespace

void take_subsets(const Cpu& /*cpu*/, const Job& job) {
  with_sample_type(job.frame.bytes, [&]<class Pixel>(Pixel) {
    for_each_index(job.count, subsets_per_task(job),
                   [&](int index) { take_subset<Pixel>(SerialGroup{}, job, index); });
  });
}

void aim_searches(const Cpu& /*cpu*/, const Job& job) {
  // On one thread, since points share tiles.
  for (int index = 0; index < job.count; ++index) {
    aim_search(job, index);
  }
}

void locate_by_peaks(const Cpu& /*cpu*/, const Job& job) {
  for_each_index(job.count, 1024, [&](int index) { locate_by_peak(job, index); });
}

void locate_by_icgn(const Cpu& cpu, const Job& job) {
  imgproc::prefilter(cpu, job.frame, job.spline);
  with_sample_type(job.frame.bytes, [&]<class Pixel>(Pixel) {
    for_each_index(job.count, subsets_per_task(job),
                   [&](int index) { refine_point<Pixel>(job, index); });
  });
}

const Measurement* collect(const Cpu& cpu, const Job& job, Scratch& storage) {
  auto* table = storage.reserve<Measurement>(cpu, job.count);
  for_each_index(job.count, 1024, [&](int index) {
    table[index] = with_strain(job.measurements, index, job.grid, job.method.strain_window);
  });
  return table;
}

}  // namespace cudavision::dic
