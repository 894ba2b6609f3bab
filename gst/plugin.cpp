// SPDX-License-Identifier: LGPL-2.1-or-later
#include <gst/gst.h>

#include "config.h"
#include "gst/debug.h"
#include "gst/elements/elements.h"
#include "gst/results.h"

GST_DEBUG_CATEGORY(gst_cuda_vision_debug);
GST_DEBUG_CATEGORY(gst_cuda_vision_memory_debug);

namespace {

gboolean plugin_init(GstPlugin* plugin) {
  GST_DEBUG_CATEGORY_INIT(gst_cuda_vision_debug, "cudavision", 0, "CUDA vision elements");
  GST_DEBUG_CATEGORY_INIT(gst_cuda_vision_memory_debug, "cudavisionmemory", 0,
                          "CUDA vision transfers and allocations");
  cudavision::register_results_meta();
  return GST_ELEMENT_REGISTER(cudabackground, plugin) &&
         GST_ELEMENT_REGISTER(cudabilateral, plugin) && GST_ELEMENT_REGISTER(cudadraw, plugin) &&
         GST_ELEMENT_REGISTER(cudalabel, plugin) && GST_ELEMENT_REGISTER(cudamorphology, plugin) &&
         GST_ELEMENT_REGISTER(cudanormxcorr, plugin) &&
         GST_ELEMENT_REGISTER(cudatemplatematch, plugin) &&
         GST_ELEMENT_REGISTER(cudathreshold, plugin) && GST_ELEMENT_REGISTER(cudatracker, plugin);
}

}  // namespace

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudavision,
                  "Video filtering and measurement with CUDA", plugin_init, VERSION, "LGPL",
                  PACKAGE, PACKAGE_ORIGIN)
