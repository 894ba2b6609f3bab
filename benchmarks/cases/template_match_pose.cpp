// SPDX-License-Identifier: LGPL-2.1-or-later
// The search at any angle, up to the poses in host memory, for ten turned copies of a template.
#include <algorithm>
#include <numbers>

#include "benchmarks/harness/timing.h"
#include "kernels/template_match/pose/pose_match.h"

namespace cudavision::bench {
namespace {

using template_match::PoseMatch;
using template_match::Template;

constexpr int side = 64;
constexpr int copies = 10;

/// Mirrored, so that the frame's own tiles do not hold it.
Template cut_mirrored(const Image& image, int left, int top) {
  Template cut{side, side, {}, std::vector<bool>(side * side, true)};
  for (int i = 0; i < side * side; ++i) {
    cut.values.push_back(image.intensity(left + side - 1 - i % side, top + i / side));
  }
  return cut;
}

PoseMatch pose_of_copy(int index) {
  return {{300.3 + 351.37 * index, 250.6 + 171.19 * (index * 7 % copies)},
          -170 + 37.3 * index,
          1,
          0,
          {}};
}

void paste(const Template& wanted, const PoseMatch& pose, HostFrame& to) {
  const double cosine = std::cos(pose.angle * std::numbers::pi / 180);
  const double sine = std::sin(pose.angle * std::numbers::pi / 180);
  for (int i = 0; i < 4 * side * side; ++i) {
    const int x = static_cast<int>(pose.centre.x) - side + i % (2 * side);
    const int y = static_cast<int>(pose.centre.y) - side + i / (2 * side);
    const Point arm{x - pose.centre.x, y - pose.centre.y};
    const double u = cosine * arm.x + sine * arm.y + (side - 1) / 2.0;
    const double v = cosine * arm.y - sine * arm.x + (side - 1) / 2.0;
    if (std::min(u, v) < -0.5 || std::max(u, v) > side - 0.5) {
      continue;
    }
    const auto along_row = [&](double row) {
      const auto at = [&](double column) -> double {
        return wanted.values[replicate(row, side) * side + replicate(column, side)];
      };
      return std::lerp(at(std::floor(u)), at(std::floor(u) + 1), u - std::floor(u));
    };
    to.bytes[y * to.info.stride[0] + x] = std::lround(
        std::lerp(along_row(std::floor(v)), along_row(std::floor(v) + 1), v - std::floor(v)));
  }
}

/// The template is cut at (left, top).
Result run_rotated(const Bench& bench, int left, int top) {
  HostFrame input = bench.scene.frame({});
  const Image pixels = input.image();
  const Template wanted = cut_mirrored(pixels, left, top);
  for (int index = 0; index < copies; ++index) {
    paste(wanted, pose_of_copy(index), input);
  }
  const template_match::Parameters parameters{.roi = {0, 0, pixels.width(), pixels.height()},
                                              .metric = template_match::Metric::zncc,
                                              .min_score = 0.8,
                                              .max_score = INFINITY,
                                              .max_matches = copies};
  template_match::PoseMatcher on_gpu;
  on_gpu.set_template(bench.gpu, wanted, 1, {.angle = 180});
  std::vector<PoseMatch> matches;
  KernelTimer timer(bench.gpu, input);
  const double ours = timer.median_us([&](const Image& from, const Image&) {
    matches = on_gpu.find(bench.gpu, from, parameters).matches;
  });

  for (int index = 0; index < copies; ++index) {
    const PoseMatch pose = pose_of_copy(index);
    if (std::ranges::none_of(matches, [&](const PoseMatch& match) {
          return std::hypot(match.centre.x - pose.centre.x, match.centre.y - pose.centre.y) < 0.2 &&
                 std::abs(match.angle - pose.angle) < 0.2;
        })) {
      throw std::runtime_error("Copy " + std::to_string(index) + " was not found at its pose");
    }
  }
  template_match::PoseMatcher on_cpu;
  on_cpu.set_template(Cpu{}, wanted, 1, {.angle = 180});
  if (matches != on_cpu.find(Cpu{}, pixels, parameters).matches) {
    throw std::runtime_error("The matches differ from the CPU's");
  }
  return {ours, {timer.device_copy(input.bytes.size())}};
}

void add_cases(std::vector<Case>& cases) {
  // Of the test photographs, a face; and the patch of zncc-64, which is one thin line at its border
  // and so survives little shrinking.
  cases.push_back(
      {"match-rotated", [](const Bench& bench) { return run_rotated(bench, 200, 100); }});
  cases.push_back(
      {"match-rotated-edge", [](const Bench& bench) { return run_rotated(bench, 1280, 720); }});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
