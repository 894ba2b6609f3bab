// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <span>

#include "tests/check/support/results.h"
#include "tests/check/support/samples.h"

namespace cudavision::test {

/// A template's stored values, and which of them take part.
struct Wanted {
  Component values;
  std::vector<bool> counts;
};

/// The score of one place over the channels of `wanted`, sample by sample in long double.
double defined_score(const std::string& metric, std::span<const Component> frame,
                     std::span<const Wanted> wanted, int x, int y);

/// Fails unless each row is a best place among those that no earlier row covers by more than
/// `max_overlap`, with its score, and there are `max_matches` rows or no place is left.
void expect_best_matches(const std::vector<Row>& rows, const std::string& metric,
                         std::span<const Component> channels, std::span<const Wanted> wanted,
                         std::size_t max_matches, double max_overlap);

}  // namespace cudavision::test
