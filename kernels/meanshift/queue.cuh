// SPDX-License-Identifier: LGPL-2.1-or-later
// Keeps warps full while paths end at different times.
#pragma once

#include <cstdint>

#include "kernels/core/launch.cuh"

namespace cudavision::meanshift {

/// Deals a block's items out to its warps, in rounds of one for each lane. An item goes to the lane
/// that it asks for, unless that lane has one for every round: then it fills another's gap.
/// It lives in shared memory. A barrier must follow each step: open(), put(), and then by turns
/// prepare(), deal(), and take() with put().
template <int Capacity>
class LaneQueue {
 public:
  static constexpr int none = -1;

  __device__ void open() {
    if (threadIdx.x == 0) {
      waiting_count_ = 0;
    }
  }

  /// The item waits for the next deal.
  __device__ void put(int item, int lane) {
    waiting_[atomicAdd(&waiting_count_, 1)] = item * warp_size + lane;
  }

  /// Returns how many items wait.
  __device__ int prepare() {
    if (threadIdx.x < warp_size) {
      asked_[threadIdx.x] = 0;
    }
    if (threadIdx.x == 0) {
      spare_count_ = 0;
    }
    return waiting_count_;
  }

  /// `rounds` are enough for the `count` items that wait.
  __device__ void deal(int count, int rounds) {
    open();
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
      const int item = waiting_[i] / warp_size;
      const int lane = waiting_[i] % warp_size;
      if (const int round = atomicAdd(&asked_[lane], 1); round < rounds) {
        dealt_[round][lane] = item;
      } else {
        spare_[atomicAdd(&spare_count_, 1)] = item;
      }
    }
  }

  /// To be called once for each round and lane.
  __device__ int take(int round, int lane) {
    if (round < asked_[lane]) {
      return dealt_[round][lane];
    }
    const int left = atomicAdd(&spare_count_, -1);
    return left > 0 ? spare_[left - 1] : none;
  }

 private:
  int asked_[warp_size];
  int spare_count_;
  int waiting_count_;
  std::uint16_t waiting_[Capacity];
  std::uint16_t dealt_[Capacity / warp_size][warp_size];
  std::uint16_t spare_[Capacity];

  static_assert(Capacity * warp_size <= 1 << 16, "An item and its lane share 16 bits");
};

}  // namespace cudavision::meanshift
