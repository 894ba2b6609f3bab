// SPDX-License-Identifier: LGPL-2.1-or-later
// cudatracker on 1080p video that moves, from a frame to its table in host memory.
#include <algorithm>
#include <cmath>
#include <random>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/timing.h"
#include "kernels/tracker/tracker.h"

namespace cudavision::bench {
namespace {

constexpr int width = 1920;
constexpr int height = 1080;
constexpr int checked_frames = 4;
constexpr std::size_t replayed_boxes = 8;

/// With enough noise that the boxes learn.
constexpr Motion moving{.speed = 5, .noise = 1.0 / 16};
/// So much that the template matches loosely, as on people, and the filter compares sizes.
constexpr Motion noisy{.speed = 5, .noise = 1.0 / 4};
/// Noise alone, so that each box is sought as widely as it ever is.
constexpr Motion gone{.speed = 5, .noise = 1};
/// More than the picture moves.
constexpr int margin = 110;

struct Work {
  int boxes = 100;
  int side = 64;
  Motion motion = moving;
  GstVideoFormat format = GST_VIDEO_FORMAT_NV12;
  tracker::Method method = tracker::Method::dcf;
};

std::vector<Box> boxes_of(const Work& work) {
  std::mt19937 random(1);
  const auto position = [&](int extent) {
    const int gap = std::min(margin, (extent - work.side) / 2);
    return static_cast<double>(gap + random() % (extent - work.side - 2 * gap + 1));
  };
  const double side = work.side;
  std::vector<Box> boxes(work.boxes);
  std::ranges::generate(boxes, [&] { return Box{position(width), position(height), side, side}; });
  return boxes;
}

Result run_kernels(const Bench& bench, const Work& work) {
  const Video video{work.format, width, height};
  const Clip& clip = bench.scene.clip(video, work.motion);
  const HostFrame first = shifted(bench.scene.frame(video), clip.shifts.back());
  const std::vector<Box> boxes = boxes_of(work);

  tracker::Tracker on_gpu;
  const DeviceBytes uploaded = upload(std::as_bytes(std::span(first.bytes)));
  on_gpu.start(bench.gpu, view_of(first.info, uploaded.get()), boxes, work.method);
  std::vector<std::vector<tracker::Observation>> seen;
  KernelTimer timer(bench.gpu, clip.frames);
  const double ours = timer.median_us([&](const Image& from, const Image& /*to*/) {
    seen.push_back(on_gpu.follow(bench.gpu, from, {}));
  });

  // Gives the time of the last frame.
  const auto replay_on_cpu = [&](std::size_t box_count, std::size_t frames) {
    tracker::Tracker on_cpu;
    on_cpu.start(Cpu{}, first.image(), std::span(boxes).first(box_count), work.method);
    double time = 0;
    for (std::size_t n = 0; n < frames; ++n) {
      std::vector<tracker::Observation> expected;
      const Image frame = clip.frames[n % clip.frames.size()].image();
      time = wall_us([&] { expected = on_cpu.follow(Cpu{}, frame, {}); });
      if (!std::equal(expected.begin(), expected.end(), seen[n].begin())) {
        throw std::runtime_error("The boxes differ from the CPU's");
      }
    }
    return time;
  };
  // No box affects another, so a few can be checked through all the frames.
  replay_on_cpu(std::min(boxes.size(), replayed_boxes), seen.size());
  return {ours, {{"the CPU back end", replay_on_cpu(boxes.size(), checked_frames)}}};
}

std::string boxes_property(std::span<const Box> boxes) {
  std::string text = "boxes=\"";
  for (const Box& box : boxes) {
    for (const double number : {box.x, box.y, box.width, box.height}) {
      text += std::to_string(std::lround(number)) + ",";
    }
    text.back() = ';';
  }
  return text + '"';
}

/// The element has attached its table when the push returns, so time a frame is its latency.
Result run_stream(const Bench& bench, const Work& work, Source source) {
  const char* method = work.method == tracker::Method::dcf ? " method=dcf" : " method=zncc";
  const Element element{.name = "tracker", .properties = boxes_property(boxes_of(work)) + method};
  const Clip& clip = bench.scene.clip({work.format, width, height}, work.motion);
  return {element_us(bench, element, clip, source),
          {{"its kernels alone", run_kernels(bench, work).ours_us}}};
}

/// As many boxes to a pixel at any size: 28 in a 4K frame.
std::string spread_boxes(const HostFrame& frame, const TemporaryFolder& /*folder*/) {
  constexpr int spacing = 540;
  constexpr double side = 64;
  std::vector<Box> boxes;
  for (int y = spacing; y <= frame.info.height; y += spacing) {
    for (int x = spacing; x <= frame.info.width; x += spacing) {
      boxes.push_back({x - spacing / 2.0, y - spacing / 2.0, side, side});
    }
  }
  return boxes_property(boxes);
}

void add_cases(std::vector<Case>& cases) {
  const auto add_kernels = [&](const std::string& name, const Work& work) {
    cases.push_back({name, [=](const Bench& bench) { return run_kernels(bench, work); }});
  };
  const auto add_stream = [&](const std::string& name, const Work& work, Source source) {
    cases.push_back({name, [=](const Bench& bench) { return run_stream(bench, work, source); }});
  };
  const auto by_template = [](Work work) {
    work.method = tracker::Method::zncc;
    return work;
  };
  add_stream("tracker-dcf-1", {.boxes = 1}, Source::cuda_pool);
  add_stream("tracker-dcf-100", {}, Source::cuda_pool);
  add_kernels("tracker-1", by_template({.boxes = 1}));
  add_kernels("tracker-100", by_template({}));
  const std::pair<std::string, Work> variants[] = {
      {"1024", {.boxes = tracker::max_boxes}},
      {"100-small", {.side = 24}},
      {"100-large", {.side = 256}},
      {"1-huge", {.boxes = 1, .side = 1000}},
      {"100-noisy", {.motion = noisy}},
      {"100-lost", {.motion = gone}},
      {"100-16bit", {.format = GST_VIDEO_FORMAT_GRAY16_LE}},
      {"100-rgb", {.format = GST_VIDEO_FORMAT_RGB}}};
  for (const auto& [variant, work] : variants) {
    add_kernels("tracker-dcf-" + variant, work);
    add_kernels("tracker-" + variant, by_template(work));
  }
  add_stream("tracker-stream-resident", by_template({}), Source::cuda_pool);
  add_stream("tracker-stream-system", by_template({}), Source::system_pool);
  add_element_cases(cases, {.name = "tracker", .prepare = spread_boxes});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
