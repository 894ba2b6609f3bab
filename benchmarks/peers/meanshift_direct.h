// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/meanshift/meanshift.h"

namespace cudavision::bench {

/// The definition of mean shift with one thread a pixel, for GRAY8, GRAY16_LE, RGB and ARGB64.
void direct_meanshift(const Gpu& gpu, const Image& input, const Image& output,
                      const meanshift::Parameters& parameters);

}  // namespace cudavision::bench
