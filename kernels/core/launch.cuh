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

}  // namespace cudavision
