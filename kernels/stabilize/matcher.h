// SPDX-License-Identifier: LGPL-2.1-or-later
// Seeks patches of one plane in another, with correlation::search.
#pragma once

#include <vector>

#include "kernels/correlation/search.h"
#include "kernels/stabilize/fit.h"
#include "kernels/stabilize/grid.h"

namespace cudavision::stabilize {

class Matcher {
 public:
  /// The furthest that one block of a GPU searches.
  static constexpr int largest_radius = 18;

  /// Waits for the matches of one patch or more. A patch has none if it is flat, or has nothing
  /// like it within `radius` of its own place.
  std::vector<Match> match(const Executor& executor, const imgproc::Samples& from,
                           const imgproc::Samples& to, const Grid& grid,
                           std::span<const Patch> patches, int radius);

  /// The best score of most of `area` of one plane in the other.
  float likeness(const Executor& executor, const imgproc::Samples& from, const imgproc::Samples& to,
                 const Rect& area);

 private:
  /// The queries are alike in size. Memory is kept for `room` of them.
  const correlation::Peak* search(const Executor& executor,
                                  std::span<const correlation::Query> queries, int room);

  Scratch queries_;
  Scratch peaks_;
  Scratch search_;
};

}  // namespace cudavision::stabilize
