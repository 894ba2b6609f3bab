// SPDX-License-Identifier: LGPL-2.1-or-later
// Lays out each kind of result, from the bottom layer to the top.
#include "kernels/draw/overlay.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "kernels/draw/legend.h"
#include "kernels/draw/marks.h"
#include "kernels/draw/tags.h"

namespace cudavision::draw {
namespace {

/// All light enough to carry black text.
constexpr std::array<Color, 8> box_colors = {{{1.0F, 0.62F, 0.58F},
                                              {0.35F, 1.0F, 0.35F},
                                              {0.3F, 0.9F, 1.0F},
                                              {1.0F, 0.7F, 0.2F},
                                              {1.0F, 0.6F, 1.0F},
                                              {0.78F, 1.0F, 0.2F},
                                              {0.62F, 0.74F, 1.0F},
                                              {0.4F, 1.0F, 0.8F}}};
constexpr Color counting_color{1.0F, 0.93F, 0.1F};

class BoxInks {
 public:
  explicit BoxInks(const Style& style) : lost_(style.white) {
    std::ranges::transform(box_colors, inks_.begin(),
                           [&](const Color& color) { return style.bright(color); });
  }

  /// A box keeps its colour as long as its id, or else its name.
  [[nodiscard]] const Ink& of(const Box& box) const {
    const std::uint64_t key =
        box.id ? *box.id : std::accumulate(box.name.begin(), box.name.end(), 1);
    return box.lost ? lost_ : of(key);
  }

  [[nodiscard]] const Ink& of(std::uint64_t id) const { return inks_[id % inks_.size()]; }

 private:
  Ink lost_;
  std::array<Ink, box_colors.size()> inks_{};
};

void draw_dashed(Canvas& canvas, const Area& area, const Pen& pen) {
  const Area near = canvas.frame().grown(pen.radius + pen.rim + 2);
  if (!area.overlaps(near) || area.left > area.right || area.top > area.bottom) {
    return;
  }
  const double left = std::max(area.left, near.left);
  const double top = std::max(area.top, near.top);
  const double right = std::min(area.right, near.right);
  const double bottom = std::min(area.bottom, near.bottom);
  for (const double edge : {top, bottom}) {
    canvas.dashes({left, edge, right, edge}, pen);
  }
  for (const double edge : {left, right}) {
    canvas.dashes({edge, top, edge, bottom}, pen);
  }
}

/// A line with a bar across each end, or a cross on an end that is alone.
void draw_gauge(Canvas& canvas, const Gauge& gauge, const Pen& pen, double reach) {
  const auto& [from, to] = std::tie(gauge.from, gauge.to);
  const auto bar = [](const Point& middle, double x, double y) {
    return Line{middle.x - x, middle.y - y, middle.x + x, middle.y + y};
  };
  if (const double length = std::hypot(to.x - from.x, to.y - from.y); length > 0) {
    const double x = (from.y - to.y) / length * reach;
    const double y = (to.x - from.x) / length * reach;
    canvas.figure({{from.x, from.y, to.x, to.y}, bar(from, x, y), bar(to, x, y)}, pen);
    return;
  }
  for (const Point& end : {from, to}) {
    canvas.figure({bar(end, reach, 0), bar(end, 0, reach)}, pen);
  }
}

}  // namespace

void Overlay::lay_out(Canvas& canvas, const Style& style) const {
  canvas.clear(style.image.width(), style.image.height());
  mark_points(canvas, style, fields, quantity, range);
  mark_corners(canvas, style, corners);

  const BoxInks inks(style);
  for (const Box& box : boxes) {
    const Pen pen{inks.of(box), style.radius, style.rim};
    if (box.lost) {
      draw_dashed(canvas, box.area(), pen);
    } else {
      canvas.outline(box.area(), pen);
    }
  }
  const Ink counting_ink = style.bright(counting_color);
  for (const CountingLine& counting : counting_lines) {
    canvas.line(counting.line, {counting_ink, style.radius + 0.5, style.rim});
  }

  for (const Gauge& gauge : gauges) {
    draw_gauge(canvas, gauge, {inks.of(gauge.id), style.radius, style.rim},
               0.7 * style.text_height);
  }

  Plots plots(canvas, style);
  plots.draw(gauge_curves, [&](std::int64_t id) { return inks.of(id); });
  for (const Histogram& histogram : histograms) {
    plots.draw(histogram);
  }
  Tags tags(canvas, style);
  for (const Area& plate : plots.plates()) {
    tags.keep_clear(plate);
  }
  if (const std::optional<Area> legend = draw_legend(canvas, style, fields, quantity, range)) {
    tags.keep_clear(*legend);
  }
  for (const CountingLine& counting : counting_lines) {
    tags.draw_total(counting, counting_ink);
  }
  for (const Gauge& gauge : std::span(gauges).first(std::min(gauges.size(), max_tags))) {
    tags.draw_reading(gauge, std::isnan(gauge.strain) ? style.white : inks.of(gauge.id));
  }
  for (const Box* box : boxes_to_tag(boxes, canvas.frame())) {
    tags.draw_caption(*box, inks.of(*box));
  }
}

}  // namespace cudavision::draw
