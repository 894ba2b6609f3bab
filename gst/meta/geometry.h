// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

#include <optional>

#include "gst/video/size.h"
#include "kernels/core/image.h"

namespace cudavision {

/// Where an element's input lies in its output, pixel for pixel.
struct Placement {
  Size input;
  Size output;
  int x = 0;
  int y = 0;

  [[nodiscard]] bool moves() const { return x != 0 || y != 0 || input != output; }
};

/// What is left of a box on the output, if anything.
std::optional<Rect> moved(const Rect& box, const Placement& placement);

/// Mends the metas that the writable `output` has copied from `input`. Regions, detections and
/// results move along, and whatever else depends on the frame's size is dropped.
void move_metas(GstBuffer* input, GstBuffer* output, const Placement& placement);

}  // namespace cudavision
