// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "benchmarks/harness/timing.h"

namespace cudavision::bench {

/// Times `work(executor, input, output)` on the GPU beside a device copy, and checks it against the
/// CPU.
Result run_filter(const Bench& bench, const HostFrame& input, const auto& work, int tolerance = 0) {
  const HostFrame expected(input.info);
  work(Cpu{}, input.image(), expected.image());
  KernelTimer timer(bench.gpu, input);
  const double ours =
      timer.median_us([&](const Image& from, const Image& to) { work(bench.gpu, from, to); });
  require_close(timer.output(), expected, tolerance);
  return {ours, {timer.device_copy(input.info.size)}};
}

}  // namespace cudavision::bench
