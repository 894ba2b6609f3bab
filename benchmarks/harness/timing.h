// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <functional>
#include <vector>

#include "benchmarks/harness/scene.h"
#include "kernels/core/cuda.h"
#include "kernels/core/executor.h"

namespace cudavision::bench {

/// Inputs take turns among this many bytes, so that none is found in L2.
inline constexpr std::size_t rotated_bytes = std::size_t{192} << 20;

/// Wall time a frame, over several warm calls of `run_batch`, which finishes that many frames.
double median_wall_us(int frames, const std::function<void(int)>& run_batch);

/// Times work on the GPU with CUDA events, warm, over more copies of a frame than L2 can hold.
class KernelTimer {
 public:
  using Work = std::function<void(const Image& input, const Image& output)>;

  KernelTimer(const Gpu& gpu, const HostFrame& input);

  /// `work` queues one frame on the GPU's stream.
  double median_us(const Work& work);

  /// The same for a device copy of a frame's first `bytes`.
  double copy_us(std::size_t bytes);

  /// What the last timed work wrote.
  [[nodiscard]] HostFrame output() const;

 private:
  Gpu gpu_;
  GstVideoInfo info_;
  std::vector<DeviceBytes> inputs_;
  std::vector<DeviceBytes> outputs_;
};

}  // namespace cudavision::bench
