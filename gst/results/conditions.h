// SPDX-License-Identifier: LGPL-2.1-or-later
// "COLUMN OP NUMBER;...", which picks rows of a table.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gst/properties/list_file.h"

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

}  // namespace cudavision
