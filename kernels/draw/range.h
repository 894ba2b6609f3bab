// SPDX-License-Identifier: LGPL-2.1-or-later
// The values that a scale spans.
#pragma once

#include <optional>
#include <span>
#include <vector>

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
  [[nodiscard]] double max_magnitude() const { return std::fmax(std::abs(low), std::abs(high)); }
  /// Between the round numbers on a scale: 1, 2 or 5 times a power of ten.
  [[nodiscard]] double tick() const;
  /// To whole ticks.
  [[nodiscard]] Range rounded_outwards() const;
};

/// Takes all values of a small field, and a stratified sample of a large one.
class FieldSampler {
 public:
  /// Valid until the next call.
  std::span<double> values_of(std::span<const Field> fields);

 private:
  /// One index from each stride, kept while the count, which decides the stride, stays the same.
  class Strata {
   public:
    std::span<const std::size_t> indices_for(std::size_t count, std::size_t stride);

   private:
    std::size_t count_ = 0;
    std::vector<std::size_t> indices_;
  };

  /// Returns how many of the points had a value.
  std::size_t take(const Field& field, std::span<const std::size_t> indices);

  Strata sparse_;
  Strata dense_;
  std::vector<double> values_;
};

/// Follows the bulk of the values from frame to frame, with round ends that stay until the values
/// leave it or use under half of it.
class SteadyRange {
 public:
  /// Starts afresh when the quantity changes.
  Range follow(std::span<const Field> fields, Quantity quantity);

 private:
  Quantity quantity_ = Quantity::arrows;
  std::optional<Range> shown_;
  FieldSampler sampler_;
};

}  // namespace cudavision::draw
