// SPDX-License-Identifier: LGPL-2.1-or-later
// Steps, as in core/steps.h, for each cell of a rectangle; and the memory that steps work in.
#pragma once

#include <bit>

#include "kernels/core/geometry.h"
#include "kernels/core/memory.h"
#include "kernels/core/steps.h"

namespace cudavision::label {

/// Roughly, for a step that reads a few neighbours.
inline constexpr double light_work = 64;

/// Calls `step(x, y)` in any order. `cells` is not empty.
template <class Step>
void run_grid_step(const Cpu& /*cpu*/, const Rect& cells, double work, const Step& step) {
  for_each_index(cells.height, indices_per_task(work * cells.width), [&](int row) {
    // A copy of its own, which the compiler knows that the planes do not overlap.
    const Step own = step;
    for (int x = cells.x, end = x + cells.width, y = cells.y + row; x < end; ++x) {
      own(x, y);
    }
  });
}

/// Room for a list whose length varies from frame to frame, so that it seldom has to grow.
inline std::size_t with_headroom(std::size_t count) {
  constexpr std::size_t least_step = 4096;
  const std::size_t step = std::max(std::bit_floor(count) / 2, least_step);
  return (count / step + 1) * step;
}

template <class T>
T* reserve_zeroed(const auto& processor, Scratch& scratch, std::size_t count) {
  T* const items = scratch.reserve<T>(processor, with_headroom(count));
  fill_zero(processor, items, count, "clear working memory");
  return items;
}

/// Where the host finds the items after wait(): in place, or else in the pinned part of `scratch`.
template <class T>
const T* fetch(const Cpu& /*cpu*/, const T* items, std::size_t /*count*/, Scratch& /*scratch*/) {
  return items;
}

#ifdef CUDAVISION_HAVE_CUDA
template <class Step>
void run_grid_step(const Gpu& gpu, const Rect& cells, double work, const Step& step);

template <class T>
const T* fetch(const Gpu& gpu, const T* items, std::size_t count, Scratch& scratch) {
  T* const copy = scratch.reserve_pinned<T>(with_headroom(count));
  download(gpu, copy, items, count, "copy results");
  return copy;
}
#endif

/// Waits for the processor.
unsigned read_count(const auto& processor, const unsigned* count, Scratch& scratch) {
  const unsigned* const copy = fetch(processor, count, 1, scratch);
  wait(processor, "label a frame");
  return *copy;
}

}  // namespace cudavision::label
