// SPDX-License-Identifier: LGPL-2.1-or-later
// Mean shift filtering in the joint domain of position and colour, with flat kernels, after
// Comaniciu and Meer, "Mean shift: a robust approach toward feature space analysis", IEEE TPAMI,
// 2002.
//
// Each pixel starts a path. A step selects the pixels of a square window that are near the path's
// colour, and moves to their mean position and colour. The pixel gets the colour at which its path
// ends.
//
//   pack_frame    frame -> a cell for each pixel (cells.cuh), with a border that nothing selects
//   follow_paths  a block for each tile: cells -> paths -> output
//                   patch.cuh   the cells that it keeps in shared memory
//                   queue.cuh   deals the unfinished paths out to its lanes for each step
//                   window.cuh  sums one window
//
// Distances, sums and means are integers, and means are truncated, so both back ends follow the
// same paths (job.h). The largest sum is 65 x 65 x 65535, which takes 29 bits.
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"
#include "kernels/core/scratch.h"

namespace cudavision::meanshift {

inline constexpr int max_radius = 32;
inline constexpr int max_iterations = 100;
/// Of pixels x window area x iterations, so that no frame holds the GPU for long.
inline constexpr std::int64_t max_comparisons = 6'000'000'000'000;

/// A 0 in any of them leaves the picture unchanged.
struct Parameters {
  int radius = 0;
  double sigma_color = 0;  ///< In stored values.
  int iterations = 0;
};

/// Mean shift smoothing of all channels but alpha, jointly. `input` and `output` have one format
/// and size, and do not overlap. Throws Error::Kind::settings beyond `max_comparisons`.
void filter(const Executor& executor, const Image& input, const Image& output,
            const Parameters& parameters, Scratch& scratch);

}  // namespace cudavision::meanshift
