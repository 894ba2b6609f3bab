// SPDX-License-Identifier: LGPL-2.1-or-later
// The bilateral kernels beside NPP's and CV-CUDA's.
#include <nppi_filtering_functions.h>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/cvcuda.h"
#include "benchmarks/peers/npp.h"
#include "kernels/bilateral/bilateral.h"

namespace cudavision::bench {
namespace {

template <class Sample, class... Rest>
NppStatus call_npp(NppStatus (*function)(const Sample*, Rest...), const NppStreamContext& context,
                   const Channel& input, const Channel& output,
                   const bilateral::Parameters& parameters) {
  const NppiSize size{input.width, input.height};
  return function(reinterpret_cast<const Sample*>(input.data), static_cast<int>(input.row_stride),
                  size, {0, 0}, reinterpret_cast<Sample*>(output.data),
                  static_cast<int>(output.row_stride), size, parameters.radius, 1,
                  static_cast<float>(parameters.sigma_color * parameters.sigma_color),
                  static_cast<float>(parameters.sigma_space * parameters.sigma_space),
                  NPP_BORDER_REPLICATE, context);
}

void npp_bilateral(const NppStreamContext& context, const Image& input, const Image& output,
                   const bilateral::Parameters& parameters) {
  const auto call = [&](auto* function) {
    return call_npp(function, context, input.channels[0], output.channels[0], parameters);
  };
  const NppStatus status =
      input.channel_count == 3              ? call(nppiFilterBilateralGaussBorder_8u_C3R_Ctx)
      : input.channels[0].sample.bytes == 1 ? call(nppiFilterBilateralGaussBorder_8u_C1R_Ctx)
                                            : call(nppiFilterBilateralGaussBorder_16u_C1R_Ctx);
  check_npp(status);
}

/// Its window is round, and it gives the channels of a pixel one weight, so its output need only be
/// nearer to ours than the input is.
Peer cvcuda_bilateral(CvCuda& cvcuda, const HostFrame& input, const HostFrame& expected,
                      const bilateral::Parameters& parameters) {
  CvCuda::Timed timed =
      cvcuda.run("bilateral", input,
                 {1.0 * parameters.radius, parameters.sigma_color, parameters.sigma_space});
  HostFrame output(input.info);
  output.bytes = std::move(timed.output);
  if (mean_difference(output, expected) >= mean_difference(input, expected)) {
    throw std::runtime_error("CV-CUDA did not smooth the frame");
  }
  return {input.image().is_rgb() ? "CV-CUDA, round window, one weight a pixel"
                                 : "CV-CUDA, round window",
          timed.us};
}

Result run_bilateral(const Bench& bench, const Video& video, int radius) {
  const HostFrame& input = bench.scene.frame(video);
  const int level = static_cast<int>(input.image().channels[0].sample.max_value() / 255);
  const bilateral::Parameters parameters{
      .sigma_space = radius / 1.5, .sigma_color = 25.0 * level, .radius = radius};
  const HostFrame expected(input.info);
  bilateral::filter(Cpu{}, input.image(), expected.image(), parameters);

  KernelTimer timer(bench.gpu, input);
  const double ours = timer.median_us([&](const Image& from, const Image& to) {
    bilateral::filter(bench.gpu, from, to, parameters);
  });
  require_close(timer.output(), expected, 1);
  const NppStreamContext context = npp_context(bench.gpu);
  const double peer = timer.median_us(
      [&](const Image& from, const Image& to) { npp_bilateral(context, from, to, parameters); });
  // NPP truncates, but must have done the same work.
  require_close(timer.output(), expected, 2 * level);
  Result result{ours, {{"NPP FilterBilateralGaussBorder", peer}}};
  if (bench.cvcuda != nullptr) {
    result.peers.push_back(cvcuda_bilateral(*bench.cvcuda, input, expected, parameters));
  }
  return result;
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& variant, const Video& video, int radius) {
    cases.push_back({"bilateral-" + variant + "r" + std::to_string(radius),
                     [=](const Bench& bench) { return run_bilateral(bench, video, radius); }});
  };
  for (const int radius : {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16, 24, 32}) {
    add("", {}, radius);
  }
  add("rgb-", {.format = GST_VIDEO_FORMAT_RGB}, 4);
  for (const int radius : {2, 4, 7, 12}) {
    add("16bit-", {.format = GST_VIDEO_FORMAT_GRAY16_LE}, radius);
  }
  add("1080p-", {.width = 1920, .height = 1080}, 4);
  add("odd-", {.width = 2731, .height = 1537}, 4);
  add("8k-", {.width = 7680, .height = 4320}, 4);
  add_element_cases(cases, {.name = "bilateral", .tolerance = 1});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
