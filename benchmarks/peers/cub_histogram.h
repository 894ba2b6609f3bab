// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"
#include "kernels/core/scratch.h"

namespace cudavision::bench {

/// CUB's HistogramEven over all values of a plane of 8 or 16 bits. `counts` is in device memory.
void cub_histogram(const Gpu& gpu, const Channel& plane, int bins, std::uint32_t* counts,
                   Scratch& scratch);

}  // namespace cudavision::bench
