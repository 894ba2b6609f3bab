// SPDX-License-Identifier: LGPL-2.1-or-later
// Compares the GStreamer that runs with the one whose headers the plugin was compiled with.
#pragma once

#include <gst/gst.h>

namespace cudavision {

inline guint running_minor_version() {
  guint major = 0;
  guint minor = 0;
  guint micro = 0;
  guint nano = 0;
  gst_version(&major, &minor, &micro, &nano);
  return minor;
}

/// Not a debug message, which nobody would see.
inline void warn_of_wrong_gstreamer(const char* reason) {
  g_warning(
      "The cudavision plugin will not load: it was built for GStreamer 1.%d, but this is "
      "GStreamer 1.%u, %s. Build the plugin against this GStreamer.",
      GST_VERSION_MINOR, running_minor_version(), reason);
}

}  // namespace cudavision
