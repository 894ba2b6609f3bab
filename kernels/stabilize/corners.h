// SPDX-License-Identifier: LGPL-2.1-or-later
// Chooses the patches of a key frame.
#pragma once

#include <vector>

#include "kernels/stabilize/grid.h"
#include "kernels/susan/susan.h"

namespace cudavision::stabilize {

class CornerPicker {
 public:
  /// A patch for each cell: round its strongest SUSAN corner or, as blur leaves none, in its
  /// middle.
  std::vector<Patch> pick(const Executor& executor, const Image& plane, const Grid& grid);

  void reset() { threshold_ = first_threshold; }

 private:
  static constexpr int first_threshold = 1 << 11;

  susan::Detector detector_;
  int threshold_ = first_threshold;  ///< It follows the stream's contrast.
};

}  // namespace cudavision::stabilize
