// SPDX-License-Identifier: LGPL-2.1-or-later
// Takes percentiles of a field's values, rounds them outwards, and follows them with hysteresis.
#include "kernels/draw/range.h"

#include <algorithm>
#include <random>

#include "kernels/draw/select.h"

namespace cudavision::draw {
namespace {

/// The smallest of 1, 2 and 5 times a power of ten that is not below `value`.
double nice_ceiling(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  for (const double factor : {1, 2, 5}) {
    if (value <= factor * power * (1 + 1e-9)) {
      return factor * power;
    }
  }
  return 10 * power;
}

/// Leaves out a hundredth of the values at each end.
std::optional<Range> bulk_of(std::span<double> values, Quantity quantity) {
  if (values.empty()) {
    return std::nullopt;
  }
  const auto without = [&](std::size_t at_each_end) {
    return Range{select_nth(values, at_each_end, std::less()),
                 select_nth(values, at_each_end, std::greater())};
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
double min_span_of(const Field& field, Quantity quantity) {
  const double min_span =
      is_strain(quantity)  ? 0.0001
      : is_angle(quantity) ? 0.01
                           : (quantity == Quantity::sigma ? 0.001 : 0.01) * field.units_per_pixel;
  return std::clamp(min_span, Range::narrowest, Range::largest);
}

Range scale_for(const Range& range, Quantity quantity, double min_span) {
  if (quantity == Quantity::arrows) {
    return {0, nice_ceiling(std::max(range.high, min_span))};
  }
  const double lack =
      std::max(std::max(min_span, 1e-6 * range.max_magnitude()) - range.span(), 0.0);
  return Range{range.low - lack / 2, range.high + lack / 2}.rounded_outwards();
}

}  // namespace

double Range::tick() const { return nice_ceiling(span() / 8); }

Range Range::rounded_outwards() const {
  const double step = tick();
  return {std::floor(low / step + 1e-6) * step, std::ceil(high / step - 1e-6) * step};
}

std::span<double> FieldSampler::values_of(std::span<const Field> fields) {
  constexpr std::size_t enough = 4096;
  values_.clear();
  for (const Field& field : fields) {
    // A specimen may fill little of the grid.
    const std::size_t stride = field.count / enough + 1;
    if (take(field, sparse_.indices_for(field.count, stride)) < enough / 16 && stride > 1) {
      take(field, dense_.indices_for(field.count, stride / 16 + 1));
    }
  }
  return values_;
}

std::span<const std::size_t> FieldSampler::Strata::indices_for(std::size_t count,
                                                               std::size_t stride) {
  if (count != count_) {
    // Even strides could meet the same few columns in each row.
    std::minstd_rand jitter;
    indices_.clear();
    for (std::size_t start = 0; start < count; start += stride) {
      indices_.push_back(std::min(start + jitter() % stride, count - 1));
    }
    count_ = count;
  }
  return indices_;
}

std::size_t FieldSampler::take(const Field& field, std::span<const std::size_t> indices) {
  const std::size_t before = values_.size();
  PointBatch batch;
  while (!indices.empty()) {
    const std::size_t count = std::min<std::size_t>(indices.size(), PointBatch::capacity);
    field.point.read(indices.first(count), batch);
    indices = indices.subspan(count);
    // A product with 0 is NaN unless the number is finite.
    for (std::size_t i = 0; i < count; ++i) {
      batch.value[i] += 0 * batch.x[i] + 0 * batch.y[i];
    }
    double* const end = std::remove_if(batch.value, batch.value + count, [](double value) {
      return !(std::abs(value) <= Range::largest);
    });
    values_.insert(values_.end(), batch.value, end);
  }
  return values_.size() - before;
}

Range SteadyRange::follow(std::span<const Field> fields, Quantity quantity) {
  if (quantity != quantity_) {
    *this = {};
    quantity_ = quantity;
  }
  if (fields.empty()) {
    return {};
  }
  const double min_span = min_span_of(fields.front(), quantity);
  const auto rounded = [&](const Range& range) { return scale_for(range, quantity, min_span); };
  const std::optional<Range> bulk = bulk_of(sampler_.values_of(fields), quantity);
  // The reference frame is all zeros, which later frames need not include.
  if (!bulk || (!shown_ && bulk->max_magnitude() < min_span / 2)) {
    return shown_.value_or(rounded({0, 0}));
  }

  const Range fitted = rounded(*bulk);
  const Range old = shown_.value_or(fitted);
  const double slack = old.span() / 20;
  const bool escapes = bulk->low < old.low - slack || bulk->high > old.high + slack;
  const double used = quantity == Quantity::arrows ? bulk->high : bulk->span();
  const bool is_lost_in_it = used < old.span() / 2 && fitted.span() < 0.7 * old.span();
  shown_ = escapes || is_lost_in_it ? fitted : old;
  return *shown_;
}

}  // namespace cudavision::draw
