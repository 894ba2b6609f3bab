// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/susan/susan.h"

namespace cudavision::bench {

/// Queues the definition, one thread to a pixel. `scores` is as large as the picture, which is grey
/// and in the host's byte order.
void score_directly(const Gpu& gpu, const Channel& grey, const susan::Parameters& parameters,
                    float* scores);

}  // namespace cudavision::bench
