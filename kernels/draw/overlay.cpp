// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/draw/overlay.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <string>

#include "kernels/draw/legend.h"
#include "kernels/draw/marks.h"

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
    return box.lost ? lost_ : inks_[key % inks_.size()];
  }

 private:
  Ink lost_;
  std::array<Ink, box_colors.size()> inks_{};
};

/// Black text on a plate of ink.
struct Tag {
  Tag(std::string words, double height, const Ink& plate)
      : text(std::move(words)), text_height(height), ink(plate) {}

  [[nodiscard]] double margin() const { return std::round(0.3 * text_height) + 0.5; }
  [[nodiscard]] double width() const {
    return std::ceil(Canvas::text_width(text, text_height)) + 2 * margin();
  }
  [[nodiscard]] double height() const { return text_height + 2 * margin(); }

  /// To the nearest whole pixels in the frame. If it is too large, its start shows.
  void move_to(double left, double top, const Area& frame) {
    left = std::floor(std::max(std::min(left, frame.right - width()), frame.left)) + 0.5;
    top = std::floor(std::max(std::min(top, frame.bottom - height()), frame.top)) + 0.5;
    area = {left, top, left + width(), top + height()};
  }

  void draw(Canvas& canvas, const Style& style) const {
    canvas.fill(area, {.ink = ink, .rim = style.rim});
    canvas.text(text, area.left + margin(), area.top + margin(), text_height,
                Style::text_pen(style.black, text_height));
  }

  std::string text;
  double text_height;
  Ink ink;
  Area area;
};

Area area_of(const Box& box) {
  return {box.x - 0.5, box.y - 0.5, box.x + box.width - 0.5, box.y + box.height - 0.5};
}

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

/// Sums of differences run to many digits, and correlations stay within one.
std::string score_text(double score) {
  const double size = std::abs(score);
  return size < 1e7 ? number_text(score, std::chars_format::fixed, size < 10 ? 3 : 0)
                    : number_text(score, std::chars_format::scientific, 2);
}

std::string text_of(const Box& box) {
  std::string text(box.name.substr(0, max_name_length));
  // One question mark for each character of UTF-8 that the font lacks.
  std::erase_if(text, [](unsigned char byte) { return (byte & 0xC0) == 0x80; });
  const auto append = [&](const std::string& word) { text += (text.empty() ? "" : " ") + word; };
  if (box.id) {
    append(std::to_string(*box.id));
  }
  if (box.score) {
    append(score_text(*box.score));
  }
  if (box.lost) {
    append("lost");
  }
  return text;
}

/// Largest first.
std::vector<const Box*> boxes_to_tag(const std::vector<Box>& boxes, const Area& frame) {
  const auto ranks_higher = [](const Box* one, const Box* other) {
    const double lead = one->width * one->height - other->width * other->height;
    return lead > 0 || (lead == 0 && one < other);
  };
  // A heap with the smallest on top.
  std::vector<const Box*> chosen;
  for (const Box& box : boxes) {
    if ((!box.id && box.name.empty() && !box.score) ||
        (chosen.size() == max_tags && !ranks_higher(&box, chosen.front())) ||
        !(box.width >= 0 && box.height >= 0 && area_of(box).overlaps(frame))) {
      continue;
    }
    if (chosen.size() == max_tags) {
      std::ranges::pop_heap(chosen, ranks_higher);
      chosen.pop_back();
    }
    chosen.push_back(&box);
    std::ranges::push_heap(chosen, ranks_higher);
  }
  std::ranges::sort_heap(chosen, ranks_higher);
  return chosen;
}

/// Tries above the box, inside it and below it, at each side, for a place that no other tag has.
bool find_place(Tag& tag, const Area& box, const Area& frame, const std::vector<Area>& taken,
                const Style& style) {
  const Area outer = box.grown(style.radius);
  const double above = box.top - tag.height();
  for (const auto& [top, suits] : {std::pair{above, above >= frame.top},
                                   {box.top, box.bottom - box.top >= 2 * tag.height()},
                                   {box.bottom, true}}) {
    if (!suits) {
      continue;
    }
    for (const double left : {outer.left, outer.right - tag.width()}) {
      tag.move_to(left, top, frame);
      if (std::ranges::none_of(taken, [with_rim = tag.area.grown(style.rim)](const Area& other) {
            return other.overlaps(with_rim);
          })) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

void Overlay::lay_out(Canvas& canvas, const Image& image) const {
  canvas.clear(image.width(), image.height());
  const Area& frame = canvas.frame();
  const Style style(image);
  mark_points(canvas, style, fields, quantity, range);
  mark_corners(canvas, style, corners);

  const BoxInks inks(style);
  for (const Box& box : boxes) {
    const Pen pen{inks.of(box), style.radius, style.rim};
    if (box.lost) {
      draw_dashed(canvas, area_of(box), pen);
    } else {
      canvas.outline(area_of(box), pen);
    }
  }
  const Ink counting_ink = style.bright(counting_color);
  for (const CountingLine& counting : counting_lines) {
    canvas.line(counting.line, {counting_ink, style.radius + 0.5, style.rim});
  }

  std::vector<Area> taken = plot_histograms(canvas, style, histograms);
  if (const std::optional<Area> legend = draw_legend(canvas, style, fields, quantity, range)) {
    taken.push_back(*legend);
  }
  std::vector<Tag> tags;
  for (const CountingLine& counting : counting_lines) {
    const Line shown = counting.line.clipped(frame).value_or(Line{});
    Tag tag("COUNT " + std::to_string(counting.total), std::round(1.5 * style.text_height),
            counting_ink);
    // A total is never left out: it shares a place if it must.
    find_place(tag, {shown.from_x, shown.from_y, shown.from_x, shown.from_y}, frame, taken, style);
    taken.push_back(tag.area);
    tags.push_back(std::move(tag));
  }
  for (const Box* box : boxes_to_tag(boxes, frame)) {
    Tag tag(text_of(*box), style.text_height, inks.of(*box));
    if (find_place(tag, area_of(*box), frame, taken, style)) {
      taken.push_back(tag.area);
      tags.push_back(std::move(tag));
    }
  }
  for (const Tag& tag : tags) {
    tag.draw(canvas, style);
  }
}

}  // namespace cudavision::draw
