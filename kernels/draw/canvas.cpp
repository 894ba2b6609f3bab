// SPDX-License-Identifier: LGPL-2.1-or-later
// Clips shapes and text to the surroundings of the picture, and rounds them to subpixels.
#include "kernels/draw/canvas.h"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/draw/font.h"

namespace cudavision::draw {
namespace {

/// In heights of a capital.
constexpr double letter_width = 0.58;
constexpr double letter_gap = 0.32;

/// Moves the ends of a line along it until `u` lies from `low` to `high`.
bool clip_axis(double& from_u, double& from_v, double& to_u, double& to_v, double low,
               double high) {
  if (std::max(from_u, to_u) < low || std::min(from_u, to_u) > high) {
    return false;
  }
  const double slope = (to_v - from_v) / (to_u - from_u);
  for (const auto& [u, v] : {std::pair{&from_u, &from_v}, {&to_u, &to_v}}) {
    if (const double inside = std::clamp(*u, low, high); inside != *u) {
      *v += (inside - *u) * slope;
      *u = inside;
    }
  }
  return true;
}

/// With no position yet.
Primitive blank_of(Shape shape, const Pen& pen) {
  return {.from = {},
          .to = {},
          .ink = pen.ink,
          .shape = shape,
          .radius = static_cast<std::uint16_t>(rounded(pen.radius * subpixels)),
          .rim = static_cast<std::uint16_t>(rounded(pen.rim * subpixels))};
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
  if (area.contains(from_x, from_y) && area.contains(to_x, to_y)) {
    return *this;
  }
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
  if (const std::optional<Line> part = line.clipped(surroundings(pen))) {
    add(blank_of(Shape::segment, pen), point_at(part->from_x, part->from_y),
        point_at(part->to_x, part->to_y));
  }
}

void Canvas::dashes(const Line& line, const Pen& pen) {
  constexpr double max_gaps = 24;
  const double across = line.to_x - line.from_x;
  const double down = line.to_y - line.from_y;
  const double period = 7 * (pen.radius + pen.rim);
  const int gaps = rounded(std::fmin(std::fmax(std::hypot(across, down) / period, 1), max_gaps));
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
  const Area near = surroundings(pen);
  const Primitive blank = blank_of(Shape::segment, pen);
  // A glyph that needs no clipping takes its ends from its grid, which is rounded only once.
  std::array<int, font::glyph_width + 1> xs{};
  std::array<int, font::glyph_height + font::descent + 1> ys{};
  const auto round_grid = [](auto& lines, double first, double step) {
    for (int i = 0; i < std::ssize(lines); ++i) {
      lines[i] = rounded((first + i * step) * subpixels);
    }
  };
  const double bottom = top + (font::glyph_height + font::descent) * row;
  const bool rows_inside = near.top <= top && bottom <= near.bottom;
  if (rows_inside) {
    round_grid(ys, top, row);
  }
  for (const char character : text) {
    const std::span<const font::Stroke> strokes = font::strokes_of(character);
    if (rows_inside && near.left <= left && left + font::glyph_width * column <= near.right) {
      round_grid(xs, left, column);
      for (const font::Stroke& stroke : strokes) {
        add(blank, {xs[stroke.from_x], ys[stroke.from_y]}, {xs[stroke.to_x], ys[stroke.to_y]});
      }
    } else {
      for (const font::Stroke& stroke : strokes) {
        line({left + stroke.from_x * column, top + stroke.from_y * row, left + stroke.to_x * column,
              top + stroke.to_y * row},
             pen);
      }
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
    add(blank_of(shape, pen),
        point_at(std::max(area.left, near.left), std::max(area.top, near.top)),
        point_at(std::min(area.right, near.right), std::min(area.bottom, near.bottom)));
  }
}

inline void Canvas::add(const Primitive& blank, FixedPoint from, FixedPoint to) {
  Primitive& added = primitives_.emplace_back(blank);
  added.from = from;
  added.to = to;
}

Area Canvas::surroundings(const Pen& pen) const { return frame_.grown(pen.radius + pen.rim + 2); }

}  // namespace cudavision::draw
