// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/template_match/pose/overlap.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "kernels/core/cancellation.h"

namespace cudavision::template_match {
namespace {

/// Fits of one object agree by more than this, and are one match whatever overlap is allowed.
constexpr double same_match = 0.95;

/// A convex one, with room for a rectangle that four lines have cut.
struct Polygon {
  std::array<Offset, 16> corners;
  int count = 0;

  /// The part where `inside` is not negative, which is linear.
  [[nodiscard]] Polygon cut(const auto& inside) const {
    Polygon kept;
    for (int i = 0; i < count; ++i) {
      const Offset from = corners[i];
      const Offset to = corners[(i + 1) % count];
      if (inside(from) >= 0) {
        kept.corners.at(kept.count++) = from;
      }
      if ((inside(from) < 0) != (inside(to) < 0)) {
        const float share = inside(from) / (inside(from) - inside(to));
        kept.corners.at(kept.count++) = {from.x + share * (to.x - from.x),
                                         from.y + share * (to.y - from.y)};
      }
    }
    return kept;
  }

  [[nodiscard]] double area() const {
    double twice = 0;
    for (int i = 0; i < count; ++i) {
      const Offset next = corners[(i + 1) % count];
      twice += 1.0 * corners[i].x * next.y - 1.0 * corners[i].y * next.x;
    }
    return std::abs(twice) / 2;
  }
};

/// The share of a rectangle at `own` that lies in one at `other`, less a `margin` in pixels.
double share_covered(const Pose& own, const Pose& other, Size size, float margin) {
  const Offset half{size.width / 2.0F, size.height / 2.0F};
  Polygon polygon;
  for (const Offset corner : {half, {-half.x, half.y}, {-half.x, -half.y}, {half.x, -half.y}}) {
    const Offset arm = own.turned(corner);
    polygon.corners[polygon.count++] =
        other.unturned({own.x - other.x + arm.x, own.y - other.y + arm.y});
  }
  const double whole = polygon.area();
  for (const float sign : {-1.0F, 1.0F}) {
    polygon = polygon.cut([&](Offset at) { return half.x - margin / other.scale + sign * at.x; })
                  .cut([&](Offset at) { return half.y - margin / other.scale + sign * at.y; });
  }
  return polygon.area() / whole;
}

bool suppresses(const Pose& better, const Pose& own, Size size, double max_overlap) {
  // Matches that only touch may seem to overlap by the error of their poses.
  constexpr float touching = 0.5F;
  const double share = share_covered(own, better, size, 0);
  return share > same_match ||
         (share > max_overlap && share_covered(own, better, size, touching) > 0);
}

}  // namespace

std::vector<Hypothesis> suppress_overlaps(std::vector<Hypothesis> matches, Size size,
                                          double max_overlap, std::size_t most) {
  std::ranges::sort(matches, {}, [](const Hypothesis& match) {
    const Pose& pose = match.pose;
    return std::tuple(-match.score, pose.y, pose.x, -pose.cosine, pose.sine, pose.scale,
                      match.origin);
  });
  // Matches that overlap lie in the same square of a grid, or in neighbours.
  double side = 1;
  for (const Hypothesis& match : matches) {
    side = std::max(side, match.pose.scale * std::hypot(size.width, size.height));
  }
  std::multimap<std::pair<int, int>, Pose> by_square;
  std::vector<Hypothesis> kept;
  for (auto match = matches.begin(); match != matches.end() && kept.size() < most; ++match) {
    throw_if_cancelled();
    const auto column = static_cast<int>(std::floor(match->pose.x / side));
    const auto row = static_cast<int>(std::floor(match->pose.y / side));
    const auto is_suppressed_from = [&](int y) {
      return std::any_of(by_square.lower_bound({y, column - 1}),
                         by_square.upper_bound({y, column + 1}), [&](const auto& better) {
                           return suppresses(better.second, match->pose, size, max_overlap);
                         });
    };
    if (std::ranges::none_of(std::array{row, row - 1, row + 1}, is_suppressed_from)) {
      by_square.insert({{row, column}, match->pose});
      kept.push_back(*match);
    }
  }
  return kept;
}

}  // namespace cudavision::template_match
