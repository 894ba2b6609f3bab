// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/conditions.h"

#include <algorithm>
#include <array>

#include "gst/properties/lists.h"
#include "gst/util/read_file.h"

namespace cudavision {
namespace {

Condition parse_condition(std::string_view text) {
  constexpr std::string_view signs = "<=>!";
  constexpr std::array<std::string_view, 7> operators = {"<", "<=", ">", ">=", "=", "==", "!="};
  const std::size_t start = std::min(text.find_first_of(signs), text.size());
  const std::size_t end = std::min(text.find_first_not_of(signs, start), text.size());
  const std::string_view sign = text.substr(start, end - start);
  if (start == 0 || std::ranges::count(operators, sign) == 0) {
    throw Error(Error::Kind::settings,
                excerpt(text) + " does not compare a column by <, <=, >, >=, = or !=");
  }
  const bool differs = sign == "!=";
  return {.column = std::string(trimmed(text.substr(0, start))),
          .limit = parse_number(trimmed(text.substr(end))),
          .takes_less = differs || sign.starts_with('<'),
          .takes_equal = !differs && sign.ends_with('='),
          .takes_more = differs || sign.starts_with('>')};
}

}  // namespace

std::vector<Condition> parse_conditions(std::string_view text) {
  constexpr std::size_t most = 1000;
  const std::string separated = separate_lines(text, ';');
  const std::vector<std::string_view> pieces = split(separated, ';');
  if (pieces.size() > most) {
    throw Error(Error::Kind::settings, "there are more than 1000 conditions");
  }
  std::vector<Condition> conditions;
  std::ranges::transform(pieces, std::back_inserter(conditions), parse_condition);
  return conditions;
}

void require_columns(std::string_view property, std::span<const Condition> conditions,
                     std::span<const Column> columns) {
  for (const Condition& condition : conditions) {
    if (std::ranges::count(columns, condition.column, &Column::name) == 0) {
      std::string names;
      for (const Column& column : columns) {
        names.append(names.empty() ? "" : ", ").append(column.name);
      }
      throw Error(Error::Kind::settings, std::string(property) + " names the column " +
                                             excerpt(condition.column) + ", but the columns are " +
                                             names);
    }
  }
}

RowFilter::RowFilter(std::span<const Condition> conditions, std::span<const Column> columns)
    : conditions_(conditions) {
  for (const Condition& condition : conditions) {
    cells_.push_back(std::ranges::find(columns, condition.column, &Column::name) - columns.begin());
  }
}

bool RowFilter::passes(std::span<const double> row) const {
  for (std::size_t n = 0; n < cells_.size(); ++n) {
    if (!conditions_[n].holds(row[cells_[n]])) {
      return false;
    }
  }
  return true;
}

}  // namespace cudavision
