// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <optional>

#include "kernels/warp/mapping.h"

namespace cudavision {

/// Where an element's input lies in its output.
struct Geometry {
  Size input;
  Size output;
  warp::Mapping transform = {};

  [[nodiscard]] bool moves() const { return !transform.is_identity() || input != output; }

  /// What is left on the output of the upright box round `box`, if anything.
  [[nodiscard]] std::optional<Rect> apply(const Rect& box) const;
};

/// The whole pixels of `box` that lie in a picture. A missing value leaves none.
inline Rect clipped(const Box& box, Size picture) {
  const auto clip = [](double position, int size) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): the position is positive.
    return position > 0 ? static_cast<int>((position < size ? position : size) + 0.5) : 0;
  };
  const int x = clip(box.x, picture.width);
  const int y = clip(box.y, picture.height);
  return {x, y, clip(box.x + box.width, picture.width) - x,
          clip(box.y + box.height, picture.height) - y};
}

inline std::optional<Rect> Geometry::apply(const Rect& box) const {
  const Box moved = transform.bounds({1.0 * box.x, 1.0 * box.y, 1.0 * box.width, 1.0 * box.height});
  const Rect rect = clipped(moved, output);
  // A box with no area marks a point or a line, which stays if it starts on the output.
  const auto shows = [](double start, double before, int after, int size) {
    return after > 0 || (before == 0 && start >= 0 && start < size);
  };
  return shows(moved.x, moved.width, rect.width, output.width) &&
                 shows(moved.y, moved.height, rect.height, output.height)
             ? std::optional(rect)
             : std::nullopt;
}

}  // namespace cudavision
