// SPDX-License-Identifier: LGPL-2.1-or-later
// cudathreshold beside a device copy of the frame.
#include "kernels/threshold/threshold.h"
#include "benchmarks/harness/element.h"
#include "benchmarks/harness/filter.h"

namespace cudavision::bench {
namespace {

Result run_threshold(const Bench& bench, const Video& video, threshold::Method method, int window) {
  threshold::Workspace workspace;
  return run_filter(bench, bench.scene.frame(video),
                    [&](const Executor& executor, const Image& from, const Image& to) {
                      const double level = from.channels[0].sample.max_value() / 255.0;
                      threshold::binarize(executor, from, to,
                                          {method, 127 * level, window, 5 * level}, workspace);
                    });
}

void add_cases(std::vector<Case>& cases) {
  using threshold::Method;
  const auto add_threshold = [&](const std::string& name, const Video& video, Method method,
                                 int window = 1) {
    cases.push_back(
        {name, [=](const Bench& bench) { return run_threshold(bench, video, method, window); }});
  };
  for (const auto& [variant, video] : {std::pair<std::string, Video>{"", {}},
                                       {"-nv12", {.format = GST_VIDEO_FORMAT_NV12}},
                                       {"-16bit", {.format = GST_VIDEO_FORMAT_GRAY16_LE}},
                                       {"-rgb", {.format = GST_VIDEO_FORMAT_RGB}}}) {
    add_threshold("threshold" + variant, video, Method::fixed);
    add_threshold("otsu" + variant, video, Method::otsu);
    add_threshold("adaptive" + variant, video, Method::adaptive, 31);
  }
  add_threshold("threshold-yuy2", {.format = GST_VIDEO_FORMAT_YUY2}, Method::fixed);
  add_threshold("threshold-rgba", {.format = GST_VIDEO_FORMAT_RGBA}, Method::fixed);
  add_threshold("threshold-gbr", {.format = GST_VIDEO_FORMAT_GBR}, Method::fixed);
  add_threshold("threshold-1080p", {.width = 1920, .height = 1080}, Method::fixed);
  add_threshold("threshold-odd", {.width = 2731, .height = 1537}, Method::fixed);
  add_threshold("threshold-8k", {.width = 7680, .height = 4320}, Method::fixed);
  add_threshold("adaptive-255", {}, Method::adaptive, 255);
  add_element_case(cases, {.name = "threshold"});
  add_size_cases(cases, {.name = "threshold", .properties = "method=otsu"});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
