// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/harness/timing.h"

#include <algorithm>
#include <chrono>
#include <span>
#include <thread>

namespace cudavision::bench {
namespace {

constexpr std::size_t timed_frames = 51;
constexpr int timed_batches = 7;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

double median_wall_us(int frames, const std::function<void(int)>& run_batch) {
  run_batch(frames);
  std::vector<double> times;
  for (int n = 0; n < timed_batches; ++n) {
    const auto start = std::chrono::steady_clock::now();
    run_batch(frames);
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    times.push_back(time.count() / frames);
  }
  return median(times);
}

KernelTimer::KernelTimer(const Gpu& gpu, const HostFrame& input) : gpu_(gpu), info_(input.info) {
  for (std::size_t n = 0; n < 2 + rotated_bytes / info_.size; ++n) {
    inputs_.push_back(allocate_device(info_.size));
    outputs_.push_back(allocate_device(info_.size));
    check(cudaMemcpyAsync(inputs_[n].get(), n == 0 ? input.bytes.data() : inputs_[0].get(),
                          info_.size, cudaMemcpyDefault, gpu_.stream),
          "upload a frame");
  }
}

double KernelTimer::median_us(const Work& work) {
  // So that an output that is not written fails its check.
  check(cudaMemsetAsync(outputs_[0].get(), 0xA5, info_.size, gpu_.stream), "clear a frame");
  const auto run = [&](std::size_t n) {
    n %= inputs_.size();
    work(view_of(info_, inputs_[n].get()), view_of(info_, outputs_[n].get()));
  };
  for (std::size_t n = 0; n < inputs_.size(); ++n) {
    run(n);
  }

  std::vector<Event> marks(timed_frames + 1);
  std::ranges::generate(marks, [] { return make_event(cudaEventDefault); });
  // A head start for the host, or short kernels would be timed by how fast it launches them.
  const auto pause = [](void* /*data*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  };
  check(cudaLaunchHostFunc(gpu_.stream, pause, nullptr), "pause a stream");
  record(marks[0], gpu_.stream);
  for (std::size_t n = 0; n < timed_frames; ++n) {
    run(n);
    record(marks[n + 1], gpu_.stream);
  }
  check(cudaStreamSynchronize(gpu_.stream), "run the kernels");

  std::vector<double> times;
  for (std::size_t n = 0; n < timed_frames; ++n) {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, marks[n].get(), marks[n + 1].get()), "read a time");
    times.push_back(milliseconds * 1e3);
  }
  return median(times);
}

double KernelTimer::copy_us(std::size_t bytes) {
  const auto start = [](const Image& image) {
    return std::ranges::min(std::span(image.channels, image.channel_count), {}, &Channel::data)
        .data;
  };
  return median_us([&](const Image& from, const Image& to) {
    check(cudaMemcpyAsync(start(to), start(from), bytes, cudaMemcpyDeviceToDevice, gpu_.stream),
          "copy a frame");
  });
}

HostFrame KernelTimer::output() const {
  HostFrame frame(info_);
  check(cudaMemcpy(frame.bytes.data(), outputs_[0].get(), info_.size, cudaMemcpyDeviceToHost),
        "download a frame");
  return frame;
}

}  // namespace cudavision::bench
