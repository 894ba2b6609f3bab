// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/stabilize/fit.h"

#include <complex>
#include <random>
#include <utility>

#include "kernels/core/host_device.h"

namespace cudavision::stabilize {
namespace {

/// Nothing if it turns or scales by more than patches can bear.
std::optional<Transform2d> similarity_through(const Match& one, const Match& other) {
  const std::complex before(other.from.x - one.from.x, other.from.y - one.from.y);
  const std::complex after(other.to.x - one.to.x, other.to.y - one.to.y);
  constexpr double largest_change = 0.3;
  if (std::norm(after - before) >= largest_change * largest_change * std::norm(before)) {
    return std::nullopt;
  }
  const std::complex turn = after * std::conj(before) / std::norm(before);
  const std::complex shift =
      std::complex(one.to.x, one.to.y) - turn * std::complex(one.from.x, one.from.y);
  return Transform2d{
      {turn.real(), -turn.imag(), shift.real(), turn.imag(), turn.real(), shift.imag(), 0, 0, 1}};
}

/// Matches as columns of floats, which many similarities are tried on.
class Votes {
 public:
  explicit Votes(std::span<const Match> matches)
      : size_(matches.size()), columns_(5 * matches.size()) {
    for (std::size_t n = 0; n < size_; ++n) {
      const Match& match = matches[n];
      std::size_t cell = n;
      for (const double value :
           {match.from.x, match.from.y, match.to.x, match.to.y, match.weight}) {
        columns_[std::exchange(cell, cell + size_)] = static_cast<float>(value);
      }
    }
  }

  /// How far they agree, with their weights and without. Each gives from 1 for no error down to 0.
  [[nodiscard]] std::pair<double, double> count(const Transform2d& motion, double tolerance) const {
    // Sums of integers go into vectors.
    constexpr float unit = 1024;
    const auto entry = [&](int n) { return static_cast<float>(motion.matrix[n]); };
    const float cosine = entry(0);
    const float sine = entry(3);
    const float right = entry(2);
    const float down = entry(5);
    const auto per_square = static_cast<float>(unit / (tolerance * tolerance));
    int weighted = 0;
    int plain = 0;
    for (std::size_t n = 0; n < size_; ++n) {
      const auto column = [&](std::size_t c) { return columns_[c * size_ + n]; };
      const float x = cosine * column(0) - sine * column(1) + right - column(2);
      const float y = sine * column(0) + cosine * column(1) + down - column(3);
      const float room = unit - per_square * (x * x + y * y);
      const float vote = (room + std::abs(room)) / 2;
      weighted += static_cast<int>(vote * column(4));
      plain += static_cast<int>(vote);
    }
    return {weighted / unit, plain / unit};
  }

 private:
  std::size_t size_;
  std::vector<float> columns_;
};

template <int Size>
class NormalEquations {
 public:
  void add(const std::array<double, 8>& terms, double value, double weight) {
    CUDAVISION_UNROLL
    for (int i = 0; i < Size; ++i) {
      CUDAVISION_UNROLL
      for (int k = i; k < Size; ++k) {
        rows_[i][k] += weight * terms[i] * terms[k];
      }
      rows_[i][Size] += weight * terms[i] * value;
    }
  }

  /// A little damping keeps at 0 what the matches do not decide.
  std::array<double, 8> solve() && {
    constexpr double damping = 1e-4;
    for (int i = 0; i < Size; ++i) {
      rows_[i][i] += damping;
      for (int below = i + 1; below < Size; ++below) {
        for (int k = below; k <= Size; ++k) {
          rows_[below][k] -= rows_[i][below] / rows_[i][i] * rows_[i][k];
        }
      }
    }
    std::array<double, 8> unknowns{};
    for (int i = Size - 1; i >= 0; --i) {
      for (int k = i + 1; k < Size; ++k) {
        rows_[i][Size] -= rows_[i][k] * unknowns[k];
      }
      unknowns[i] = rows_[i][Size] / rows_[i][i];
    }
    return unknowns;
  }

 private:
  double rows_[Size][Size + 1] = {};  ///< The upper triangle, and the right-hand side.
};

/// Reorders them.
double median_of(std::span<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// To coordinates within about 1 of the origin.
Transform2d conditioning(std::span<const Match> matches) {
  Point low = matches.front().from;
  Point high = low;
  for (const Match& match : matches) {
    low = {std::min(low.x, match.from.x), std::min(low.y, match.from.y)};
    high = {std::max(high.x, match.from.x), std::max(high.y, match.from.y)};
  }
  const double scale = 2 / std::max({high.x - low.x, high.y - low.y, 1.0});
  return Transform2d{{scale, 0, 0, 0, scale, 0, 0, 0, 1}} *
         Transform2d::shift(-(low.x + high.x) / 2, -(low.y + high.y) / 2);
}

/// With the part along an edge scaled down.
double squared_error_across_edge(const Match& match, const Transform2d& motion) {
  const Point moved = motion.apply(match.from);
  const Point error{moved.x - match.to.x, moved.y - match.to.y};
  const double across = error.x * match.normal.x + error.y * match.normal.y;
  const double along = match.roundness * (error.y * match.normal.x - error.x * match.normal.y);
  return across * across + along * along;
}

/// The first four unknowns are those of a similarity.
template <int Unknowns>
Transform2d least_squares(std::span<const Match> matches, std::span<const double> weights,
                          const Transform2d& to_unit) {
  NormalEquations<Unknowns> equations;
  for (std::size_t n = 0; n < matches.size(); ++n) {
    if (const double weight = weights[n]; weight > 0) {
      const auto [x, y] = to_unit.apply(matches[n].from);
      const auto [u, v] = to_unit.apply(matches[n].to);
      const auto add_along = [&](double i, double j) {
        const double to = i * u + j * v;
        equations.add(
            {i, j, i * x + j * y, j * x - i * y, i * x - j * y, i * y + j * x, -to * x, -to * y},
            to - i * x - j * y, weight);
      };
      const Point normal = matches[n].normal;
      const double roundness = matches[n].roundness;
      add_along(normal.x, normal.y);
      add_along(-roundness * normal.y, roundness * normal.x);
    }
  }
  const auto [dx, dy, grow, turn, stretch, shear, g, h] = std::move(equations).solve();
  const Transform2d unit{
      {1 + grow + stretch, shear - turn, dx, shear + turn, 1 + grow - stretch, dy, g, h, 1}};
  return to_unit.inverse() * unit * to_unit;
}

}  // namespace

int count_near(std::span<const Match> matches, const Transform2d& motion, double tolerance) {
  return static_cast<int>(std::ranges::count_if(matches, [&](const Match& match) {
    return match.squared_error(motion) < tolerance * tolerance;
  }));
}

std::vector<Match> without_edges(std::vector<Match> matches) {
  std::erase_if(matches, [](const Match& match) { return match.roundness == 0; });
  return matches;
}

std::optional<Transform2d> find_consensus(std::span<const Match> matches, double tolerance) {
  constexpr int fewest_draws = 8;
  constexpr int most_draws = 200;
  constexpr double chance_to_miss = 1e-4;
  if (matches.size() < 2) {
    return std::nullopt;
  }
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): results must repeat.
  const Votes votes(matches);
  std::optional<Transform2d> best;
  double best_score = 0;
  double draws = most_draws;
  for (int draw = 0; draw < std::clamp<double>(draws, fewest_draws, most_draws); ++draw) {
    const Match& one = matches[random() % matches.size()];
    const std::optional<Transform2d> motion =
        similarity_through(one, matches[random() % matches.size()]);
    if (!motion) {
      continue;
    }
    const auto [score, agreeing] = votes.count(*motion, tolerance);
    if (score > best_score) {
      best = motion;
      best_score = score;
      const double share = agreeing / static_cast<double>(matches.size() + 1);
      draws = std::log(chance_to_miss) / std::log(1 - share * share);
    }
  }
  return best;
}

Transform2d refine(std::span<const Match> matches, Transform2d motion, double tolerance,
                   bool is_homography) {
  constexpr int most_rounds = 8;
  constexpr double medians_to_cutoff = 4;
  constexpr double least_cutoff = 0.08;
  const double settled = tolerance / 25;
  if (matches.empty()) {
    return motion;
  }
  const Transform2d to_unit = conditioning(matches);
  const Transform2d from_unit = to_unit.inverse();
  std::vector<double> errors(matches.size());
  std::vector<double> weights(matches.size());
  std::vector<double> small;
  small.reserve(matches.size());
  for (int round = 0; round < most_rounds; ++round) {
    small.clear();
    for (std::size_t n = 0; n < matches.size(); ++n) {
      errors[n] = squared_error_across_edge(matches[n], motion);
      if (errors[n] < tolerance * tolerance) {
        small.push_back(errors[n]);
      }
    }
    if (small.size() < 2) {
      break;
    }
    const double cutoff =
        std::clamp(medians_to_cutoff * std::sqrt(median_of(small)), least_cutoff, 2 * tolerance);
    for (std::size_t n = 0; n < matches.size(); ++n) {
      const double room = std::max(1 - errors[n] / (cutoff * cutoff), 0.0);
      weights[n] = matches[n].weight * room * room;
    }
    const Transform2d old = motion;
    motion = (is_homography ? least_squares<8> : least_squares<4>)(matches, weights, to_unit);
    const auto stays = [&](Point corner) {
      const Point from = from_unit.apply(corner);
      return Match{from, old.apply(from)}.squared_error(motion) < settled * settled;
    };
    if (stays({-1, -1}) && stays({1, 1}) && stays({1, -1})) {
      break;
    }
  }
  return motion;
}

LooseFit fit_loosely(std::span<const Match> matches, double tolerance) {
  constexpr int rounds = 8;
  constexpr double medians_to_scale = 2.5;
  constexpr double least_scale = 0.05;
  std::vector<double> values(matches.size());
  const auto median = [&](const auto& value_of) {
    std::ranges::transform(matches, values.begin(), value_of);
    return median_of(values);
  };
  LooseFit fit{Transform2d::shift(median([](auto& m) { return m.to.x - m.from.x; }),
                                  median([](auto& m) { return m.to.y - m.from.y; }))};
  const Transform2d to_unit = conditioning(matches);
  for (int round = 0; round < rounds; ++round) {
    fit.median_error =
        std::sqrt(median([&](auto& m) { return squared_error_across_edge(m, fit.motion); }));
    const double scale = std::max(medians_to_scale * fit.median_error, least_scale);
    std::ranges::transform(matches, values.begin(), [&](const Match& match) {
      const double distance = 1 + squared_error_across_edge(match, fit.motion) / (scale * scale);
      return 1 / (distance * distance);
    });
    fit.motion = least_squares<4>(matches, values, to_unit);
  }
  fit.inliers = static_cast<int>(std::ranges::count_if(matches, [&](const Match& match) {
    return squared_error_across_edge(match, fit.motion) < tolerance * tolerance;
  }));
  return fit;
}

}  // namespace cudavision::stabilize
