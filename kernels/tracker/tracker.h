// SPDX-License-Identifier: LGPL-2.1-or-later
// Follows boxes by ZNCC with an adaptive template, from coarse to fine, or by a correlation filter
// that builds on it: see dcf/stages.h.
//
// A box of any size is resampled to 16x16 and to 32x32 cells, with local brightness and contrast
// taken out (resampled_patch.h). Its templates are running means that keep a share of the first
// frame (target.h). A lost box is sought ever further away, and at other sizes (sweep.h).
//
// Each stage (stages.h) is a launch of do_jobs. The first three write Queries for
// correlation::search, whose Peaks the next one reads:
//
//   Scan     coarse tiles over the search area
//   Propose  fine windows at the predicted position, and at the best coarse one
//   Measure  three sizes at the better of those two
//   Settle   moves the box and learns, or marks it lost -> a Status in host memory
//
// All else that is known of a box stays in the processor's memory, as its Target. The host waits
// once.
//
// Each frame builds on the last, so a difference of one bit would grow. So positions, scores and
// rates are fixed point with 16 fractional bits (tuning.h), cells are bytes, and the search is
// exact.
#pragma once

#include <span>
#include <vector>

#include "kernels/core/executor.h"
#include "kernels/core/image.h"
#include "kernels/core/scratch.h"

namespace cudavision::tracker {

inline constexpr int max_boxes = 1024;
inline constexpr int largest_side = 32768;
inline constexpr int furthest_corner = 1000000000;
inline constexpr int largest_radius = 256;

enum class Method { dcf, zncc };

struct Parameters {
  int search_radius = 32;  ///< From 1 to largest_radius.
  double learning_rate = 0.04;
  bool adapt_scale = true;
  double min_score = 0.4;
};

enum class State {
  found,
  lost,
  blank,  ///< It showed nothing on the first frame, and is never sought.
};

struct Observation {
  Box box;
  double score = 0;
  State state = State::blank;

  bool operator==(const Observation&) const = default;
};

/// Throws Error, in words that can follow a colon, if the boxes are beyond the limits above.
void check_boxes(std::span<const Box> boxes);

/// Follows boxes from frame to frame. Both back ends give the same bits, and no box affects
/// another. Each call waits for its observations, one for each box.
class Tracker {
 public:
  /// Forgets everything, and takes the boxes' patterns from `frame`.
  std::vector<Observation> start(const Executor& executor, const Image& frame,
                                 std::span<const Box> boxes, Method method);

  /// The executor, and the frame's size, are those of start().
  std::vector<Observation> follow(const Executor& executor, const Image& frame,
                                  const Parameters& parameters);

 private:
  /// The correlation filter's part of a pass.
  auto filter_pass(const auto& processor, const auto& pass, const Image& frame);
  void run_filter(const auto& processor, const auto& stage, int jobs);

  int count_ = 0;
  Method method_ = Method::dcf;
  Scratch intensities_;
  Scratch targets_;
  Scratch table_;
  Scratch tiles_;
  Scratch queries_;
  Scratch tile_peaks_;
  Scratch peaks_;
  Scratch search_;
  Scratch tables_;
  Scratch models_;
  Scratch workspaces_;
};

}  // namespace cudavision::tracker
