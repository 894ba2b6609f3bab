// SPDX-License-Identifier: LGPL-2.1-or-later
// A failed CUDA context fails all its elements at once, and one of them speaks for the pipeline.
#pragma once

#include <gst/gst.h>

#include "gst/util/debug.h"
#include "gst/util/ref.h"
#include "kernels/core/error.h"

namespace cudavision {

inline constexpr const char* fatal_error_key = "cudavision-fatal-error-reported";

inline Ref<GstObject> outermost_bin(GstElement* element) {
  Ref<GstObject> outermost = share(GST_OBJECT(element));
  while (GstObject* parent = gst_object_get_parent(outermost.get())) {
    outermost.reset(parent);
  }
  return outermost;
}

/// Posts the error only for the first caller in a pipeline. Any thread may call.
inline void report_fatal_error(GstElement* element, const Error& error) {
  if (g_object_replace_data(G_OBJECT(outermost_bin(element).get()), fatal_error_key, nullptr,
                            element, nullptr, nullptr)) {
    GST_ELEMENT_ERROR(element, LIBRARY, FAILED, ("%s", error.what()), (nullptr));
  }
}

/// For an element that has started, which it cannot in a failed context. At stop would be too
/// early, since those upstream still run then.
inline void forget_fatal_error(GstElement* element) {
  g_object_set_data(G_OBJECT(outermost_bin(element).get()), fatal_error_key, nullptr);
}

}  // namespace cudavision
