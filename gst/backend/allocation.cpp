// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/backend/allocation.h"

#include <gst/video/gstvideopool.h>

#include "gst/video/caps.h"

namespace cudavision {
namespace {

struct PoolLimits {
  guint size = 0;
  guint min_buffers = 0;
  guint max_buffers = 0;
};

PoolLimits limits_of(GstBufferPool* pool) {
  PoolLimits limits;
  gst_buffer_pool_config_get_params(adopt(gst_buffer_pool_get_config(pool)).get(), nullptr,
                                    &limits.size, &limits.min_buffers, &limits.max_buffers);
  return limits;
}

bool start_downstream_pool(GstBufferPool* pool, GstQuery* query, GstCaps* caps,
                           const PoolLimits& limits) {
  const auto size = std::max<guint>(limits.size, video_info_of(caps).size);
  GstStructure* config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, size, limits.min_buffers, limits.max_buffers);
  if (gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr)) {
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  }
  return gst_buffer_pool_set_config(pool, config) && gst_buffer_pool_set_active(pool, TRUE);
}

}  // namespace

Ref<GstBufferPool> make_system_pool(GstCaps* caps, GstAllocator* allocator, guint min_buffers) {
  auto pool = adopt(gst_video_buffer_pool_new());
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, caps, video_info_of(caps).size, min_buffers, 0);
  if (allocator != nullptr) {
    gst_buffer_pool_config_set_allocator(config, allocator, nullptr);
  }
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (!gst_buffer_pool_set_config(pool.get(), config)) {
    throw Error(Error::Kind::library, "Could not configure a buffer pool");
  }
  return pool;
}

Ref<GstBuffer> allocate_frame(GstAllocator* allocator, std::size_t size) {
  auto buffer = adopt(gst_buffer_new_allocate(allocator, size, nullptr));
  if (!buffer) {
    throw Error(Error::Kind::out_of_memory,
                "Could not allocate a frame of " + std::to_string(size) + " bytes: out of memory");
  }
  return buffer;
}

bool is_scarce(GstBuffer* buffer) {
  if (buffer->pool != nullptr) {
    return limits_of(buffer->pool).max_buffers > 0;
  }
  return gst_buffer_n_memory(buffer) > 0 &&
         gst_memory_is_type(gst_buffer_peek_memory(buffer, 0), "gst.cuda.memory");
}

void propose_input_pool(GstQuery* query, Backend& backend, guint held) {
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  GstCaps* caps = nullptr;
  gboolean wants_pool = FALSE;
  gst_query_parse_allocation(query, &caps, &wants_pool);
  if (caps == nullptr || !gst_caps_is_fixed(caps)) {
    return;
  }

  // videocrop has no other way to crop such frames.
  if (has_cuda_feature(caps)) {
    gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, nullptr);
  }

  const Ref<GstBufferPool> pool = backend.make_pool(caps, held);
  const PoolLimits limits = limits_of(pool.get());
  gst_query_add_allocation_pool(query, wants_pool ? pool.get() : nullptr, limits.size,
                                limits.min_buffers, limits.max_buffers);

  // Decoders put the query's allocator in place of the pool's, so it is offered in both ways.
  const auto config = adopt(gst_buffer_pool_get_config(pool.get()));
  GstAllocator* allocator = nullptr;
  if (gst_buffer_pool_config_get_allocator(config.get(), &allocator, nullptr) &&
      allocator != nullptr) {
    GstAllocationParams params;
    gst_allocation_params_init(&params);
    gst_query_add_allocation_param(query, allocator, &params);
  }
}

void decide_output_pool(GstQuery* query, Backend& backend, bool cpu_writes) {
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);

  PoolLimits wanted;
  const bool has_offer = gst_query_get_n_allocation_pools(query) > 0;
  if (has_offer) {
    GstBufferPool* offered = nullptr;
    gst_query_parse_nth_allocation_pool(query, 0, &offered, &wanted.size, &wanted.min_buffers,
                                        &wanted.max_buffers);
    const auto pool = adopt(offered);
    // An active pool is the last one offered again, which GstBaseTransform is about to stop.
    if (pool && cpu_writes && !gst_buffer_pool_is_active(offered) &&
        start_downstream_pool(offered, query, caps, wanted)) {
      return;
    }
  }

  const Ref<GstBufferPool> pool = backend.make_pool(caps, wanted.min_buffers);
  if (!gst_buffer_pool_set_active(pool.get(), TRUE)) {
    throw backend.no_buffer_error();
  }
  const guint size = limits_of(pool.get()).size;
  if (has_offer) {
    gst_query_set_nth_allocation_pool(query, 0, pool.get(), size, wanted.min_buffers, 0);
  } else {
    gst_query_add_allocation_pool(query, pool.get(), size, 0, 0);
  }
}

}  // namespace cudavision
