// SPDX-License-Identifier: LGPL-2.1-or-later
// cudathreshold beside a device copy of the frame.
#include "kernels/threshold/threshold.h"
#include "benchmarks/harness/element.h"
#include "benchmarks/harness/filter.h"
#include "benchmarks/harness/region.h"

namespace cudavision::bench {
namespace {

/// The levels of `parameters` are of 8 bits.
Result run_threshold(const Bench& bench, const Video& video, threshold::Parameters parameters) {
  const HostFrame& input = bench.scene.frame(video);
  const double level = input.image().channels[0].sample.max_value() / 255.0;
  parameters.threshold *= level;
  parameters.offset *= level;
  if (parameters.threshold_max) {
    *parameters.threshold_max *= level;
  }
  // A workspace keeps a region's mask for one processor.
  threshold::Workspace workspaces[std::variant_size_v<Executor>];
  return run_filter(
      bench, input, [&](const Executor& executor, const Image& from, const Image& to) {
        threshold::binarize(executor, from, to, parameters, workspaces[executor.index()]);
      });
}

void add_cases(std::vector<Case>& cases) {
  using threshold::Method;
  const auto add_threshold = [&](const std::string& name, const Video& video, Method method,
                                 int window = 1) {
    cases.push_back({name, [=](const Bench& bench) {
                       return run_threshold(bench, video, {method, 127, window, 5});
                     }});
  };
  const auto add_color = [&](const std::string& name, GstVideoFormat format) {
    cases.push_back({name, [=](const Bench& bench) {
                       return run_threshold(
                           bench, {.format = format},
                           {.method = Method::color, .color = {{340, 40}, {0.2, 1}, {0.2, 1}}});
                     }});
  };
  const auto add_region = [&](const std::string& name, Method method) {
    cases.push_back({name, [=](const Bench& bench) {
                       return run_threshold(
                           bench, {},
                           {.method = method,
                            .threshold = 127,
                            .window = 31,
                            .offset = 5,
                            .region = road_in(bench.scene.frame({}).image().size())});
                     }});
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
  cases.push_back({"threshold-band", [](const Bench& bench) {
                     return run_threshold(bench, {}, {.threshold = 60, .threshold_max = 180});
                   }});
  add_color("color-nv12", GST_VIDEO_FORMAT_NV12);
  add_color("color-i420", GST_VIDEO_FORMAT_I420);
  add_color("color-p010", GST_VIDEO_FORMAT_P010_10LE);
  add_color("color-rgb", GST_VIDEO_FORMAT_RGB);
  add_color("color-rgba", GST_VIDEO_FORMAT_RGBA);
  add_region("threshold-region", Method::fixed);
  add_region("otsu-region", Method::otsu);
  add_region("adaptive-region", Method::adaptive);
  add_element_case(cases, {.name = "threshold"});
  add_size_cases(cases, {.name = "threshold", .properties = "method=otsu"});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
