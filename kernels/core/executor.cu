// SPDX-License-Identifier: LGPL-2.1-or-later
// Finds out what the current GPU offers.
#include "kernels/core/executor.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>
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

struct Limits {
  int shared_bytes;
  int multiprocessors;
  /// About a tenth of a second on the slowest multiprocessor that is supported.
  std::int64_t work_per_multiprocessor = std::int64_t{1} << 33;
};

/// Those of a smaller GPU, if the environment imposes any.
Limits imposed_on(Limits own) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the plugin never changes the environment.
  const char* const text = std::getenv("CUDAVISION_GPU_LIMITS");
  if (text == nullptr || *text == '\0') {
    return own;
  }
  constexpr int fewest_kib = 64;
  std::istringstream numbers(text);
  int kib = 0;
  Limits imposed = own;
  numbers >> kib >> imposed.multiprocessors;
  if (!numbers.eof()) {
    numbers >> imposed.work_per_multiprocessor;
  }
  if (numbers.fail() || !numbers.eof() || kib < fewest_kib || imposed.multiprocessors < 1 ||
      imposed.work_per_multiprocessor < 1) {
    throw Error(Error::Kind::settings,
                "CUDAVISION_GPU_LIMITS must be the KiB of shared memory, from 64, and the number "
                "of multiprocessors, such as \"64 40\"");
  }
  return {std::min(kib, own.shared_bytes / 1024) * 1024,
          std::min(imposed.multiprocessors, own.multiprocessors), imposed.work_per_multiprocessor};
}

}  // namespace

Gpu current_gpu(cudaStream_t stream) {
  int device = 0;
  check(cudaGetDevice(&device), "query the GPU");

  cudaFuncAttributes compiled{};
  if (const cudaError_t status = cudaFuncGetAttributes(&compiled, probe); status != cudaSuccess) {
    cudaGetLastError();
    throw Error(Error::Kind::no_gpu,
                "GPU " + std::to_string(device) + " (compute capability " +
                    std::to_string(attribute(cudaDevAttrComputeCapabilityMajor, device)) + "." +
                    std::to_string(attribute(cudaDevAttrComputeCapabilityMinor, device)) +
                    ") cannot run this build's kernels: " + cudaGetErrorString(status));
  }
  const Limits limits = imposed_on({attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
                                    attribute(cudaDevAttrMultiProcessorCount, device)});
  // A kernel that was compiled for an older GPU does not wait in a chain, even on a newer one.
  const bool can_chain = compiled.ptxVersion >= 90;
  return {stream, limits.multiprocessors, static_cast<std::size_t>(limits.shared_bytes),
          static_cast<double>(limits.work_per_multiprocessor) * limits.multiprocessors, can_chain};
}

}  // namespace cudavision
