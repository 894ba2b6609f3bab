// SPDX-License-Identifier: LGPL-2.1-or-later
// cudabackground beside a device copy of the frame.
#include "kernels/background/background.h"
#include "benchmarks/harness/case.h"
#include "benchmarks/harness/timing.h"

namespace cudavision::bench {
namespace {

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

void add_cases(std::vector<Case>& cases) {
  for (const int states : {1, 2, 5}) {
    cases.push_back({"background-" + std::to_string(states),
                     [=](const Bench& bench) { return run_background(bench, states); }});
  }
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
