// SPDX-License-Identifier: LGPL-2.1-or-later
// Tags: black text on a plate of ink, beside a box, a counting line, a zone or a gauge.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/draw/overlay.h"

namespace cudavision::draw {

/// Of more boxes than this, only the largest get a tag.
inline constexpr std::size_t max_tags = 128;
inline constexpr std::size_t max_name_length = 24;

/// Largest first.
std::vector<const Box*> boxes_to_tag(std::span<const Box> boxes, const Area& frame);

/// Positions one frame's tags greedily: each takes the first of six positions that is free.
class Tags {
 public:
  Tags(Canvas& canvas, const Style& style) : canvas_(canvas), style_(style) {}

  /// For an area of whole pixels.
  void keep_clear(const Area& area);

  /// At the first end that shows. A total is never left out: it overlaps something if it must.
  void draw_total(std::string text, const Line& line, const Ink& ink);
  /// Left out if no position is free. `part` may be null.
  void draw_caption(const Box& box, const Part* part, const Ink& ink);
  /// Like a total, it is never left out.
  void draw_reading(const Gauge& gauge, const Ink& ink);

 private:
  struct Tag;

  /// The edges of several areas, to be tested at once. Floats hold them exactly.
  struct AreaGroup {
    static constexpr int size = 16;

    float left[size];
    float top[size];
    float right[size];
    float bottom[size];
  };

  [[nodiscard]] bool is_free(const Area& area) const;
  bool find_position(Tag& tag, const Area& box) const;
  void draw(const Tag& tag, const Ink& ink);

  Canvas& canvas_;
  const Style& style_;
  std::vector<AreaGroup> taken_;
  int taken_count_ = 0;
};

}  // namespace cudavision::draw
