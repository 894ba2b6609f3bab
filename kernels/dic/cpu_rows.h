// SPDX-License-Identifier: LGPL-2.1-or-later
// The inner loop of IC-GN on the CPU.
#pragma once

#include "kernels/dic/icgn.h"

namespace cudavision::dic {

/// The AffineSums of a whole square, on the caller's thread, with several pixels of a row at once.
AffineSums compare_rows(const Pairing<std::uint8_t>& pairing, const Square& square);
AffineSums compare_rows(const Pairing<std::uint16_t>& pairing, const Square& square);

}  // namespace cudavision::dic
