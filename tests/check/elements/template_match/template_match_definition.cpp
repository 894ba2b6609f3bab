// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/elements/template_match/template_match_definition.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "tests/check/support/gstcheck.h"

namespace cudavision::test {

double defined_score(const std::string& metric, const Component& frame, const Wanted& wanted, int x,
                     int y) {
  using Real = long double;
  const auto sum = [&](const auto& term) {
    Real total = 0;
    for (int j = 0, index = 0; j < wanted.values.height; ++j) {
      for (int i = 0; i < wanted.values.width; ++i, ++index) {
        total += wanted.counts[index] ? term(frame.at(x + i, y + j), wanted.values.at(i, j)) : 0;
      }
    }
    return total;
  };
  if (metric == "shd") {
    return sum([](unsigned s, unsigned t) { return std::popcount(s ^ t); });
  }
  const Real count = sum([](int, int) { return 1; });
  const Real seen_mean = sum([](int s, int) { return s; }) / count;
  const Real wanted_mean = sum([](int, int t) { return t; }) / count;
  const Real seen_zero = metric[0] == 'z' ? seen_mean : 0;
  const Real wanted_zero = metric[0] == 'z' ? wanted_mean : 0;
  if (metric.ends_with("ncc")) {
    const Real spread = sum([&](int s, int) { return (s - seen_zero) * (s - seen_zero); }) *
                        sum([&](int, int t) { return (t - wanted_zero) * (t - wanted_zero); });
    const Real cross = sum([&](int s, int t) { return (s - seen_zero) * (t - wanted_zero); });
    return spread > 0 ? cross / std::sqrt(spread) : 0;
  }
  const Real gain = metric[0] == 'l' && wanted_mean > 0 ? seen_mean / wanted_mean : 1;
  const bool absolute = metric.ends_with("sad");
  return sum([&](int s, int t) {
    const Real residual = (s - seen_zero) - (t - wanted_zero) * gain;
    return absolute ? std::abs(residual) : residual * residual;
  });
}

void expect_best_matches(const std::vector<Row>& rows, const std::string& metric,
                         const Component& frame, const Wanted& wanted, std::size_t max_matches) {
  const int width = wanted.values.width;
  const int height = wanted.values.height;
  const std::string context = metric + " of " + std::to_string(width) + "x" +
                              std::to_string(height) + " in " + std::to_string(frame.width) + "x" +
                              std::to_string(frame.height);
  struct Position {
    int x;
    int y;
    double score;
  };
  std::vector<Position> open;
  for (int y = 0; y + height <= frame.height; ++y) {
    for (int x = 0; x + width <= frame.width; ++x) {
      open.push_back({x, y, defined_score(metric, frame, wanted, x, y)});
    }
  }
  const double sign = metric.ends_with("ncc") ? -1 : 1;
  for (const Row& row : rows) {
    const auto own = std::ranges::find_if(open, [&](const Position& position) {
      return position.x == row[0] && position.y == row[1];
    });
    fail_if(own == open.end(), "%s: (%g, %g) is no open place", context.c_str(), row[0], row[1]);
    const Position best =
        std::ranges::min(open, {}, [&](const Position& position) { return sign * position.score; });
    const double tolerance = 1e-12 * (1 + std::abs(best.score));
    fail_unless(row[2] == width && row[3] == height && std::abs(row[4] - own->score) <= tolerance &&
                    std::abs(row[4] - best.score) <= tolerance,
                "%s: (%g, %g) has %.17g for %.17g; (%d, %d) is best with %.17g", context.c_str(),
                row[0], row[1], row[4], own->score, best.x, best.y, best.score);
    std::erase_if(open, [&](const Position& position) {
      return std::abs(position.x - row[0]) < width && std::abs(position.y - row[1]) < height;
    });
  }
  fail_unless(rows.size() == max_matches || (rows.size() < max_matches && open.empty()),
              "%s: %zu rows", context.c_str(), rows.size());
}

}  // namespace cudavision::test
