// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/draw/range.h"

#include <algorithm>
#include <random>
#include <vector>

namespace cudavision::draw {
namespace {

/// The least of 1, 2 and 5 times a power of ten that reaches `value`.
double round_up(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  for (const double factor : {1, 2, 5}) {
    if (value <= factor * power * (1 + 1e-9)) {
      return factor * power;
    }
  }
  return 10 * power;
}

/// Leaves out a hundredth of the values at each end, judged from a sample if there are many.
std::optional<Range> bulk_of(std::span<const Field> fields, Quantity quantity) {
  constexpr std::size_t enough = 4096;
  std::vector<double> values;
  for (const Field& field : fields) {
    const auto take = [&](std::size_t stride) {
      // Even strides could meet the same few columns in each row.
      std::minstd_rand jitter;
      const std::size_t before = values.size();
      for (std::size_t start = 0; start < field.count; start += stride) {
        const FieldPoint point = field.point(std::min(start + jitter() % stride, field.count - 1));
        if (point.has_value() && std::abs(point.value) <= Range::largest) {
          values.push_back(point.value);
        }
      }
      return values.size() - before;
    };
    // A specimen may fill little of the grid.
    const std::size_t stride = field.count / enough + 1;
    if (take(stride) < enough / 16 && stride > 1) {
      take(stride / 16 + 1);
    }
  }
  if (values.empty()) {
    return std::nullopt;
  }
  const auto ranked = [&](std::size_t rank) {
    std::ranges::nth_element(values, values.begin() + rank);
    return values[rank];
  };
  const auto without = [&](std::size_t at_each_end) {
    return Range{ranked(at_each_end), ranked(values.size() - 1 - at_each_end)};
  };
  const Range bulk = without(values.size() / 100);
  if (!is_strain(quantity)) {
    return bulk;
  }
  // Strain is wild along every edge and hole of a specimen, which is more than a hundredth of it.
  const Range middle = without(values.size() / 10);
  return Range{std::max(bulk.low, middle.low - middle.span()),
               std::min(bulk.high, middle.high + middle.span())};
}

/// Finer differences are below what correlation resolves.
double least_span(const Field& field, Quantity quantity) {
  const double least = is_strain(quantity) ? 0.0001 : 0.01 * field.units_per_pixel;
  return std::clamp(least, Range::narrowest, Range::largest);
}

Range rounded_outwards(Range range, Quantity quantity, double least) {
  if (quantity == Quantity::arrows) {
    return {0, round_up(std::max(range.high, least))};
  }
  const double lack = std::max(std::max(least, 1e-6 * range.farthest()) - range.span(), 0.0);
  range = {range.low - lack / 2, range.high + lack / 2};
  const double step = round_up(range.span() / 8);
  return {std::floor(range.low / step + 1e-6) * step, std::ceil(range.high / step - 1e-6) * step};
}

Range joined(const Range& one, const Range& other) {
  return {std::min(one.low, other.low), std::max(one.high, other.high)};
}

}  // namespace

double Range::tick() const { return round_up(span() / 8); }

Range SteadyRange::follow(std::span<const Field> fields, Quantity quantity) {
  if (quantity != quantity_) {
    *this = {};
    quantity_ = quantity;
  }
  if (fields.empty()) {
    return {};
  }
  const double least = least_span(fields.front(), quantity);
  const auto rounded = [&](const Range& range) { return rounded_outwards(range, quantity, least); };
  const std::optional<Range> bulk = bulk_of(fields, quantity);
  // The reference frame is all zeros, which later frames need not include.
  if (!bulk || (!shown_ && bulk->farthest() < least / 2)) {
    return shown_.value_or(rounded({0, 0}));
  }

  const double slack = shown_ ? shown_->span() / 20 : 0;
  if (!shown_ || bulk->low < shown_->low - slack || bulk->high > shown_->high + slack) {
    shown_ = rounded(joined(*bulk, shown_.value_or(*bulk)));
    frames_ = 0;
  }
  used_ = frames_ == 0 ? *bulk : joined(used_, *bulk);
  if (++frames_ == frames_before_narrowing) {
    if (rounded(used_).span() < 0.45 * shown_->span()) {
      shown_ = rounded(used_);
    }
    frames_ = 0;
  }
  return *shown_;
}

}  // namespace cudavision::draw
