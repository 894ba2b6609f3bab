// SPDX-License-Identifier: LGPL-2.1-or-later
// Parallel loops on the CPU.
#pragma once

#include <functional>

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

}  // namespace cudavision
