// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/stabilize/shot.h"

namespace cudavision::stabilize {
namespace {

constexpr int most_calm = 24;

}  // namespace

bool are_spread_over(Size plane, std::span<const Match> matches, double share) {
  Point sum;
  double squares = 0;
  for (const Match& match : matches) {
    sum = {sum.x + match.from.x, sum.y + match.from.y};
    squares += match.from.x * match.from.x + match.from.y * match.from.y;
  }
  const auto count = static_cast<double>(matches.size());
  return squares * count - sum.x * sum.x - sum.y * sum.y >
         std::pow(share * count * std::hypot(plane.width, plane.height), 2);
}

void Shot::take_as_key(const Pyramid* frame) {
  key = last = frame;
  patches.clear();
  pose = {};
  key_inliers = 0;
}

bool Shot::is_convinced_by(const Alignment& alignment) const {
  return alignment.count() >= 5 + alignment.matches / 5 && alignment.count() >= last_inliers / 6 &&
         are_spread_over(key->fine.size(), alignment.inliers);
}

bool Shot::is_rigid_in(const Alignment& alignment) const {
  const bool is_background = calm >= most_calm / 3 && 2 * alignment.close > alignment.count() &&
                             are_spread_over(key->fine.size(), alignment.inliers, 0.25);
  // It takes more to become so than to stay so, since each change of method shows as a jerk.
  return is_background || (is_loose ? calm > 2 && alignment.has_clear_majority()
                                    : 3 * alignment.count() > alignment.matches);
}

bool Shot::has_worn(const Alignment& alignment, double share) const {
  // While the rest agree closely the others are only hidden, and a new key frame adds its error.
  const bool is_close = alignment.close > 0.85 * alignment.count();
  return alignment.count() < (is_close ? share / 2 : share) * key_inliers;
}

void Shot::update_calm(const Alignment& alignment) {
  if (alignment.has_clear_majority()) {
    calm = std::min(calm + 1, most_calm);
  } else if (is_loose) {
    calm = std::max(calm - 1, 0);
  }
}

void Shot::update_trust(const Alignment& alignment, const Grid& grid) {
  constexpr double rate = 0.2;
  constexpr double least_trust = 0.2;
  std::vector<double> targets(trust.size(), least_trust);
  for (const Match& match : alignment.inliers) {
    targets[grid.cell_at(alignment.pose.apply(match.from))] = 1;
  }
  for (std::size_t cell = 0; cell < trust.size(); ++cell) {
    trust[cell] += rate * (targets[cell] - trust[cell]);
  }
}

}  // namespace cudavision::stabilize
