// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/gpu.h"

#include <string_view>

#include "kernels/core/cuda.h"

namespace cudavision::test {
namespace {

constexpr const char* category_name = "cudavisionmemory";

void count_line(GstDebugCategory* category, GstDebugLevel /*level*/, const gchar* /*file*/,
                const gchar* /*function*/, gint /*line*/, GObject* /*object*/,
                GstDebugMessage* message, gpointer data) {
  if (!g_str_equal(gst_debug_category_get_name(category), category_name)) {
    return;
  }
  auto& count = *static_cast<TrafficCount*>(data);
  const std::string_view text = gst_debug_message_get(message);
  count.uploads += text.starts_with("upload") ? 1 : 0;
  count.downloads += text.starts_with("download") ? 1 : 0;
  count.allocations += text.starts_with("allocate") ? 1 : 0;
}

}  // namespace

GstCudaContext* shared_context() {
  return GST_CUDA_CONTEXT(g_value_get_object(gst_structure_get_value(
      gst_context_get_structure(target().context.get()), GST_CUDA_CONTEXT_TYPE)));
}

std::size_t free_gpu_bytes() {
  const ContextScope scope(shared_context());
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "query GPU memory");
  return free;
}

Ref<GstCaps> cuda_caps(const Samples& samples) {
  Ref<GstCaps> caps = samples.caps();
  gst_caps_set_features_simple(caps.get(),
                               gst_caps_features_new_single(GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY));
  return caps;
}

Ref<GstBufferPool> make_cuda_pool(const Samples& shape, GstCudaContext* context) {
  auto pool = adopt(gst_cuda_buffer_pool_new(context));
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, cuda_caps(shape).get(), shape.info.size, 0, 0);
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  configure_new_stream(config, context);
  fail_unless(gst_buffer_pool_set_config(pool.get(), config));
  fail_unless(gst_buffer_pool_set_active(pool.get(), TRUE));
  return pool;
}

Ref<GstBuffer> cuda_buffer(const Samples& samples, GstCudaContext* context) {
  const Ref<GstBufferPool> pool = make_cuda_pool(samples, context);
  Ref<GstBuffer> buffer = acquire(pool.get());
  write_samples(samples, buffer.get());
  gst_buffer_pool_set_active(pool.get(), FALSE);
  return buffer;
}

TrafficCount::TrafficCount() {
  gst_debug_remove_log_function(gst_debug_log_default);
  gst_debug_add_log_function(count_line, this, nullptr);
  gst_debug_set_threshold_for_name(category_name, GST_LEVEL_LOG);
}

TrafficCount::~TrafficCount() {
  gst_debug_unset_threshold_for_name(category_name);
  gst_debug_remove_log_function(count_line);
  gst_debug_add_log_function(gst_debug_log_default, nullptr, nullptr);
}

}  // namespace cudavision::test
