// SPDX-License-Identifier: LGPL-2.1-or-later
// Runs a step for each index on either processor, for work that needs no kernel of its own.
//
// A step is a struct whose call operator both processors compile. It takes an index, or a group
// (group.h) and an index. For the GPU, a .cu file names it to a macro of steps.cuh. `work` is that
// of one index, as in bands.cuh. A group step that does nothing for most indices says `skips_most`.
#pragma once

#include <algorithm>

#include "kernels/core/atomics.h"
#include "kernels/core/executor.h"
#include "kernels/core/group.h"
#include "kernels/core/host_device.h"
#include "kernels/core/parallel.h"

namespace cudavision {

/// The most threads of a step's group.
inline constexpr int largest_step_group = 128;

inline int indices_per_task(double work) {
  constexpr double work_per_task = 1 << 19;
  return static_cast<int>(std::max(work_per_task / work, 1.0));
}

template <class Step>
void run_step(const Cpu& /*cpu*/, int count, double work, const Step& step) {
  for_each_index(count, indices_per_task(work), step);
}

template <class Step>
void run_group_step(const Cpu& /*cpu*/, int count, double work, const Step& step) {
  for_each_index(count, indices_per_task(work), [&](int index) { step(SerialGroup{}, index); });
}

/// For a step with little work, most of it waiting for memory: its group is a few lanes.
template <class Step>
void run_lane_step(const Cpu& cpu, int count, double work, const Step& step) {
  run_group_step(cpu, count, work, step);
}

#ifdef CUDAVISION_HAVE_CUDA
template <class Step>
void run_lane_step(const Gpu& gpu, int count, double work, const Step& step);
template <class Step>
void run_step(const Gpu& gpu, int count, double work, const Step& step);
template <class Step>
void run_group_step(const Gpu& gpu, int count, double work, const Step& step);
#endif

}  // namespace cudavision
