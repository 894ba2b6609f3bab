// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/template_match/pose/box_means.h"

#include <algorithm>
#include <random>

#include "kernels/core/cancellation.h"
#include "kernels/correlation/score.h"

namespace cudavision::template_match {
namespace {

double covariance(std::span<const Color> first, std::span<const Color> second) {
  double total = 0;
  for (int c = 0; c < max_channels && !first.empty(); ++c) {
    double sums[2] = {};
    for (std::size_t i = 0; i < first.size(); ++i) {
      sums[0] += first[i][c];
      sums[1] += second[i][c];
      total += first[i][c] * second[i][c];
    }
    total -= sums[0] * sums[1] / first.size();
  }
  return total;
}

}  // namespace

BoxMeans::BoxMeans(const Template& wanted)
    : size_{wanted.width, wanted.height},
      channels_(wanted.channels),
      table_(std::size_t{1} * (wanted.width + 1) * (wanted.height + 1)) {
  const std::size_t area = wanted.counts.size();
  const auto opaque = static_cast<double>(std::ranges::count(wanted.counts, true));
  Color means{};
  for (std::size_t i = 0; i < wanted.values.size(); ++i) {
    means[i / area] += wanted.counts[i % area] ? wanted.values[i] / opaque : 0;
  }
  const std::size_t stride = size_.width + 1;
  for (int y = 0, i = 0; y < size_.height; ++y) {
    Sums row{};
    for (int x = 0; x < size_.width; ++x, ++i) {
      for (int c = 0; c < channels_ && wanted.counts[i]; ++c) {
        row[c] += wanted.values[c * area + i] - std::round(means[c]);
      }
      row.back() += wanted.counts[i] ? 1 : 0;
      std::ranges::transform(row, table_[y * stride + x + 1],
                             table_[(y + 1) * stride + x + 1].begin(), std::plus());
    }
  }
}

BoxMeans::Sums BoxMeans::sums_over(Point centre, double side) const {
  // The table is linear between its entries, so each end of the square weighs two of them.
  struct Taps {
    int at[4];
    double weights[4];

    Taps(double middle, double side, int length) {
      for (int end = 0; end < 2; ++end) {
        const double sign = 2 * end - 1;
        const double edge = std::clamp<double>(middle + (length + sign * side) / 2, 0, length);
        const int whole = std::min(static_cast<int>(edge), length - 1);
        at[2 * end] = whole;
        at[2 * end + 1] = whole + 1;
        weights[2 * end] = sign * (whole + 1 - edge);
        weights[2 * end + 1] = sign * (edge - whole);
      }
    }
  };
  const Taps across(centre.x, side, size_.width);
  const Taps down(centre.y, side, size_.height);
  Sums sums{};
  for (int j = 0; j < 4; ++j) {
    const Sums* const row = &table_[std::size_t{1} * down.at[j] * (size_.width + 1)];
    for (int i = 0; i < 4; ++i) {
      for (std::size_t c = 0; c < sums.size(); ++c) {
        sums[c] += down.weights[j] * across.weights[i] * row[across.at[i]][c];
      }
    }
  }
  return sums;
}

double BoxMeans::opacity(Point centre, double side) const {
  return sums_over(centre, side).back() / (side * side);
}

Color BoxMeans::mean(Point centre, double side) const {
  constexpr double least_area = 1e-3;
  const Sums sums = sums_over(centre, std::max(side, 1.0));
  Color color{};
  for (int c = 0; c < channels_ && sums.back() > least_area; ++c) {
    color[c] = sums[c] / sums.back();
  }
  return color;
}

Lattice BoxMeans::lattice(double pitch, double side, double lowest_opacity, int most) const {
  const auto fitting = [&](int length) {
    return static_cast<int>(std::floor((length - side) / pitch + 1e-9)) + 1;
  };
  const int columns = fitting(size_.width);
  const int rows = fitting(size_.height);
  Lattice made{{pitch * (1 - columns) / 2, pitch * (1 - rows) / 2}, pitch, {}};
  for (int row = 0; row < rows; ++row) {
    throw_if_cancelled();
    for (int column = 0; column < columns; ++column) {
      if (opacity(made.at({column, row}), side) >= lowest_opacity) {
        made.nodes.push_back({column, row});
      }
    }
  }
  made.count = static_cast<int>(made.nodes.size());
  if (made.count > most) {
    // One at random from each stretch, since every nth could miss a straight edge.
    std::minstd_rand random;
    const int stretch = divide_up(made.count, most);
    for (int i = 0; i < made.count / stretch; ++i) {
      made.nodes[i] = made.nodes[i * stretch + random() % stretch];
    }
    made.nodes.resize(made.count / stretch);
  }
  return made;
}

double sum_of_squares(std::span<const Color> colors) { return covariance(colors, colors); }

double agreement(std::span<const Color> first, std::span<const Color> second) {
  constexpr double rounding = 1e-6;
  const double spreads[] = {sum_of_squares(first), sum_of_squares(second)};
  return std::min(spreads[0], spreads[1]) > rounding
             ? correlation::normalise(covariance(first, second), spreads[0], spreads[1])
             : 0;
}

}  // namespace cudavision::template_match
