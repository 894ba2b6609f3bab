// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/peers/cub_histogram.h"

#include <cub/device/device_histogram.cuh>

namespace cudavision::bench {
namespace {

template <class Sample>
void count_samples(const Gpu& gpu, const Channel& plane, int bins, std::uint32_t* counts,
                   Scratch& scratch) {
  // Rows with no padding go as one, so that CUB has no partial tiles at their ends.
  const bool joined = plane.row_stride == plane.width * plane.pixel_stride;
  const int width = joined ? plane.width * plane.height : plane.width;
  const int height = joined ? 1 : plane.height;
  const std::size_t stride = joined ? width * sizeof(Sample) : plane.row_stride;
  std::size_t size = 0;
  const auto call = [&](void* temporary) {
    check(cub::DeviceHistogram::HistogramEven(
              temporary, size, reinterpret_cast<const Sample*>(plane.data), counts, bins + 1, 0,
              1 << plane.sample.depth, width, height, stride, gpu.stream),
          "run CUB's HistogramEven");
  };
  call(nullptr);
  call(scratch.reserve<std::uint8_t>(gpu, size));
}

}  // namespace

void cub_histogram(const Gpu& gpu, const Channel& plane, int bins, std::uint32_t* counts,
                   Scratch& scratch) {
  const auto count =
      plane.sample.bytes == 1 ? count_samples<std::uint8_t> : count_samples<std::uint16_t>;
  count(gpu, plane, bins, counts, scratch);
}

}  // namespace cudavision::bench
