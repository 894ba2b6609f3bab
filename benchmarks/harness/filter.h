// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "benchmarks/harness/case.h"
#include "benchmarks/harness/timing.h"

namespace cudavision::bench {

/// Times `work(executor, input, output)` on the GPU, and checks it against the CPU.
Result run_filter(const Bench& bench, HostFrame input, const auto& work) {
  HostFrame expected(input.info);
  work(Cpu{}, input.image(), expected.image());
  KernelTimer timer(bench.gpu, input);
  const double ours =
      timer.median_us([&](const Image& from, const Image& to) { work(bench.gpu, from, to); });
  require_close(timer.output(), expected, 0);
  return {ours, "device copy", timer.copy_us(input.info.size)};
}

}  // namespace cudavision::bench
