// SPDX-License-Identifier: LGPL-2.1-or-later
// Which positions a search tries, and which of them wins.
#pragma once

#include "kernels/correlation/search.h"

namespace cudavision::correlation {

/// The positions within `radius` of the expected one where the pattern fits. It may be empty.
CUDAVISION_HOST_DEVICE inline Rect positions_within(const Query& query, int radius) {
  const auto clip = [&](std::int64_t centre, int last, int& first, int& count) {
    const std::int64_t low = centre > radius ? centre - radius : 0;
    const std::int64_t high = centre + radius < last ? centre + radius : last;
    first = static_cast<int>(low);
    count = high < low ? 0 : static_cast<int>(high - low + 1);
  };
  Rect positions;
  clip(query.x, query.scene.width - query.pattern.width, positions.x, positions.width);
  clip(query.y, query.scene.height - query.pattern.height, positions.y, positions.height);
  return positions;
}

CUDAVISION_HOST_DEVICE inline bool has_positions(const Batch& batch, const Query& query) {
  const Samples& pattern = query.pattern;
  if (query.radius < 0 || query.radius > batch.radius || pattern.width < 1 || pattern.height < 1 ||
      pattern.width > batch.pattern_width || pattern.height > batch.pattern_height) {
    return false;
  }
  const Rect positions = positions_within(query, query.radius);
  return positions.width > 0 && positions.height > 0;
}

/// Of equal scores, the offset from the expected position with the lowest rank wins.
CUDAVISION_HOST_DEVICE inline unsigned tie_rank(int dx, int dy) {
  const int distance = (dx < 0 ? -dx : dx) + (dy < 0 ? -dy : dy);
  return (distance * 512 + dy + largest_radius) * 512 + dx + largest_radius;
}

CUDAVISION_HOST_DEVICE inline int dx_of_rank(unsigned rank) {
  return static_cast<int>(rank % 512) - largest_radius;
}

CUDAVISION_HOST_DEVICE inline int dy_of_rank(unsigned rank) { return dx_of_rank(rank / 512); }

/// Throws if the batch is beyond the limits.
void check_limits(const Batch& batch);

}  // namespace cudavision::correlation
