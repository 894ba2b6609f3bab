// SPDX-License-Identifier: LGPL-2.1-or-later
// A look at the elements upstream, for what no query or event tells.
#pragma once

#include <gst/gst.h>

#include <vector>

#include "gst/util/ref.h"

namespace cudavision {

/// A way through an element that is not a bin.
struct UpstreamStep {
  Ref<GstElement> element;
  Ref<GstPad> sink_pad;
  Ref<GstPad> src_pad;
};

/// Those that lead to `sink_pad`, nearest first, since the last element of type `boundary`.
std::vector<UpstreamStep> steps_upstream(GstPad* sink_pad, GType boundary = G_TYPE_NONE);

/// Whether the element has such a property, with another value than its default.
bool is_set(GstElement* element, const char* property);

}  // namespace cudavision
