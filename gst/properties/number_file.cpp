// SPDX-License-Identifier: LGPL-2.1-or-later
// A list file whose items are numbers.
#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "gst/properties/cells.h"
#include "gst/properties/lists.h"

namespace cudavision {
namespace {

using Cells = std::vector<std::string_view>;

constexpr auto absent = std::string_view::npos;

std::string with_decimal_point(std::string_view cell) {
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  return text;
}

/// Not a title or a header. One that only looks like an item counts, and is refused later.
bool is_item(std::string_view line) {
  const Cells cells = cells_of(without_comment(line), separator_in(without_comment(line)));
  return std::ranges::any_of(cells, [](std::string_view cell) {
    const bool is_error = cell == "#N/A" || (cell.starts_with('#') && cell.ends_with('!'));
    return is_error || number_in(with_decimal_point(cell)) ||
           (!cell.empty() && g_ascii_isdigit(cell[0]));
  });
}

/// "X (px)" is x, and "Width" is w.
std::string column_name(std::string_view cell) {
  std::string name;
  for (const char character : cell.substr(0, cell.find_first_of("(["))) {
    if (g_ascii_isalnum(character)) {
      name += g_ascii_tolower(character);
    }
  }
  if (name.ends_with("px")) {
    name.erase(name.size() - 2);
  }
  static const std::map<std::string, std::string> synonyms = {
      {"left", "x"},  {"col", "x"},    {"column", "x"}, {"top", "y"},   {"row", "y"},
      {"width", "w"}, {"height", "h"}, {"xmax", "x2"},  {"right", "x2"}};
  const auto found = synonyms.find(name);
  return found != synonyms.end() ? found->second : name;
}

/// Where the header has each of `wanted`, if it has them all.
std::optional<std::vector<std::size_t>> named_columns(const ListLine& header, char separator,
                                                      const Cells& wanted) {
  std::vector<std::string> names;
  const std::string_view text =
      header.text.starts_with('#') ? trimmed(header.text.substr(1)) : header.text;
  std::ranges::transform(cells_of(text, separator), std::back_inserter(names), column_name);
  if (separator == ' ') {
    // Units, as in "x (px) y (px)".
    std::erase(names, "");
  }
  std::vector<std::size_t> columns;
  for (const std::string_view name : wanted) {
    if (std::ranges::count(names, name) == 1) {
      columns.push_back(std::ranges::find(names, name) - names.begin());
    }
  }
  if (columns.size() == wanted.size()) {
    return columns;
  }
  if (std::ranges::count(wanted, "w") > 0 && std::ranges::count(names, "x2") > 0) {
    refuse_line(header, "names two corners, not a width and a height");
  }
  return std::nullopt;
}

/// Decides whether the commas in numbers can only be decimal ones.
class DecimalCommas {
 public:
  void see(const ListLine& line, const Cells& item) {
    const auto commas =
        std::ranges::count_if(item, [](std::string_view cell) { return cell.find(',') != absent; });
    if (commas > 0 && !first_) {
      first_ = line;
    }
    may_be_pairs_ &= commas == 2 && item.size() == 2;
    for (const std::string_view cell : item) {
      has_points_ |= cell.find('.') != absent;
      may_be_thousands_ &= cell.find(',') == absent || cell.size() - cell.find(',') == 4;
    }
  }

  /// `has_header`: one that names the columns.
  void check(bool has_header) const {
    if (first_ && (has_points_ || may_be_thousands_ || (may_be_pairs_ && !has_header))) {
      refuse_line(
          *first_,
          "may have a decimal comma or not: write decimal points, and one item on each line");
    }
  }

 private:
  std::optional<ListLine> first_;
  bool has_points_ = false;
  bool may_be_thousands_ = true;
  bool may_be_pairs_ = true;  ///< As in "1,2;3,4", which typed is two points.
};

/// The cells of the item, in the order of the list's form.
Cells item_in(const ListLine& line, char separator, std::size_t count,
              const std::optional<std::vector<std::size_t>>& columns, std::size_t most_cells) {
  Cells cells = cells_of(without_comment(line.text), separator);
  if (!columns) {
    cells.erase(cells.begin(), std::ranges::find_if_not(cells, &std::string_view::empty));
  }
  const std::size_t fewest_cells = columns ? std::ranges::max(*columns) + 1 : count;
  if (cells.size() < fewest_cells || cells.size() > most_cells) {
    refuse_line(
        line,
        "has " + std::to_string(cells.size()) + " cells, not " + std::to_string(most_cells) +
            (cells.size() > most_cells ? ": write one item on each line, with no decimal comma"
                                       : ""));
  }
  if (!columns) {
    return cells;
  }
  Cells item;
  std::ranges::transform(*columns, std::back_inserter(item),
                         [&](std::size_t c) { return cells[c]; });
  return item;
}

void append_item(const ListLine& line, const Cells& item, std::string& list) {
  for (const std::string_view cell : item) {
    const std::string number = with_decimal_point(cell);
    if (!std::isfinite(number_in(number).value_or(NAN))) {
      refuse_line(line, cell.find(',') != absent
                            ? "has a cell that is not a number, even with a decimal comma"
                            : "has a cell that is not a number");
    }
    list.append(number) += ',';
  }
  list.back() = ';';
}

/// Those of an item's numbers, in the form as it is shown.
Cells names_in(std::string_view shown) {
  return split(shown.substr(1, shown.find_first_of(";\"", 1) - 1), ',');
}

/// From the first that is not empty.
Cells filled_cells(const ListLine& line) {
  const std::string_view text = without_comment(line.text);
  Cells cells = cells_of(text, separator_in(text));
  cells.erase(cells.begin(), std::ranges::find_if_not(cells, &std::string_view::empty));
  return cells;
}

std::string corner_on_each_line(std::span<const ListLine> lines) {
  // An empty line between runs of corners may be meant to end a polygon.
  for (std::size_t n = 3; n + 3 <= lines.size(); ++n) {
    const auto is_run = [&](std::size_t first) {
      return is_item(lines[first].text) && lines[first + 2].number == lines[first].number + 2;
    };
    if (lines[n].number > lines[n - 1].number + 1 && is_run(n - 3) && is_run(n)) {
      refuse_line(lines[n], "may start another polygon: write each polygon on a line of its own");
    }
  }
  std::string list = ListForm::numbers(lines, "\"x,y\"");
  std::ranges::replace(list, ';', ',');
  return list;
}

}  // namespace

std::string ListForm::numbers(std::span<const ListLine> lines, std::string_view shown) {
  const Cells wanted = names_in(shown);
  const auto first = std::ranges::find_if(lines, is_item, &ListLine::text);
  if (first == lines.end()) {
    return {};
  }
  const char first_separator = separator_in(without_comment(first->text));
  const auto columns =
      first != lines.begin() ? named_columns(first[-1], first_separator, wanted) : std::nullopt;
  const std::size_t most_cells =
      columns ? cells_of(first[-1].text, first_separator).size() : wanted.size();

  std::string list;
  DecimalCommas commas;
  for (const ListLine& line : std::span(first, lines.end())) {
    const std::string_view text = without_comment(line.text);
    if (is_blank(text)) {
      continue;
    }
    // Among "1;2", the line "3,5;" lacks a number.
    const bool is_like_first =
        first_separator != ' ' && first_separator != ',' && text.find(first_separator) != absent;
    const Cells item = item_in(line, is_like_first ? first_separator : separator_in(text),
                               wanted.size(), columns, most_cells);
    commas.see(line, item);
    append_item(line, item, list);
  }
  commas.check(columns.has_value());
  return list;
}

std::string ListForm::one_item(std::span<const ListLine> lines, std::string_view shown) {
  const auto first = std::ranges::find_if(lines, is_item, &ListLine::text);
  const auto items = std::ranges::count_if(lines, is_item, &ListLine::text);
  if (items == 1 && first != lines.begin() &&
      named_columns(first[-1], separator_in(without_comment(first->text)), names_in(shown))) {
    return numbers(lines, shown);
  }
  std::string list;
  DecimalCommas commas;
  for (const ListLine& line : std::span(first, lines.end())) {
    if (const Cells item = filled_cells(line); !item.empty()) {
      commas.see(line, item);
      append_item(line, item, list);
    }
  }
  commas.check(false);
  return list;
}

std::string ListForm::polygons(std::span<const ListLine> lines, std::string_view /*shown*/) {
  std::string list;
  DecimalCommas commas;
  for (const ListLine& line :
       std::span(std::ranges::find_if(lines, is_item, &ListLine::text), lines.end())) {
    const Cells item = filled_cells(line);
    constexpr std::size_t of_triangle = 6;
    if (list.empty() && item.size() < of_triangle) {
      return corner_on_each_line(lines);
    }
    if (!item.empty()) {
      commas.see(line, item);
      append_item(line, item, list);
    }
  }
  commas.check(false);
  return list;
}

}  // namespace cudavision
