// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <nppdefs.h>

#include <stdexcept>
#include <string>

#include "kernels/core/cuda.h"
#include "kernels/core/executor.h"

namespace cudavision::bench {

inline NppStreamContext npp_context(const Gpu& gpu) {
  NppStreamContext context{};
  context.hStream = gpu.stream;
  cudaDeviceProp device{};
  check(cudaGetDevice(&context.nCudaDeviceId), "query the GPU");
  check(cudaGetDeviceProperties(&device, context.nCudaDeviceId), "query the GPU");
  check(cudaStreamGetFlags(gpu.stream, &context.nStreamFlags), "query a stream");
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  return context;
}

inline void check_npp(NppStatus status) {
  if (status != NPP_SUCCESS) {
    throw std::runtime_error("NPP failed with status " + std::to_string(status));
  }
}

}  // namespace cudavision::bench
