// SPDX-License-Identifier: LGPL-2.1-or-later
// The values that a scale spans.
#pragma once

#include <optional>
#include <span>

#include "kernels/draw/field.h"

namespace cudavision::draw {

struct Range {
  /// Limits on the ends and on their distance, which keep all arithmetic on a range finite.
  static constexpr double largest = 1e30;
  static constexpr double narrowest = 1e-30;

  double low = 0;
  double high = 1;

  [[nodiscard]] double span() const { return high - low; }
  /// Arrows of this length are as long as the key's.
  [[nodiscard]] double farthest() const { return std::fmax(std::abs(low), std::abs(high)); }
  /// Between the round numbers on a scale: 1, 2 or 5 times a power of ten.
  [[nodiscard]] double tick() const;
};

/// Follows the bulk of the values from frame to frame, with round ends that seldom change: it
/// widens at once, and narrows when a run of frames has used under half of it.
class SteadyRange {
 public:
  static constexpr int frames_before_narrowing = 60;

  /// Starts afresh when the quantity changes.
  Range follow(std::span<const Field> fields, Quantity quantity);

 private:
  Quantity quantity_ = Quantity::arrows;
  std::optional<Range> shown_;
  /// What the latest frames have used.
  Range used_;
  int frames_ = 0;
};

}  // namespace cudavision::draw
