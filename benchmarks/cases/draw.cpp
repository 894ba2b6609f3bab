// SPDX-License-Identifier: LGPL-2.1-or-later
// cudadraw beside a device copy of the frame.
#include <random>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/filter.h"
#include "kernels/draw/draw.h"

namespace cudavision::bench {
namespace {

/// The time includes what the host does to lay the overlay out.
Result run_draw(const Bench& bench, const Video& video, int boxes, int largest,
                bool turned = false) {
  draw::Overlay overlay;
  std::mt19937 random(1);
  const auto below = [&](int limit) { return static_cast<double>(random() % limit); };
  for (int id = 1; id <= boxes; ++id) {
    overlay.boxes.push_back(
        {below(video.width), below(video.height), 1 + below(largest), 1 + below(largest), id});
    if (turned) {
      draw::Box& box = overlay.boxes.back();
      const double right = box.x + box.width;
      const double bottom = box.y + box.height;
      box.part = id - 1;
      overlay.parts.push_back({.corners = {{{{box.x, box.y + box.height / 4},
                                             {right - box.width / 4, box.y},
                                             {right, bottom - box.height / 4},
                                             {box.x + box.width / 4, bottom}}}},
                               .angle = below(360) - 180});
    }
  }
  if (boxes > 0) {
    overlay.counting_lines.push_back({{100, 900, video.width - 100.0, 700}, 1234});
  }
  draw::Painter painter;
  return run_filter(bench, bench.scene.frame(video),
                    [&](const Executor& executor, const Image& from, const Image& to) {
                      painter.paint(executor, from, to, overlay);
                    });
}

/// A grid over the whole frame, with a wave running through it. The time includes the host's part.
Result run_field(const Bench& bench, const Video& video, int step, draw::Quantity quantity) {
  std::vector<draw::FieldPoint> points;
  for (int y = 0; y < video.height; y += step) {
    for (int x = 0; x < video.width; x += step) {
      const double u = 5 * std::sin(y / 300.0);
      const double v = 5 * std::cos(x / 400.0);
      points.push_back({1.0 * x, 1.0 * y, u, v, std::hypot(u, v)});
    }
  }
  draw::Overlay overlay;
  overlay.quantity = quantity;
  overlay.fields.push_back({.count = points.size(),
                            .point = [&](std::size_t index) { return points[index]; },
                            .columns = static_cast<std::size_t>(divide_up(video.width, step)),
                            .step_x = 1.0 * step,
                            .step_y = 1.0 * step});
  draw::SteadyRange range;
  draw::Painter painter;
  return run_filter(bench, bench.scene.frame(video),
                    [&](const Executor& executor, const Image& from, const Image& to) {
                      overlay.range = range.follow(overlay.fields, quantity);
                      painter.paint(executor, from, to, overlay);
                    });
}

void add_cases(std::vector<Case>& cases) {
  const auto add_draw = [&](const std::string& variant, GstVideoFormat format, int boxes,
                            int largest) {
    cases.push_back({"draw-" + variant + std::to_string(boxes), [=](const Bench& bench) {
                       return run_draw(bench, {.format = format}, boxes, largest);
                     }});
  };
  add_draw("", GST_VIDEO_FORMAT_NV12, 0, 1);
  add_draw("", GST_VIDEO_FORMAT_NV12, 20, 400);
  add_draw("", GST_VIDEO_FORMAT_NV12, 1000, 100);
  add_draw("", GST_VIDEO_FORMAT_NV12, 100000, 10);
  add_draw("rgba-", GST_VIDEO_FORMAT_RGBA, 20, 400);
  cases.push_back({"draw-turned-20", [](const Bench& bench) {
                     return run_draw(bench, {.format = GST_VIDEO_FORMAT_NV12}, 20, 400, true);
                   }});

  const auto add_field = [&](const std::string& name, int step, draw::Quantity quantity) {
    cases.push_back({name, [=](const Bench& bench) {
                       return run_field(bench, {.format = GST_VIDEO_FORMAT_NV12}, step, quantity);
                     }});
  };
  add_field("draw-arrows", 9, draw::Quantity::arrows);
  add_field("draw-map", 9, draw::Quantity::u);
  add_field("draw-map-coarse", 128, draw::Quantity::u);
  add_element_cases(cases, {.name = "draw", .analyser = "cudalabel min-area=50 max-items=0"});
  add_element_case(
      cases, {.name = "draw", .properties = "field=exx", .analyser = "cudanormxcorr max-items=0"},
      "-map");
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
