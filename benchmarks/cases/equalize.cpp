// SPDX-License-Identifier: LGPL-2.1-or-later
// cudaequalize beside a device copy of the frame.
#include "kernels/equalize/equalize.h"
#include "benchmarks/harness/element.h"
#include "benchmarks/harness/filter.h"

namespace cudavision::bench {
namespace {

Result run_equalize(const Bench& bench, const Video& video, equalize::Method method) {
  const equalize::Parameters parameters{
      .method = method, .clip_limit = 2, .tiles = 8, .low = 1, .high = 99, .smoothing = 0.9};
  equalize::Equalizer equalizer;
  const auto work = [&](const Executor& executor, const Image& from, const Image& to) {
    equalizer.equalize(executor, from, to, parameters);
  };
  return run_filter(bench, bench.scene.frame(video), work,
                    method == equalize::Method::clahe ? 1 : 0);
}

void add_cases(std::vector<Case>& cases) {
  const auto add_equalize = [&](const std::string& name, const Video& video,
                                equalize::Method method) {
    cases.push_back({name, [=](const Bench& bench) { return run_equalize(bench, video, method); }});
  };
  const Video deep{.format = GST_VIDEO_FORMAT_GRAY16_LE};
  const std::pair<std::string, Video> variants[] = {{"", {}},
                                                    {"-1080p", {.width = 1920, .height = 1080}},
                                                    {"-odd", {.width = 2731, .height = 1537}},
                                                    {"-8k", {.width = 7680, .height = 4320}},
                                                    {"-16bit", deep}};

  using enum equalize::Method;
  for (const auto& [variant, video] : variants) {
    add_equalize("clahe" + variant, video, clahe);
  }
  add_equalize("clahe-nv12", {.format = GST_VIDEO_FORMAT_NV12}, clahe);
  add_equalize("equalize", {}, histogram);
  add_equalize("equalize-rgb", {.format = GST_VIDEO_FORMAT_RGB}, histogram);
  add_equalize("stretch-16bit", deep, stretch);
  add_element_cases(cases, {.name = "equalize", .tolerance = 1});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
