// SPDX-License-Identifier: LGPL-2.1-or-later
// Chroma and alpha planes that a kernel copies on the side, which saves a launch.
#pragma once

#include <algorithm>

#include "kernels/morphology/lane.cuh"

namespace cudavision::morphology {

class FusedPlaneCopy {
 public:
  /// Takes all of `pending` if it is made of plain copies of words, and otherwise nothing.
  explicit FusedPlaneCopy(Transfers& pending) {
    const std::span<const Transfer> transfers(pending.planes, pending.count);
    if (std::ranges::all_of(transfers, &Transfer::words)) {
      for (const Transfer& plane : transfers) {
        copies_[count_++] = {plane.sources[0].data,
                             plane.data,
                             static_cast<int>(plane.sources[0].row_stride),
                             static_cast<int>(plane.row_stride),
                             plane.row_bytes,
                             plane.rows};
      }
      vectors_ = std::ranges::all_of(transfers, &Transfer::vectors);
      pending.count = 0;
    }
  }

  /// Every thread of a grid whose blocks are one warp wide calls this once.
  __device__ void copy() const {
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
      const Copy& plane = copies_[c];
      const int tasks_across = divide_up(plane.row_bytes, warp_bytes);
      const int tasks = tasks_across * divide_up(plane.rows, batch);
      for (; task < tasks; task += warps) {
        const int x = task % tasks_across * warp_bytes + threadIdx.x * vector_bytes;
        const int top = task / tasks_across * batch;
        const auto lane = [&](std::uint8_t* data, int row_stride) {
          return Lane<1>(data + x, row_stride, plane.row_bytes - x, plane.rows, vectors_);
        };
        Packed<1> rows[batch];
        lane(plane.from, plane.from_stride).load(top, rows);
        lane(plane.to, plane.to_stride).store(top, rows);
      }
      task -= tasks;
    }
  }

 private:
  struct Copy {
    std::uint8_t* from;
    std::uint8_t* to;
    int from_stride;
    int to_stride;
    int row_bytes;
    int rows;
  };

  int count_ = 0;
  bool vectors_ = false;
  Copy copies_[Image::max_channels] = {};
};

}  // namespace cudavision::morphology
