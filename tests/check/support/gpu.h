// SPDX-License-Identifier: LGPL-2.1-or-later
// CUDA buffers for tests, and a count of what crosses the bus.
#pragma once

#include <atomic>

#include "gst/backend/cuda/compat.h"
#include "tests/check/support/harness.h"

namespace cudavision::test {

inline constexpr const char* any_cuda_caps = "video/x-raw(memory:CUDAMemory)";

/// Borrowed: the context that the elements under test share.
GstCudaContext* shared_context();

/// On the whole GPU.
std::size_t free_gpu_bytes();

Ref<GstCaps> cuda_caps(const Samples& samples);

/// An active pool, whose memories have a stream where GStreamer has streams.
Ref<GstBufferPool> make_cuda_pool(const Samples& shape, GstCudaContext* context = shared_context());

Ref<GstBuffer> cuda_buffer(const Samples& samples, GstCudaContext* context = shared_context());

/// Counts the plugin's transfers and allocations from its debug log, while it lives.
class TrafficCount {
 public:
  TrafficCount();
  ~TrafficCount();
  TrafficCount(const TrafficCount&) = delete;
  TrafficCount& operator=(const TrafficCount&) = delete;

  std::atomic<int> uploads = 0;
  std::atomic<int> downloads = 0;
  std::atomic<int> allocations = 0;
};

}  // namespace cudavision::test
