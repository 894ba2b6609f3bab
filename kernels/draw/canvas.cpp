// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/draw/canvas.h"

#include <algorithm>
#include <utility>

#include "kernels/draw/font.h"

namespace cudavision::draw {
namespace {

/// In heights of a capital.
constexpr double letter_width = 0.58;
constexpr double letter_gap = 0.32;

/// Moves the ends of a line along it until `u` lies from `least` to `most`.
bool clip_axis(double& from_u, double& from_v, double& to_u, double& to_v, double least,
               double most) {
  if (std::max(from_u, to_u) < least || std::min(from_u, to_u) > most) {
    return false;
  }
  const double slope = (to_v - from_v) / (to_u - from_u);
  for (const auto& [u, v] : {std::pair{&from_u, &from_v}, {&to_u, &to_v}}) {
    if (const double inside = std::clamp(*u, least, most); inside != *u) {
      *v += (inside - *u) * slope;
      *u = inside;
    }
  }
  return true;
}

}  // namespace

Ink ink_for(const Image& image, const Color& color) {
  Ink ink{};
  for (int c = 0; c < std::min(image.channel_count, Ink::channels); ++c) {
    ink.add(
        c, image.colorimetry.stored(image.channels[c].role, c, color.red, color.green, color.blue));
  }
  return ink;
}

std::string number_text(double value, std::chars_format format, int precision) {
  char text[32];
  const auto [end, error] = std::to_chars(text, std::end(text), value, format, precision);
  return {text, error == std::errc{} ? end : text};
}

std::optional<Line> Line::clipped(const Area& area) const {
  Line part = *this;
  const Area with_rounding = area.grown(1);
  const auto holds = [&](double x, double y) { return with_rounding.overlaps({x, y, x, y}); };
  if (clip_axis(part.from_x, part.from_y, part.to_x, part.to_y, area.left, area.right) &&
      clip_axis(part.from_y, part.from_x, part.to_y, part.to_x, area.top, area.bottom) &&
      holds(part.from_x, part.from_y) && holds(part.to_x, part.to_y)) {
    return part;
  }
  return std::nullopt;
}

void Canvas::clear(int width, int height) {
  frame_ = {-0.5, -0.5, width - 0.5, height - 0.5};
  primitives_.clear();
}

void Canvas::line(const Line& line, const Pen& pen) {
  const std::optional<Line> part = line.clipped(surroundings(pen));
  if (!part) {
    return;
  }
  const Point from = point_at(part->from_x, part->from_y);
  const Point to = point_at(part->to_x, part->to_y);
  const double across = to.x - from.x;
  const double down = to.y - from.y;
  const double length = std::sqrt(across * across + down * down);
  constexpr int one = 1 << direction_bits;
  const Point direction = length > 0
                              ? Point{rounded(across / length * one), rounded(down / length * one)}
                              : Point{one, 0};
  add(Shape::segment, from, to, direction, pen);
}

void Canvas::dashes(const Line& line, const Pen& pen) {
  constexpr double most_gaps = 24;
  const double across = line.to_x - line.from_x;
  const double down = line.to_y - line.from_y;
  const double period = 7 * (pen.radius + pen.rim);
  const int gaps = rounded(std::fmin(std::fmax(std::hypot(across, down) / period, 1), most_gaps));
  for (int dash = 0; dash <= gaps; ++dash) {
    const double from = std::max((dash - 0.2) / gaps, 0.0);
    const double to = std::min((dash + 0.2) / gaps, 1.0);
    this->line({line.from_x + from * across, line.from_y + from * down, line.from_x + to * across,
                line.from_y + to * down},
               pen);
  }
}

void Canvas::figure(std::initializer_list<Line> lines, const Pen& pen) {
  for (const Line& each : lines) {
    line(each, pen);
  }
  // The later rims have covered the ink of all but the last.
  for (const Line& each : std::span(lines).first(lines.size() - 1)) {
    line(each, {pen.ink, pen.radius});
  }
}

void Canvas::text(std::string_view text, double left, double top, double height, const Pen& pen) {
  const double column = letter_width * height / font::glyph_width;
  const double row = height / font::glyph_height;
  for (const char character : text) {
    for (const font::Stroke& stroke : font::strokes_of(character)) {
      line({left + stroke.from_x * column, top + stroke.from_y * row, left + stroke.to_x * column,
            top + stroke.to_y * row},
           pen);
    }
    left += (letter_width + letter_gap) * height;
  }
}

double Canvas::text_width(std::string_view text, double height) {
  return (static_cast<double>(text.size()) * (letter_width + letter_gap) - letter_gap) * height;
}

void Canvas::add_area(Shape shape, const Area& area, const Pen& pen) {
  if (const Area near = surroundings(pen);
      area.overlaps(near) && area.left <= area.right && area.top <= area.bottom) {
    add(shape, point_at(std::max(area.left, near.left), std::max(area.top, near.top)),
        point_at(std::min(area.right, near.right), std::min(area.bottom, near.bottom)), {}, pen);
  }
}

void Canvas::add(Shape shape, Point from, Point to, Point direction, const Pen& pen) {
  primitives_.push_back({.from = from,
                         .to = to,
                         .direction = direction,
                         .shape = shape,
                         .radius = static_cast<std::uint16_t>(rounded(pen.radius * subpixels)),
                         .rim = static_cast<std::uint16_t>(rounded(pen.rim * subpixels)),
                         .ink = pen.ink});
}

Area Canvas::surroundings(const Pen& pen) const { return frame_.grown(pen.radius + pen.rim + 2); }

}  // namespace cudavision::draw
