// SPDX-License-Identifier: LGPL-2.1-or-later
// cudathreshold, cudabackground and cudadraw beside a device copy of the frame.
#include <random>

#include "benchmarks/bench.h"
#include "benchmarks/timing.h"
#include "kernels/background/background.h"
#include "kernels/draw/draw.h"
#include "kernels/threshold/threshold.h"

namespace cudavision::bench {
namespace {

/// Times `work(executor, input, output)` on the GPU, and checks it against the CPU.
Result run_filter(const Bench& bench, HostFrame input, const auto& work) {
  HostFrame expected(input.info);
  work(Cpu{}, input.image(), expected.image());
  KernelTimer timer(bench.gpu, input);
  const double ours =
      timer.median_us([&](const Image& from, const Image& to) { work(bench.gpu, from, to); });
  require_close(timer.output(), expected, 0);
  return {ours, "device copy", timer.copy_us(input.info.size)};
}

Result run_threshold(const Bench& bench, const Video& video, threshold::Method method, int window) {
  threshold::Workspace workspace;
  return run_filter(bench, video.frame(bench),
                    [&](const Executor& executor, const Image& from, const Image& to) {
                      const double level = from.channels[0].sample.max_value() / 255.0;
                      threshold::binarize(executor, from, to,
                                          {method, 127 * level, window, 5 * level}, workspace);
                    });
}

/// The scene flickers between `states` brightnesses, and each pixel needs a component for each.
Result run_background(const Bench& bench, int states) {
  std::vector<HostFrame> frames(states, Video{}.frame(bench));
  std::vector<DeviceBytes> uploaded;
  for (HostFrame& frame : frames) {
    for (std::uint8_t& value : frame.bytes) {
      value += 50 * uploaded.size();
    }
    uploaded.push_back(allocate_device(frame.bytes.size()));
    check(cudaMemcpyAsync(uploaded.back().get(), frame.bytes.data(), frame.bytes.size(),
                          cudaMemcpyHostToDevice, bench.gpu.stream),
          "upload a frame");
  }

  const background::Parameters parameters{.history = 500, .variance_threshold = 16};
  background::Model model;
  std::vector<const void*> outputs;
  KernelTimer timer(bench.gpu, frames[0]);
  const double ours = timer.median_us([&](const Image& /*from*/, const Image& to) {
    const Image from = view_of(frames[0].info, uploaded[outputs.size() % states].get());
    model.subtract(bench.gpu, from, to, parameters);
    outputs.push_back(to.channels[0].data);
  });

  // The timer shows the last mask written to its first output.
  while (outputs.back() != outputs.front()) {
    outputs.pop_back();
  }
  HostFrame expected(frames[0].info);
  model.reset();
  for (std::size_t n = 0; n < outputs.size(); ++n) {
    model.subtract(Cpu{}, frames[n % states].image(), expected.image(), parameters);
  }
  require_close(timer.output(), expected, 0);
  return {ours, "device copy", timer.copy_us(frames[0].info.size)};
}

/// The time includes what the host does to lay the overlay out.
Result run_draw(const Bench& bench, const Video& video, int boxes, int largest) {
  draw::Overlay overlay;
  std::mt19937 random(1);
  const auto below = [&](int limit) { return static_cast<double>(random() % limit); };
  for (int id = 1; id <= boxes; ++id) {
    overlay.boxes.push_back(
        {below(video.width), below(video.height), 1 + below(largest), 1 + below(largest), id});
  }
  if (boxes > 0) {
    overlay.counting_lines.push_back({{100, 900, video.width - 100.0, 700}, 1234});
  }
  draw::Painter painter;
  return run_filter(bench, video.frame(bench),
                    [&](const Executor& executor, const Image& from, const Image& to) {
                      painter.paint(executor, from, to, overlay);
                    });
}

/// A grid over the whole frame, with a wave running through it. The time includes the host's part.
Result run_field(const Bench& bench, const Video& video, int step, draw::Quantity quantity) {
  std::vector<draw::FieldPoint> points;
  for (int y = 0; y < video.height; y += step) {
    for (int x = 0; x < video.width; x += step) {
      const double u = 5 * std::sin(y / 300.0);
      const double v = 5 * std::cos(x / 400.0);
      points.push_back({1.0 * x, 1.0 * y, u, v, std::hypot(u, v)});
    }
  }
  draw::Overlay overlay;
  overlay.quantity = quantity;
  overlay.fields.push_back({.count = points.size(),
                            .point = [&](std::size_t index) { return points[index]; },
                            .columns = static_cast<std::size_t>(divide_up(video.width, step)),
                            .step_x = 1.0 * step,
                            .step_y = 1.0 * step});
  draw::SteadyRange range;
  draw::Painter painter;
  return run_filter(bench, video.frame(bench),
                    [&](const Executor& executor, const Image& from, const Image& to) {
                      overlay.range = range.follow(overlay.fields, quantity);
                      painter.paint(executor, from, to, overlay);
                    });
}

}  // namespace

void add_mask_cases(std::vector<Case>& cases) {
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

  for (const int states : {1, 2, 5}) {
    cases.push_back({"background-" + std::to_string(states),
                     [=](const Bench& bench) { return run_background(bench, states); }});
  }

  const auto add_draw = [&](const std::string& variant, GstVideoFormat format, int boxes,
                            int largest) {
    cases.push_back({"draw-" + variant + std::to_string(boxes), [=](const Bench& bench) {
                       return run_draw(bench, {.format = format}, boxes, largest);
                     }});
  };
  add_draw("", GST_VIDEO_FORMAT_NV12, 0, 1);
  add_draw("", GST_VIDEO_FORMAT_NV12, 20, 400);
  add_draw("", GST_VIDEO_FORMAT_NV12, 1000, 100);
  add_draw("", GST_VIDEO_FORMAT_NV12, 100000, 10);
  add_draw("rgba-", GST_VIDEO_FORMAT_RGBA, 20, 400);

  const auto add_field = [&](const std::string& name, int step, draw::Quantity quantity) {
    cases.push_back({name, [=](const Bench& bench) {
                       return run_field(bench, {.format = GST_VIDEO_FORMAT_NV12}, step, quantity);
                     }});
  };
  add_field("draw-arrows", 9, draw::Quantity::arrows);
  add_field("draw-map", 9, draw::Quantity::u);
  add_field("draw-map-coarse", 128, draw::Quantity::u);
}

}  // namespace cudavision::bench
