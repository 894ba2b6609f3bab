// SPDX-License-Identifier: LGPL-2.1-or-later
// A font of straight strokes, which stays sharp at any size.
#pragma once

#include <span>

namespace cudavision::draw::font {

/// Of the grid that glyphs are drawn on, whose origin is top left.
inline constexpr int glyph_width = 8;
inline constexpr int glyph_height = 12;
/// How far the tail of a Q hangs below that grid.
inline constexpr int descent = 1;

struct Stroke {
  int from_x;
  int from_y;
  int to_x;
  int to_y;
};

/// Small letters are drawn as capitals, and what the font lacks as a question mark.
std::span<const Stroke> strokes_of(char character);

}  // namespace cudavision::draw::font
