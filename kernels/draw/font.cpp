// SPDX-License-Identifier: LGPL-2.1-or-later
// The glyphs, as paths.
#include "kernels/draw/font.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

namespace cudavision::draw::font {
namespace {

/// A point is its column and its row, each a hexadecimal digit. A space joins two points, and a
/// comma lifts the pen.
struct Glyph {
  char character;
  std::string_view path;
};

constexpr Glyph glyphs[] = {
    {' ', ""},
    {'+', "16 76,43 49"},
    {'-', "17 77"},
    {'.', "4b 4c"},
    {'/', "70 1c"},
    {':', "43 44,4a 4b"},
    {'?', "02 11 30 50 71 83 75 47 48,4c 4c"},
    {'_', "0c 8c"},
    {'0', "30 50 71 84 88 7b 5c 3c 1b 08 04 11 30"},
    {'1', "12 40 4c,1c 7c"},
    {'2', "02 11 30 50 71 83 75 0c 8c"},
    {'3', "01 30 50 71 83 75 56 36,56 77 89 7b 5c 3c 0b"},
    {'4', "6c 60 09 89"},
    {'5', "70 10 15 45 65 87 89 7b 5c 3c 0b"},
    {'6', "60 40 21 04 09 1b 3c 5c 7b 89 88 76 55 35 16 08"},
    {'7', "00 80 3c"},
    {'8', "36 15 03 11 30 50 71 83 75 56 36 17 09 1b 3c 5c 7b 89 77 56"},
    {'9', "2c 4c 6b 88 83 71 50 30 11 03 04 16 37 57 76 84"},
    {'A', "0c 40 8c,28 68"},
    {'B', "06 56 75 83 71 50 00 0c 5c 7b 89 77 56"},
    {'C', "82 71 50 30 11 04 08 1b 3c 5c 7b 8a"},
    {'D', "00 40 71 84 88 7b 4c 0c 00"},
    {'E', "80 00 0c 8c,06 66"},
    {'F', "80 00 0c,06 66"},
    {'G', "82 71 50 30 11 04 08 1b 3c 5c 8b 87 57"},
    {'H', "00 0c,80 8c,06 86"},
    {'I', "10 70,40 4c,1c 7c"},
    {'J', "70 79 6b 4c 3c 1b 09"},
    {'K', "00 0c,80 07,35 8c"},
    {'L', "00 0c 8c"},
    {'M', "0c 00 48 80 8c"},
    {'N', "0c 00 8c 80"},
    {'O', "30 50 71 83 89 7b 5c 3c 1b 09 03 11 30"},
    {'P', "0c 00 50 71 83 84 76 57 07"},
    {'Q', "30 50 71 83 89 7b 5c 3c 1b 09 03 11 30,59 8d"},
    {'R', "0c 00 50 71 83 84 76 57 07,47 8c"},
    {'S', "81 50 30 11 03 15 77 89 7b 5c 3c 0b"},
    {'T', "00 80,40 4c"},
    {'U', "00 09 1b 3c 5c 7b 89 80"},
    {'V', "00 4c 80"},
    {'W', "00 1c 45 7c 80"},
    {'X', "00 8c,80 0c"},
    {'Y', "00 46 80,46 4c"},
    {'Z', "00 80 0c 8c"},
};

std::vector<Stroke> parse(std::string_view path) {
  const auto digit = [&](std::size_t at) { return path[at] - (path[at] < 'a' ? '0' : 'a' - 10); };
  std::vector<Stroke> strokes;
  for (std::size_t at = 3; at < path.size(); at += 3) {
    if (path[at - 1] == ' ') {
      strokes.push_back({digit(at - 3), digit(at - 2), digit(at), digit(at + 1)});
    }
  }
  return strokes;
}

const Glyph& glyph_of(int code) {
  const int capital = code >= 'a' && code <= 'z' ? code - 'a' + 'A' : code;
  const Glyph* const found = std::ranges::find(glyphs, capital, &Glyph::character);
  return found != std::end(glyphs) ? *found : glyph_of('?');
}

}  // namespace

std::span<const Stroke> strokes_of(char character) {
  static const auto by_code = [] {
    std::array<std::vector<Stroke>, 256> all;
    for (int code = 0; code < std::ssize(all); ++code) {
      all[code] = parse(glyph_of(code).path);
    }
    return all;
  }();
  return by_code[static_cast<unsigned char>(character)];
}

}  // namespace cudavision::draw::font
