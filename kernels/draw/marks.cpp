// SPDX-License-Identifier: LGPL-2.1-or-later
// Lays out arrows, dots and crosses, and thins them where they would crowd.
#include "kernels/draw/marks.h"

#include <algorithm>

#include "kernels/draw/color_map.h"

namespace cudavision::draw {
namespace {

constexpr Color arrow_color{1.0F, 0.93F, 0.1F};
constexpr Color corner_color{0.35F, 1.0F, 0.35F};

/// Of more corners or chosen points than this, arrows are thinned and dots are small.
constexpr std::size_t few_points = 1024;

std::size_t stride_for(double step, double spacing) {
  constexpr double max_stride = 1 << 20;
  return static_cast<std::size_t>(std::clamp(std::ceil(spacing / step), 1.0, max_stride));
}

void draw_dot(Canvas& canvas, double x, double y, const Pen& pen) {
  canvas.line({x, y, x, y}, pen);
}

void mark_lost(Canvas& canvas, const Style& style, const FieldPoint& point) {
  const double arm = 0.3 * style.text_height;
  const double radius = 0.6 * style.radius;
  const double x = point.first_x;
  const double y = point.first_y;
  canvas.figure({{x - arm, y - arm, x + arm, y + arm}, {x - arm, y + arm, x + arm, y - arm}},
                {style.white, radius, style.rim});
}

/// The choice depends on the first frame alone, so that the same points show in each.
void for_each_thinned(const Field& field, const Area& frame, double spacing, const auto& visit) {
  if (field.columns > 0) {
    const std::size_t across = stride_for(field.step_x, spacing);
    const std::size_t down = stride_for(field.step_y, spacing);
    for (std::size_t row = (field.rows() - 1) % down / 2; row < field.rows(); row += down) {
      for (std::size_t column = (field.columns - 1) % across / 2; column < field.columns;
           column += across) {
        visit(field.point(row * field.columns + column));
      }
    }
    return;
  }
  const auto square = [&](double at, double end) {
    return static_cast<std::size_t>(std::fmin(std::fmax(at, 0), end) / spacing);
  };
  const std::size_t across = square(frame.right, frame.right) + 1;
  std::vector<bool> taken(across * (square(frame.bottom, frame.bottom) + 1));
  for (std::size_t i = 0; i < field.count; ++i) {
    const FieldPoint point = field.point(i);
    const std::size_t own =
        square(point.first_y, frame.bottom) * across + square(point.first_x, frame.right);
    if (field.count <= few_points || !taken[own]) {
      taken[own] = true;
      visit(point);
    }
  }
}

void draw_arrows(Canvas& canvas, const Style& style, const ArrowStyle& arrows, const Field& field,
                 const Range& range) {
  // An outlier must not cross the picture.
  constexpr double longest = 2;
  for_each_thinned(field, canvas.frame(), arrows.spacing, [&](const FieldPoint& point) {
    if (point.has_value()) {
      const double length = std::min(point.value / range.max_magnitude(), longest) * arrows.length;
      const double shift = std::hypot(point.shift_x, point.shift_y);
      const double gain = shift > 1e-9 ? length / shift : 0;
      arrows.draw(canvas, {point.x(), point.y(), point.x() + gain * point.shift_x,
                           point.y() + gain * point.shift_y});
    } else if (field.columns == 0) {
      mark_lost(canvas, style, point);
    }
  });
}

void draw_dots(Canvas& canvas, const Style& style, const Field& field, const Range& range) {
  const bool few = field.count <= few_points;
  const double radius = (few ? 0.6 : 0.25) * style.text_height;
  for (std::size_t i = 0; i < field.count; ++i) {
    const FieldPoint point = field.point(i);
    if (point.has_value()) {
      if (few) {
        // The darkest colours need a light ring.
        draw_dot(canvas, point.x(), point.y(), {style.white, radius + style.rim, style.rim});
      }
      draw_dot(canvas, point.x(), point.y(),
               {style.palette[palette_index(level_of(point.value, range))], radius});
    } else if (point.is_found()) {
      draw_dot(canvas, point.x(), point.y(), {style.white, style.radius, style.rim});
    } else if (few && field.columns == 0) {
      mark_lost(canvas, style, point);
    }
  }
}

}  // namespace

ArrowStyle::ArrowStyle(const Style& style, std::span<const Field> fields)
    : pen{style.bright(arrow_color), std::max(0.75, style.text_height / 15), style.rim},
      head(0.55 * style.text_height),
      spacing(2.8 * style.text_height),
      length(6 * style.text_height) {
  const auto fit_between = [&](double step) {
    length = std::min(length, std::max(spacing, step * stride_for(step, spacing)));
  };
  for (const Field& field : fields) {
    if (field.columns > 0) {
      fit_between(field.step_x);
      fit_between(field.step_y);
    } else if (field.count > few_points) {
      fit_between(spacing);
    }
  }
}

void ArrowStyle::draw(Canvas& canvas, const Line& from_tail_to_tip) const {
  const auto [tail_x, tail_y, x, y] = from_tail_to_tip;
  const double shaft = std::hypot(x - tail_x, y - tail_y);
  if (shaft < 2 * pen.radius) {
    canvas.line(from_tail_to_tip, pen);
    return;
  }
  const double share = std::min(head / shaft, 0.5);
  const double back_x = (tail_x - x) * share;
  const double back_y = (tail_y - y) * share;
  canvas.figure({from_tail_to_tip,
                 {x, y, x + back_x + back_y / 2, y + back_y - back_x / 2},
                 {x, y, x + back_x - back_y / 2, y + back_y + back_x / 2}},
                pen);
}

void mark_points(Canvas& canvas, const Style& style, std::span<const Field> fields,
                 Quantity quantity, const Range& range) {
  const ArrowStyle arrows(style, fields);
  for (const Field& field : fields) {
    if (quantity == Quantity::arrows) {
      draw_arrows(canvas, style, arrows, field, range);
    } else if (!field.has_cells()) {
      draw_dots(canvas, style, field, range);
    }
  }
}

void mark_corners(Canvas& canvas, const Style& style, std::span<const Point> corners) {
  const Ink ink = style.bright(corner_color);
  const Pen pen{ink, style.radius / 2, style.rim};
  // On whole pixels, where the corner is.
  const double half_side = std::round(0.3 * style.text_height) + 0.5 + pen.radius;
  for (auto corner = corners.rbegin(); corner != corners.rend(); ++corner) {
    const auto [x, y] = *corner;
    if (corners.size() <= few_points) {
      canvas.outline(Area{x, y, x, y}.grown(half_side), pen);
    } else {
      draw_dot(canvas, x, y, {ink, style.radius, style.rim});
    }
  }
}

}  // namespace cudavision::draw
