// SPDX-License-Identifier: LGPL-2.1-or-later
// Chroma and alpha planes that a kernel copies on the side, which saves a launch.
#pragma once

#include <algorithm>

#include "kernels/core/launch.cuh"
#include "kernels/morphology/transfer.h"

namespace cudavision::morphology {

class Cargo {
 public:
  /// Takes all of `pending` if it is made of vectors, and otherwise nothing.
  explicit Cargo(Transfers& pending) {
    const std::span<const Transfer> transfers(pending.planes, pending.count);
    if (std::ranges::all_of(transfers, &Transfer::vectors)) {
      for (const Transfer& plane : transfers) {
        copies_[count_++] = {plane.sources[0].data, plane.data,      plane.sources[0].row_stride,
                             plane.row_stride,      plane.row_bytes, plane.rows};
      }
      pending.count = 0;
    }
  }

  /// Every thread of a grid whose blocks are one warp wide calls this once.
  __device__ void deliver() const {
    constexpr int batch = 4;
    constexpr int warp_bytes = warp_size * vector_bytes;
    if (count_ == 0) {
      return;
    }
    const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const int warps = gridDim.x * gridDim.y * gridDim.z * blockDim.y;
    // The planes' tasks are numbered on, so that different warps start on each.
    int task = block * blockDim.y + threadIdx.y;
    for (int c = 0; c < count_; ++c) {
      const Copy& copy = copies_[c];
      const int tasks_across = divide_up(copy.row_bytes, warp_bytes);
      const int tasks = tasks_across * divide_up(copy.rows, batch);
      for (; task < tasks; task += warps) {
        const int x = task % tasks_across * warp_bytes + threadIdx.x * vector_bytes;
        const int top = task / tasks_across * batch;
        const int rows = x < copy.row_bytes ? copy.rows - top : 0;
        uint4 vectors[batch] = {};
#pragma unroll
        for (int i = 0; i < batch; ++i) {
          if (i < rows) {
            vectors[i] =
                *reinterpret_cast<const uint4*>(copy.from + (top + i) * copy.from_stride + x);
          }
        }
#pragma unroll
        for (int i = 0; i < batch; ++i) {
          if (i < rows) {
            *reinterpret_cast<uint4*>(copy.to + (top + i) * copy.to_stride + x) = vectors[i];
          }
        }
      }
      task -= tasks;
    }
  }

 private:
  struct Copy {
    const std::uint8_t* from;
    std::uint8_t* to;
    std::ptrdiff_t from_stride;
    std::ptrdiff_t to_stride;
    int row_bytes;
    int rows;
  };

  Copy copies_[Image::max_channels] = {};
  int count_ = 0;
};

}  // namespace cudavision::morphology
