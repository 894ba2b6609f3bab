// SPDX-License-Identifier: LGPL-2.1-or-later
// Splits long work into several launches. A GPU that drives a display ends a context whose kernel
// runs for two seconds, and a pipeline can stop only between launches.
//
// Work is counted in instructions of one thread, roughly and for the worst input. Any kernel whose
// work for each pixel or point can be raised by a setting is launched through these.
#pragma once

#include <algorithm>

#include "kernels/core/cancellation.h"
#include "kernels/core/launch.cuh"
#include "kernels/core/memory.h"

namespace cudavision {

/// Call before queueing `work`. Waits and checks for a stop when a launch's worth is queued.
inline void pace(const Gpu& gpu, double work) {
  CancellationScope* const scope = CancellationScope::current();
  if (scope == nullptr) {
    return;
  }
  if (scope->queued_work > 0 && scope->queued_work + work > gpu.work_per_launch) {
    wait(gpu, "process a frame");
    scope->queued_work = 0;
    throw_if_cancelled();
  }
  scope->queued_work += work;
}

/// How many of `units`, of `work_each`, go into one launch: at least one.
inline int units_per_launch(const Gpu& gpu, int units, double work_each) {
  const double most = std::clamp<double>(gpu.work_per_launch / work_each, 1, std::max(units, 1));
  return static_cast<int>(most);
}

/// Calls `launch_band(first, count)` for consecutive ranges that cover [0, units).
template <class Launch>
void in_bands(const Gpu& gpu, int units, double work_each, const Launch& launch_band) {
  const int most = units_per_launch(gpu, units, work_each);
  for (int first = 0; first < units; first += most) {
    const int count = std::min(most, units - first);
    pace(gpu, count * work_each);
    launch_band(first, count);
  }
}

/// The part of a grid that one launch covers.
struct Band {
  unsigned left;
  unsigned top;

  /// In place of blockIdx.
  [[nodiscard]] __device__ unsigned x() const { return left + blockIdx.x; }
  [[nodiscard]] __device__ unsigned y() const { return top + blockIdx.y; }
};

/// As launch(), in as many whole rows of the grid as fit, or else in parts of a row.
template <class... Parameters, class... Arguments>
void launch_in_bands(const Gpu& gpu, void (*kernel)(Band, Parameters...), const LaunchShape& shape,
                     double work_per_block, const Arguments&... arguments) {
  const dim3 grid = shape.grid;
  const double work_per_cell = work_per_block * grid.z;
  const int most_rows = units_per_launch(gpu, static_cast<int>(grid.y), work_per_cell * grid.x);
  for (unsigned top = 0; top < grid.y; top += most_rows) {
    const unsigned rows = std::min<unsigned>(most_rows, grid.y - top);
    in_bands(gpu, static_cast<int>(grid.x), work_per_cell * rows,
             [&](unsigned left, unsigned columns) {
               launch(gpu, kernel, {dim3(columns, rows, grid.z), shape.block, shape.shared_bytes},
                      Band{left, top}, arguments...);
             });
  }
}

}  // namespace cudavision
