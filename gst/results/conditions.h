// SPDX-License-Identifier: LGPL-2.1-or-later
// "COLUMN OP NUMBER;...", which picks rows of a table.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gst/properties/list_file.h"
#include "gst/results/table.h"

namespace cudavision {

struct Condition {
  std::string column;
  double limit = 0;
  bool takes_less = false;
  bool takes_equal = false;
  bool takes_more = false;

  /// Never for a missing value.
  [[nodiscard]] bool holds(double value) const {
    return (takes_less && value < limit) || (takes_equal && value == limit) ||
           (takes_more && value > limit);
  }

  bool operator==(const Condition&) const = default;
};

inline constexpr ListForm conditions_form{"\"COLUMN OP NUMBER;...\"", ListForm::conditions};

/// Throws Error.
std::vector<Condition> parse_conditions(std::string_view text);

/// Throws an Error that lists the columns, if a condition of `property` names another.
void require_columns(std::string_view property, std::span<const Condition> conditions,
                     std::span<const Column> columns);

/// Conditions, which must outlive it, on a table that has all their columns.
class RowFilter {
 public:
  RowFilter(std::span<const Condition> conditions, std::span<const Column> columns);

  /// Reads only the cells that the conditions name.
  [[nodiscard]] bool passes(std::span<const double> row) const;

 private:
  std::span<const Condition> conditions_;
  std::vector<std::size_t> cells_;
};

}  // namespace cudavision
