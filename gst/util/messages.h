// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

#include <string>

#include "kernels/core/error.h"

namespace cudavision {

/// Puts an error or a warning on the bus, with the domain and code of its kind.
void post(GstElement* element, GstMessageType type, const Error& error);

inline void warn(GstElement* element, Error::Kind kind, const std::string& text) {
  post(element, GST_MESSAGE_WARNING, Error(kind, text));
}

}  // namespace cudavision
