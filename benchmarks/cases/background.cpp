// SPDX-License-Identifier: LGPL-2.1-or-later
// cudabackground beside a device copy of the frame.
#include "kernels/background/background.h"
#include "benchmarks/harness/element.h"
#include "benchmarks/harness/timing.h"

namespace cudavision::bench {
namespace {

/// The scene flickers between `states` brightnesses, and each pixel needs a component for each.
Result run_background(const Bench& bench, int states) {
  std::vector<HostFrame> frames(states, bench.scene.frame({}));
  for (int state = 0; state < states; ++state) {
    for (std::uint8_t& value : frames[state].bytes) {
      value += 50 * state;
    }
  }

  const background::Parameters parameters{.history = 500, .variance_threshold = 16};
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

void add_cases(std::vector<Case>& cases) {
  for (const int states : {1, 2, 5}) {
    cases.push_back({"background-" + std::to_string(states),
                     [=](const Bench& bench) { return run_background(bench, states); }});
  }
  add_element_cases(cases, {.name = "background"});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
