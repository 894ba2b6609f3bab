// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/draw/overlay.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <string>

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

/// Sizes grow with the frame, so that the overlay looks the same on one screen.
struct Style {
  explicit Style(const Image& image) : black(ink_for(image, {})) {
    const double side = std::sqrt(static_cast<double>(image.width()) * image.height());
    radius = std::max(1.0, std::round(side / 800));
    rim = std::ceil(radius / 2);
    text_height = std::max(10.0, std::round(side / 72));
    // Grey video shows no colour, so it gets the most contrast instead.
    const auto ink = [&](const Color& color) {
      return ink_for(image, image.channel_count > 1 ? color : Color{1, 1, 1});
    };
    counting_ink = ink(counting_color);
    std::ranges::transform(box_colors, box_inks.begin(), ink);
  }

  /// A box keeps its colour as long as its id, or else its name.
  [[nodiscard]] const Ink& ink_of(const Box& box) const {
    const std::uint64_t key =
        box.id ? *box.id : std::accumulate(box.name.begin(), box.name.end(), 1);
    return box_inks[key % box_inks.size()];
  }

  double radius;
  double rim;
  double text_height;
  Ink black;
  Ink counting_ink{};
  std::array<Ink, box_colors.size()> box_inks{};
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
                {.ink = style.black, .radius = text_height / 13});
  }

  std::string text;
  double text_height;
  Ink ink;
  Area area;
};

Area area_of(const Box& box) {
  return {box.x - 0.5, box.y - 0.5, box.x + box.width - 0.5, box.y + box.height - 0.5};
}

std::string text_of(const Box& box) {
  std::string text(box.name.substr(0, max_name_length));
  // One question mark for each character of UTF-8 that the font lacks.
  std::erase_if(text, [](unsigned char byte) { return (byte & 0xC0) == 0x80; });
  return box.id ? text + (text.empty() ? "" : " ") + std::to_string(*box.id) : text;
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
    if ((!box.id && box.name.empty()) ||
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
bool find_place(Tag& tag, const Area& box, const Area& frame, const std::vector<Tag>& placed,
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
      if (std::ranges::none_of(placed, [with_rim = tag.area.grown(style.rim)](const Tag& other) {
            return other.area.overlaps(with_rim);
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
  for (const Box& box : boxes) {
    canvas.outline(area_of(box), {style.ink_of(box), style.radius, style.rim});
  }

  std::vector<Tag> tags;
  for (const CountingLine& counting : counting_lines) {
    canvas.line(counting.line, {style.counting_ink, style.radius + 0.5, style.rim});
    const Line shown = counting.line.clipped(frame).value_or(Line{});
    Tag tag("COUNT " + std::to_string(counting.total), std::round(1.5 * style.text_height),
            style.counting_ink);
    // A total is never left out: it shares a place if it must.
    find_place(tag, {shown.from_x, shown.from_y, shown.from_x, shown.from_y}, frame, tags, style);
    tags.push_back(std::move(tag));
  }
  for (const Box* box : boxes_to_tag(boxes, frame)) {
    Tag tag(text_of(*box), style.text_height, style.ink_of(*box));
    if (find_place(tag, area_of(*box), frame, tags, style)) {
      tags.push_back(std::move(tag));
    }
  }
  for (const Tag& tag : tags) {
    tag.draw(canvas, style);
  }
}

}  // namespace cudavision::draw
