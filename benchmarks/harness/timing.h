// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "benchmarks/harness/case.h"
#include "kernels/core/cuda.h"

namespace cudavision::bench {

double median(std::vector<double> values);

double wall_us(const std::function<void()>& work);

/// Wall time a frame, over several warm calls of `run_batch`, which finishes that many frames.
double median_wall_us(int frames, const std::function<void(int)>& run_batch);

/// A copy in device memory, complete when the call returns.
DeviceBytes upload(std::span<const std::byte> bytes);

/// Waits for the GPU's stream.
template <class T>
std::vector<T> download(const Gpu& gpu, const void* from, std::size_t count) {
  std::vector<T> values(count);
  check(cudaMemcpyAsync(values.data(), from, count * sizeof(T), cudaMemcpyDefault, gpu.stream),
        "download");
  check(cudaStreamSynchronize(gpu.stream), "download");
  return values;
}

/// Times work on the GPU with CUDA events, warm, over more frames than L2 can hold.
class KernelTimer {
 public:
  using Work = std::function<void(const Image& input, const Image& output)>;

  /// The frames follow each other round and round, from the first.
  KernelTimer(const Gpu& gpu, std::span<const HostFrame> frames);
  KernelTimer(const Gpu& gpu, const HostFrame& frame) : KernelTimer(gpu, {&frame, 1}) {}

  /// `work` queues one frame on the GPU's stream.
  double median_us(const Work& work);

  /// The same for a device copy of a frame's first `bytes`.
  Peer device_copy(std::size_t bytes);

  /// Which of the frames `work` is given, or was given last.
  [[nodiscard]] std::size_t frame_index() const { return slot() % frame_count_; }

  /// What `work` wrote last.
  [[nodiscard]] HostFrame output() const;

  /// On the next frame, untimed.
  void run(const Work& work);

 private:
  [[nodiscard]] std::size_t slot() const { return (calls_ - 1) % inputs_.size(); }
  std::vector<double> time_each(const Work& work, std::size_t count);

  Gpu gpu_;
  GstVideoInfo info_;
  std::size_t frame_count_;
  std::size_t calls_ = 0;
  std::vector<DeviceBytes> inputs_;
  std::vector<DeviceBytes> outputs_;
};

}  // namespace cudavision::bench
