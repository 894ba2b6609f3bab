// SPDX-License-Identifier: LGPL-2.1-or-later
// Where the points are, and how many there may be.
#include <algorithm>
#include <string>

#include "kernels/core/error.h"
#include "kernels/dic/dic.h"
#include "kernels/dic/subset.h"

namespace cudavision::dic {

Grid Grid::inside(const Rect& area, int step, int subset) {
  const Square square{subset};
  const auto fit = [&](int start, int length, int& first, int& count) {
    first = round_up(start - square.first(), step);
    const int last = start + length - 1 - square.last();
    count = last < first ? 0 : (last - first) / step + 1;
  };
  Grid grid{step};
  fit(area.x, area.width, grid.x, grid.columns);
  fit(area.y, area.height, grid.y, grid.rows);
  return grid;
}

Point Layout::position(int index) const {
  if (grid.step == 0) {
    return chosen[index];
  }
  const int x = grid.x + index % grid.columns * grid.step;
  const int y = grid.y + index / grid.columns * grid.step;
  return {static_cast<double>(x), static_cast<double>(y)};
}

void check_limits(std::size_t points, int subset, int radius, const char* advice) {
  // They bound the memory of a moving reference, and the time that a frame can take.
  constexpr std::uint64_t max_pixels = std::uint64_t{1} << 30;
  constexpr std::uint64_t max_products = std::uint64_t{1} << 42;

  const std::uint64_t area = static_cast<std::uint64_t>(subset) * subset;
  const std::uint64_t positions = static_cast<std::uint64_t>(2 * radius + 1) * (2 * radius + 1);
  const auto allowed =
      std::min<std::uint64_t>({max_points, max_pixels / area, max_products / (area * positions)});
  if (points > allowed) {
    throw Error(Error::Kind::settings,
                std::to_string(points) + " points are too many: with a subset of " +
                    std::to_string(subset) + " and a search-radius of " + std::to_string(radius) +
                    " the limit is " + std::to_string(allowed) + ". " + advice);
  }
}

}  // namespace cudavision::dic
