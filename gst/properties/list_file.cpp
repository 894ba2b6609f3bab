// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/properties/list_file.h"

#include <algorithm>
#include <vector>

#include "gst/properties/cells.h"
#include "gst/properties/lists.h"
#include "gst/util/read_file.h"

namespace cudavision {
namespace {

constexpr int largest_file_mib = 64;
/// The longest list, and room for headings.
constexpr std::size_t most_lines = (1 << 20) + 100;

std::vector<ListLine> lines_in(std::string_view content) {
  std::vector<ListLine> lines;
  for (int number = 1; !content.empty(); ++number) {
    const std::size_t length = std::min(content.find_first_of("\r\n"), content.size());
    const std::string_view line = content.substr(0, length);
    // A spreadsheet writes an empty row as its separators.
    if (line.find_first_not_of(" \t,;\"") != std::string_view::npos) {
      lines.push_back({number, line});
    }
    if (lines.size() > most_lines) {
      throw Error(Error::Kind::settings, "it has more than 1048576 items");
    }
    content.remove_prefix(length);
    content.remove_prefix(content.starts_with("\r\n") ? 2
                                                      : std::min<std::size_t>(1, content.size()));
  }
  return lines;
}

/// Without headings and comments.
std::vector<ListLine> items_among(std::span<const ListLine> lines,
                                  bool (*is_item)(std::string_view)) {
  std::vector<ListLine> items;
  for (const ListLine& line : lines) {
    const std::string_view text = trimmed(without_comment(line.text));
    if (!text.empty() && (!items.empty() || is_item(text))) {
      items.push_back({line.number, text});
    }
  }
  return items;
}

}  // namespace

std::string ListForm::grid(std::span<const ListLine> lines, std::string_view /*shown*/) {
  const auto is_row = [](std::string_view text) {
    return text.find_first_not_of("0123456789.,;/+-eE\" \t") == std::string_view::npos;
  };
  std::string rows;
  for (const ListLine& line : items_among(lines, is_row)) {
    const std::vector<std::string_view> cells = cells_of(line.text, separator_in(line.text));
    // Digits in a run are whole rows, as they are typed.
    const bool is_typed = std::ranges::any_of(cells, [](std::string_view cell) {
      return cell.size() > 1 && cell.find('.') == std::string_view::npos;
    });
    for (const std::string_view cell : cells) {
      const std::optional<double> number = number_in(cell);
      if (is_typed || cell == "/") {
        rows.append(rows.empty() || rows.ends_with('\n') ? "" : "\n").append(cell);
      } else if (number == 0.0 || number == 1.0) {
        rows += number == 0.0 ? '0' : '1';
      } else {
        refuse_line(line, "has a cell that is not 0 or 1");
      }
    }
    rows += '\n';
  }
  return rows;
}

std::string ListForm::conditions(std::span<const ListLine> lines, std::string_view /*shown*/) {
  const auto compares = [](std::string_view text) {
    return text.find_first_of("<=>") != std::string_view::npos;
  };
  std::string list;
  for (const ListLine& line : items_among(lines, compares)) {
    list.append(trimmed(line.text, ",;")) += ';';
  }
  std::erase(list, '"');
  return list;
}

bool names_list_file(std::string_view text) { return trimmed(text).starts_with('@'); }

std::string list_in(std::string_view content, const ListForm& form) {
  if (!g_utf8_validate_len(content.data(), content.size(), nullptr)) {
    throw Error(Error::Kind::settings, "it is not UTF-8 text");
  }
  std::string list = form.read(lines_in(without_byte_order_mark(content)), form.shown);
  if (is_blank(list)) {
    throw Error(Error::Kind::settings, "it holds no item");
  }
  return list;
}

std::string read_list_file(std::string_view text, const ListForm& form) {
  const std::string path(trimmed(text).substr(1));
  const std::string content = read_file(path, largest_file_mib);
  try {
    return list_in(content, form);
  } catch (const Error& error) {
    throw unreadable(path, error.what());
  }
}

}  // namespace cudavision
