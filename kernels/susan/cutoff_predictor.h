// SPDX-License-Identifier: LGPL-2.1-or-later
// Narrows the search when only the strongest corners are wanted.
#pragma once

#include <algorithm>
#include <span>

#include "kernels/susan/susan.h"

namespace cudavision::susan {

/// Guesses from the last frame a USAN area that all of the strongest corners lie below. A search up
/// to it is much faster, and if it fills the table, that table is the same as a full search's.
class CutoffPredictor {
 public:
  explicit CutoffPredictor(unsigned max_corners = 0) : max_corners_(max_corners) {}

  [[nodiscard]] unsigned max_corners() const { return max_corners_; }
  /// How many to look for. The spare ones allow for a next frame with fewer.
  [[nodiscard]] unsigned with_spares() const { return max_corners_ + max_corners_ / 2 + 128; }
  /// Above `full_weight`, if `full_limit` is.
  [[nodiscard]] unsigned limit(unsigned full_limit) const {
    return static_cast<unsigned>(std::min<std::uint64_t>(limit_, full_limit));
  }

  /// `corners` are what a search up to `limit` gave.
  void learn(std::span<const Corner> corners, std::uint64_t limit) {
    limit_ = corners.size() == with_spares() ? corners.back().usan_area() + 1 : limit + limit / 16;
  }

 private:
  unsigned max_corners_;
  std::uint64_t limit_ = ~0U;
};

}  // namespace cudavision::susan
