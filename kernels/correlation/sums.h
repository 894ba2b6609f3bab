// SPDX-License-Identifier: LGPL-2.1-or-later
// Exact sums on the CPU, on the caller's thread. Each result has an entry, in raster order, for
// every position where the pattern lies wholly inside the scene.
#pragma once

#include <vector>

#include "kernels/correlation/score.h"
#include "kernels/imgproc/samples.h"

namespace cudavision::correlation {

using imgproc::Samples;

Moments moments_of(const Samples& samples);

/// The moments of the window under a pattern of this size.
std::vector<Moments> window_moments(const Samples& scene, int width, int height);

/// The sums of the products of the pattern's samples and the window's.
std::vector<std::uint64_t> window_products(const Samples& scene, const Samples& pattern);

}  // namespace cudavision::correlation
