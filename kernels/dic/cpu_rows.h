// SPDX-License-Identifier: LGPL-2.1-or-later
// The inner loop of IC-GN on the CPU.
#pragma once

#include "kernels/dic/icgn.h"

namespace cudavision::dic {

/// The WarpedSums of a whole square, on the caller's thread, with several pixels of a row at once.
WarpedSums compare_rows(const Pairing<std::uint8_t>& pairing, const Square& square);
WarpedSums compare_rows(const Pairing<std::uint16_t>& pairing, const Square& square);

}  // namespace cudavision::dic
