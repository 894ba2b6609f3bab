// SPDX-License-Identifier: LGPL-2.1-or-later
// Template matching's peers. Each makes the map of scores alone, on a GRAY8 frame, for a square
// template that is cut from it.
#pragma once

#include "benchmarks/harness/case.h"

namespace cudavision::bench {

/// ZNCC by the faster of NPP's two variants.
Peer npp_zncc(const Gpu& gpu, const HostFrame& grey, const Rect& patch);

/// ZNCC by Fourier transforms, with the template's made in advance: the fastest of the whole frame
/// at once and overlap-save with several sizes of tile.
Peer cufft_zncc(const Gpu& gpu, const HostFrame& grey, const Rect& patch);

Peer direct_sad(const Gpu& gpu, const HostFrame& grey, const Rect& patch, bool zero_mean);

}  // namespace cudavision::bench
