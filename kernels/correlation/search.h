// SPDX-License-Identifier: LGPL-2.1-or-later
// Seeks many patterns at once, each near its own position, by zero-mean normalised
// cross-correlation (ZNCC). As in Lewis, "Fast normalized cross-correlation", Vision Interface,
// 1995, the products need no mean taken off, and the sum and squares of each window come from
// running sums. Here the products are direct, in integers.
//
//   search_tiles  a block for each tile of each Query -> that tile's Peak
//                   stage.cuh   puts scene and pattern in shared memory, a plane for each byte
//                   sweep.cuh   multiplies them on tensor cores
//                   tile.cuh    adds each window's sum and squares
//                   score.h     estimates every score, and works out those that may be the best
//   merge_peaks   a warp for each Query of several tiles -> its Peak
//
// The CPU gets the same sums from sums.h. A Peak holds 3x3 scores, to which peak.h fits a
// quadratic.
//
// A pattern has fewer than 2^16 samples of at most 16 bits, so its sum fits 32 bits, and
// covariances and variances fit 64. Floating point begins only after those subtractions, and ties
// have a fixed order, so both back ends give the same bits.
#pragma once

#include "kernels/correlation/peak.h"
#include "kernels/imgproc/samples.h"

namespace cudavision::correlation {

using imgproc::Samples;

inline constexpr int largest_pattern = 255;  ///< On each side.
inline constexpr int largest_radius = 255;

struct Query {
  /// A crop of a reference frame will do. Its sides are at least 1, and it is read in whole aligned
  /// words of four bytes.
  Samples pattern;
  Samples scene;  ///< The frame, or any other plane.
  int x = 0;      ///< Where the pattern's top-left sample is expected; it may be far outside.
  int y = 0;
  int radius = -1;  ///< How far to look along each axis. If negative, the query is skipped.
};

/// What the host knows of queries that may be in device memory. A query that exceeds these bounds
/// is skipped. They size the work, so keep them tight.
struct Batch {
  int count = 0;
  int pattern_width = 0;
  int pattern_height = 0;
  int radius = 0;
  int bytes = 1;  ///< Of every pattern and scene.
};

/// Writes a peak for each query: the highest score among the positions within its radius where the
/// pattern lies wholly inside the scene. Ties go to the nearest, then to the first in raster order;
/// so a flat pattern or scene gives the expected position and a score of 0. The queries, their
/// samples and the peaks are in the processor's memory; a GPU only queues the work.
void search(const Cpu& cpu, const Batch& batch, const Query* queries, Peak* peaks,
            Scratch& scratch);
#ifdef CUDAVISION_HAVE_CUDA
void search(const Gpu& gpu, const Batch& batch, const Query* queries, Peak* peaks,
            Scratch& scratch);
#endif

}  // namespace cudavision::correlation
