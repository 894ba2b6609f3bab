// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision::histogram {

/// One bin for each stored value.
inline int bin_count(const Image& image) { return 1 << image.channels[0].sample.depth; }

/// Sets `counts`, bin_count(image) numbers in the processor's memory, to how many pixels have each
/// intensity.
void count_intensities(const Cpu& cpu, const Image& image, std::uint32_t* counts);

#ifdef CUDAVISION_HAVE_CUDA
void count_intensities(const Gpu& gpu, const Image& image, std::uint32_t* counts);
#endif

}  // namespace cudavision::histogram
