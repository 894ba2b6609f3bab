// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <functional>

namespace cudavision {

/// Calls `body(begin, end)` for consecutive ranges of at most `grain` that cover [0, count), on the
/// caller's thread and on workers shared by the whole process. Rethrows what a call throws.
void parallel_for(int count, int grain, const std::function<void(int, int)>& body);

}  // namespace cudavision
