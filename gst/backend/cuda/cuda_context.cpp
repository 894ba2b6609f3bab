// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/backend/cuda_context.h"

#include <algorithm>
#include <string>
#include <utility>

#include "gst/backend/cuda/compat.h"
#include "gst/backend/cuda/cuda_backend.h"

namespace cudavision {
namespace {

Error no_gpu(const std::string& reason) {
  return {Error::Kind::no_gpu, "No usable GPU: " + reason};
}

/// libgstcuda aborts without a driver, and does not say why it fails with one.
void check_device(int device_id) {
  if (!SharedCudaContext::driver_present()) {
    throw no_gpu("the NVIDIA driver (libcuda.so.1) could not be loaded");
  }
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    cudaGetLastError();
    throw no_gpu(cudaGetErrorString(status));
  }
  if (device_id >= count) {
    throw Error(Error::Kind::settings, "There is no GPU with cuda-device-id " +
                                           std::to_string(device_id) + ": the highest is " +
                                           std::to_string(count - 1));
  }
}

}  // namespace

bool SharedCudaContext::driver_present() {
  static const bool present = gst_cuda_load_library();
  return present;
}

bool SharedCudaContext::can_allocate(GstVideoFormat format) {
  return std::ranges::find(cuda_memory_formats, format) != std::end(cuda_memory_formats);
}

std::unique_ptr<Backend> SharedCudaContext::open(int device_id) {
  check_device(device_id);
  gst_cuda_memory_init_once();
  {
    const std::lock_guard lock(mutex_);
    sought_device_ = device_id;
  }
  try {
    // One that the application set, or that an earlier run found.
    if (const auto kept = adopt(gst_element_get_context(element_, GST_CUDA_CONTEXT_TYPE))) {
      set_context(kept.get());
    }
    // Not under the lock: this calls set_context(), and neighbours' handle_query().
    if (!gst_cuda_ensure_element_context(element_, device_id, &context_)) {
      throw no_gpu("could not create a CUDA context; the GPU is out of memory or in exclusive use");
    }
    return make_cuda_backend(context_, element_);
  } catch (...) {
    close();
    throw;
  }
}

void SharedCudaContext::close() {
  const std::lock_guard lock(mutex_);
  sought_device_.reset();
  gst_clear_object(&context_);
}

void SharedCudaContext::set_context(GstContext* context) {
  const std::lock_guard lock(mutex_);
  if (sought_device_) {
    gst_cuda_handle_set_context(element_, context, *sought_device_, &context_);
  }
}

bool SharedCudaContext::handle_query(GstQuery* query) {
  const std::lock_guard lock(mutex_);
  return gst_cuda_handle_context_query(element_, query, context_);
}

}  // namespace cudavision
