// SPDX-License-Identifier: LGPL-2.1-or-later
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
                                 std::span<const Box> boxes);

  /// The executor, and the frame's format and size, are those of start().
  std::vector<Observation> follow(const Executor& executor, const Image& frame,
                                  const Parameters& parameters);

 private:
  int count_ = 0;
  Scratch intensities_;
  Scratch targets_;
  Scratch table_;
  Scratch tiles_;
  Scratch queries_;
  Scratch tile_peaks_;
  Scratch peaks_;
  Scratch search_;
};

}  // namespace cudavision::tracker
