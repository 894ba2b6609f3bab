// SPDX-License-Identifier: LGPL-2.1-or-later
// cudadenoise on a noisy pan, beside a device copy of the frame.
#include "kernels/denoise/denoise.h"
#include "benchmarks/harness/element.h"
#include "benchmarks/harness/timing.h"

namespace cudavision::bench {
namespace {

/// A standard deviation of about 7 levels.
constexpr Motion noisy_pan{.speed = 3, .noise = 0.1};

Result run_denoise(const Bench& bench, const Video& video, int lookahead) {
  const std::vector<HostFrame>& frames = bench.scene.clip(video, noisy_pan).frames;
  denoise::Denoiser denoiser;
  int pushed = 0;
  const auto filter = [&](const Executor& executor, const Image& from, const Image& to) {
    denoiser.push(executor, from);
    if (++pushed > lookahead) {
      denoiser.pop(executor, to, {});
    }
  };
  const auto on_gpu = [&](const Image& from, const Image& to) { filter(bench.gpu, from, to); };
  KernelTimer timer(bench.gpu, frames);
  const double ours = timer.median_us(on_gpu);

  // The CPU would take minutes over all those frames, so a new clip of a few is checked.
  const auto restart = [&] {
    denoiser.reset();
    pushed = 0;
  };
  restart();
  std::vector<std::size_t> shown;
  while (pushed < lookahead + 2) {
    timer.run(on_gpu);
    shown.push_back(timer.frame_index());
  }
  const HostFrame actual = timer.output();
  const HostFrame expected(actual.info);
  restart();
  for (const std::size_t index : shown) {
    filter(Cpu{}, frames[index].image(), expected.image());
  }
  require_close(actual, expected, 0);
  return {ours, {timer.device_copy(actual.info.size)}};
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& name, const Video& video, int lookahead = 0) {
    cases.push_back(
        {name, [=](const Bench& bench) { return run_denoise(bench, video, lookahead); }});
  };
  add("denoise", {GST_VIDEO_FORMAT_NV12});
  add("denoise-lookahead-3", {GST_VIDEO_FORMAT_NV12}, 3);
  add("denoise-1080p", {GST_VIDEO_FORMAT_NV12, 1920, 1080});
  add("denoise-1440p", {GST_VIDEO_FORMAT_NV12, 2560, 1440});
  add("denoise-p010", {GST_VIDEO_FORMAT_P010_10LE});
  add("denoise-gray16", {GST_VIDEO_FORMAT_GRAY16_LE});
  add("denoise-rgb", {GST_VIDEO_FORMAT_RGB});
  // The usual clip has no noise to measure.
  add_element_cases(cases, {.name = "denoise", .properties = "noise=5"});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
