// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

#include "kernels/draw/overlay.h"

namespace cudavision {

/// Replaces the overlay's contents with what the buffer's metas hold, placed for `picture`. Its
/// fields give its quantity. They and its histograms read from the buffer for as long as they are
/// used.
void collect_results(GstBuffer* buffer, const Image& picture, draw::Overlay& overlay);

}  // namespace cudavision
