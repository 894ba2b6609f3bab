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
constexpr Color passed_color{0.35F, 1.0F, 0.35F};
constexpr Color failed_color{1.0F, 0.0F, 0.0F};
constexpr Color counting_color{1.0F, 0.93F, 0.1F};
constexpr Color zone_color{0.3F, 0.9F, 1.0F};

class BoxInks {
 public:
  explicit BoxInks(const Style& style)
      : lost_(style.white),
        passed_(style.bright(passed_color)),
        failed_(style.bright(failed_color)) {
    std::ranges::transform(box_colors, inks_.begin(),
                           [&](const Color& color) { return style.bright(color); });
  }

  /// A box with no verdict keeps its colour as long as its id, or else its name.
  [[nodiscard]] const Ink& of(const Box& box) const {
    if (box.verdict != Verdict::none && !box.lost) {
      return box.verdict == Verdict::passed ? passed_ : failed_;
    }
    const std::uint64_t key =
        box.id ? *box.id : std::accumulate(box.name.begin(), box.name.end(), 1);
    return box.lost ? lost_ : of(key);
  }

  [[nodiscard]] const Ink& of(std::uint64_t id) const { return inks_[id % inks_.size()]; }

 private:
  Ink lost_;
  Ink passed_;
  Ink failed_;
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

/// With an arrow from the middle to what is the template's right side.
void draw_turned(Canvas& canvas, const Style& style, const std::array<Point, 4>& corners,
                 const Pen& pen) {
  const auto side = [&](int from, int to) {
    return Line{corners[from].x, corners[from].y, corners[to].x, corners[to].y};
  };
  canvas.figure({side(0, 1), side(1, 2), side(2, 3), side(3, 0)}, pen);
  ArrowStyle arrow(style, {});
  arrow.pen.ink = pen.ink;
  arrow.head = style.text_height;
  arrow.draw(
      canvas,
      {std::midpoint(corners[0].x, corners[2].x), std::midpoint(corners[0].y, corners[2].y),
       std::midpoint(corners[1].x, corners[2].x), std::midpoint(corners[1].y, corners[2].y)});
}

void draw_box(Canvas& canvas, const Style& style, const Box& box, const Part* part,
              const Ink& ink) {
  const bool failed = box.verdict == Verdict::failed;
  // Red is dark, and subsampled chroma would wash a thin line out.
  const Pen pen{ink, failed ? style.radius + style.rim : style.radius, style.rim};
  const Area area = box.area();
  if (box.lost) {
    return draw_dashed(canvas, area, pen);
  }
  if (failed && style.is_grey()) {
    // Grey has no red.
    canvas.figure({{area.left, area.top, area.right, area.bottom},
                   {area.left, area.bottom, area.right, area.top}},
                  {ink, style.radius, style.rim});
  }
  if (part != nullptr && part->corners) {
    draw_turned(canvas, style, *part->corners, pen);
  } else {
    canvas.outline(area, pen);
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

/// With an arrow from the middle of what shows, towards the positive side.
void draw_two_way(Canvas& canvas, const Style& style, const TwoWayLine& counting, const Ink& ink) {
  canvas.line(counting.line, {ink, style.radius + 0.5, style.rim});
  const std::optional<Line> shown = counting.line.clipped(canvas.frame());
  if (!shown) {
    return;
  }
  const auto [from_x, from_y, to_x, to_y] = *shown;
  const Point normal{to_y - from_y, from_x - to_x};
  const double side = normal.x * (counting.positive_side.x - from_x) +
                      normal.y * (counting.positive_side.y - from_y);
  const double scale = std::copysign(2 * style.text_height, side) / std::hypot(normal.x, normal.y);
  const double x = (from_x + to_x) / 2;
  const double y = (from_y + to_y) / 2;
  ArrowStyle(style, {}).draw(canvas, {x, y, x + scale * normal.x, y + scale * normal.y});
}

Line edge_of(const Zone& zone, std::size_t n) {
  const Point& to = zone.corners[(n + 1) % zone.corners.size()];
  return {zone.corners[n].x, zone.corners[n].y, to.x, to.y};
}

/// Or else its first.
Line first_edge_in(const Area& frame, const Zone& zone) {
  for (std::size_t n = 0; n < zone.corners.size(); ++n) {
    if (edge_of(zone, n).clipped(frame)) {
      return edge_of(zone, n);
    }
  }
  return edge_of(zone, 0);
}

}  // namespace

void Overlay::lay_out(Canvas& canvas, const Style& style) const {
  canvas.clear(style.image.width(), style.image.height());
  mark_points(canvas, style, fields, quantity, range);
  mark_corners(canvas, style, corners);

  const Ink zone_ink = style.bright(zone_color);
  for (const Zone& zone : zones) {
    for (std::size_t n = 0; n < zone.corners.size(); ++n) {
      canvas.line(edge_of(zone, n), {zone_ink, style.radius, style.rim});
    }
  }
  const BoxInks inks(style);
  for (const Box& box : boxes) {
    draw_box(canvas, style, box, part_of(box), inks.of(box));
  }
  const Ink counting_ink = style.bright(counting_color);
  for (const CountingLine& counting : counting_lines) {
    canvas.line(counting.line, {counting_ink, style.radius + 0.5, style.rim});
  }
  for (const TwoWayLine& counting : two_way_lines) {
    draw_two_way(canvas, style, counting, counting_ink);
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
    tags.draw_total("COUNT " + std::to_string(counting.total), counting.line, counting_ink);
  }
  for (const TwoWayLine& counting : two_way_lines) {
    tags.draw_total(std::to_string(counting.number) + ": +" + std::to_string(counting.positive) +
                        " -" + std::to_string(counting.negative),
                    counting.line, counting_ink);
  }
  for (const Zone& zone : zones) {
    tags.draw_total("ZONE " + std::to_string(zone.number) + ": " + std::to_string(zone.occupancy),
                    first_edge_in(canvas.frame(), zone), zone_ink);
  }
  for (const Gauge& gauge : std::span(gauges).first(std::min(gauges.size(), max_tags))) {
    tags.draw_reading(gauge, std::isnan(gauge.strain) ? style.white : inks.of(gauge.id));
  }
  for (const Box* box : boxes_to_tag(boxes, canvas.frame())) {
    tags.draw_caption(*box, part_of(*box), inks.of(*box));
  }
}

}  // namespace cudavision::draw
