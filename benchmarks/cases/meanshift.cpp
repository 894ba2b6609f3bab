// SPDX-License-Identifier: LGPL-2.1-or-later
// The mean shift kernels beside a direct kernel of the definition.
#include "benchmarks/harness/element.h"
#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/meanshift_direct.h"

namespace cudavision::bench {
namespace {

Result run_meanshift(const Bench& bench, const Video& video, int radius) {
  const HostFrame& input = bench.scene.frame(video);
  const double level = input.image().channels[0].sample.max_value() / 255.0;
  const meanshift::Parameters parameters{
      .radius = radius, .sigma_color = 30 * level, .iterations = 5};
  Scratch scratch;
  const HostFrame expected(input.info);
  meanshift::filter(Cpu{}, input.image(), expected.image(), parameters, scratch);

  KernelTimer timer(bench.gpu, input);
  const double ours = timer.median_us([&](const Image& from, const Image& to) {
    meanshift::filter(bench.gpu, from, to, parameters, scratch);
  });
  require_close(timer.output(), expected, 0);
  const double peer = timer.median_us([&](const Image& from, const Image& to) {
    direct_meanshift(bench.gpu, from, to, parameters);
  });
  require_close(timer.output(), expected, 0);
  return {ours, {{"direct", peer}}};
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& variant, const Video& video, int radius = 5) {
    cases.push_back({"meanshift" + variant,
                     [=](const Bench& bench) { return run_meanshift(bench, video, radius); }});
  };
  constexpr GstVideoFormat rgb = GST_VIDEO_FORMAT_RGB;
  add("", {rgb});
  add("-16bit", {.format = GST_VIDEO_FORMAT_GRAY16_LE});
  add("-1080p", {rgb, 1920, 1080});
  add("-720p-argb64", {GST_VIDEO_FORMAT_ARGB64, 1280, 720});
  add("-720p-r10", {rgb, 1280, 720}, 10);
  add("-odd", {rgb, 2731, 1537});
  add("-8k-grey", {GST_VIDEO_FORMAT_GRAY8, 7680, 4320});
  add_element_cases(cases, {.name = "meanshift"});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
