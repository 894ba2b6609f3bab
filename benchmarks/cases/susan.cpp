// SPDX-License-Identifier: LGPL-2.1-or-later
// SUSAN, up to the sorted corners in host memory, beside a direct kernel's scores alone.
#include <algorithm>
#include <random>

#include "benchmarks/harness/case.h"
#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/susan_direct.h"

namespace cudavision::bench {
namespace {

struct Work {
  GstVideoFormat format = GST_VIDEO_FORMAT_GRAY8;
  int width = 3840;
  int height = 2160;
  int radius = 3;
  double geom_threshold = 10;
  int max_corners = 1000;
  bool noise = false;
  /// Each frame is searched as a stream's first is, with nothing learned from the one before.
  bool first = false;
};

/// Throws unless the peer gives the first of `corners` their scores.
double direct_us(const Bench& bench, KernelTimer& timer, const susan::Parameters& parameters,
                 std::span<const susan::Corner> corners) {
  const std::size_t width = parameters.roi.width;
  const DeviceBytes bytes = allocate_device(width * parameters.roi.height * sizeof(float));
  auto* const scores = reinterpret_cast<float*>(bytes.get());
  const double time = timer.median_us([&](const Image& from, const Image& /*to*/) {
    score_directly(bench.gpu, from.channels[0], parameters, scores);
  });
  for (const susan::Corner& corner : corners.first(std::min<std::size_t>(corners.size(), 100))) {
    float score = 0;
    check(cudaMemcpy(&score, scores + corner.y() * width + corner.x(), sizeof score,
                     cudaMemcpyDeviceToHost),
          "download a score");
    if (!(std::abs(parameters.geom_threshold - corner.alike() - score) < 1e-3)) {
      throw std::runtime_error("The direct kernel gives other scores");
    }
  }
  return time;
}

Result run_susan(const Bench& bench, const Work& work) {
  HostFrame input = bench.scene.frame(work.format, work.width, work.height);
  if (work.noise) {
    std::ranges::generate(input.bytes, std::mt19937());
  }
  const Image pixels = input.image();
  const susan::Parameters parameters{
      .roi = {0, 0, work.width, work.height},
      .radius = work.radius,
      .diff_threshold = 32.0 * pixels.channels[0].sample.max_value() / 255,
      .geom_threshold = work.geom_threshold,
      .edge = 3,
      .max_corners = work.max_corners};
  susan::Detector on_cpu;

  susan::Detector on_gpu;
  std::span<const susan::Corner> corners;
  KernelTimer timer(bench.gpu, input);
  susan::Parameters current = parameters;
  const double ours = timer.median_us([&](const Image& from, const Image& /*to*/) {
    // A change of the cap makes the detector forget.
    current.max_corners ^= work.first ? 1 : 0;
    corners = on_gpu.detect(bench.gpu, from, current);
  });
  const auto expected = on_cpu.detect(Cpu{}, pixels, current);
  if (!std::ranges::equal(corners, expected)) {
    throw std::runtime_error("The corners differ from the CPU's");
  }
  return {ours, "direct, scores only", direct_us(bench, timer, parameters, expected)};
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& variant, const Work& work) {
    cases.push_back(
        {"susan" + variant, [=](const Bench& bench) { return run_susan(bench, work); }});
  };
  add("", {});
  add("-first", {.first = true});
  add("-all", {.max_corners = 0});
  add("-noise", {.noise = true});
  add("-r5", {.radius = 5, .geom_threshold = 28});
  add("-r5-first", {.radius = 5, .geom_threshold = 28, .first = true});
  add("-16bit-first", {.format = GST_VIDEO_FORMAT_GRAY16_LE, .first = true});
  add("-16bit", {.format = GST_VIDEO_FORMAT_GRAY16_LE});
  add("-1080p", {.width = 1920, .height = 1080});
  add("-odd", {.width = 2731, .height = 1537});
  add("-8k", {.width = 7680, .height = 4320});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
