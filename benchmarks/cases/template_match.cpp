// SPDX-License-Identifier: LGPL-2.1-or-later
// Template matching, up to the matches in host memory, beside the peers' map of scores alone.
#include <gst/app/gstappsrc.h>

#include <algorithm>
#include <array>
#include <map>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/match.h"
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

std::vector<Peer> peers_of(const Bench& bench, const Work& work) {
  const HostFrame& grey = bench.scene.frame({.width = work.width, .height = work.height});
  const Rect patch{work.width / 3, work.height / 3, work.side, work.side};
  if (work.metric == Metric::sad || work.metric == Metric::zsad) {
    return {direct_sad(bench.gpu, grey, patch, work.metric == Metric::zsad)};
  }
  // These are slow to time, and their work depends on the sizes alone.
  static std::map<std::array<int, 3>, std::vector<Peer>> timed;
  std::vector<Peer>& peers = timed[{work.side, work.width, work.height}];
  if (peers.empty()) {
    peers = {npp_zncc(bench.gpu, grey, patch), cufft_zncc(bench.gpu, grey, patch)};
  }
  return peers;
}

Result run_match(const Bench& bench, const Work& work) {
  const HostFrame& input = bench.scene.frame({work.format, work.width, work.height});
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
  return {ours, peers_of(bench, work)};
}

/// Saves 32x32 pixels of the frame as the element's template.
std::string template_from(const HostFrame& frame, const TemporaryFolder& folder) {
  const Work work{.width = frame.info.width, .height = frame.info.height};
  HostFrame patch(Video{.width = work.side, .height = work.side}.info());
  std::ranges::copy(cut_template(frame.image(), work).values, patch.bytes.begin());
  const std::string path = '"' + folder.file("template.png") + '"';
  const Pipeline pipeline("appsrc name=source ! pngenc ! filesink location=" + path);
  const auto element = pipeline.element("source");
  GstAppSrc* source = GST_APP_SRC(element.get());
  gst_app_src_set_caps(source, adopt(gst_video_info_to_caps(&patch.info)).get());
  pipeline.play();
  gst_app_src_push_buffer(source, patch.buffer().release());
  gst_app_src_end_of_stream(source);
  pipeline.play_to_end();
  return "template=" + path;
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
  add_element_cases(cases, {.name = "templatematch", .prepare = template_from});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
