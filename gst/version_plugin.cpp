// SPDX-License-Identifier: LGPL-2.1-or-later
// A plugin with no elements that says why cudavision does not load into an older GStreamer. There
// the dynamic linker stops at a missing symbol before any code of cudavision can run. This one
// needs only the core library, so it loads anywhere.
#include <gst/gst.h>

#include "config.h"
#include "gst/version_check.h"

namespace {

gboolean plugin_init(GstPlugin* /*plugin*/) {
  if (cudavision::running_minor_version() < GST_VERSION_MINOR) {
    cudavision::warn_of_wrong_gstreamer("which is older");
  }
  return TRUE;
}

}  // namespace

// The minor version is 0 because GStreamer silently skips a plugin that names a later one.
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, 0, cudavisionversion,
                  "The cudavision plugin was built for GStreamer " BUILT_FOR, plugin_init, VERSION,
                  "LGPL", PACKAGE, PACKAGE_ORIGIN)
