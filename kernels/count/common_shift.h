// SPDX-License-Identifier: LGPL-2.1-or-later
// The first step of things whose motion is not known yet. On a belt, each may be nearer to its
// neighbour's next place than to its own. Only the ends of the row tell which way it went.
#pragma once

#include <optional>
#include <span>

#include "kernels/count/point_grid.h"

namespace cudavision::count {

/// The shift, up to `reach`, that leaves the fewest things to appear or vanish within `bounds`, and
/// of such the shortest. Nothing unless it explains most of them. The indices of the points `now`
/// are below `index_count`.
std::optional<Point> common_shift(std::span<const Box> before, const PointGrid& now,
                                  std::size_t index_count, const Box& bounds, double reach);

}  // namespace cudavision::count
