// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/properties/lists.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "gst/util/read_file.h"

namespace cudavision {
namespace {

[[noreturn]] void refuse(std::string_view text, const std::string& reason) {
  throw Error(Error::Kind::settings, excerpt(text) + ' ' + reason);
}

}  // namespace

std::string_view trimmed(std::string_view text, std::string_view also_at_end) {
  while (!text.empty() && g_ascii_isspace(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && (g_ascii_isspace(text.back()) ||
                           also_at_end.find(text.back()) != std::string_view::npos)) {
    text.remove_suffix(1);
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (text = trimmed(text); !text.empty();) {
    const std::size_t length = std::min(text.find(separator), text.size());
    pieces.push_back(trimmed(text.substr(0, length)));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return pieces;
}

std::optional<double> number_in(std::string_view text) {
  const char* end = text.data() + text.size();
  double number = 0;
  const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
  const auto [stop, error] = std::from_chars(text.data() + (has_plus ? 1 : 0), end, number);
  return error == std::errc{} && stop == end ? std::optional(number) : std::nullopt;
}

double parse_number(std::string_view text) {
  const std::optional<double> number = number_in(text);
  if (!number || !std::isfinite(*number)) {
    refuse(text, text.find(',') != std::string_view::npos
                     ? "is not a number: write a decimal comma as a point"
                     : "is not a number");
  }
  return *number;
}

std::string separate_lines(std::string_view text, char separator) {
  constexpr std::string_view separators = ",;/";
  std::string result(text);
  char before = separator;
  char* line_break = nullptr;
  for (char& character : result) {
    if (character == '\n') {
      line_break = &character;
    } else if (!g_ascii_isspace(character)) {
      if (line_break != nullptr && separators.find(before) == std::string_view::npos &&
          separators.find(character) == std::string_view::npos) {
        *line_break = separator;
      }
      before = character;
      line_break = nullptr;
    }
  }
  return result;
}

std::vector<double> parse_numbers(std::string_view text, std::size_t count) {
  const std::vector<std::string_view> pieces = split(trimmed(text, ";"), ',');
  if (pieces.size() != count) {
    refuse(text, "is not " + std::to_string(count) + " numbers with commas between them");
  }
  std::vector<double> numbers;
  numbers.reserve(count);
  for (const std::string_view piece : pieces) {
    numbers.push_back(parse_number(piece));
  }
  return numbers;
}

std::vector<std::vector<double>> parse_items(std::string_view text, std::size_t count) {
  const std::string separated = separate_lines(text, ';');
  std::vector<std::vector<double>> items;
  for (const std::string_view item : split(separated, ';')) {
    items.push_back(parse_numbers(item, count));
  }
  return items;
}

void check_coordinates(const std::vector<double>& numbers, double furthest) {
  if (std::ranges::any_of(numbers, [&](double number) { return std::abs(number) > furthest; })) {
    throw Error(Error::Kind::settings,
                "a coordinate is beyond " + std::to_string(std::llround(furthest)));
  }
}

std::string parse_name(std::string_view text) { return std::string(trimmed(text)); }

std::optional<Rect> parse_roi(std::string_view text) {
  // Two of these still fit in an int.
  constexpr double largest = 1e9;
  std::vector<int> whole;
  for (const double number : parse_numbers(text, 4)) {
    if (number != std::trunc(number) || std::abs(number) > largest) {
      refuse(text, "is not in whole pixels, up to 1000000000");
    }
    whole.push_back(static_cast<int>(number));
  }
  if (whole[2] < 1 || whole[3] < 1) {
    refuse(text, "has no width or no height");
  }
  return Rect{whole[0], whole[1], whole[2], whole[3]};
}

}  // namespace cudavision
