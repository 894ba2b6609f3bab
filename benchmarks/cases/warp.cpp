// SPDX-License-Identifier: LGPL-2.1-or-later
// The warp's kernels beside NPP's and CV-CUDA's.
#include <nppi_geometry_transforms.h>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/filter.h"
#include "benchmarks/peers/cvcuda.h"
#include "benchmarks/peers/npp.h"
#include "kernels/core/copy.h"
#include "kernels/warp/layout.h"
#include "kernels/warp/warp.h"

namespace cudavision::bench {
namespace {

using warp::Interpolation;

/// Rectifies a slanted view that fills most of the frame.
warp::Mapping perspective(const Video& video) {
  const auto at = [&](double x, double y) { return Point{x * video.width, y * video.height}; };
  const Size size{video.width, video.height};
  return warp::Layout{.quad = {{at(0.07, 0.03), at(0.95, 0.08), at(0.99, 0.97), at(0.01, 0.92)}}}
      .mapping(size, size);
}

template <class Sample, class... Rest>
NppStatus call_npp(NppStatus (*function)(const Sample*, Rest...), const NppStreamContext& context,
                   const Channel& input, const Channel& output,
                   const warp::Parameters& parameters) {
  double matrix[3][3];
  std::memcpy(matrix, parameters.mapping.last.matrix.data(), sizeof matrix);
  const NppiRect all{0, 0, input.width, input.height};
  const int interpolation = parameters.interpolation == Interpolation::nearest  ? NPPI_INTER_NN
                            : parameters.interpolation == Interpolation::linear ? NPPI_INTER_LINEAR
                                                                                : NPPI_INTER_CUBIC;
  return function(reinterpret_cast<const Sample*>(input.data), {input.width, input.height},
                  static_cast<int>(input.row_stride), all, reinterpret_cast<Sample*>(output.data),
                  static_cast<int>(output.row_stride), all, matrix, interpolation, context);
}

void npp_warp(const NppStreamContext& context, const Image& input, const Image& output,
              const warp::Parameters& parameters) {
  const auto call = [&](auto* function) {
    return call_npp(function, context, input.channels[0], output.channels[0], parameters);
  };
  check_npp(input.channel_count == 4              ? call(nppiWarpPerspective_8u_C4R_Ctx)
            : input.channel_count == 3            ? call(nppiWarpPerspective_8u_C3R_Ctx)
            : input.channels[0].sample.bytes == 1 ? call(nppiWarpPerspective_8u_C1R_Ctx)
                                                  : call(nppiWarpPerspective_16u_C1R_Ctx));
}

/// The peers have other cubics and other rounding, but must have made the same picture.
void require_alike(const HostFrame& theirs, const HostFrame& ours, const std::string& peer) {
  const double levels =
      mean_difference(theirs, ours) * 255 / ours.image().channels[0].sample.max_value();
  if (levels > 1.5) {
    throw std::runtime_error(peer + " is off by a mean of " + std::to_string(levels) + " levels");
  }
}

Result run_perspective(const Bench& bench, const Video& video, Interpolation interpolation) {
  const HostFrame& input = bench.scene.frame(video);
  const warp::Parameters parameters{.mapping = perspective(video), .interpolation = interpolation};
  const HostFrame expected(input.info);
  warp::resample(Cpu{}, input.image(), expected.image(), parameters);

  KernelTimer timer(bench.gpu, input);
  const double ours = timer.median_us(
      [&](const Image& from, const Image& to) { warp::resample(bench.gpu, from, to, parameters); });
  require_close(timer.output(), expected, 1);
  const NppStreamContext context = npp_context(bench.gpu);
  const double npp = timer.median_us(
      [&](const Image& from, const Image& to) { npp_warp(context, from, to, parameters); });
  require_alike(timer.output(), expected, "NPP");
  Result result{ours, {{"NPP WarpPerspective", npp}}};
  if (bench.cvcuda != nullptr && interpolation != Interpolation::nearest) {
    const auto& matrix = parameters.mapping.last.matrix;
    std::vector<double> arguments(matrix.begin(), matrix.end());
    arguments.insert(arguments.begin(), interpolation == Interpolation::cubic ? 1 : 0);
    CvCuda::Timed timed = bench.cvcuda->run("warp", input, arguments);
    HostFrame output(input.info);
    output.bytes = std::move(timed.output);
    require_alike(output, expected, "CV-CUDA");
    result.peers.push_back({"CV-CUDA", timed.us});
  }
  return result;
}

/// Into the top left of a frame like the input.
Result run_shrink(const Bench& bench, Size size) {
  const auto corner_of = [=](Image image) {
    image.channels[0].width = size.width;
    image.channels[0].height = size.height;
    return image;
  };
  const HostFrame& input = bench.scene.frame({});
  const Size whole = input.image().size();
  const warp::Parameters parameters{.mapping = warp::Layout{}.mapping(whole, size),
                                    .replicates = true};
  const HostFrame expected(Video{.width = size.width, .height = size.height}.info());
  warp::resample(Cpu{}, input.image(), expected.image(), parameters);

  KernelTimer timer(bench.gpu, input);
  const auto output = [&] {
    HostFrame corner(expected.info);
    copy_image(Cpu{}, corner_of(timer.output().image()), corner.image());
    return corner;
  };
  const double ours = timer.median_us([&](const Image& from, const Image& to) {
    warp::resample(bench.gpu, from, corner_of(to), parameters);
  });
  require_close(output(), expected, 1);
  const NppStreamContext context = npp_context(bench.gpu);
  const double npp = timer.median_us([&](const Image& from, const Image& to) {
    const auto stride = static_cast<int>(from.channels[0].row_stride);
    check_npp(nppiResize_8u_C1R_Ctx(from.channels[0].data, stride, {whole.width, whole.height},
                                    {0, 0, whole.width, whole.height}, to.channels[0].data, stride,
                                    {size.width, size.height}, {0, 0, size.width, size.height},
                                    NPPI_INTER_SUPER, context));
  });
  require_alike(output(), expected, "NPP");
  return {ours, {{"NPP Resize, supersampling", npp}}};
}

void add_cases(std::vector<Case>& cases) {
  const std::pair<std::string, Video> variants[] = {
      {"", {}},
      {"-1080p", {.width = 1920, .height = 1080}},
      {"-odd", {.width = 2731, .height = 1537}},
      {"-8k", {.width = 7680, .height = 4320}},
      {"-16bit", {.format = GST_VIDEO_FORMAT_GRAY16_LE}},
      {"-rgb", {.format = GST_VIDEO_FORMAT_RGB}},
      {"-rgba", {.format = GST_VIDEO_FORMAT_RGBA}}};
  const auto add_perspective = [&](const std::string& name, Video video, Interpolation kind) {
    cases.push_back(
        {name, [=](const Bench& bench) { return run_perspective(bench, video, kind); }});
  };
  for (const auto& [variant, video] : variants) {
    add_perspective("warp-linear" + variant, video, Interpolation::linear);
    add_perspective("warp-cubic" + variant, video, Interpolation::cubic);
  }
  add_perspective("warp-nearest", {}, Interpolation::nearest);

  for (const Size size : {Size{2560, 1440}, {1920, 1080}, {1280, 720}, {640, 360}, {224, 224}}) {
    cases.push_back({"warp-shrink-" + std::to_string(size.height),
                     [=](const Bench& bench) { return run_shrink(bench, size); }});
  }

  const auto add_layout = [&](const char* name, Video video, const warp::Layout& layout) {
    const Size size{video.width, video.height};
    cases.push_back(
        {name, [=](const Bench& bench) {
           const auto work = [&](const Executor& executor, const Image& from, const Image& to) {
             warp::resample(executor, from, to, {.mapping = layout.mapping(size, size)});
           };
           return run_filter(bench, bench.scene.frame(video), work, 1);
         }});
  };
  add_layout("warp-lens", {}, {.camera = {3000, 3000, 1900, 1100}, .distortion = {-0.3, 0.1}});
  add_layout("warp-turn-45", {}, {.degrees = 45});
  add_layout("warp-turn-90", {.width = 2880, .height = 2880}, {.degrees = 90});
  add_layout("warp-ground", {}, {.quad = {{{{1500, 300}, {2300, 300}, {3839, 2159}, {0, 2159}}}}});
  add_layout("warp-nv12", {.format = GST_VIDEO_FORMAT_NV12}, {.degrees = 3});
  add_layout("warp-yuy2", {.format = GST_VIDEO_FORMAT_YUY2}, {.degrees = 3});
  add_element_cases(cases, {.name = "warp", .properties = "rotate=3", .tolerance = 1});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
