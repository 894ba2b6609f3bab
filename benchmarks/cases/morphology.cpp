// SPDX-License-Identifier: LGPL-2.1-or-later
// The morphology kernels beside NPP's and CV-CUDA's.

#include <random>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/morphology.h"
#include "kernels/morphology/morphology.h"

namespace cudavision::bench {
namespace {

using morphology::Operation;
using morphology::Parameters;
using morphology::Shape;

enum class Beside {
  libraries,
  copy,  ///< Where NPP lacks the format or the operation, or would treat the border differently.
};

Result run_morphology(const Bench& bench, const Video& video, const Parameters& parameters,
                      Beside beside) {
  const HostFrame& input = bench.scene.frame(video);
  const HostFrame expected(input.info);
  // All frames are alike, so time as an axis changes nothing.
  Parameters still = parameters;
  still.frames = 1;
  morphology::Filter().process(Cpu{}, input.image(), expected.image(), still);

  KernelTimer timer(bench.gpu, input);
  morphology::Filter filter;
  int held_back = parameters.delay();
  const double ours = timer.median_us([&](const Image& from, const Image& to) {
    filter.process(bench.gpu, from, held_back-- > 0 ? Image{} : to, parameters);
  });
  require_close(timer.output(), expected, 0);
  if (beside == Beside::copy) {
    return {ours, {timer.device_copy(input.info.size)}};
  }
  return {ours, morphology_peers(bench, timer, input, expected, parameters)};
}

/// Half of its cells are set, at random.
Parameters free_mask(int size) {
  std::mt19937 random;
  const morphology::Stencil stencil({-size / 2, -size / 2, size, size},
                                    [&](int, int) { return random() % 2 == 0; });
  return {.mask = std::make_shared<morphology::StructuringElement>(1, stencil)};
}

void add_cases_beside_a_copy(std::vector<Case>& cases) {
  const auto add = [&](const std::string& name, const Video& video, const Parameters& parameters) {
    cases.push_back({name, [=](const Bench& bench) {
                       return run_morphology(bench, video, parameters, Beside::copy);
                     }});
  };
  const Parameters disc{.shape = Shape::disc, .width = 15, .height = 15};
  const std::pair<std::string, Video> variants[] = {
      {"yuy2", {.format = GST_VIDEO_FORMAT_YUY2}},
      {"rgba", {.format = GST_VIDEO_FORMAT_RGBA}},
      {"p010", {.format = GST_VIDEO_FORMAT_P010_10LE}},
      {"big-endian", {.format = GST_VIDEO_FORMAT_GRAY16_BE}},
      {"1366-nv12", {GST_VIDEO_FORMAT_NV12, 1366, 768}},
      {"odd-rgb", {GST_VIDEO_FORMAT_RGB, 2731, 1537}}};
  for (const auto& [name, video] : variants) {
    add("dilate-" + name + "-3", video, {});
    add("dilate-" + name + "-disc-15", video, disc);
  }
  add("dilate-cross-15", {}, {.shape = Shape::cross, .width = 15, .height = 15});
  add("dilate-disc-16", {}, {.shape = Shape::disc, .width = 16, .height = 16});
  add("dilate-free-7", {}, free_mask(7));
  add("dilate-free-15", {}, free_mask(15));
  const Video rgba{.format = GST_VIDEO_FORMAT_RGBA};
  add("dilate-frames-3", {}, {.frames = 3});
  add("dilate-rgba-frames-3", rgba, {.frames = 3});
  add("gradient-3", {}, {.operation = Operation::gradient});
  add("gradient-rgba-3", rgba, {.operation = Operation::gradient});
  add("open-rgba-rect-9", rgba, {.operation = Operation::open, .width = 9, .height = 9});
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& prefix, const Video& video, Shape shape, int size,
                       Operation operation = Operation::dilate) {
    const std::string shape_name = shape == Shape::disc ? "disc-" : size > 3 ? "rect-" : "";
    const Parameters parameters{
        .operation = operation, .shape = shape, .width = size, .height = size};
    cases.push_back({prefix + "-" + shape_name + std::to_string(size), [=](const Bench& bench) {
                       return run_morphology(bench, video, parameters, Beside::libraries);
                     }});
  };
  for (const int size : {3, 5, 8, 15, 31, 63, 255}) {
    add("dilate", {}, Shape::rect, size);
  }
  for (const int size : {7, 15, 21, 31, 63}) {
    add("dilate", {}, Shape::disc, size);
  }
  const std::pair<std::string, Video> variants[] = {
      {"16bit", {.format = GST_VIDEO_FORMAT_GRAY16_LE}},
      {"rgb", {.format = GST_VIDEO_FORMAT_RGB}},
      {"1080p", {.width = 1920, .height = 1080}},
      {"odd", {.width = 2731, .height = 1537}},
      {"8k", {.width = 7680, .height = 4320}}};
  for (const auto& [name, video] : variants) {
    add("dilate-" + name, video, Shape::rect, 3);
    add("dilate-" + name, video, Shape::rect, 31);
    add("dilate-" + name, video, Shape::disc, 15);
  }
  const Video nv12{.format = GST_VIDEO_FORMAT_NV12};
  add("open", {}, Shape::rect, 5, Operation::open);
  add("open-nv12", nv12, Shape::rect, 5, Operation::open);
  add("close", {}, Shape::disc, 15, Operation::close);
  add("close-nv12", nv12, Shape::disc, 15, Operation::close);
  add_cases_beside_a_copy(cases);
  const Element disc{.name = "morphology", .properties = "shape=disc size=15"};
  add_element_case(cases, {.name = "morphology"});
  add_element_case(cases, disc, "-disc-15");
  add_size_cases(cases, disc);
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
