// SPDX-License-Identifier: LGPL-2.1-or-later
// Copies intensities on the CPU.
#include "kernels/imgproc/samples.h"

#include <algorithm>

#include "kernels/core/parallel.h"
#include "kernels/core/rows.h"

namespace cudavision::imgproc {

Samples copy_intensities(const Cpu& cpu, const Image& image, int depth, Scratch& storage) {
  const DepthChange change(image, depth);
  const int bytes = change.bytes();
  const std::size_t stride = static_cast<std::size_t>(image.width()) * bytes;
  auto* const data = storage.reserve<std::uint8_t>(cpu, stride * image.height());
  parallel_for(image.height(), rows_per_task(image), [&](int begin, int end) {
    std::vector<std::uint16_t> values(image.width());
    for (int y = begin; y < end; ++y) {
      read_intensities(image, y, values);
      if (change.changes()) {
        std::ranges::transform(values, values.begin(),
                               [&](unsigned value) { return change.apply(value); });
      }
      if (bytes == 1) {
        std::ranges::copy(values, data + y * stride);
      } else {
        std::memcpy(data + y * stride, values.data(), stride);
      }
    }
  });
  return {data, static_cast<int>(stride), image.width(), image.height(), bytes};
}

}  // namespace cudavision::imgproc
