// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/harness/timing.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace cudavision::bench {
namespace {

// peers/cvcuda_peer.py has the first three too.
constexpr std::size_t timed_frames = 51;
constexpr std::size_t timed_slow_frames = 5;
constexpr double slow_us = 2000;
constexpr int timed_batches = 7;

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

double wall_us(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

double median_wall_us(int frames, const std::function<void(int)>& run_batch) {
  run_batch(frames);
  std::vector<double> times(timed_batches);
  std::ranges::generate(times, [&] { return wall_us([&] { run_batch(frames); }) / frames; });
  return median(times);
}

DeviceBytes upload(std::span<const std::byte> bytes) {
  DeviceBytes copy = allocate_device(bytes.size());
  check(cudaMemcpy(copy.get(), bytes.data(), bytes.size(), cudaMemcpyHostToDevice), "upload");
  check(cudaDeviceSynchronize(), "upload");
  return copy;
}

KernelTimer::KernelTimer(const Gpu& gpu, std::span<const HostFrame> frames)
    : gpu_(gpu), info_(frames.front().info), frame_count_(frames.size()) {
  const std::size_t slots = round_up(rotated_frames(info_), static_cast<int>(frame_count_));
  for (std::size_t n = 0; n < slots; ++n) {
    inputs_.push_back(allocate_device(info_.size));
    outputs_.push_back(allocate_device(info_.size));
    const void* from = n < frame_count_ ? frames[n].bytes.data() : inputs_[n % frame_count_].get();
    check(cudaMemcpyAsync(inputs_[n].get(), from, info_.size, cudaMemcpyDefault, gpu_.stream),
          "upload a frame");
  }
}

void KernelTimer::run(const Work& work) {
  ++calls_;
  work(view_of(info_, inputs_[slot()].get()), view_of(info_, outputs_[slot()].get()));
}

std::vector<double> KernelTimer::time_each(const Work& work, std::size_t count) {
  std::vector<Event> marks(count + 1);
  std::ranges::generate(marks, [] { return make_event(cudaEventDefault); });
  // A head start for the host, or short kernels would be timed by how fast it launches them.
  const auto pause = [](void* /*data*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  };
  check(cudaLaunchHostFunc(gpu_.stream, pause, nullptr), "pause a stream");
  record(marks[0], gpu_.stream);
  for (std::size_t n = 0; n < count; ++n) {
    run(work);
    record(marks[n + 1], gpu_.stream);
  }
  check(cudaStreamSynchronize(gpu_.stream), "run the kernels");

  std::vector<double> times;
  for (std::size_t n = 0; n < count; ++n) {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, marks[n].get(), marks[n + 1].get()), "read a time");
    times.push_back(milliseconds * 1e3);
  }
  return times;
}

double KernelTimer::median_us(const Work& work) {
  calls_ = 0;
  const bool slow = std::ranges::min(time_each(work, 3)) > slow_us;
  while (!slow && calls_ < inputs_.size()) {
    run(work);
  }
  const double time = median(time_each(work, slow ? timed_slow_frames : timed_frames));

  // So that an output that is not written fails its check.
  check(cudaMemsetAsync(outputs_[calls_ % outputs_.size()].get(), 0xA5, info_.size, gpu_.stream),
        "clear a frame");
  run(work);
  check(cudaStreamSynchronize(gpu_.stream), "run the kernels");
  return time;
}

Peer KernelTimer::device_copy(std::size_t bytes) {
  return {"device copy", median_us([&](const Image& /*from*/, const Image& /*to*/) {
            check(cudaMemcpyAsync(outputs_[slot()].get(), inputs_[slot()].get(), bytes,
                                  cudaMemcpyDeviceToDevice, gpu_.stream),
                  "copy a frame");
          })};
}

HostFrame KernelTimer::output() const {
  HostFrame frame(info_);
  frame.bytes = download<std::uint8_t>(gpu_, outputs_[slot()].get(), info_.size);
  return frame;
}

}  // namespace cudavision::bench
