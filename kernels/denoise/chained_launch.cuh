// SPDX-License-Identifier: LGPL-2.1-or-later
// A frame takes some thirty kernels, many of them short. From Hopper on, each can be set up while
// the one before finishes: CUDA's programmatic dependent launch.
#pragma once

#include "kernels/core/launch.cuh"

namespace cudavision::denoise {

/// The first thing that every thread of a chained kernel does.
__device__ inline void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

template <class... Parameters>
void launch_chained(const Gpu& gpu, void (*kernel)(Parameters...), dim3 grid, dim3 block,
                    const Parameters&... arguments) {
  // A kernel that was compiled for an older GPU does not wait, even on a newer one.
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, kernel), "launch a kernel");
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid,       block,    0,
                                  gpu.stream, &overlap, compiled.ptxVersion >= 90 ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

}  // namespace cudavision::denoise
