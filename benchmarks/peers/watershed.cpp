// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/peers/watershed.h"

#include <nppi_filtering_functions.h>
#include <npps_arithmetic_and_logical_operations.h>

#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/npp.h"

namespace cudavision::bench {

Peer npp_watershed(const Gpu& gpu, const HostFrame& mask) {
  const NppiSize size{mask.info.width, mask.info.height};
  const std::size_t pixels = static_cast<std::size_t>(size.width) * size.height;
  std::size_t transform_bytes = 0;
  std::size_t watershed_bytes = 0;
  check_npp(nppiDistanceTransformPBAGetBufferSize(size, &transform_bytes));
  check_npp(nppiSegmentWatershedGetBufferSize_16u_C1R(size, &watershed_bytes));
  const DeviceBytes transform_scratch = allocate_device(transform_bytes);
  const DeviceBytes watershed_scratch = allocate_device(watershed_bytes);
  const DeviceBytes height_bytes = allocate_device(pixels * sizeof(Npp16u));
  const DeviceBytes labels = allocate_device(pixels * sizeof(Npp32u));
  auto* const heights = reinterpret_cast<Npp16u*>(height_bytes.get());
  const int height_stride = size.width * static_cast<int>(sizeof(Npp16u));
  const int label_stride = size.width * static_cast<int>(sizeof(Npp32u));
  const NppStreamContext context = npp_context(gpu);
  const DeviceBytes input = upload(std::as_bytes(std::span(mask.bytes)));
  // A frame takes seconds, so only one is timed.
  const double us = wall_us([&] {
    check_npp(nppiDistanceTransformPBA_8u16u_C1R_Ctx(
        reinterpret_cast<Npp8u*>(input.get()), mask.info.stride[0], 0, 0, nullptr, 0, nullptr, 0,
        nullptr, 0, heights, height_stride, size, transform_scratch.get(), context));
    check_npp(nppsNot_16u_I_Ctx(heights, pixels, context));
    check_npp(nppiSegmentWatershed_16u_C1IR_Ctx(
        heights, height_stride, reinterpret_cast<Npp32u*>(labels.get()), label_stride, nppiNormInf,
        NPP_WATERSHED_SEGMENT_BOUNDARIES_NONE, size, watershed_scratch.get(), context));
    check(cudaStreamSynchronize(gpu.stream), "run NPP's watershed");
  });
  return {"NPP DistanceTransformPBA and SegmentWatershed", us};
}

}  // namespace cudavision::bench
