// SPDX-License-Identifier: LGPL-2.1-or-later
// cudahistogram beside CUB, and cudaequalize beside a device copy of the frame.
#include <algorithm>
#include <stdexcept>

#include "benchmarks/bench.h"
#include "benchmarks/cub_histogram.h"
#include "benchmarks/timing.h"
#include "kernels/equalize/equalize.h"
#include "kernels/histogram/summary.h"

namespace cudavision::bench {
namespace {

using histogram::Tiling;

constexpr int bins = 256;

struct Shape {
  GstVideoFormat format = GST_VIDEO_FORMAT_GRAY8;
  int width = 3840;
  int height = 2160;
  bool flat = false;

  [[nodiscard]] HostFrame frame(const Bench& bench) const {
    HostFrame frame = bench.scene.frame(format, width, height);
    if (flat) {
      std::ranges::fill(frame.bytes, 100);
    }
    return frame;
  }
};

void download(const Gpu& gpu, const std::uint32_t* from, std::span<std::uint32_t> to) {
  check(cudaMemcpyAsync(to.data(), from, to.size_bytes(), cudaMemcpyDeviceToHost, gpu.stream),
        "download a histogram");
}

/// Both sides are timed until their counts are in device memory or, with `to_host`, in pinned
/// memory. To ours is added the time in which the host makes bins and statistics of the counts.
Result run_histogram(const Bench& bench, const Shape& shape, bool to_host) {
  HostFrame input = shape.frame(bench);
  const int values = histogram::bin_count(input.image());
  std::vector<std::uint32_t> expected(values);
  histogram::count_intensities(Cpu{}, input.image(), expected.data());

  KernelTimer timer(bench.gpu, input);
  Scratch buffers;
  const std::span counts(buffers.reserve_pinned<std::uint32_t>(values), values);
  const auto time_counting = [&](std::span<std::uint32_t> result, const auto& count) {
    const std::uint32_t* on_device = nullptr;
    const double time = timer.median_us([&](const Image& from, const Image& /*to*/) {
      on_device = count(from);
      if (to_host) {
        download(bench.gpu, on_device, result);
      }
    });
    download(bench.gpu, on_device, result);
    check(cudaStreamSynchronize(bench.gpu.stream), "download a histogram");
    return time;
  };

  histogram::Counter counter;
  const double counting = time_counting(counts, [&](const Image& from) {
    return counter.count(bench.gpu, from, Tiling::whole(from));
  });
  histogram::Binner binner;
  std::vector<double> binned(bins);
  histogram::Statistics statistics;
  const double summary = median_wall_us(50, [&](int frames) {
    for (int n = 0; n < frames; ++n) {
      statistics = histogram::statistics_of(counts);
      binner.fill({.bins = bins, .high = 1.0 * values}, counts, binned);
    }
  });
  if (!std::ranges::equal(counts, expected) || statistics != histogram::statistics_of(expected)) {
    throw std::runtime_error("The counts differ from the CPU's");
  }

  auto* const peer_counts = buffers.reserve<std::uint32_t>(bench.gpu, bins);
  Scratch temporary;
  const double peer = time_counting(counts.first(bins), [&](const Image& from) {
    cub_histogram(bench.gpu, from.channels[0], bins, peer_counts, temporary);
    return peer_counts;
  });
  if (!std::ranges::equal(counts.first(bins), binned)) {
    throw std::runtime_error("The bins differ from CUB's");
  }
  return {counting + summary, to_host ? "CUB HistogramEven and a download" : "CUB HistogramEven",
          peer};
}

Result run_equalize(const Bench& bench, const Shape& shape, equalize::Method method) {
  const equalize::Parameters parameters{
      .method = method, .clip_limit = 2, .tiles = 8, .low = 1, .high = 99, .smoothing = 0.9};
  HostFrame input = shape.frame(bench);
  HostFrame expected(input.info);
  equalize::Equalizer equalizer;
  equalizer.equalize(Cpu{}, input.image(), expected.image(), parameters);

  KernelTimer timer(bench.gpu, input);
  const double ours = timer.median_us([&](const Image& from, const Image& to) {
    equalizer.equalize(bench.gpu, from, to, parameters);
  });
  require_close(timer.output(), std::move(expected), method == equalize::Method::clahe ? 1 : 0);
  return {ours, "device copy", timer.copy_us(input.info.size)};
}

}  // namespace

void add_histogram_cases(std::vector<Case>& cases) {
  const auto add_histogram = [&](const std::string& name, const Shape& shape,
                                 bool to_host = false) {
    cases.push_back(
        {name, [=](const Bench& bench) { return run_histogram(bench, shape, to_host); }});
  };
  const auto add_equalize = [&](const std::string& name, const Shape& shape,
                                equalize::Method method) {
    cases.push_back({name, [=](const Bench& bench) { return run_equalize(bench, shape, method); }});
  };
  const Shape deep{.format = GST_VIDEO_FORMAT_GRAY16_LE};
  const std::pair<std::string, Shape> variants[] = {{"", {}},
                                                    {"-1080p", {.width = 1920, .height = 1080}},
                                                    {"-odd", {.width = 2731, .height = 1537}},
                                                    {"-8k", {.width = 7680, .height = 4320}},
                                                    {"-16bit", deep}};
  for (const auto& [variant, shape] : variants) {
    add_histogram("histogram" + variant, shape);
  }
  add_histogram("histogram-flat", {.flat = true});
  add_histogram("histogram-to-host", {}, true);

  using enum equalize::Method;
  for (const auto& [variant, shape] : variants) {
    add_equalize("clahe" + variant, shape, clahe);
  }
  add_equalize("clahe-nv12", {.format = GST_VIDEO_FORMAT_NV12}, clahe);
  add_equalize("equalize", {}, histogram);
  add_equalize("equalize-rgb", {.format = GST_VIDEO_FORMAT_RGB}, histogram);
  add_equalize("stretch-16bit", deep, stretch);
}

}  // namespace cudavision::bench
