// SPDX-License-Identifier: LGPL-2.1-or-later
// Lays out a plot's plate and captions, and its bars or curves.
#include "kernels/draw/plot.h"

#include <algorithm>

#include "kernels/draw/range.h"

namespace cudavision::draw {
namespace {

constexpr std::size_t max_bars = 256;

Color color_of(std::string_view channel) {
  return channel == "r"   ? Color{1.0F, 0.35F, 0.3F}
         : channel == "g" ? Color{0.35F, 1.0F, 0.35F}
         : channel == "b" ? Color{0.4F, 0.6F, 1.0F}
                          : Color{1.0F, 1.0F, 1.0F};
}

/// A bar of several bins takes their mean, since some bars have one bin more than others.
std::vector<double> bars_of(std::span<const double> counts, std::size_t bar_count) {
  std::vector<double> bars(bar_count);
  for (std::size_t bar = 0; bar < bar_count; ++bar) {
    const std::size_t begin = bar * counts.size() / bar_count;
    const std::size_t end = (bar + 1) * counts.size() / bar_count;
    for (const double count : counts.subspan(begin, end - begin)) {
      if (count > 0 && count <= 0x1p53) {
        bars[bar] += count / static_cast<double>(end - begin);
      }
    }
  }
  return bars;
}

/// `area` is whole pixels.
void draw_bars(Canvas& canvas, const Area& area, std::span<const double> counts, const Ink& ink) {
  const double width = area.right - area.left;
  const std::vector<double> bars =
      bars_of(counts, std::min({counts.size(), max_bars, static_cast<std::size_t>(width)}));
  const double tallest = std::ranges::max(bars);
  const auto edge = [&](std::size_t bar) {
    return area.left + std::round(width * bar / bars.size());
  };
  for (std::size_t bar = 0; bar < bars.size(); ++bar) {
    if (bars[bar] > 0) {
      // Rounded up, so that a single pixel shows.
      const double height = std::ceil(bars[bar] / tallest * (area.bottom - area.top));
      canvas.fill({edge(bar), area.bottom - height, edge(bar + 1), area.bottom}, {.ink = ink});
    }
  }
}

/// Writes a text at each end of a line, as far as there is room.
void write_ends(Canvas& canvas, const Style& style, const Area& plot, double top,
                std::string_view left, std::string_view right) {
  const double height = style.text_height;
  const Pen pen = Style::text_pen(style.white, height);
  const double left_ends = plot.left + Canvas::text_width(left, height);
  const double right_starts = plot.right - Canvas::text_width(right, height);
  if (left_ends <= plot.right) {
    canvas.text(left, plot.left, top, height, pen);
  }
  if (left_ends + height <= right_starts) {
    canvas.text(right, right_starts, top, height, pen);
  }
}

std::string end_text(double value) {
  return std::isfinite(value) ? number_text(value, std::chars_format::general, 6) : "";
}

std::string mean_text(double mean) {
  return std::isfinite(mean) ? "mean " + number_text(mean, std::chars_format::fixed, 1) : "";
}

/// Times run along `values` from left to right, and strains from top to bottom.
void draw_curve(Canvas& canvas, const Area& plot, const Area& values, const Curve& curve,
                const Pen& pen) {
  const auto share = [](double value, double from, double to) {
    return to != from ? (value - from) / (to - from) : 0;
  };
  const auto y_of = [&](double strain) {
    return plot.top + (plot.bottom - plot.top) * share(strain, values.top, values.bottom);
  };
  Point last{NAN, NAN};
  for (const Curve::Span& span : curve.spans()) {
    const Point middle{
        std::lerp(plot.left, plot.right, share(span.time, values.left, values.right)),
        y_of((span.low + span.high) / 2)};
    canvas.line({last.x, last.y, middle.x, middle.y}, pen);
    canvas.line({middle.x, y_of(span.low), middle.x, y_of(span.high)}, pen);
    last = middle;
  }
}

}  // namespace

std::optional<Area> Plots::add_plate(const Captions& captions) {
  const Area& frame = canvas_.frame();
  const double text = style_.text_height;
  const double margin = style_.plate_margin();
  // A plate leaves half of the frame's width, for the scale of a field.
  const double width =
      std::floor(std::min(text * max_bars / 10, (frame.right - frame.left) / 2 - 3 * margin));
  const double left = frame.left + 2 * margin;
  const double plate_bottom = (plates_.empty() ? frame.bottom : plates_.back().top) - margin;
  const double base = plate_bottom - 2 * margin - text;
  const Area plot{left, base - 7 * text, left + width, base};
  const Area plate{left - margin, plot.top - 2 * margin - text, plot.right + margin, plate_bottom};
  if (width < 8 * text || plate.top < frame.top) {
    return std::nullopt;
  }
  canvas_.fill(plate, {.ink = style_.black});
  canvas_.fill(plot, {.ink = ink_for(style_.image, {0.2F, 0.2F, 0.2F})});
  write_ends(canvas_, style_, plot, plate.top + margin, captions.top_left, captions.top_right);
  write_ends(canvas_, style_, plot, base + margin, captions.bottom_left, captions.bottom_right);
  plates_.push_back(plate);
  return plot;
}

void Plots::draw(const Histogram& histogram) {
  if (const std::optional<Area> plot =
          add_plate({histogram.channel, mean_text(histogram.mean), end_text(histogram.low),
                     end_text(histogram.high)})) {
    draw_bars(canvas_, *plot, histogram.counts, style_.bright(color_of(histogram.channel)));
  }
}

void Plots::draw(const GaugeCurves& history, const std::function<Ink(std::int64_t id)>& ink_of) {
  if (history.curves.empty()) {
    return;
  }
  Range strains{0, 0};
  Range times{INFINITY, -INFINITY};
  for (const Curve& curve : history.curves) {
    times = {std::min(times.low, curve.start()), std::max(times.high, curve.spans().back().time)};
    for (const Curve::Span& span : curve.spans()) {
      strains = {std::fmin(strains.low, span.low), std::fmax(strains.high, span.high)};
    }
  }
  constexpr double least_strain = 0.0001;
  strains.high = std::max(strains.high, strains.low + least_strain);
  strains = strains.rounded_outwards();
  const std::string duration =
      number_text(times.span(), std::chars_format::fixed, history.is_in_seconds ? 1 : 0) +
      (history.is_in_seconds ? " s" : " frames");
  if (const std::optional<Area> plot =
          add_plate({end_text(strains.high), "strain", end_text(strains.low), duration})) {
    for (const Curve& curve : history.curves) {
      draw_curve(canvas_, plot->grown(-style_.radius),
                 {times.low, strains.high, times.high, strains.low}, curve,
                 {.ink = ink_of(curve.id()), .radius = 0.75 * style_.radius});
    }
  }
}

}  // namespace cudavision::draw
