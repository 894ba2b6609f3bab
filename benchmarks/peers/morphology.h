// SPDX-License-Identifier: LGPL-2.1-or-later
// Morphology's peers. Their replicated border gives the same results as an ignored one, since the
// shapes are convex and symmetric.
#pragma once

#include "benchmarks/harness/timing.h"
#include "kernels/morphology/morphology.h"

namespace cudavision::bench {

/// Times each likely way of NPP and CV-CUDA to dilate, open or close with a rectangle or a disc,
/// and throws unless it gives `expected`.
std::vector<Peer> morphology_peers(const Bench& bench, KernelTimer& timer, const HostFrame& input,
                                   const HostFrame& expected,
                                   const morphology::Parameters& parameters);

}  // namespace cudavision::bench
