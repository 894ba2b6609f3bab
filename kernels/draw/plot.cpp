// SPDX-License-Identifier: LGPL-2.1-or-later
// Lays out a histogram's plate, bars and captions.
#include "kernels/draw/plot.h"

#include <algorithm>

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

}  // namespace

std::vector<Area> plot_histograms(Canvas& canvas, const Style& style,
                                  std::span<const Histogram> histograms) {
  const Area& frame = canvas.frame();
  const double text = style.text_height;
  const double margin = style.plate_margin();
  // A plate leaves half of the frame's width, for the scale of a field.
  const double width =
      std::floor(std::min(text * max_bars / 10, (frame.right - frame.left) / 2 - 3 * margin));
  const double left = frame.left + 2 * margin;

  std::vector<Area> plates;
  for (const Histogram& histogram : histograms) {
    const double plate_bottom = (plates.empty() ? frame.bottom : plates.back().top) - margin;
    const double base = plate_bottom - 2 * margin - text;
    const Area plot{left, base - 7 * text, left + width, base};
    const Area plate{left - margin, plot.top - 2 * margin - text, plot.right + margin,
                     plate_bottom};
    if (width < 8 * text || plate.top < frame.top) {
      break;
    }
    canvas.fill(plate, {.ink = style.black});
    canvas.fill(plot, {.ink = ink_for(style.image, {0.2F, 0.2F, 0.2F})});
    draw_bars(canvas, plot, histogram.counts, style.bright(color_of(histogram.channel)));
    write_ends(canvas, style, plot, plate.top + margin, histogram.channel,
               mean_text(histogram.mean));
    write_ends(canvas, style, plot, base + margin, end_text(histogram.low),
               end_text(histogram.high));
    plates.push_back(plate);
  }
  return plates;
}

}  // namespace cudavision::draw
