// SPDX-License-Identifier: LGPL-2.1-or-later
// cudabackground beside a device copy of the frame.
#include "kernels/background/background.h"
#include "benchmarks/harness/element.h"
#include "benchmarks/harness/region.h"
#include "benchmarks/harness/timing.h"

namespace cudavision::bench {
namespace {

const background::Parameters defaults{.history = 500, .variance_threshold = 16};

/// Times the frames, shown in turn. `change(value, index, frame)` makes them of the scene.
Result run_background(const Bench& bench, const background::Parameters& parameters, int count,
                      const auto& change) {
  std::vector<HostFrame> frames(count, bench.scene.frame({}));
  for (int frame = 0; frame < count; ++frame) {
    for (std::size_t index = 0; std::uint8_t& value : frames[frame].bytes) {
      value = change(value, index++, frame);
    }
  }

  background::Model model;
  std::vector<std::size_t> shown;
  KernelTimer timer(bench.gpu, frames);
  const double ours = timer.median_us([&](const Image& from, const Image& to) {
    model.subtract(bench.gpu, from, to, parameters);
    shown.push_back(timer.frame_index());
  });

  const HostFrame expected(frames[0].info);
  model.reset();
  for (const std::size_t index : shown) {
    model.subtract(Cpu{}, frames[index].image(), expected.image(), parameters);
  }
  require_close(timer.output(), expected, 0);
  return {ours, {timer.device_copy(expected.info.size)}};
}

/// The scene flickers between `states` brightnesses, and each pixel needs a component for each.
Result run_flicker(const Bench& bench, const background::Parameters& parameters, int states) {
  return run_background(bench, parameters, states,
                        [](int value, std::size_t, int frame) { return value + 50 * frame; });
}

/// The light changes in every frame, so every frame moves the whole model.
Result run_adapt(const Bench& bench) {
  background::Parameters parameters = defaults;
  parameters.lighting = background::Lighting::adapt;
  return run_background(bench, parameters, 3,
                        [](int value, std::size_t, int frame) { return value * (8 - frame) / 8; });
}

/// Bands that cover a quarter of the picture stand for seven frames of every eight.
Result run_keep_still(const Bench& bench) {
  background::Parameters parameters = defaults;
  parameters.keep_still = std::chrono::seconds(60);
  parameters.elapsed = std::chrono::milliseconds(40);
  return run_background(bench, parameters, 8, [](int value, std::size_t index, int frame) {
    constexpr std::size_t band_bytes = 1 << 18;
    return frame > 0 && index / band_bytes % 4 == 1 ? value + 128 : value;
  });
}

Result run_region(const Bench& bench) {
  background::Parameters parameters = defaults;
  parameters.region = road_in(bench.scene.frame({}).image().size());
  return run_flicker(bench, parameters, 1);
}

void add_cases(std::vector<Case>& cases) {
  for (const int states : {1, 2, 5}) {
    cases.push_back({"background-" + std::to_string(states),
                     [=](const Bench& bench) { return run_flicker(bench, defaults, states); }});
  }
  cases.push_back({"background-adapt", run_adapt});
  cases.push_back({"background-keep-still", run_keep_still});
  cases.push_back({"background-region", run_region});
  add_element_cases(cases, {.name = "background"});
  add_element_case(cases, {.name = "background", .properties = "lighting=adapt keep-still=60"},
                   "-adapt-still");
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
