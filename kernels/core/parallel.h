// SPDX-License-Identifier: LGPL-2.1-or-later
// Parallel loops on the CPU.
#pragma once

#include <algorithm>
#include <functional>

#include "kernels/core/geometry.h"

namespace cudavision {

/// Calls `body(begin, end)` for consecutive ranges of at most `grain` that cover [0, count), on the
/// caller's thread and on workers shared by the whole process. Rethrows what a call throws, and
/// throws Cancelled between ranges.
void parallel_for(int count, int grain, const std::function<void(int, int)>& body);

/// The same, with a call of `work(index)` for each index.
void for_each_index(int count, int grain, const auto& work) {
  parallel_for(count, grain, [&](int begin, int end) {
    for (int index = begin; index < end; ++index) {
      work(index);
    }
  });
}

/// The same, with a call of `work(tile)` for each square of `side`, cut to the picture.
void for_each_tile(Size picture, int side, int grain, const auto& work) {
  const int across = divide_up(picture.width, side);
  for_each_index(across * divide_up(picture.height, side), grain, [&](int index) {
    const int x = index % across * side;
    const int y = index / across * side;
    work(Rect{x, y, std::min(side, picture.width - x), std::min(side, picture.height - y)});
  });
}

}  // namespace cudavision
