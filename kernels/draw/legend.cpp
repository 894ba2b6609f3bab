// SPDX-License-Identifier: LGPL-2.1-or-later
// Lays out the arrows' key, and the colour bar with its ticks.
#include "kernels/draw/legend.h"

#include <algorithm>

#include "kernels/draw/marks.h"

namespace cudavision::draw {
namespace {

struct Tick {
  double share;
  std::string text;
};

std::vector<Tick> ticks_of(const Range& range) {
  constexpr int max_ticks = 10;
  const double tick = range.tick();
  const auto exponent = [](double value) {
    return static_cast<int>(std::floor(std::log10(value) + 1e-6));
  };
  const bool plain = exponent(tick) >= -6 && range.max_magnitude() < 1e7;
  const int decimals = std::max((plain ? 0 : exponent(range.max_magnitude())) - exponent(tick), 0);
  const double first = std::ceil(range.low / tick - 1e-6);
  std::vector<Tick> ticks;
  for (int i = 0; i < max_ticks && (first + i) * tick <= range.high + 1e-6 * tick; ++i) {
    const double value = (first + i) * tick;
    ticks.push_back(
        {(value - range.low) / range.span(),
         number_text(value, plain ? std::chars_format::fixed : std::chars_format::scientific,
                     decimals)});
  }
  return ticks;
}

/// Returns the inside of the plate, on whole pixels.
std::optional<Area> draw_plate(Canvas& canvas, const Style& style, double width, double height) {
  const Area& frame = canvas.frame();
  const double inset = 2 * style.plate_margin();
  const Area inside{frame.right - inset - std::ceil(width), frame.top + inset, frame.right - inset,
                    frame.top + inset + height};
  // It must leave half of the frame's width.
  if (inside.left < frame.right / 2 || inside.bottom + inset > frame.bottom) {
    return std::nullopt;
  }
  canvas.fill(inside.grown(style.plate_margin()), {.ink = style.black});
  return inside;
}

void write(Canvas& canvas, const Style& style, std::string_view text, double left, double top) {
  canvas.text(text, left, top, style.text_height, Style::text_pen(style.white, style.text_height));
}

std::optional<Area> draw_key(Canvas& canvas, const Style& style, const ArrowStyle& arrows,
                             const std::string& text) {
  const double height = style.text_height;
  const std::optional<Area> inside =
      draw_plate(canvas, style, arrows.length + height + Canvas::text_width(text, height), height);
  if (inside) {
    const double middle = inside->top + height / 2;
    arrows.draw(canvas, {inside->left, middle, inside->left + arrows.length, middle});
    write(canvas, style, text, inside->left + arrows.length + height, inside->top);
  }
  return inside;
}

std::optional<Area> draw_scale(Canvas& canvas, const Style& style, const std::string& title,
                               const Range& range) {
  const double height = style.text_height;
  const double bar_width = std::round(1.5 * height);
  const double bar_height = 15 * height;
  const double title_room = std::round(2.4 * height);
  const std::vector<Tick> ticks = ticks_of(range);
  double width = Canvas::text_width(title, height);
  for (const Tick& tick : ticks) {
    width = std::max(width, bar_width + height + Canvas::text_width(tick.text, height));
  }
  const std::optional<Area> inside =
      draw_plate(canvas, style, width, title_room + bar_height + std::round(height / 2));
  if (!inside) {
    return inside;
  }

  write(canvas, style, title, inside->left, inside->top);
  const Area bar{inside->left, inside->top + title_room, inside->left + bar_width,
                 inside->top + title_room + bar_height};
  canvas.fill(bar.grown(style.rim), {.ink = style.white});
  for (const Tick& tick : ticks) {
    const double y = std::floor(bar.bottom - tick.share * bar_height) + 0.5;
    canvas.line({bar.right, y, bar.right + height / 2, y}, Style::text_pen(style.white, height));
    write(canvas, style, tick.text, inside->right - Canvas::text_width(tick.text, height),
          y - height / 2);
  }
  const int bands = std::min(static_cast<int>(bar_height), palette_size / 2);
  const auto edge = [&](int band) { return bar.bottom - std::round(bar_height * band / bands); };
  for (int band = 0; band < bands; ++band) {
    canvas.fill({bar.left, edge(band + 1), bar.right, edge(band)},
                {.ink = style.palette[band * (palette_size - 1) / (bands - 1)]});
  }
  return inside;
}

}  // namespace

std::optional<Area> draw_legend(Canvas& canvas, const Style& style, std::span<const Field> fields,
                                Quantity quantity, const Range& range) {
  if (fields.empty()) {
    return std::nullopt;
  }
  const std::string unit = is_angle(quantity)                                       ? " deg"
                           : !is_strain(quantity) && fields[0].units_per_pixel == 1 ? " px"
                                                                                    : "";
  const std::optional<Area> inside =
      quantity == Quantity::arrows
          ? draw_key(canvas, style, ArrowStyle(style, fields),
                     number_text(range.max_magnitude(), std::chars_format::general, 6) + unit)
          : draw_scale(canvas, style, name_of(quantity) + unit, range);
  return inside ? std::optional(inside->grown(style.plate_margin())) : std::nullopt;
}

}  // namespace cudavision::draw
