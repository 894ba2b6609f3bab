// SPDX-License-Identifier: LGPL-2.1-or-later
// Chooses the boxes that get a tag, words the tags, and finds room for them.
#include "kernels/draw/tags.h"

#include <algorithm>
#include <string>

#include "kernels/draw/select.h"

namespace cudavision::draw {
namespace {

/// Sums of differences run to many digits, and correlations stay within one.
std::string score_text(double score) {
  const double size = std::abs(score);
  return size < 1e7 ? number_text(score, std::chars_format::fixed, size < 10 ? 3 : 0)
                    : number_text(score, std::chars_format::scientific, 2);
}

/// With a fixed number of decimals, unless that would be long.
std::string measurement_text(double value, int decimals) {
  constexpr int most_decimals = 6;
  if (std::abs(value) >= 1e7 || decimals > most_decimals) {
    return number_text(value, std::chars_format::scientific, 3);
  }
  const bool shows_as_zero = std::abs(value) * std::pow(10, decimals) < 0.5;
  return number_text(shows_as_zero ? 0 : value, std::chars_format::fixed, decimals);
}

/// The one that says most, or nothing.
std::string measurement_of(const Part& part) {
  if (std::isfinite(part.angle)) {
    return measurement_text(part.angle, 1) + " deg";
  }
  if (std::isfinite(part.length) && std::isfinite(part.breadth)) {
    // To about a tenth of a pixel.
    const int decimals = std::max(rounded(1 - std::log10(part.units_per_pixel)), 0);
    return measurement_text(part.length, decimals) + " x " +
           measurement_text(part.breadth, decimals) + (part.units_per_pixel == 1 ? " px" : "");
  }
  return std::isfinite(part.mean) ? "mean " + measurement_text(part.mean, 1) : "";
}

std::string text_of(const Box& box, const Part* part) {
  std::string text(box.name.substr(0, max_name_length));
  // One question mark for each character of UTF-8 that the font lacks.
  std::erase_if(text, [](unsigned char byte) { return (byte & 0xC0) == 0x80; });
  const auto append = [&](std::string_view word) {
    if (!text.empty()) {
      text += ' ';
    }
    text += word;
  };
  if (box.id) {
    append(std::to_string(*box.id));
  }
  if (box.score) {
    append(score_text(*box.score));
  }
  if (const std::string measurement = part != nullptr ? measurement_of(*part) : "";
      !measurement.empty()) {
    text += text.empty() ? "" : ":";
    append(measurement);
  }
  if (box.lost) {
    append("lost");
  } else if (box.verdict == Verdict::failed) {
    append("fail");
  }
  return text;
}

/// What a tag stands beside. The corners of the box round a turned rectangle may be far from it.
Area anchor_of(const Box& box, const Part* part) {
  if (part == nullptr || !part->corners || box.lost) {
    return box.area();
  }
  // Leaning to the left, so that the tag of an upright one does not jump between its top corners.
  const auto [x, y] = std::ranges::min(*part->corners, {},
                                       [](const Point& corner) { return corner.y + corner.x / 8; });
  return {x, y, x, y};
}

}  // namespace

std::vector<const Box*> boxes_to_tag(std::span<const Box> boxes, const Area& frame) {
  struct Candidate {
    double area;
    const Box* box;
  };
  const auto ranks_higher = [](const Candidate& one, const Candidate& other) {
    return one.area == other.area ? one.box < other.box : one.area > other.area;
  };
  // Cut back whenever it is full, after which few boxes are large enough to enter.
  constexpr std::size_t capacity = 16 * max_tags;
  std::vector<Candidate> candidates;
  candidates.reserve(std::min(boxes.size(), capacity));
  double cutoff = -1;
  const auto keep_largest = [&] {
    if (candidates.size() > max_tags) {
      cutoff = select_nth(std::span(candidates), max_tags - 1, ranks_higher).area;
      candidates.resize(max_tags);
    }
  };
  for (const Box& box : boxes) {
    // An infinite side times 0 counts as 0.
    const double area = max_of(box.width * box.height, 0.0);
    if (area > cutoff && (box.id || !box.name.empty() || box.score || box.part >= 0) &&
        box.width >= 0 && box.height >= 0 && box.area().overlaps(frame)) {
      candidates.push_back({area, &box});
      if (candidates.size() == capacity) {
        keep_largest();
      }
    }
  }
  keep_largest();
  std::ranges::sort(candidates, ranks_higher);
  std::vector<const Box*> chosen(candidates.size());
  std::ranges::transform(candidates, chosen.begin(), &Candidate::box);
  return chosen;
}

struct Tags::Tag {
  Tag(std::string words, double capital_height)
      : text(std::move(words)),
        text_height(capital_height),
        margin(std::round(0.3 * text_height) + 0.5),
        width(std::ceil(Canvas::text_width(text, text_height)) + 2 * margin),
        height(text_height + 2 * margin) {}

  /// To the nearest whole pixels in the frame. If it is too large, its start shows.
  void move_to(double left, double top, const Area& frame) {
    left = std::floor(std::max(std::min(left, frame.right - width), frame.left)) + 0.5;
    top = std::floor(std::max(std::min(top, frame.bottom - height), frame.top)) + 0.5;
    area = {left, top, left + width, top + height};
  }

  std::string text;
  double text_height;
  double margin;
  double width;
  double height;
  Area area;
};

void Tags::keep_clear(const Area& area) {
  const int lane = taken_count_++ % AreaGroup::size;
  if (lane == 0) {
    // An area with a NaN overlaps nothing.
    std::ranges::fill(taken_.emplace_back().left, NAN);
  }
  AreaGroup& group = taken_.back();
  group.left[lane] = static_cast<float>(area.left);
  group.top[lane] = static_cast<float>(area.top);
  group.right[lane] = static_cast<float>(area.right);
  group.bottom[lane] = static_cast<float>(area.bottom);
}

void Tags::draw_total(std::string text, const Line& line, const Ink& ink) {
  const Line shown = line.clipped(canvas_.frame()).value_or(Line{});
  Tag tag(std::move(text), std::round(1.5 * style_.text_height));
  find_position(tag, {shown.from_x, shown.from_y, shown.from_x, shown.from_y});
  draw(tag, ink);
}

void Tags::draw_caption(const Box& box, const Part* part, const Ink& ink) {
  Tag tag(text_of(box, part), style_.text_height);
  if (!tag.text.empty() && find_position(tag, anchor_of(box, part))) {
    draw(tag, ink);
  }
}

void Tags::draw_reading(const Gauge& gauge, const Ink& ink) {
  const std::string reading =
      std::isnan(gauge.strain) ? "lost" : number_text(gauge.strain, std::chars_format::fixed, 5);
  // Midway, or else at an end that was found, or else in the frame's corner.
  const auto middle = [](double one, double other) {
    const double sum = std::fmin(one, other) + std::fmax(one, other);
    return std::isfinite(sum) ? sum / 2 : 0;
  };
  const double x = middle(gauge.from.x, gauge.to.x);
  const double y = middle(gauge.from.y, gauge.to.y);
  Tag tag(std::to_string(gauge.id) + ": " + reading, style_.text_height);
  find_position(tag, {x, y - style_.text_height / 2, x, y + style_.text_height / 2});
  draw(tag, ink);
}

bool Tags::is_free(const Area& area) const {
  const auto left = static_cast<float>(area.left);
  const auto top = static_cast<float>(area.top);
  const auto right = static_cast<float>(area.right);
  const auto bottom = static_cast<float>(area.bottom);
  int overlaps = 0;
  for (const AreaGroup& group : taken_) {
    // Unrolled, it would not be vectorised.
#pragma GCC unroll 1
    for (int i = 0; i < AreaGroup::size; ++i) {
      overlaps += (group.left[i] < right) & (left < group.right[i]) & (group.top[i] < bottom) &
                  (top < group.bottom[i]);
    }
  }
  return overlaps == 0;
}

/// Tries above the box, inside it and below it, at each side.
bool Tags::find_position(Tag& tag, const Area& box) const {
  const Area& frame = canvas_.frame();
  const Area outer = box.grown(style_.radius);
  const double above = box.top - tag.height;
  for (const auto& [top, suits] : {std::pair{above, above >= frame.top},
                                   {box.top, box.bottom - box.top >= 2 * tag.height},
                                   {box.bottom, true}}) {
    if (!suits) {
      continue;
    }
    for (const double left : {outer.left, outer.right - tag.width}) {
      tag.move_to(left, top, frame);
      if (is_free(tag.area.grown(style_.rim))) {
        return true;
      }
    }
  }
  return false;
}

void Tags::draw(const Tag& tag, const Ink& ink) {
  keep_clear(tag.area);
  canvas_.fill(tag.area, {.ink = ink, .rim = style_.rim});
  canvas_.text(tag.text, tag.area.left + tag.margin, tag.area.top + tag.margin, tag.text_height,
               Style::text_pen(style_.black, tag.text_height));
}

}  // namespace cudavision::draw
