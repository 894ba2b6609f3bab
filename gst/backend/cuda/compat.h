// SPDX-License-Identifier: LGPL-2.1-or-later
// GStreamer's CUDA library, whose API changes between minor versions. The differences stay here.
#pragma once

#include <cuda_runtime_api.h>
#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudacontext.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>

namespace cudavision {

/// Makes a context current on this thread. It is not the runtime's primary context, so every
/// runtime call needs one of these, in destructors too.
class ContextScope {
 public:
  explicit ContextScope(GstCudaContext* context) : pushed_(gst_cuda_context_push(context)) {}
  ~ContextScope() {
    if (pushed_) {
      gst_cuda_context_pop(nullptr);
    }
  }
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;

 private:
  bool pushed_;
};

/// The stream that orders a memory's users. Null, as always before 1.24, if it has none: then each
/// user must finish before it hands the memory on.
inline cudaStream_t stream_of([[maybe_unused]] GstMemory* memory) {
#if GST_CHECK_VERSION(1, 24, 0)
  return gst_cuda_stream_get_handle(gst_cuda_memory_get_stream(GST_CUDA_MEMORY_CAST(memory)));
#else
  return nullptr;
#endif
}

/// Gives the memories of a CUDA pool a new stream, where GStreamer has streams.
inline void configure_new_stream([[maybe_unused]] GstStructure* config,
                                 [[maybe_unused]] GstCudaContext* context) {
#if GST_CHECK_VERSION(1, 24, 0)
  if (GstCudaStream* stream = gst_cuda_stream_new(context)) {
    gst_buffer_pool_config_set_cuda_stream(config, stream);
    gst_cuda_stream_unref(stream);
  }
#endif
}

/// The library has no call that tells, and 1.22 aborts on any other format.
inline constexpr GstVideoFormat cuda_memory_formats[] = {
    GST_VIDEO_FORMAT_I420,       GST_VIDEO_FORMAT_YV12,      GST_VIDEO_FORMAT_NV12,
    GST_VIDEO_FORMAT_NV21,       GST_VIDEO_FORMAT_Y42B,      GST_VIDEO_FORMAT_Y444,
    GST_VIDEO_FORMAT_YUY2,       GST_VIDEO_FORMAT_UYVY,      GST_VIDEO_FORMAT_I420_10LE,
    GST_VIDEO_FORMAT_I422_10LE,  GST_VIDEO_FORMAT_I422_12LE, GST_VIDEO_FORMAT_P010_10LE,
    GST_VIDEO_FORMAT_P016_LE,    GST_VIDEO_FORMAT_Y444_16LE, GST_VIDEO_FORMAT_RGB,
    GST_VIDEO_FORMAT_BGR,        GST_VIDEO_FORMAT_GBR,       GST_VIDEO_FORMAT_GBRA,
    GST_VIDEO_FORMAT_RGBP,       GST_VIDEO_FORMAT_BGRP,      GST_VIDEO_FORMAT_RGBx,
    GST_VIDEO_FORMAT_BGRx,       GST_VIDEO_FORMAT_RGBA,      GST_VIDEO_FORMAT_BGRA,
    GST_VIDEO_FORMAT_ARGB,       GST_VIDEO_FORMAT_ABGR,      GST_VIDEO_FORMAT_RGB10A2_LE,
    GST_VIDEO_FORMAT_BGR10A2_LE,
#if GST_CHECK_VERSION(1, 24, 0)
    GST_VIDEO_FORMAT_I420_12LE,  GST_VIDEO_FORMAT_P012_LE,   GST_VIDEO_FORMAT_Y444_10LE,
    GST_VIDEO_FORMAT_Y444_12LE,  GST_VIDEO_FORMAT_GBR_10LE,  GST_VIDEO_FORMAT_GBR_12LE,
    GST_VIDEO_FORMAT_GBR_16LE,   GST_VIDEO_FORMAT_VUYA,
#endif
};

}  // namespace cudavision
