// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <cstdint>

#include "kernels/core/launch.cuh"

namespace cudavision::meanshift {

/// Deals a block's items out to its warps, in rounds of one for each lane. An item goes to the lane
/// that it asks for, unless that lane has one for every round: then it fills another's gap.
/// It lives in shared memory. A barrier must follow clearing, putting and taking.
template <int Capacity>
class LaneQueue {
 public:
  static constexpr int none = -1;

  __device__ void clear() {
    if (threadIdx.x < warp_size) {
      asked_[threadIdx.x] = 0;
    }
    if (threadIdx.x == 0) {
      spare_count_ = 0;
    }
  }

  /// `rounds` are enough for all the items.
  __device__ void put(int item, int lane, int rounds) {
    if (const int round = atomicAdd(&asked_[lane], 1); round < rounds) {
      dealt_[round][lane] = item;
    } else {
      spare_[atomicAdd(&spare_count_, 1)] = item;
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
  std::uint16_t dealt_[Capacity / warp_size][warp_size];
  std::uint16_t spare_[Capacity];
};

}  // namespace cudavision::meanshift
