// SPDX-License-Identifier: LGPL-2.1-or-later
// Finds out what the current GPU offers.
#include "kernels/core/executor.h"

#include <string>

#include "kernels/core/cuda.h"

namespace cudavision {
namespace {

// Loading any kernel shows whether the build holds code for this device.
__global__ void probe() {}

int attribute(cudaDeviceAttr name, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, name, device), "query the GPU");
  return value;
}

}  // namespace

Gpu current_gpu(cudaStream_t stream) {
  int device = 0;
  check(cudaGetDevice(&device), "query the GPU");

  cudaFuncAttributes unused{};
  if (const cudaError_t status = cudaFuncGetAttributes(&unused, probe); status != cudaSuccess) {
    cudaGetLastError();
    throw Error(Error::Kind::no_gpu,
                "GPU " + std::to_string(device) + " (compute capability " +
                    std::to_string(attribute(cudaDevAttrComputeCapabilityMajor, device)) + "." +
                    std::to_string(attribute(cudaDevAttrComputeCapabilityMinor, device)) +
                    ") cannot run this build's kernels: " + cudaGetErrorString(status));
  }
  return {stream, attribute(cudaDevAttrMultiProcessorCount, device),
          static_cast<std::size_t>(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device))};
}

}  // namespace cudavision
