// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/stabilize/corners.h"

namespace cudavision::stabilize {

std::vector<Patch> CornerPicker::pick(const Executor& executor, const Image& plane,
                                      const Grid& grid) {
  constexpr int lowest_threshold = 1 << 3;
  constexpr int highest_threshold = 1 << 13;
  constexpr int corners_per_cell = 16;
  const int most = corners_per_cell * grid.count();
  const auto detect = [&] {
    return detector_.detect(executor, plane,
                            {.roi = grid.centres(),
                             .diff_threshold = 1.0 * threshold_,
                             .geom_threshold = 10,
                             .max_corners = most});
  };
  std::span<const susan::Corner> corners = detect();
  while (std::ssize(corners) < grid.count() / 2 && threshold_ > lowest_threshold) {
    threshold_ /= 2;
    corners = detect();
  }
  if (std::ssize(corners) == most && threshold_ < highest_threshold) {
    threshold_ *= 2;
  }

  std::vector<Patch> patches = grid.middles();
  const int half = grid.patch_side() / 2;
  for (auto corner = corners.rbegin(); corner != corners.rend(); ++corner) {
    patches[grid.cell_at({1.0 * corner->x(), 1.0 * corner->y()})] = {corner->x() - half,
                                                                     corner->y() - half};
  }
  return patches;
}

}  // namespace cudavision::stabilize
