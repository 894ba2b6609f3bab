// SPDX-License-Identifier: LGPL-2.1-or-later
// Error checks and owning handles for the CUDA runtime. A handle must be made and destroyed with
// its context current.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "kernels/core/allocation_log.h"
#include "kernels/core/error.h"

namespace cudavision {

/// Throws unless `status` is success. `action` completes "Could not ...".
inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) {
    return;
  }
  cudaGetLastError();  // Otherwise the next launch would report it again.
  throw Error(
      status == cudaErrorMemoryAllocation ? Error::Kind::out_of_memory : Error::Kind::library,
      std::string("Could not ") + action + ": " + cudaGetErrorString(status));
}

template <auto Release>
struct CudaRelease {
  void operator()(auto* handle) const {
    // This fails only in a context that has failed already, which its owner reports.
    if (Release(handle) != cudaSuccess) {
      cudaGetLastError();
    }
  }
};

using Stream = std::unique_ptr<CUstream_st, CudaRelease<cudaStreamDestroy>>;
using Event = std::unique_ptr<CUevent_st, CudaRelease<cudaEventDestroy>>;
using DeviceBytes = std::unique_ptr<std::uint8_t, CudaRelease<cudaFree>>;
using PinnedBytes = std::unique_ptr<std::uint8_t, CudaRelease<cudaFreeHost>>;

/// A stream that does not synchronise with the default stream.
inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a CUDA stream");
  return Stream(stream);
}

inline Event make_event(unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "create a CUDA event");
  return Event(event);
}

inline DeviceBytes allocate_device(std::size_t size) {
  log_allocation("device", size);
  void* bytes = nullptr;
  check(cudaMalloc(&bytes, size),
        ("allocate " + std::to_string(size) + " bytes of GPU memory").c_str());
  return DeviceBytes(static_cast<std::uint8_t*>(bytes));
}

inline PinnedBytes allocate_pinned(std::size_t size) {
  log_allocation("pinned", size);
  void* bytes = nullptr;
  check(cudaMallocHost(&bytes, size),
        ("allocate " + std::to_string(size) + " bytes of pinned memory").c_str());
  return PinnedBytes(static_cast<std::uint8_t*>(bytes));
}

inline void record(const Event& event, cudaStream_t stream) {
  check(cudaEventRecord(event.get(), stream), "record a CUDA event");
}

/// Makes later work on `stream` wait for `event`. Does not block the caller.
inline void wait_for(const Event& event, cudaStream_t stream) {
  check(cudaStreamWaitEvent(stream, event.get()), "order CUDA streams");
}

}  // namespace cudavision
