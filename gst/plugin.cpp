// SPDX-License-Identifier: LGPL-2.1-or-later
#include <gst/gst.h>

#include "config.h"
#include "gst/results/results_meta.h"
#include "gst/util/debug.h"
#include "gst/version_check.h"

#define DECLARE(name) GST_ELEMENT_REGISTER_DECLARE(name);
CUDAVISION_ELEMENTS(DECLARE)
DECLARE(results)

namespace {

#ifdef CUDAVISION_HAVE_CUDA
constexpr bool uses_libgstcuda = true;
constexpr const char* description = "Video filtering and measurement with CUDA";
#else
constexpr bool uses_libgstcuda = false;
constexpr const char* description = "Video filtering and measurement (built without CUDA)";
#endif

gboolean plugin_init(GstPlugin* plugin) {
  // libgstcuda keeps its soname when its structures change, and has no version call of its own.
  if (uses_libgstcuda && cudavision::running_minor_version() != GST_VERSION_MINOR) {
    cudavision::warn_of_wrong_gstreamer("whose CUDA library differs");
    return FALSE;
  }
  cudavision::init_debug_categories();
  cudavision::register_results_meta();
  gboolean registered = TRUE;
#define REGISTER(name) registered &= GST_ELEMENT_REGISTER(name, plugin);
  CUDAVISION_ELEMENTS(REGISTER)
  REGISTER(results)
  return registered;
}

}  // namespace

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudavision, description, plugin_init,
                  VERSION, "LGPL", PACKAGE, PACKAGE_ORIGIN)
