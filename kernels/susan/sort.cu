// SPDX-License-Identifier: LGPL-2.1-or-later
// Sorts corners with CUB's radix sort.
#include <algorithm>
#include <cub/device/device_radix_sort.cuh>

#include "kernels/susan/workspace.h"

namespace cudavision::susan {

const Corner* sort_corners(const Gpu& gpu, Corner* corners, unsigned count, unsigned possible,
                           Workspace& workspace) {
  cub::DoubleBuffer<std::uint64_t> keys(
      &corners->key, workspace.spare_corners.reserve<std::uint64_t>(gpu, possible));
  // Given no storage, CUB only tells how much it needs.
  const auto sort = [&](void* storage, std::size_t bytes, unsigned items) {
    check(cub::DeviceRadixSort::SortKeys(storage, bytes, keys, static_cast<int>(items), 0, 64,
                                         gpu.stream),
          "sort corners");
    return bytes;
  };
  const std::size_t bytes = std::max(sort(nullptr, 0, possible), sort(nullptr, 0, count));
  sort(workspace.sorting.reserve<std::uint8_t>(gpu, bytes), bytes, count);
  return reinterpret_cast<const Corner*>(keys.Current());
}

}  // namespace cudavision::susan
