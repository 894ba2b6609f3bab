// SPDX-License-Identifier: LGPL-2.1-or-later
// SUSAN on video that moves, up to the sorted corners in host memory, beside a direct kernel's
// scores alone.
#include <algorithm>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/susan_direct.h"

namespace cudavision::bench {
namespace {

struct Work {
  Video video{};
  int radius = 3;
  double geom_threshold = 10;
  int max_corners = 1000;
  Motion motion{};
  /// Each frame is searched as a stream's first is, with nothing learned from the one before.
  bool first = false;
};

/// Throws unless the peer gives the CPU's strongest corners their scores.
double direct_us(const Bench& bench, KernelTimer& timer, const susan::Parameters& parameters,
                 const Clip& clip) {
  const std::size_t width = parameters.roi.width;
  const DeviceBytes bytes = allocate_device(width * parameters.roi.height * sizeof(float));
  auto* const scores = reinterpret_cast<float*>(bytes.get());
  const double time = timer.median_us([&](const Image& from, const Image& /*to*/) {
    score_directly(bench.gpu, from.channels[0], parameters, scores);
  });
  susan::Detector on_cpu;
  const auto corners = on_cpu.detect(Cpu{}, clip.frames[timer.frame_index()].image(), parameters);
  for (const susan::Corner& corner : corners.first(std::min<std::size_t>(corners.size(), 100))) {
    const float score = download<float>(bench.gpu, scores + corner.y() * width + corner.x(), 1)[0];
    if (!(std::abs(parameters.geom_threshold - corner.usan_pixels() - score) < 1e-3)) {
      throw std::runtime_error("The direct kernel gives other scores");
    }
  }
  return time;
}

Result run_susan(const Bench& bench, const Work& work) {
  const Clip& clip = bench.scene.clip(work.video, work.motion);
  const Image pixels = clip.frames[0].image();
  const susan::Parameters parameters{
      .roi = {0, 0, pixels.width(), pixels.height()},
      .radius = work.radius,
      .diff_threshold = 32.0 * pixels.channels[0].sample.max_value() / 255,
      .geom_threshold = work.geom_threshold,
      .edge = 3,
      .max_corners = work.max_corners};
  susan::Detector on_cpu;

  susan::Detector on_gpu;
  std::span<const susan::Corner> corners;
  KernelTimer timer(bench.gpu, clip.frames);
  susan::Parameters current = parameters;
  const double ours = timer.median_us([&](const Image& from, const Image& /*to*/) {
    // A change of the cap makes the detector forget.
    current.max_corners ^= work.first ? 1 : 0;
    corners = on_gpu.detect(bench.gpu, from, current);
  });
  const auto expected = on_cpu.detect(Cpu{}, clip.frames[timer.frame_index()].image(), current);
  if (!std::ranges::equal(corners, expected)) {
    throw std::runtime_error("The corners differ from the CPU's");
  }
  return {ours, {{"direct, scores only", direct_us(bench, timer, parameters, clip)}}};
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& variant, const Work& work) {
    cases.push_back(
        {"susan" + variant, [=](const Bench& bench) { return run_susan(bench, work); }});
  };
  const std::pair<std::string, Work> variants[] = {
      {"", {}},
      {"-r5", {.radius = 5, .geom_threshold = 28}},
      {"-16bit", {.video = {.format = GST_VIDEO_FORMAT_GRAY16_LE}}},
      {"-1080p", {.video = {.width = 1920, .height = 1080}}},
      {"-odd", {.video = {.width = 2731, .height = 1537}}},
      {"-8k", {.video = {.width = 7680, .height = 4320}}}};
  for (auto [variant, work] : variants) {
    add(variant, work);
    work.first = true;
    add(variant + "-first", work);
  }
  add("-all", {.max_corners = 0});
  add("-noise", {.motion = {.noise = 1}});
  add_element_cases(cases, {.name = "susan"});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
