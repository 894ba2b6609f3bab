// SPDX-License-Identifier: LGPL-2.1-or-later
// Launches kernels on an executor's stream, and checks that they started.
#pragma once

#include "kernels/core/cuda.h"
#include "kernels/core/executor.h"

namespace cudavision {

inline constexpr int warp_size = 32;
inline constexpr unsigned whole_warp = 0xFFFFFFFFU;

struct LaunchShape {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
};

template <class... Parameters, class... Arguments>
void launch(const Gpu& gpu, void (*kernel)(Parameters...), const LaunchShape& shape,
            const Arguments&... arguments) {
  constexpr std::size_t shared_bytes_without_opt_in = 48 * 1024;
  if (shape.shared_bytes > shared_bytes_without_opt_in) {
    // Always the device's limit: elements that share a context share this attribute.
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(gpu.shared_bytes_per_block)),
          "reserve shared memory");
  }
  kernel<<<shape.grid, shape.block, shape.shared_bytes, gpu.stream>>>(arguments...);
  check(cudaGetLastError(), "launch a kernel");
}

/// Comes before any use of global memory in a kernel that launch_chained() starts.
__device__ inline void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

/// For a run of short kernels. From Hopper on, each is set up while the one before it finishes:
/// CUDA's programmatic dependent launch.
template <class... Parameters>
void launch_chained(const Gpu& gpu, void (*kernel)(Parameters...), dim3 grid, dim3 block,
                    const Parameters&... arguments) {
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid, block, 0, gpu.stream, &overlap, gpu.can_chain ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

}  // namespace cudavision
