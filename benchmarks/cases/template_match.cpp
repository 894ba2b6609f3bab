// SPDX-License-Identifier: LGPL-2.1-or-later
// Template matching, up to the matches in host memory, beside NPP's map of scores alone.
#include <nppi_statistics_functions.h>

#include <algorithm>
#include <array>
#include <map>

#include "benchmarks/harness/case.h"
#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/npp.h"
#include "kernels/template_match/template_match.h"

namespace cudavision::bench {
namespace {

using template_match::Metric;

struct Work {
  int side = 32;
  Metric metric = Metric::zncc;
  GstVideoFormat format = GST_VIDEO_FORMAT_GRAY8;
  int width = 3840;
  int height = 2160;
  int matches = 1;
  bool round = false;  ///< Whether the template's corners are masked.
};

template_match::Template cut_template(const Image& image, const Work& work) {
  template_match::Template cut{work.side, work.side, {}, {}};
  for (int y = 0; y < work.side; ++y) {
    for (int x = 0; x < work.side; ++x) {
      cut.values.push_back(image.intensity(work.width / 3 + x, work.height / 3 + y));
      cut.counts.push_back(!work.round ||
                           std::hypot(2 * x + 1 - work.side, 2 * y + 1 - work.side) < work.side);
    }
  }
  return cut;
}

/// The faster of NPP's two variants, on an 8-bit frame of the same size.
double npp_us(const Bench& bench, const Work& work) {
  const HostFrame grey = bench.scene.frame(GST_VIDEO_FORMAT_GRAY8, work.width, work.height);
  const NppiSize frame{work.width, work.height};
  const NppiSize patch{work.side, work.side};
  const NppiSize places{work.width - work.side + 1, work.height - work.side + 1};
  const int map_stride = places.width * static_cast<int>(sizeof(Npp32f));
  const NppStreamContext context = npp_context(bench.gpu);

  std::size_t plain_size = 0;
  std::size_t advanced_size = 0;
  check_npp(nppiValidNormLevelGetBufferHostSize_8u32f_C1R_Ctx(frame, &plain_size, context));
  check_npp(nppiCrossCorrValid_NormLevel_GetAdvancedScratchBufferSize(frame, patch, sizeof(Npp32f),
                                                                      1, &advanced_size));
  const DeviceBytes plain_scratch = allocate_device(plain_size);
  const DeviceBytes advanced_scratch = allocate_device(advanced_size);
  const DeviceBytes map = allocate_device(static_cast<std::size_t>(map_stride) * places.height);

  KernelTimer timer(bench.gpu, grey);
  const auto time = [&](const auto& correlate, auto*... scratch) {
    return timer.median_us([&](const Image& from, const Image& /*to*/) {
      const Channel& source = from.channels[0];
      const auto stride = static_cast<int>(source.row_stride);
      check_npp(correlate(source.data, stride, frame, source.at(work.width / 3, work.height / 3),
                          stride, patch, reinterpret_cast<Npp32f*>(map.get()), map_stride,
                          scratch..., context));
    });
  };
  return std::min(time(nppiCrossCorrValid_NormLevel_8u32f_C1R_Ctx, plain_scratch.get()),
                  time(nppiCrossCorrValid_NormLevelAdvanced_8u32f_C1R_Ctx, plain_scratch.get(),
                       advanced_scratch.get()));
}

Result run_match(const Bench& bench, const Work& work) {
  HostFrame input = bench.scene.frame(work.format, work.width, work.height);
  const Image pixels = input.image();
  const template_match::Template wanted = cut_template(pixels, work);
  // With no limit on the score, every part of the frame has a best place to work out.
  const template_match::Parameters parameters{
      .roi = {0, 0, work.width, work.height}, .metric = work.metric, .max_matches = work.matches};

  template_match::Matcher on_gpu;
  on_gpu.set_template(bench.gpu, wanted, pixels.channels[0].sample.bytes);
  std::vector<template_match::Match> matches;
  const double ours = KernelTimer(bench.gpu, input).median_us([&](const Image& from, const Image&) {
    matches = on_gpu.find(bench.gpu, from, parameters);
  });

  template_match::Matcher on_cpu;
  on_cpu.set_template(Cpu{}, wanted, pixels.channels[0].sample.bytes);
  if (matches != on_cpu.find(Cpu{}, pixels, parameters)) {
    throw std::runtime_error("The matches differ from the CPU's");
  }
  // NPP takes seconds to time, and its work depends on the sizes alone.
  static std::map<std::array<int, 3>, double> peer_times;
  const auto [peer, is_new] = peer_times.try_emplace({work.side, work.width, work.height});
  if (is_new) {
    peer->second = npp_us(bench, work);
  }
  return {ours, "NPP CrossCorrValid_NormLevel", peer->second};
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& name, const Work& work) {
    cases.push_back({name, [=](const Bench& bench) { return run_match(bench, work); }});
  };
  for (const int side : {16, 23, 32, 47, 64}) {
    add("zncc-" + std::to_string(side), {.side = side});
  }
  add("zncc-32-16bit", {.format = GST_VIDEO_FORMAT_GRAY16_LE});
  add("zncc-32-rgb", {.format = GST_VIDEO_FORMAT_RGB});
  add("zncc-32-1080p", {.width = 1920, .height = 1080});
  add("zncc-32-8k", {.width = 7680, .height = 4320});
  add("zncc-32-masked", {.round = true});
  add("zncc-32-five", {.matches = 5});
  add("ssd-32", {.metric = Metric::ssd});
  add("sad-32", {.metric = Metric::sad});
  add("zsad-32", {.metric = Metric::zsad});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
