// SPDX-License-Identifier: LGPL-2.1-or-later
// The legend of a displacement field.
#pragma once

#include "kernels/draw/range.h"
#include "kernels/draw/style.h"

namespace cudavision::draw {

/// Draws the key to the arrows, or the scale of the colours, on a plate in the top right corner.
/// Returns the plate, unless there is no field or the frame is too small.
std::optional<Area> draw_legend(Canvas& canvas, const Style& style, std::span<const Field> fields,
                                Quantity quantity, const Range& range);

}  // namespace cudavision::draw
