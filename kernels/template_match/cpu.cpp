// SPDX-License-Identifier: LGPL-2.1-or-later
#include <algorithm>
#include <array>
#include <bit>

#include "kernels/core/parallel.h"
#include "kernels/core/vectorised.h"
#include "kernels/correlation/sums.h"
#include "kernels/template_match/fft_correlation.h"
#include "kernels/template_match/workspace.h"

namespace cudavision::template_match {
namespace {

/// Of the samples under the mask, at each place of a scene.
std::vector<Moments> masked_moments(const Samples& scene, const Samples& mask, bool with_squares) {
  const std::vector<std::uint64_t> sums = fastest_products(scene, mask);
  std::vector<Moments> windows(sums.size());
  std::ranges::transform(sums, windows.begin(), [](std::uint64_t sum) { return Moments{sum}; });
  for (int half = 0; with_squares && half < scene.bytes; ++half) {
    std::vector<std::uint16_t> words(static_cast<std::size_t>(scene.width) * scene.height);
    auto word = words.begin();
    for (int y = 0; y < scene.height; ++y) {
      for (int x = 0; x < scene.width; ++x) {
        *word++ = scene.at(x, y) * scene.at(x, y) >> 16 * half;
      }
    }
    const std::vector<std::uint64_t> squares =
        fastest_products({reinterpret_cast<const std::uint8_t*>(words.data()), 2 * scene.width,
                          scene.width, scene.height, 2},
                         mask);
    for (std::size_t i = 0; i < windows.size(); ++i) {
      windows[i].squares += squares[i] << 16 * half;
    }
  }
  return windows;
}

/// The places of one task.
struct Tile {
  const Job& job;
  Rect places;
  double* costs;  ///< Of the whole job, or null if only the best is wanted.
  Candidate best = {};

  [[nodiscard]] Samples scene() const {
    return job.scene.crop({places.x, places.y, places.width + job.pattern.width - 1,
                           places.height + job.pattern.height - 1});
  }

  [[nodiscard]] std::vector<Moments> moments() const {
    return job.is_masked()
               ? masked_moments(scene(), job.mask, follows_from_products(job.judge.metric))
               : correlation::window_moments(scene(), job.pattern.width, job.pattern.height);
  }

  void offer(int x, int y, double cost) {
    const Candidate candidate{cost <= job.judge.highest_cost ? cost : no_match,
                              static_cast<unsigned>((places.y + y) * job.across() + places.x + x)};
    best.improve(candidate);
    if (costs != nullptr) {
      costs[candidate.place] = candidate.cost;
    }
  }
};

void judge_by_products(Tile& tile) {
  const Scorer& judge = tile.job.judge;
  const std::vector<Moments> windows = tile.moments();
  const std::vector<std::uint64_t> products = fastest_products(tile.scene(), tile.job.pattern);
  const bool estimates = judge.estimate_scale > 0;
  float bar = estimates ? judge.bar(-INFINITY) : 0;
  std::size_t i = 0;
  for (int y = 0; y < tile.places.height; ++y) {
    for (int x = 0; x < tile.places.width; ++x, ++i) {
      if (estimates) {
        const float estimate = judge.estimate(products[i], windows[i].sum, windows[i].squares);
        if (estimate < bar) {
          tile.offer(x, y, no_match);
          continue;
        }
        bar = tile.costs == nullptr ? std::max(bar, judge.bar(estimate)) : bar;
      }
      tile.offer(x, y, judge.cost(products[i], windows[i]));
    }
  }
}

/// Rows of `width` samples from column `x`, one after another.
template <class Sample>
void pack_columns(const Samples& samples, int x, int width, Sample* packed) {
  for (int y = 0; y < samples.height; ++y, packed += width) {
    std::memcpy(packed, samples.row(y) + x * sizeof(Sample), width * sizeof(Sample));
  }
}

/// With the columns under the template packed, each window is one run of memory.
template <class Sample>
class DirectJudge {
 public:
  explicit DirectJudge(const Job& job)
      : judge_(job.judge), length_(job.pattern.width * job.pattern.height) {
    // Zeros at the end fill the last vector.
    wanted_.resize(divide_up(length_, vector_length) * vector_length);
    mask_.resize(wanted_.size());
    pack_columns(job.pattern, 0, job.pattern.width, wanted_.data());
    for (int i = 0; i < length_; ++i) {
      mask_[i] = -job.mask.at(i % job.pattern.width, i / job.pattern.width);
    }
  }

  /// A window is read up to this many samples past its end.
  static constexpr int vector_length = 32;

  [[nodiscard]] double cost(const Sample* window, std::uint64_t window_sum) const {
    switch (judge_.metric) {
      case Metric::sad:
        return Scorer::real(sum(window, [](int seen, int wanted, int, unsigned& total, unsigned&) {
          total += std::abs(seen - wanted);
        })[0]);
      case Metric::zsad: {
        const int offset = judge_.offset(window_sum);
        const auto [low, high] =
            sum(window, [&](int seen, int wanted, int mask, unsigned& at, unsigned& next) {
              at += std::abs(seen - wanted - offset * (mask & 1));
              next += std::abs(seen - wanted - (offset + 1) * (mask & 1));
            });
        return judge_.zsad(window_sum, low, high);
      }
      case Metric::lsad: {
        const auto [samples, wanteds] =
            sum(window, [&](int seen, int wanted, int, unsigned& first, unsigned& second) {
              const int above = -static_cast<int>(judge_.is_above(window_sum, seen, wanted));
              first += seen & above;
              second += wanted & above;
            });
        return judge_.lsad(window_sum, samples, wanteds);
      }
      default:
        return Scorer::real(differing_bits(window));
    }
  }

 private:
  std::array<std::uint64_t, 2> sum(const Sample* window, const auto& add) const {
    constexpr std::size_t fits_32_bits = 1 << 15;
    std::array<std::uint64_t, 2> totals{};
    for (std::size_t start = 0; start < wanted_.size(); start += fits_32_bits) {
      unsigned first = 0;
      unsigned second = 0;
      for (std::size_t i = start; i < std::min(start + fits_32_bits, wanted_.size()); ++i) {
        add(static_cast<Sample>(window[i] & mask_[i]), wanted_[i], mask_[i], first, second);
      }
      totals = {totals[0] + first, totals[1] + second};
    }
    return totals;
  }

  std::uint64_t differing_bits(const Sample* window) const {
    const auto word = [](const Sample* samples) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, samples, sizeof bits);
      return bits;
    };
    std::uint64_t total = 0;
    for (int i = 0; i < length_; i += sizeof total / sizeof(Sample)) {
      total += std::popcount((word(window + i) & word(&mask_[i])) ^ word(&wanted_[i]));
    }
    return total;
  }

  Scorer judge_;
  int length_;
  std::vector<Sample> wanted_;
  std::vector<Sample> mask_;
};

template <class Sample>
void judge_directly(const DirectJudge<Sample>& judge, Tile& tile) {
  const Metric metric = tile.job.judge.metric;
  const std::vector<Moments> windows =
      metric == Metric::zsad || metric == Metric::lsad ? tile.moments() : std::vector<Moments>{};
  const Samples scene = tile.scene();
  const std::size_t width = tile.job.pattern.width;
  std::vector<Sample> packed(scene.height * width + judge.vector_length);
  run_vectorised([&] {
    for (int x = 0; x < tile.places.width; ++x) {
      pack_columns(scene, x, width, packed.data());
      for (int y = 0; y < tile.places.height; ++y) {
        const std::uint64_t sum = windows.empty() ? 0 : windows[y * tile.places.width + x].sum;
        tile.offer(x, y, judge.cost(&packed[y * width], sum));
      }
    }
  });
}

/// Returns the best place.
Candidate judge_all(const Job& job, double* costs) {
  const auto in_tiles = [&](int width, int height, const std::function<void(Tile&)>& judge_tile) {
    const auto even = [](int all, int most) { return divide_up(all, divide_up(all, most)); };
    const std::vector<Rect> areas =
        cut(job.across(), job.down(), even(job.across(), width), even(job.down(), height));
    std::vector<Candidate> bests(areas.size());
    parallel_for(static_cast<int>(areas.size()), 1, [&](int index, int /*end*/) {
      Tile tile{job, areas[index], costs};
      judge_tile(tile);
      bests[index] = tile.best;
    });
    Candidate best;
    std::ranges::for_each(bests, [&](const Candidate& other) { best.improve(other); });
    return best;
  };
  const auto directly = [&](const auto& judge) {
    return in_tiles(64, 256, [&](Tile& tile) { judge_directly(judge, tile); });
  };
  if (follows_from_products(job.judge.metric)) {
    // Large enough for Fourier transforms to pay.
    const auto side = [](int pattern) { return std::clamp(3 * pattern, 448, 1024); };
    return in_tiles(side(job.pattern.width), side(job.pattern.height), judge_by_products);
  }
  return job.scene.bytes == 1 ? directly(DirectJudge<std::uint8_t>(job))
                              : directly(DirectJudge<std::uint16_t>(job));
}

/// Keeps the best of each row, and looks at a row again only when a best that was struck out wins.
std::vector<Candidate> choose(const Job& job, double* costs) {
  const std::size_t across = job.across();
  const auto best_of_row = [&](int y) {
    const double* const best = std::min_element(costs + y * across, costs + (y + 1) * across);
    return Candidate{*best, static_cast<unsigned>(best - costs)};
  };
  std::vector<Candidate> rows(job.down());
  parallel_for(job.down(), 64, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      rows[y] = best_of_row(y);
    }
  });
  std::vector<Candidate> matches;
  while (matches.size() < static_cast<std::size_t>(job.max_matches)) {
    Candidate& best = *std::ranges::min_element(rows, {}, &Candidate::cost);
    if (best.cost == no_match) {
      break;
    }
    if (costs[best.place] == best.cost) {
      matches.push_back(best);
      const Rect area = job.overlapping(best.place);
      for (int y = area.y; y < area.y + area.height; ++y) {
        std::fill_n(costs + y * across + area.x, area.width, no_match);
      }
    }
    best = best_of_row(static_cast<int>(best.place / across));
  }
  return matches;
}

}  // namespace

std::vector<Candidate> find_candidates(const Cpu& cpu, const Job& job, Workspace& workspace) {
  if (job.max_matches == 1) {
    const Candidate best = judge_all(job, nullptr);
    return best.cost == no_match ? std::vector<Candidate>{} : std::vector{best};
  }
  auto* const costs = workspace.costs.reserve<double>(cpu, job.places());
  judge_all(job, costs);
  return choose(job, costs);
}

}  // namespace cudavision::template_match
