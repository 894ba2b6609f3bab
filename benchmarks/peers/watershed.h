// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "benchmarks/harness/case.h"

namespace cudavision::bench {

/// NPP's distance transform of a GRAY8 mask, inverted, and its watershed with labels. That neither
/// merges shallow basins nor numbers or measures them, so its labels cannot be compared with ours.
Peer npp_watershed(const Gpu& gpu, const HostFrame& mask);

}  // namespace cudavision::bench
