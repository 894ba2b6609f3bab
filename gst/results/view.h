// SPDX-License-Identifier: LGPL-2.1-or-later
// A table stays as it was measured. The `view-*` fields of its structure say what the picture now
// shows of the analysed frame, in a way that holds whatever scalers come between.
#pragma once

#include <gst/gst.h>

#include "kernels/warp/mapping.h"

namespace cudavision {

/// From the frame that an analyser saw to a picture of that size. A structure that says nothing
/// was measured on the picture itself.
warp::Mapping mapping_to_picture(const GstStructure* result, Size picture);

/// Notes that a picture of size `input` has become one of size `output`.
void move_view(GstStructure* result, const warp::Mapping& mapping, Size input, Size output);

/// Notes that `element` has moved the picture in an unknown way.
void lose_view(GstStructure* result, const char* element);
/// The name of that element, or null.
const char* view_lost_by(const GstStructure* result);

}  // namespace cudavision
