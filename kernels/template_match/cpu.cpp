// SPDX-License-Identifier: LGPL-2.1-or-later
// Scores positions in tiles on the CPU, and suppresses the matches that overlap.
#include <algorithm>
#include <array>
#include <bit>

#include "kernels/core/cancellation.h"
#include "kernels/core/dispatch.h"
#include "kernels/core/parallel.h"
#include "kernels/core/vectorised.h"
#include "kernels/correlation/sums.h"
#include "kernels/template_match/fft_correlation.h"
#include "kernels/template_match/workspace.h"

namespace cudavision::template_match {
namespace {

/// Of the samples under the mask, at each position of a scene.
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

/// The positions of one task.
struct Tile {
  const Job& job;
  Rect positions;
  double* costs;  ///< Of the whole job, or null if only the best is wanted.
  Candidate best = {};

  [[nodiscard]] Samples scene() const {
    return job.scene.crop({positions.x, positions.y, positions.width + job.pattern.width - 1,
                           positions.height + job.pattern.height - 1});
  }

  [[nodiscard]] std::vector<Moments> moments() const {
    return job.is_masked()
               ? masked_moments(scene(), job.mask, follows_from_products(job.scorer.metric))
               : correlation::window_moments(scene(), job.pattern.width, job.pattern.height);
  }

  void add_cost(int x, int y, double cost) {
    const Candidate candidate{
        cost <= job.scorer.highest_cost ? cost : no_match,
        static_cast<unsigned>((positions.y + y) * job.across() + positions.x + x)};
    best.improve(candidate);
    if (costs != nullptr) {
      costs[candidate.position] = candidate.cost;
    }
  }
};

void score_by_products(Tile& tile) {
  const Scorer& scorer = tile.job.scorer;
  const std::vector<Moments> windows = tile.moments();
  const std::vector<std::uint64_t> products =
      scorer.own.sum == 0 ? std::vector<std::uint64_t>(windows.size())
                          : fastest_products(tile.scene(), tile.job.pattern);
  const bool estimates = scorer.estimate_scale > 0;
  float cutoff = estimates ? scorer.cutoff(-INFINITY) : 0;
  std::size_t i = 0;
  for (int y = 0; y < tile.positions.height; ++y) {
    for (int x = 0; x < tile.positions.width; ++x, ++i) {
      if (estimates) {
        const float estimate = scorer.estimate(products[i], windows[i].sum, windows[i].squares);
        if (estimate < cutoff) {
          tile.add_cost(x, y, no_match);
          continue;
        }
        cutoff = tile.costs == nullptr ? std::max(cutoff, scorer.cutoff(estimate)) : cutoff;
      }
      tile.add_cost(x, y, scorer.cost(products[i], windows[i]));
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
class DirectScorer {
 public:
  explicit DirectScorer(const Job& job)
      : scorer_(job.scorer), length_(job.pattern.width * job.pattern.height) {
    // Zeros at the end fill the last vector.
    wanted_.resize(round_up(length_, vector_length));
    mask_.resize(wanted_.size());
    pack_columns(job.pattern, 0, job.pattern.width, wanted_.data());
    for (int i = 0; i < length_; ++i) {
      mask_[i] = -job.mask.at(i % job.pattern.width, i / job.pattern.width);
    }
  }

  /// A window is read up to this many samples past its end.
  static constexpr int vector_length = 32;

  [[nodiscard]] double cost(const Sample* window, std::uint64_t window_sum) const {
    switch (scorer_.metric) {
      case Metric::sad:
        return Scorer::real(sum(window, [](int seen, int wanted, int, unsigned& total, unsigned&) {
          total += std::abs(seen - wanted);
        })[0]);
      case Metric::zsad: {
        const int offset = scorer_.offset(window_sum);
        const auto [low, high] =
            sum(window, [&](int seen, int wanted, int mask, unsigned& at, unsigned& next) {
              at += std::abs(seen - wanted - offset * (mask & 1));
              next += std::abs(seen - wanted - (offset + 1) * (mask & 1));
            });
        return scorer_.zsad(window_sum, low, high);
      }
      case Metric::lsad: {
        const auto [samples, wanteds] =
            sum(window, [&](int seen, int wanted, int, unsigned& first, unsigned& second) {
              const int above = -static_cast<int>(scorer_.is_above(window_sum, seen, wanted));
              first += seen & above;
              second += wanted & above;
            });
        return scorer_.lsad(window_sum, samples, wanteds);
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

  Scorer scorer_;
  int length_;
  std::vector<Sample> wanted_;
  std::vector<Sample> mask_;
};

template <class Sample>
void score_directly(const DirectScorer<Sample>& scorer, Tile& tile) {
  const Metric metric = tile.job.scorer.metric;
  const std::vector<Moments> windows =
      metric == Metric::zsad || metric == Metric::lsad ? tile.moments() : std::vector<Moments>{};
  const Samples scene = tile.scene();
  const std::size_t width = tile.job.pattern.width;
  std::vector<Sample> packed(scene.height * width + scorer.vector_length);
  const bool is_slow = width * tile.job.pattern.height > 1 << 12;
  run_vectorised([&] {
    for (int x = 0; x < tile.positions.width; ++x) {
      pack_columns(scene, x, width, packed.data());
      for (int y = 0; y < tile.positions.height; ++y) {
        if (is_slow) {
          throw_if_cancelled();
        }
        const std::uint64_t sum = windows.empty() ? 0 : windows[y * tile.positions.width + x].sum;
        tile.add_cost(x, y, scorer.cost(&packed[y * width], sum));
      }
    }
  });
}

/// Returns the best position.
Candidate score_all(const Job& job, double* costs) {
  const auto in_tiles = [&](int width, int height, const std::function<void(Tile&)>& score_tile) {
    const auto even = [](int all, int max_size) {
      return divide_up(all, divide_up(all, max_size));
    };
    const std::vector<Rect> areas =
        cut(job.across(), job.down(), even(job.across(), width), even(job.down(), height));
    std::vector<Candidate> bests(areas.size());
    parallel_for(static_cast<int>(areas.size()), 1, [&](int index, int /*end*/) {
      Tile tile{job, areas[index], costs};
      score_tile(tile);
      bests[index] = tile.best;
    });
    Candidate best;
    std::ranges::for_each(bests, [&](const Candidate& other) { best.improve(other); });
    return best;
  };
  const auto directly = [&](const auto& scorer) {
    return in_tiles(64, 256, [&](Tile& tile) { score_directly(scorer, tile); });
  };
  if (follows_from_products(job.scorer.metric)) {
    // Large enough for Fourier transforms to pay.
    const auto side = [](int pattern) { return std::clamp(3 * pattern, 448, 1024); };
    return in_tiles(side(job.pattern.width), side(job.pattern.height), score_by_products);
  }
  return with_sample_type(
      job.scene.bytes, [&]<class Sample>(Sample) { return directly(DirectScorer<Sample>(job)); });
}

/// Keeps the best of each row, and looks at a row again only when a best that was suppressed wins.
std::vector<Candidate> non_max_suppression(const Job& job, double* costs) {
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
    throw_if_cancelled();
    Candidate& best = *std::ranges::min_element(rows, {}, &Candidate::cost);
    if (best.cost == no_match) {
      break;
    }
    if (costs[best.position] == best.cost) {
      matches.push_back(best);
      const Rect area = job.overlapping(best.position);
      for (int y = area.y; y < area.y + area.height; ++y) {
        for (int x = area.x; x < area.x + area.width; ++x) {
          if (job.suppresses(best.position, x, y)) {
            costs[y * across + x] = no_match;
          }
        }
      }
    }
    best = best_of_row(static_cast<int>(best.position / across));
  }
  return matches;
}

}  // namespace

std::vector<Candidate> find_candidates(const Cpu& cpu, const Job& job, Workspace& workspace) {
  if (job.max_matches == 1) {
    const Candidate best = score_all(job, nullptr);
    return best.cost == no_match ? std::vector<Candidate>{} : std::vector{best};
  }
  auto* const costs = workspace.costs.reserve<double>(cpu, job.positions());
  score_all(job, costs);
  return non_max_suppression(job, costs);
}

void score_positions(const Cpu& /*cpu*/, const Job& job, double* costs, Workspace& /*workspace*/) {
  score_all(job, costs);
}

std::vector<Candidate> pick_candidates(const Cpu& /*cpu*/, const Job& job, double* costs,
                                       Workspace& /*workspace*/) {
  return non_max_suppression(job, costs);
}

}  // namespace cudavision::template_match
