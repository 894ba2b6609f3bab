// SPDX-License-Identifier: LGPL-2.1-or-later
// The Gaussian's kernels beside NPP's and CV-CUDA's.
#include <nppi_filtering_functions.h>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/filter.h"
#include "benchmarks/peers/cvcuda.h"
#include "benchmarks/peers/npp.h"
#include "kernels/gaussian/pass.h"

namespace cudavision::bench {
namespace {

/// The peers round or truncate after each axis.
constexpr int peer_tolerance = 2;

std::vector<float> taps_for(double sigma) {
  const std::vector<double> weights = gaussian::weights_for(sigma, 1);
  std::vector<float> taps(weights.rbegin(), weights.rend());
  taps.insert(taps.end(), weights.begin() + 1, weights.end());
  return taps;
}

/// NPP's functions for one format.
template <class Sample>
struct NppGaussian {
  template <class... Rest>
  using Function = NppStatus (*)(const Sample*, int, NppiSize, NppiPoint, Sample*, int, NppiSize,
                                 Rest...);
  using Line = Function<const Npp32f*, Npp32s, Npp32s, NppiBorderType, NppStreamContext>;

  Function<int, const Npp32f*, NppiBorderType, NppStreamContext> both;
  Line rows;
  Line columns;

  [[nodiscard]] std::vector<Peer> time(const Gpu& gpu, KernelTimer& timer,
                                       const HostFrame& expected, double sigma) const {
    const NppStreamContext context = npp_context(gpu);
    const std::vector<float> taps = taps_for(sigma);
    const auto count = static_cast<int>(taps.size());
    const DeviceBytes uploaded = upload(std::as_bytes(std::span(taps)));
    const auto* const weights = reinterpret_cast<const Npp32f*>(uploaded.get());
    const DeviceBytes between = allocate_device(expected.info.size);
    const auto call = [&](auto* function, std::uint8_t* from, std::uint8_t* to, auto... rest) {
      const NppiSize frame{expected.info.width, expected.info.height};
      const int stride = expected.info.stride[0];
      check_npp(function(reinterpret_cast<Sample*>(from), stride, frame, {0, 0},
                         reinterpret_cast<Sample*>(to), stride, frame, rest...,
                         NPP_BORDER_REPLICATE, context));
    };
    std::vector<Peer> peers;
    const auto add_peer = [&](const char* name, const KernelTimer::Work& work) {
      peers.push_back({name, timer.median_us(work)});
      require_close(timer.output(), expected, peer_tolerance);
    };
    constexpr int max_advanced_taps = 15;
    if (count <= max_advanced_taps) {
      add_peer("NPP FilterGaussAdvancedBorder", [&](const Image& from, const Image& to) {
        call(both, from.channels[0].data, to.channels[0].data, count, weights);
      });
    }
    add_peer("NPP rows, then columns", [&](const Image& from, const Image& to) {
      call(rows, from.channels[0].data, between.get(), weights, count, count / 2);
      call(columns, between.get(), to.channels[0].data, weights, count, count / 2);
    });
    return peers;
  }
};

constexpr NppGaussian<Npp8u> npp_grey{nppiFilterGaussAdvancedBorder_8u_C1R_Ctx,
                                      nppiFilterRowBorder32f_8u_C1R_Ctx,
                                      nppiFilterColumnBorder32f_8u_C1R_Ctx};
constexpr NppGaussian<Npp8u> npp_rgb{nppiFilterGaussAdvancedBorder_8u_C3R_Ctx,
                                     nppiFilterRowBorder32f_8u_C3R_Ctx,
                                     nppiFilterColumnBorder32f_8u_C3R_Ctx};
constexpr NppGaussian<Npp16u> npp_deep{nppiFilterGaussAdvancedBorder_16u_C1R_Ctx,
                                       nppiFilterRowBorder32f_16u_C1R_Ctx,
                                       nppiFilterColumnBorder32f_16u_C1R_Ctx};

Result run_gaussian(const Bench& bench, const Video& video, double sigma) {
  const HostFrame& input = bench.scene.frame(video);
  const HostFrame expected(input.info);
  gaussian::Workspace workspace;
  gaussian::filter(Cpu{}, input.image(), expected.image(), {sigma}, workspace);

  KernelTimer timer(bench.gpu, input);
  const double ours = timer.median_us([&](const Image& from, const Image& to) {
    gaussian::filter(bench.gpu, from, to, {sigma}, workspace);
  });
  require_close(timer.output(), expected, 1);
  const auto time = [&](const auto& npp) { return npp.time(bench.gpu, timer, expected, sigma); };
  Result result{ours, video.format == GST_VIDEO_FORMAT_GRAY8 ? time(npp_grey)
                      : video.format == GST_VIDEO_FORMAT_RGB ? time(npp_rgb)
                                                             : time(npp_deep)};
  if (bench.cvcuda != nullptr) {
    CvCuda::Timed timed =
        bench.cvcuda->run("gaussian", input, {1.0 * gaussian::radius_for(sigma, 1), sigma});
    HostFrame output(input.info);
    output.bytes = std::move(timed.output);
    require_close(output, expected, peer_tolerance);
    result.peers.push_back({"CV-CUDA rows, then columns", timed.us});
  }
  return result;
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& variant, const Video& video, int sigma) {
    cases.push_back({"gaussian-" + variant + std::to_string(sigma),
                     [=](const Bench& bench) { return run_gaussian(bench, video, sigma); }});
  };
  // For what no library does in one call.
  const auto add_alone = [&](const std::string& variant, GstVideoFormat format, int sigma,
                             double sharpen = 0) {
    cases.push_back({"gaussian-" + variant + std::to_string(sigma), [=](const Bench& bench) {
                       gaussian::Workspace workspace;
                       const auto work = [&](const Executor& executor, const Image& from,
                                             const Image& to) {
                         gaussian::filter(executor, from, to, {1.0 * sigma, sharpen}, workspace);
                       };
                       return run_filter(bench, bench.scene.frame({.format = format}), work, 1);
                     }});
  };
  for (const int sigma : {1, 2, 3, 5, 10, 11, 20, 64}) {
    add("", {}, sigma);
  }
  for (const int sigma : {1, 3, 10, 64}) {
    add("16bit-", {.format = GST_VIDEO_FORMAT_GRAY16_LE}, sigma);
    add("rgb-", {.format = GST_VIDEO_FORMAT_RGB}, sigma);
    add_alone("nv12-", GST_VIDEO_FORMAT_NV12, sigma);
  }
  add_alone("sharpen-", GST_VIDEO_FORMAT_GRAY8, 1, 1);
  add_alone("sharpen-nv12-", GST_VIDEO_FORMAT_NV12, 1, 1);
  add_alone("sharpen-rgb-", GST_VIDEO_FORMAT_RGB, 1, 1);
  add("1080p-", {.width = 1920, .height = 1080}, 3);
  add("odd-", {.width = 2731, .height = 1537}, 3);
  add("8k-", {.width = 7680, .height = 4320}, 3);
  add_element_cases(cases, {.name = "gaussian", .tolerance = 1});
  add_element_case(cases, {.name = "gaussian", .properties = "sigma=10", .tolerance = 1}, "-10");
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
