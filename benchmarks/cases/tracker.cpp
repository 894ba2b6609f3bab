// SPDX-License-Identifier: LGPL-2.1-or-later
// cudatracker on 1080p: wall time from a frame to its table in host memory.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

#include "benchmarks/harness/case.h"
#include "benchmarks/harness/feeder.h"
#include "benchmarks/harness/timing.h"
#include "kernels/tracker/tracker.h"

namespace cudavision::bench {
namespace {

constexpr int width = 1920;
constexpr int height = 1080;
constexpr int checked_frames = 4;
constexpr int frames_per_batch = 20;

enum class Content {
  still,
  moving,  ///< To and fro, with enough noise that the boxes learn.
  gone,    ///< Noise alone, so that each box is sought as widely as it ever is.
};

struct Work {
  int boxes = 100;
  int side = 64;
  Content content = Content::moving;
  GstVideoFormat format = GST_VIDEO_FORMAT_NV12;
};

std::vector<tracker::Box> boxes_of(const Work& work) {
  std::mt19937 random(1);
  const auto below = [&](int limit) { return static_cast<double>(random() % limit); };
  const double side = work.side;
  std::vector<tracker::Box> boxes(work.boxes);
  std::ranges::generate(boxes, [&] {
    return tracker::Box{below(width - work.side), below(height - work.side), side, side};
  });
  return boxes;
}

HostFrame later_frame(HostFrame first, Content content, int step) {
  HostFrame later = first;
  if (content == Content::still) {
    return later;
  }
  const Image from = first.image();
  const Image to = later.image();
  std::minstd_rand random(step);
  for (int c = 0; c < (from.is_rgb() ? 3 : 1); ++c) {
    const SampleFormat& sample = from.channels[c].sample;
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const unsigned noise = random() & sample.max_value();
        const unsigned value = sample.load(
            from.channels[c].at(replicate(x - 5 * step, width), replicate(y - 3 * step, height)));
        sample.store(to.channels[c].at(x, y),
                     content == Content::gone ? noise : (15 * value + noise) / 16);
      }
    }
  }
  return later;
}

Result run_kernels(const Bench& bench, const Work& work) {
  std::vector<HostFrame> frames{bench.scene.frame(work.format, width, height)};
  frames.push_back(later_frame(frames[0], work.content, 1));
  frames.push_back(later_frame(frames[0], work.content, 2));
  std::vector<DeviceBytes> uploaded;
  for (const HostFrame& frame : frames) {
    uploaded.push_back(allocate_device(frame.bytes.size()));
    check(cudaMemcpyAsync(uploaded.back().get(), frame.bytes.data(), frame.bytes.size(),
                          cudaMemcpyHostToDevice, bench.gpu.stream),
          "upload a frame");
  }
  const auto on_device = [&](int n) { return view_of(frames[0].info, uploaded[n].get()); };

  tracker::Tracker on_gpu;
  tracker::Tracker on_cpu;
  on_gpu.start(bench.gpu, on_device(0), boxes_of(work));
  on_cpu.start(Cpu{}, frames[0].image(), boxes_of(work));
  std::chrono::duration<double, std::micro> cpu_time{};
  for (int n = 0; n < checked_frames; ++n) {
    const auto start = std::chrono::steady_clock::now();
    const auto expected = on_cpu.follow(Cpu{}, frames[1 + n % 2].image(), {});
    cpu_time = std::chrono::steady_clock::now() - start;
    if (on_gpu.follow(bench.gpu, on_device(1 + n % 2), {}) != expected) {
      throw std::runtime_error("The boxes differ from the CPU's");
    }
  }
  const double ours = median_wall_us(frames_per_batch, [&](int count) {
    for (int n = 0; n < count; ++n) {
      on_gpu.follow(bench.gpu, on_device(1 + n % 2), {});
    }
  });
  return {ours, "the CPU back end", cpu_time.count()};
}

/// The element has attached its table when the push returns, so time a frame is its latency.
Result run_element(const Bench& bench, Source source) {
  const Work work{.content = Content::still};
  std::string chain = "cudatracker backend=cuda boxes=\"";
  for (const tracker::Box& box : boxes_of(work)) {
    for (const double number : {box.x, box.y, box.width, box.height}) {
      chain += std::to_string(std::lround(number)) + ",";
    }
    chain.back() = ';';
  }
  const double kernels = run_kernels(bench, work).ours_us;
  Feeder feeder(bench.context, chain + '"', bench.scene.frame(work.format, width, height), source,
                Sink::drops);
  return {feeder.median_us(), "its kernels alone", kernels};
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& variant, const Work& work) {
    cases.push_back(
        {"tracker-" + variant, [=](const Bench& bench) { return run_kernels(bench, work); }});
  };
  add("1", {.boxes = 1});
  add("100", {});
  add("1024", {.boxes = tracker::most_boxes});
  add("100-small", {.side = 24});
  add("100-large", {.side = 256});
  add("1-huge", {.boxes = 1, .side = 1000});
  add("100-lost", {.content = Content::gone});
  add("100-16bit", {.format = GST_VIDEO_FORMAT_GRAY16_LE});
  add("100-rgb", {.format = GST_VIDEO_FORMAT_RGB});
  cases.push_back({"tracker-stream-resident",
                   [](const Bench& bench) { return run_element(bench, Source::cuda_pool); }});
  cases.push_back({"tracker-stream-system",
                   [](const Bench& bench) { return run_element(bench, Source::system_pool); }});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
