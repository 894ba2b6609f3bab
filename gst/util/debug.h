// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN(gst_cuda_vision_debug);
/// One line for each upload, download and allocation.
GST_DEBUG_CATEGORY_EXTERN(gst_cuda_vision_memory_debug);

#define GST_CAT_DEFAULT gst_cuda_vision_debug

namespace cudavision {

void init_debug_categories();

}  // namespace cudavision
