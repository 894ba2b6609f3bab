// SPDX-License-Identifier: LGPL-2.1-or-later
// The median's kernels beside NPP's and CV-CUDA's.
#include "kernels/median/median.h"

#include <nppi_filtering_functions.h>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/filter.h"
#include "benchmarks/peers/cvcuda.h"
#include "benchmarks/peers/npp.h"

namespace cudavision::bench {
namespace {

/// NPP's functions for one format.
template <class Sample>
struct NppMedian {
  decltype(&nppiFilterMedianGetBufferSize_8u_C1R_Ctx) inner_buffer_size;
  NppStatus (*inner)(const Sample*, Npp32s, Sample*, Npp32s, NppiSize, NppiSize, NppiPoint, Npp8u*,
                     NppStreamContext);
  decltype(&nppiFilterMedianBorderGetBufferSize_8u_C1R_Ctx) whole_buffer_size;
  NppStatus (*whole)(const Sample*, Npp32s, NppiSize, NppiPoint, Sample*, Npp32s, NppiSize,
                     NppiSize, NppiPoint, Npp8u*, NppiBorderType, NppStreamContext);

  /// With borders.
  Peer time_whole(const Gpu& gpu, KernelTimer& timer, const HostFrame& expected, int size) const {
    const NppStreamContext context = npp_context(gpu);
    const NppiSize frame{expected.info.width, expected.info.height};
    const int stride = expected.info.stride[0];
    Npp32u bytes = 0;
    check_npp(whole_buffer_size(frame, {size, size}, &bytes, NPP_BORDER_REPLICATE, context));
    const DeviceBytes buffer = allocate_device(bytes);
    const double us = timer.median_us([&](const Image& from, const Image& to) {
      check_npp(whole(sample_at(from, 0), stride, frame, {0, 0}, sample_at(to, 0), stride, frame,
                      {size, size}, {size / 2, size / 2}, buffer.get(), NPP_BORDER_REPLICATE,
                      context));
    });
    require_close(timer.output(), expected, 0);
    return {"NPP FilterMedianBorder", us};
  }

  /// Only the windows that lie inside the frame.
  Peer time_inner(const Gpu& gpu, KernelTimer& timer, const HostFrame& expected, int size) const {
    const NppStreamContext context = npp_context(gpu);
    const int radius = size / 2;
    const NppiSize area{expected.info.width - 2 * radius, expected.info.height - 2 * radius};
    const int stride = expected.info.stride[0];
    Npp32u bytes = 0;
    check_npp(inner_buffer_size(area, {size, size}, &bytes, context));
    const DeviceBytes buffer = allocate_device(bytes);
    const double us = timer.median_us([&](const Image& from, const Image& to) {
      check_npp(inner(sample_at(from, radius), stride, sample_at(to, radius), stride, area,
                      {size, size}, {radius, radius}, buffer.get(), context));
    });
    const HostFrame output = timer.output();
    const Channel theirs = output.image().channels[0];
    const Channel ours = expected.image().channels[0];
    for (int y = radius; y < radius + area.height; ++y) {
      if (!std::equal(theirs.at(radius, y), theirs.at(radius + area.width, y),
                      ours.at(radius, y))) {
        throw std::runtime_error("NPP's medians differ in row " + std::to_string(y));
      }
    }
    return {"NPP FilterMedian, no borders", us};
  }

  [[nodiscard]] std::vector<Peer> time(const Gpu& gpu, KernelTimer& timer,
                                       const HostFrame& expected, int size) const {
    std::vector<Peer> peers{time_inner(gpu, timer, expected, size)};
    if (size <= 5) {
      peers.insert(peers.begin(), time_whole(gpu, timer, expected, size));
    }
    return peers;
  }

  static Sample* sample_at(const Image& image, int x_and_y) {
    return reinterpret_cast<Sample*>(image.channels[0].at(x_and_y, x_and_y));
  }
};

constexpr NppMedian<Npp8u> npp_grey{
    nppiFilterMedianGetBufferSize_8u_C1R_Ctx, nppiFilterMedian_8u_C1R_Ctx,
    nppiFilterMedianBorderGetBufferSize_8u_C1R_Ctx, nppiFilterMedianBorder_8u_C1R_Ctx};
constexpr NppMedian<Npp8u> npp_rgb{
    nppiFilterMedianGetBufferSize_8u_C3R_Ctx, nppiFilterMedian_8u_C3R_Ctx,
    nppiFilterMedianBorderGetBufferSize_8u_C3R_Ctx, nppiFilterMedianBorder_8u_C3R_Ctx};
constexpr NppMedian<Npp16u> npp_deep{
    nppiFilterMedianGetBufferSize_16u_C1R_Ctx, nppiFilterMedian_16u_C1R_Ctx,
    nppiFilterMedianBorderGetBufferSize_16u_C1R_Ctx, nppiFilterMedianBorder_16u_C1R_Ctx};

Result run_median(const Bench& bench, const Video& video, int size) {
  const HostFrame& input = bench.scene.frame(video);
  const HostFrame expected(input.info);
  median::filter(Cpu{}, input.image(), expected.image(), {size});

  KernelTimer timer(bench.gpu, input);
  const double ours = timer.median_us(
      [&](const Image& from, const Image& to) { median::filter(bench.gpu, from, to, {size}); });
  require_close(timer.output(), expected, 0);
  const auto time = [&](const auto& npp) { return npp.time(bench.gpu, timer, expected, size); };
  Result result{ours, video.format == GST_VIDEO_FORMAT_GRAY8 ? time(npp_grey)
                      : video.format == GST_VIDEO_FORMAT_RGB ? time(npp_rgb)
                                                             : time(npp_deep)};
  if (bench.cvcuda != nullptr) {
    CvCuda::Timed timed = bench.cvcuda->run("median", input, {1.0 * size});
    HostFrame output(input.info);
    output.bytes = std::move(timed.output);
    require_close(output, expected, 0);
    result.peers.push_back({"CV-CUDA", timed.us});
  }
  return result;
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& variant, const Video& video, int size) {
    cases.push_back({"median-" + variant + std::to_string(size),
                     [=](const Bench& bench) { return run_median(bench, video, size); }});
  };
  // For what no library does in one call, and sizes at which they would hold up the run.
  const auto add_alone = [&](const std::string& variant, GstVideoFormat format,
                             const median::Parameters& parameters) {
    cases.push_back(
        {"median-" + variant + std::to_string(parameters.size), [=](const Bench& bench) {
           return run_filter(bench, bench.scene.frame({.format = format}),
                             [&](const Executor& executor, const Image& from, const Image& to) {
                               median::filter(executor, from, to, parameters);
                             });
         }});
  };
  for (const int size : {3, 5, 7, 9, 11, 15, 17}) {
    add("", {}, size);
  }
  for (const int size : {23, 31}) {
    add_alone("", GST_VIDEO_FORMAT_GRAY8, {size});
  }
  for (const int size : {3, 5, 7, 15}) {
    add("16bit-", {.format = GST_VIDEO_FORMAT_GRAY16_LE}, size);
  }
  add_alone("16bit-", GST_VIDEO_FORMAT_GRAY16_LE, {31});
  for (const int size : {3, 5, 7}) {
    add("rgb-", {.format = GST_VIDEO_FORMAT_RGB}, size);
    add_alone("nv12-", GST_VIDEO_FORMAT_NV12, {size});
  }
  add_alone("threshold-", GST_VIDEO_FORMAT_GRAY8, {3, 20});
  add("1080p-", {.width = 1920, .height = 1080}, 5);
  add("odd-", {.width = 2731, .height = 1537}, 5);
  add("8k-", {.width = 7680, .height = 4320}, 5);
  add_element_cases(cases, {.name = "median"});
  add_element_case(cases, {.name = "median", .properties = "size=15"}, "-15");
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
