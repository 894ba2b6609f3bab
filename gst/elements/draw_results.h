// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <string_view>

#include "gst/base/frame.h"
#include "kernels/draw/overlay.h"

namespace cudavision {

/// Replaces the overlay's contents with the frame's results and regions: those of `source`, unless
/// it is empty. Its fields give its quantity, and read from the buffer for as long as they are
/// used. False if one of them has no column for it.
bool collect_results(const Frame& frame, std::string_view source, draw::Overlay& overlay);

}  // namespace cudavision
