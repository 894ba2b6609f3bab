// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/util/debug.h"

#include "kernels/core/allocation_log.h"

GST_DEBUG_CATEGORY(gst_cuda_vision_debug);
GST_DEBUG_CATEGORY(gst_cuda_vision_memory_debug);

namespace cudavision {

void init_debug_categories() {
  GST_DEBUG_CATEGORY_INIT(gst_cuda_vision_debug, "cudavision", 0, "CUDA vision elements");
  GST_DEBUG_CATEGORY_INIT(gst_cuda_vision_memory_debug, "cudavisionmemory", 0,
                          "CUDA vision transfers and allocations");
  allocation_logger = [](const char* memory, std::size_t bytes) {
    GST_CAT_LOG(gst_cuda_vision_memory_debug, "allocate %s %zu bytes", memory, bytes);
  };
}

}  // namespace cudavision
