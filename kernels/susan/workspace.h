// SPDX-License-Identifier: LGPL-2.1-or-later
// What each back end provides.
#pragma once

#include <vector>

#include "kernels/core/scratch.h"
#include "kernels/susan/cutoff_predictor.h"
#include "kernels/susan/job.h"

namespace cudavision::susan {

struct Workspace {
  /// By difference, up to the first that is 0, and what they were made for.
  std::vector<unsigned> weights;
  double diff_threshold = -1;
  unsigned max_value = 0;

  CutoffPredictor predictor;
  std::vector<Corner> host_corners;

  Scratch device_weights;
  bool weights_uploaded = false;
  /// Two sets: a search counts in one and clears the other, which saves a launch.
  Scratch counts;
  unsigned* clear_counts = nullptr;
  unsigned last_found = 0;
  Scratch corners;
  Scratch spare_corners;
  Scratch sorting;
};

std::span<const Corner> find_corners(const Cpu& cpu, const Image& input, const Job& job,
                                     Workspace& workspace);

#ifdef CUDAVISION_HAVE_CUDA
std::span<const Corner> find_corners(const Gpu& gpu, const Image& input, Job job,
                                     Workspace& workspace);

/// Queues the sorting of `count` corners in device memory, of `possible` at most on any frame.
/// Returns where they will be.
const Corner* sort_corners(const Gpu& gpu, Corner* corners, unsigned count, unsigned possible,
                           Workspace& workspace);
#endif

}  // namespace cudavision::susan
