// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "benchmarks/harness/case.h"
#include "kernels/dic/dic.h"

namespace cudavision::bench {

/// A forward transform, a product and an inverse transform for each point. The windows are cut out
/// and the subsets transformed in advance, and nothing is normalised or searched.
Peer cufft_subset_correlation(const Gpu& gpu, const HostFrame& frame, const dic::Layout& layout);

}  // namespace cudavision::bench
