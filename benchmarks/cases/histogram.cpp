// SPDX-License-Identifier: LGPL-2.1-or-later
// cudahistogram beside CUB and CV-CUDA.
#include <algorithm>
#include <stdexcept>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/region.h"
#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/cub_histogram.h"
#include "benchmarks/peers/cvcuda.h"
#include "kernels/histogram/histogrammer.h"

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
    HostFrame frame = bench.scene.frame({format, width, height});
    if (flat) {
      std::ranges::fill(frame.bytes, 100);
    }
    return frame;
  }
};

constexpr int summaries_per_batch = 50;

struct Summary {
  histogram::Statistics statistics;
  std::vector<double> bins = std::vector<double>(bench::bins);

  bool operator==(const Summary&) const = default;
};

histogram::Binning binning_for(const Image& image) {
  return {.bins = bins, .high = 1.0 * histogram::bin_count(image)};
}

void queue_download(const Gpu& gpu, const std::uint32_t* from, std::span<std::uint32_t> to) {
  check(cudaMemcpyAsync(to.data(), from, to.size_bytes(), cudaMemcpyDeviceToHost, gpu.stream),
        "download a histogram");
}

double host_us(const std::function<void()>& summarize) {
  return median_wall_us(summaries_per_batch, [&](int frames) {
    for (int n = 0; n < frames; ++n) {
      summarize();
    }
  });
}

/// Until the counts are in device memory, plus the host's time for bins and statistics.
double counting_us(const Gpu& gpu, KernelTimer& timer, const Image& shape, Summary& summary) {
  histogram::Counter counter;
  const std::uint32_t* on_device = nullptr;
  const double counting = timer.median_us([&](const Image& from, const Image& /*to*/) {
    on_device = counter.count(gpu, from, Tiling::whole(from));
  });
  std::vector<std::uint32_t> counts(histogram::bin_count(shape));
  queue_download(gpu, on_device, counts);
  check(cudaStreamSynchronize(gpu.stream), "download a histogram");
  histogram::Binner binner;
  return counting + host_us([&] {
           summary.statistics = binner.fill(binning_for(shape), counts, summary.bins);
         });
}

/// The same with the way to the host.
double survey_us(const Gpu& gpu, KernelTimer& timer, Summary& summary,
                 const std::shared_ptr<const imgproc::RegionMask>& mask = nullptr) {
  histogram::Histogrammer survey;
  const double on_gpu = timer.median_us([&](const Image& from, const Image& /*to*/) {
    survey.start(gpu, from, Tiling::whole(from).first, binning_for(from), mask);
  });
  return on_gpu + host_us([&] { summary.statistics = survey.finish(gpu, summary.bins); });
}

Summary summary_on_cpu(const Image& image,
                       const std::shared_ptr<const imgproc::RegionMask>& mask = nullptr) {
  Summary summary;
  histogram::Histogrammer on_cpu;
  on_cpu.start(Cpu{}, image, Tiling::whole(image).first, binning_for(image), mask);
  summary.statistics = on_cpu.finish(Cpu{}, summary.bins);
  return summary;
}

/// CUB takes no mask.
Result run_region(const Bench& bench) {
  const HostFrame& input = bench.scene.frame({});
  const imgproc::Region road = road_in(input.image().size());
  KernelTimer timer(bench.gpu, input);
  Summary found;
  const double ours = survey_us(bench.gpu, timer, found, road.mask);
  if (found != summary_on_cpu(input.image(), road.mask)) {
    throw std::runtime_error("The histogram differs from the CPU's");
  }
  return {ours, {timer.device_copy(input.info.size)}};
}

Result run_histogram(const Bench& bench, const Shape& shape, bool to_host) {
  const HostFrame input = shape.frame(bench);
  const Image image = input.image();
  KernelTimer timer(bench.gpu, input);
  Summary found;
  const double ours =
      to_host ? survey_us(bench.gpu, timer, found) : counting_us(bench.gpu, timer, image, found);
  if (found != summary_on_cpu(image)) {
    throw std::runtime_error("The histogram differs from the CPU's");
  }

  Scratch buffers;
  Scratch temporary;
  auto* const on_device = buffers.reserve<std::uint32_t>(bench.gpu, bins);
  const std::span counts(buffers.reserve_pinned<std::uint32_t>(bins), bins);
  const double peer = timer.median_us([&](const Image& from, const Image& /*to*/) {
    cub_histogram(bench.gpu, from.channels[0], bins, on_device, temporary);
    if (to_host) {
      queue_download(bench.gpu, on_device, counts);
    }
  });
  queue_download(bench.gpu, on_device, counts);
  check(cudaStreamSynchronize(bench.gpu.stream), "download a histogram");
  if (!std::ranges::equal(counts, found.bins)) {
    throw std::runtime_error("The bins differ from CUB's");
  }
  Result result{ours, {{to_host ? "CUB HistogramEven and a download" : "CUB HistogramEven", peer}}};
  if (bench.cvcuda != nullptr && !to_host) {
    const CvCuda::Timed timed = bench.cvcuda->run("histogram", input);
    if (!std::ranges::equal(std::as_bytes(std::span(timed.output)), std::as_bytes(counts))) {
      throw std::runtime_error("The bins differ from CV-CUDA's");
    }
    result.peers.push_back({"CV-CUDA", timed.us});
  }
  return result;
}

void add_cases(std::vector<Case>& cases) {
  const auto add_histogram = [&](const std::string& name, const Shape& shape,
                                 bool to_host = false) {
    cases.push_back(
        {name, [=](const Bench& bench) { return run_histogram(bench, shape, to_host); }});
  };
  const Shape deep{.format = GST_VIDEO_FORMAT_GRAY16_LE};
  const std::pair<std::string, Shape> variants[] = {{"", {}},
                                                    {"-1080p", {.width = 1920, .height = 1080}},
                                                    {"-odd", {.width = 2731, .height = 1537}},
                                                    {"-8k", {.width = 7680, .height = 4320}},
                                                    {"-16bit", deep}};
  for (const auto& [variant, shape] : variants) {
    // Deep counts are reduced on their way to the host, so that way cannot be left out.
    add_histogram("histogram" + variant, shape, shape.format == deep.format);
  }
  add_histogram("histogram-flat", {.flat = true});
  add_histogram("histogram-to-host", {}, true);
  add_histogram("histogram-10bit", {.format = GST_VIDEO_FORMAT_I420_10LE}, true);
  cases.push_back({"histogram-region", run_region});
  add_element_cases(cases, {.name = "histogram"});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
