// SPDX-License-Identifier: LGPL-2.1-or-later
// cudaequalize beside a device copy of the frame.
#include "kernels/equalize/equalize.h"
#include "benchmarks/harness/case.h"
#include "benchmarks/harness/timing.h"

namespace cudavision::bench {
namespace {

Result run_equalize(const Bench& bench, const Video& shape, equalize::Method method) {
  const equalize::Parameters parameters{
      .method = method, .clip_limit = 2, .tiles = 8, .low = 1, .high = 99, .smoothing = 0.9};
  HostFrame input = shape.frame(bench);
  HostFrame expected(input.info);
  equalize::Equalizer equalizer;
  equalizer.equalize(Cpu{}, input.image(), expected.image(), parameters);

  KernelTimer timer(bench.gpu, input);
  const double ours = timer.median_us([&](const Image& from, const Image& to) {
    equalizer.equalize(bench.gpu, from, to, parameters);
  });
  require_close(timer.output(), std::move(expected), method == equalize::Method::clahe ? 1 : 0);
  return {ours, "device copy", timer.copy_us(input.info.size)};
}

void add_cases(std::vector<Case>& cases) {
  const auto add_equalize = [&](const std::string& name, const Video& shape,
                                equalize::Method method) {
    cases.push_back({name, [=](const Bench& bench) { return run_equalize(bench, shape, method); }});
  };
  const Video deep{.format = GST_VIDEO_FORMAT_GRAY16_LE};
  const std::pair<std::string, Video> variants[] = {{"", {}},
                                                    {"-1080p", {.width = 1920, .height = 1080}},
                                                    {"-odd", {.width = 2731, .height = 1537}},
                                                    {"-8k", {.width = 7680, .height = 4320}},
                                                    {"-16bit", deep}};

  using enum equalize::Method;
  for (const auto& [variant, shape] : variants) {
    add_equalize("clahe" + variant, shape, clahe);
  }
  add_equalize("clahe-nv12", {.format = GST_VIDEO_FORMAT_NV12}, clahe);
  add_equalize("equalize", {}, histogram);
  add_equalize("equalize-rgb", {.format = GST_VIDEO_FORMAT_RGB}, histogram);
  add_equalize("stretch-16bit", deep, stretch);
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
