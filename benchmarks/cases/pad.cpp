// SPDX-License-Identifier: LGPL-2.1-or-later
// cudapad beside a device copy of the frame.
#include <algorithm>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/timing.h"
#include "kernels/pad/pad.h"

namespace cudavision::bench {
namespace {

Result run_pad(const Bench& bench, const Video& from, const Video& to,
               const pad::Parameters& parameters) {
  const HostFrame& input = bench.scene.frame(from);
  const HostFrame expected(to.info());
  pad::place(Cpu{}, input.image(), expected.image(), parameters);

  // The timer's inputs and outputs have one layout, so they are plain blocks that hold either.
  constexpr int row_bytes = 4096;
  const auto bytes = static_cast<int>(std::max(input.info.size, expected.info.size));
  HostFrame block(Video{.width = row_bytes, .height = divide_up(bytes, row_bytes)}.info());
  std::ranges::copy(input.bytes, block.bytes.begin());
  KernelTimer timer(bench.gpu, block);
  const double ours = timer.median_us([&](const Image& source, const Image& target) {
    pad::place(bench.gpu, view_of(input.info, source.channels[0].data),
               view_of(expected.info, target.channels[0].data), parameters);
  });
  HostFrame output = timer.output();
  output.info = expected.info;
  require_close(output, expected, 0);

  return {ours, {timer.device_copy(input.info.size)}};
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const char* name, const Video& from, const Video& to,
                       const pad::Parameters& parameters) {
    cases.push_back(
        {name, [=](const Bench& bench) { return run_pad(bench, from, to, parameters); }});
  };
  const auto add_border = [&](const char* name, const Video& from, double factor = 1) {
    add(name, from, {from.format, from.width + 64, from.height + 64}, {21, 32, 16, factor});
  };
  add_border("pad", {});
  add_border("pad-gain", {}, 1.3);
  add_border("pad-nv12", {.format = GST_VIDEO_FORMAT_NV12});
  add_border("pad-16bit", {.format = GST_VIDEO_FORMAT_GRAY16_LE}, 1.3);
  add_border("pad-1080p", {.width = 1920, .height = 1080});
  add_border("pad-odd", {.width = 2731, .height = 1537});
  add_border("pad-8k", {.width = 7680, .height = 4320});
  add("pad-depth", {.format = GST_VIDEO_FORMAT_GRAY16_LE}, {}, {.factor = 1.0 / 257});
  add_element_cases(cases, {.name = "pad", .properties = "x=21 y=32"});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
