// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/properties/cells.h"

#include <algorithm>

#include "gst/properties/lists.h"
#include "gst/util/read_file.h"

namespace cudavision {

std::string_view without_comment(std::string_view line) {
  const std::size_t mark = std::min(line.find('#'), line.size());
  // As in #DIV/0!, which a spreadsheet writes in place of a number.
  const bool is_cell = mark + 1 < line.size() && g_ascii_isupper(line[mark + 1]);
  return is_cell ? line : line.substr(0, mark);
}

char separator_in(std::string_view line) {
  const auto borders_number = [](char character) {
    return std::string_view("0123456789.+-\"").find(character) != std::string_view::npos;
  };
  char found = ',';
  char before = ',';
  char gap = 0;
  bool is_quoted = false;
  for (const char character : trimmed(line, ",;")) {
    if (!is_quoted && (character == ' ' || character == '\t')) {
      gap = gap == '\t' ? gap : character;
      continue;
    }
    if (!is_quoted && character == ';') {
      return character;
    }
    if (gap == '\t'
            ? before != ',' && character != ','
            : gap == ' ' && found == ',' && borders_number(before) && borders_number(character)) {
      found = gap;
    }
    is_quoted ^= character == '"';
    before = character;
    gap = 0;
  }
  return found;
}

std::vector<std::string_view> cells_of(std::string_view line, char separator) {
  // More than any list has columns, so that a file of one line takes no memory.
  constexpr std::size_t most = 1 << 16;
  std::vector<std::string_view> cells;
  line = line.substr(0, line.find_last_not_of(" \t,;") + 1);
  bool is_quoted = false;
  for (std::size_t start = 0, end = 0; end <= line.size() && cells.size() < most; ++end) {
    if (end < line.size() && (is_quoted || line[end] != separator)) {
      is_quoted ^= line[end] == '"';
      continue;
    }
    std::string_view cell = trimmed(line.substr(start, end - start));
    if (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"')) {
      cell = trimmed(cell.substr(1, cell.size() - 2));
    }
    if (!cell.empty() || separator != ' ') {
      cells.push_back(cell);
    }
    start = end + 1;
  }
  while (!cells.empty() && cells.back().empty()) {
    cells.pop_back();
  }
  return cells;
}

void refuse_line(const ListLine& line, const std::string& reason) {
  throw Error(Error::Kind::settings, "line " + std::to_string(line.number) + ", " +
                                         excerpt(line.text, 40) + ", " + reason);
}

}  // namespace cudavision
