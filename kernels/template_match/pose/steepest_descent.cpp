// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/template_match/pose/steepest_descent.h"

#include <algorithm>

namespace cudavision::template_match {
namespace {

/// Keeps the quotients of a flat template finite.
constexpr double tiny = 1e-9;

/// Rounds numbers one after another so that their sum is kept.
class SumKeepingRounder {
 public:
  int operator()(double number) {
    const double rounded = std::round(number + carry_);
    carry_ += number - rounded;
    return static_cast<int>(rounded);
  }

 private:
  double carry_ = 0;
};

}  // namespace

SteepestDescent::SteepestDescent(const Lattice& lattice, int channels,
                                 const std::function<Color(Point)>& color_at, Unknowns unknowns)
    : lattice_(lattice), unknowns_(unknowns), terms_(channels * lattice.nodes.size()) {
  const std::size_t count = lattice.nodes.size();
  double squares = 0;
  for (const Lattice::Node& node : lattice.nodes) {
    squares += std::pow(std::hypot(lattice.at(node).x, lattice.at(node).y), 2) / count;
  }
  radius_ = std::max(std::sqrt(squares), 2 * lattice.pitch);
  // Half a pitch either way stays on the template, and gives differences of neighbours.
  const double reach = lattice.pitch / 2;
  std::vector<Terms> means(channels);
  for (std::size_t i = 0; i < count; ++i) {
    const Point at = lattice.at(lattice.nodes[i]);
    const Color middle = color_at(at);
    const Color left = color_at({at.x - reach, at.y});
    const Color right = color_at({at.x + reach, at.y});
    const Color above = color_at({at.x, at.y - reach});
    const Color below = color_at({at.x, at.y + reach});
    for (int c = 0; c < channels; ++c) {
      const double across = (right[c] - left[c]) / lattice.pitch;
      const double down = (below[c] - above[c]) / lattice.pitch;
      const Terms& own = terms_[c * count + i] = {
          across,
          down,
          unknowns.angle ? (at.x * down - at.y * across) / radius_ : 0,
          unknowns.scale ? (at.x * across + at.y * down) / radius_ : 0,
          unknowns.sharpness ? left[c] + right[c] + above[c] + below[c] - 4 * middle[c] : 0,
          middle[c]};
      for (int k = 0; k < term_count; ++k) {
        means[c][k] += own[k] / count;
      }
    }
  }
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    std::ranges::transform(terms_[i], means[i / count], terms_[i].begin(), std::minus());
  }
  take_out(value);
  // A change of sharpness that is much like one of the pose would leave too little to go by.
  const auto is_distinct = [&](int k) {
    return std::pow(product(k, laplacian), 2) <=
           0.2 * product(k, k) * product(laplacian, laplacian);
  };
  if (std::ranges::all_of(std::array{x, y, angle, scale}, is_distinct)) {
    take_out(laplacian);
  }
}

void SteepestDescent::take_out(Term nuisance) {
  const double squares = product(nuisance, nuisance) + tiny;
  for (int k = 0; k < nuisance; ++k) {
    const double share = product(k, nuisance) / squares;
    for (Terms& terms : terms_) {
      terms[k] -= share * terms[nuisance];
    }
  }
}

double SteepestDescent::product(int first, int second) const {
  double sum = 0;
  for (const Terms& terms : terms_) {
    sum += terms[first] * terms[second];
  }
  return sum;
}

Point SteepestDescent::pivot() const {
  // A little more, for a template that is all one straight edge.
  const double extra = 1e-3 * (product(x, x) + product(y, y)) + tiny;
  const double xx = product(x, x) + extra;
  const double yy = product(y, y) + extra;
  const double xy = product(x, y);
  const double factor = radius_ / (xx * yy - xy * xy);
  return {factor * (xx * product(y, angle) - xy * product(x, angle)),
          factor * (xy * product(y, angle) - yy * product(x, angle))};
}

Sampling SteepestDescent::append_to(std::vector<FitSample>& samples) const {
  constexpr double largest_stored = 32000;
  double value_unit = tiny;
  double slope_unit = tiny;
  for (const Terms& terms : terms_) {
    value_unit = std::max(value_unit, std::abs(terms[value]) / largest_stored);
    for (int k = 0; k < pose_parameters; ++k) {
      slope_unit = std::max(slope_unit, std::abs(terms[k]) / largest_stored);
    }
  }
  const double strength = (product(x, x) + product(y, y)) / 2 + tiny;
  const std::size_t count = lattice_.nodes.size();
  Sampling sampling;
  sampling.first = static_cast<int>(samples.size());
  sampling.count = static_cast<int>(count);
  sampling.origin = {static_cast<float>(lattice_.origin.x), static_cast<float>(lattice_.origin.y)};
  sampling.pitch = static_cast<float>(lattice_.pitch);
  sampling.radius = static_cast<float>(radius_);
  sampling.slope_unit = static_cast<float>(slope_unit / std::sqrt(strength));
  sampling.value_unit = static_cast<float>(value_unit / std::sqrt(strength));
  sampling.turns = unknowns_.angle;
  sampling.scales = unknowns_.scale;
  for (int row = 0; row < pose_parameters; ++row) {
    for (int column = 0; column < pose_parameters; ++column) {
      sampling.hessian[row][column] = static_cast<float>(product(row, column) / strength);
    }
  }
  double squares = 0;
  SumKeepingRounder rounders[term_count];
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    FitSample& sample = samples.emplace_back();
    sample.column = static_cast<std::int16_t>(lattice_.nodes[i % count].column);
    sample.row = static_cast<std::int16_t>(lattice_.nodes[i % count].row);
    sample.value = rounders[value](terms_[i][value] / value_unit);
    for (int k = 0; k < pose_parameters; ++k) {
      sample.slopes[k] = static_cast<std::int16_t>(rounders[k](terms_[i][k] / slope_unit));
    }
    squares += 1.0 * sample.value * sample.value;
  }
  sampling.squares = static_cast<float>(squares);
  return sampling;
}

}  // namespace cudavision::template_match
