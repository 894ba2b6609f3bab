// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/elements/template_match/template_match_definition.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "tests/check/support/gstcheck.h"

namespace cudavision::test {
namespace {

using Real = long double;

/// A channel's share of a score.
struct Terms {
  Real total;  ///< For a similarity, of the products.
  Real seen_spread = 0;
  Real wanted_spread = 0;
};

Terms terms_of(const std::string& metric, const Component& frame, const Wanted& wanted, int x,
               int y) {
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
    return {sum([](unsigned s, unsigned t) { return std::popcount(s ^ t); })};
  }
  const Real count = sum([](int, int) { return 1; });
  const Real seen_mean = sum([](int s, int) { return s; }) / count;
  const Real wanted_mean = sum([](int, int t) { return t; }) / count;
  const Real seen_zero = metric[0] == 'z' ? seen_mean : 0;
  const Real wanted_zero = metric[0] == 'z' ? wanted_mean : 0;
  if (metric.ends_with("ncc")) {
    return {sum([&](int s, int t) { return (s - seen_zero) * (t - wanted_zero); }),
            sum([&](int s, int) { return (s - seen_zero) * (s - seen_zero); }),
            sum([&](int, int t) { return (t - wanted_zero) * (t - wanted_zero); })};
  }
  const Real gain = metric[0] == 'l' && wanted_mean > 0 ? seen_mean / wanted_mean : 1;
  const bool absolute = metric.ends_with("sad");
  return {sum([&](int s, int t) {
    const Real residual = (s - seen_zero) - (t - wanted_zero) * gain;
    return absolute ? std::abs(residual) : residual * residual;
  })};
}

}  // namespace

double defined_score(const std::string& metric, std::span<const Component> frame,
                     std::span<const Wanted> wanted, int x, int y) {
  Terms all{0};
  for (std::size_t c = 0; c < wanted.size(); ++c) {
    const Terms own = terms_of(metric, frame[c], wanted[c], x, y);
    all = {all.total + own.total, all.seen_spread + own.seen_spread,
           all.wanted_spread + own.wanted_spread};
  }
  const Real spread = all.seen_spread * all.wanted_spread;
  return !metric.ends_with("ncc") ? all.total : spread > 0 ? all.total / std::sqrt(spread) : 0;
}

void expect_best_matches(const std::vector<Row>& rows, const std::string& metric,
                         std::span<const Component> channels, std::span<const Wanted> wanted,
                         std::size_t max_matches, double max_overlap) {
  const Component& frame = channels[0];
  const int width = wanted[0].values.width;
  const int height = wanted[0].values.height;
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
      open.push_back({x, y, defined_score(metric, channels, wanted, x, y)});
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
      const double shared = std::max(width - std::abs(position.x - row[0]), 0.0) *
                            std::max(height - std::abs(position.y - row[1]), 0.0);
      return shared > max_overlap * width * height || shared == width * height;
    });
  }
  fail_unless(rows.size() == max_matches || (rows.size() < max_matches && open.empty()),
              "%s: %zu rows", context.c_str(), rows.size());
}

}  // namespace cudavision::test
