// SPDX-License-Identifier: LGPL-2.1-or-later
// GStreamer lays out 4:2:0 CUDA frames of odd height wrongly: NV21 lacks its last row, and on 1.22
// a CPU map misses I420's V plane. For those, a subclass of its pool allocates one row more.
#include "gst/backend/cuda/cuda_pool.h"

#include "gst/video/caps.h"

namespace cudavision {
namespace {

struct EvenPool {
  GstCudaBufferPool parent;
  int true_height;
};

GstBufferPoolClass* parent_class() {
  return GST_BUFFER_POOL_CLASS(g_type_class_peek(GST_TYPE_CUDA_BUFFER_POOL));
}

gboolean set_even_config(GstBufferPool* pool, GstStructure* config) {
  GstCaps* given = nullptr;
  int& height = reinterpret_cast<EvenPool*>(pool)->true_height;
  if (!gst_buffer_pool_config_get_params(config, &given, nullptr, nullptr, nullptr) ||
      given == nullptr ||
      !gst_structure_get_int(gst_caps_get_structure(given, 0), "height", &height)) {
    return FALSE;
  }
  const auto caps = adopt(gst_caps_ref(given));
  const auto even = adopt(gst_caps_copy(given));
  gst_caps_set_simple(even.get(), "height", G_TYPE_INT, GST_ROUND_UP_2(height), nullptr);
  gst_structure_set(config, "caps", GST_TYPE_CAPS, even.get(), nullptr);
  const gboolean accepted = parent_class()->set_config(pool, config);
  gst_structure_set(config, "caps", GST_TYPE_CAPS, caps.get(), nullptr);
  return accepted;
}

GstFlowReturn allocate_even(GstBufferPool* pool, GstBuffer** buffer,
                            GstBufferPoolAcquireParams* params) {
  const GstFlowReturn flow = parent_class()->alloc_buffer(pool, buffer, params);
  if (flow == GST_FLOW_OK) {
    const int height = reinterpret_cast<EvenPool*>(pool)->true_height;
    GST_CUDA_MEMORY_CAST(gst_buffer_peek_memory(*buffer, 0))->info.height = height;
    if (GstVideoMeta* meta = gst_buffer_get_video_meta(*buffer)) {
      meta->height = height;
    }
  }
  return flow;
}

GstBufferPool* new_even_pool(GstCudaContext* context) {
  static const GType type = g_type_register_static_simple(
      GST_TYPE_CUDA_BUFFER_POOL, "GstCudaVisionEvenPool", sizeof(GstCudaBufferPoolClass),
      [](gpointer klass, gpointer /*data*/) {
        GST_BUFFER_POOL_CLASS(klass)->set_config = set_even_config;
        GST_BUFFER_POOL_CLASS(klass)->alloc_buffer = allocate_even;
      },
      sizeof(EvenPool), nullptr, {});
  auto* pool = static_cast<GstCudaBufferPool*>(gst_object_ref_sink(g_object_new(type, nullptr)));
  pool->context = share(context).release();
  return &pool->parent;
}

}  // namespace

Ref<GstBufferPool> make_cuda_pool(GstCudaContext* context, GstCaps* caps, guint min_buffers) {
  const GstVideoInfo info = video_info_of(caps);
  const bool odd = info.height % 2 == 1 && info.finfo->h_sub[GST_VIDEO_COMP_U] > 0;
  auto pool = adopt(odd ? new_even_pool(context) : gst_cuda_buffer_pool_new(context));
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, caps, info.size, min_buffers, 0);
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  configure_new_stream(config, context);
  return gst_buffer_pool_set_config(pool.get(), config) ? std::move(pool) : nullptr;
}

}  // namespace cudavision
