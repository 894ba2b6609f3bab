// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/dic/seeder.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <optional>

#include "kernels/core/memory.h"
#include "kernels/dic/seed_steps.h"

namespace cudavision::dic {
namespace {

constexpr int all_chunks = seed_count * keypoint_chunks;
constexpr int all_candidates = seed_count * candidates_per_seed;
constexpr float pi = std::numbers::pi_v<float>;

/// Every turn of each strain. Their steps are as wide as a descriptor bears.
std::vector<Matrix2> all_hypotheses() {
  struct Family {
    float along;  ///< The logarithms of the two stretches.
    float across;
    int axes;
  };
  constexpr float longer = 0.3F;
  constexpr float shorter = -0.28F;
  constexpr Family families[] = {{0, 0, 1},        {longer, longer, 1}, {shorter, shorter, 1},
                                 {longer, 0, 6},   {0, shorter, 6},     {longer, shorter, 8},
                                 {0.1F, -0.58F, 8}};
  std::vector<Matrix2> hypotheses;
  for (const auto& [along, across, axes] : families) {
    for (int axis = 0; axis < axes; ++axis) {
      const float angle = pi * static_cast<float>(axis) / static_cast<float>(axes);
      const Matrix2 stretch = Matrix2::rotation(angle) *
                              Matrix2{std::exp(along), 0, 0, std::exp(across)} *
                              Matrix2::rotation(-angle);
      for (int turn = 0; turn < seed_turns; ++turn) {
        hypotheses.push_back(Matrix2::rotation(2 * pi * static_cast<float>(turn) / seed_turns) *
                             stretch);
      }
    }
  }
  return hypotheses;
}

GaussianPair band_pass() {
  constexpr Vector2 sigmas{1, 2.5F};
  GaussianPair pair;
  Vector2 total{-1, -1};
  for (int n = 0; Vector2 & weights : pair.weights) {
    const auto weight = [x = static_cast<float>(n++)](float sigma) {
      return std::exp(-x * x / (2 * sigma * sigma));
    };
    weights = {weight(sigmas.x), weight(sigmas.y)};
    total = total + weights * 2;
  }
  for (Vector2& weights : pair.weights) {
    weights = {weights.x / total.x, weights.y / total.y};
  }
  return pair;
}

/// Spread over the lost points. Where those are few, each gets several keypoints.
void request_seeds(std::span<const int> lost, unsigned search, SeedJob& job) {
  for (int n = 0; n < seed_count; ++n) {
    if (lost.size() < seed_count) {
      job.requests[n] = {lost[n % lost.size()], static_cast<int>(n / lost.size())};
    } else {
      const double within = std::fmod((search * seed_count + n) * std::numbers::phi, 1);
      job.requests[n] = {lost[static_cast<std::size_t>(
                             (n + within) * static_cast<double>(lost.size()) / seed_count)],
                         0};
    }
  }
}

/// Waits for them.
void find_candidates(const auto& processor, const SeedJob& job) {
  fill_zero(processor, job.best_of_chunks, all_chunks, "seek lost points");
  run_step(processor, seed_count * job.hypothesis_count, DescribeSeed::work, DescribeSeed{job});
  run_step(processor, all_chunks * job.hypothesis_count,
           MatchSeed::work_per_keypoint * divide_up(job.frame.tile_count(), keypoint_chunks),
           MatchSeed{job});
  run_group_step(processor, all_candidates, CheckCandidate::work, CheckCandidate{job});
  wait(processor, "seek lost points");
}

std::span<const Candidate> candidates_of(const SeedJob& job, int seed) {
  return {job.candidates + seed * candidates_per_seed, candidates_per_seed};
}

Candidate best_of(std::span<const Candidate> candidates) {
  return std::ranges::max(candidates, {}, &Candidate::score);
}

bool is_nearly_as_good(const Candidate& other, const Candidate& best) {
  return 1 - other.score < 1.25F * (1 - best.score) + 0.05F;
}

/// The best of a seed's candidates, if chance cannot explain it and no other is nearly as good.
std::optional<Candidate> clear_winner(std::span<const Candidate> candidates, int factor) {
  // A search tries about e¹⁸ matches.
  constexpr float enough_evidence = 25;
  const Candidate best = best_of(candidates);
  const bool has_rival = std::ranges::any_of(candidates, [&](const Candidate& other) {
    return step_between(best.pose.shift, other.pose.shift).length() > 2.0F * factor &&
           is_nearly_as_good(other, best);
  });
  return best.evidence > enough_evidence && !has_rival ? std::optional(best) : std::nullopt;
}

}  // namespace

std::vector<int> shrink_factors(const Job& job) {
  constexpr double most_cells = 1 << 22;
  const Padded& frame = job.first;
  const auto least = static_cast<int>(
      std::ceil(std::sqrt(static_cast<double>(frame.width) * frame.height / most_cells)));
  const int most = std::min(frame.width, frame.height) / (CoarsePicture::window + 12);
  // A subset that suits its speckle is about 16 cells wide.
  const int fine = std::max(std::clamp((job.square.size + 8) / 16, 1, 4), least);
  if (most < least) {
    return {};
  }
  return most > fine ? std::vector{std::min(2 * fine, most), fine} : std::vector{most};
}

void Seeder::restart(int depth) {
  depth_ = depth;
  searches_ = 0;
  source_.number = -1;
  frame_.number = -1;
}

void Seeder::prepare(const auto& processor, const NumberedFrame& frame, int factor,
                     Picture& picture) {
  CoarsePicture& coarse = picture.coarse;
  if (picture.number == frame.number && coarse.factor == factor) {
    return;
  }
  picture.number = -1;
  const Size size{frame.pixels.width / factor, frame.pixels.height / factor};
  const int count = size.width * size.height;
  coarse.factor = factor;
  coarse.cells = Padded::for_frame(size.width, size.height, 2).stored_in(processor, picture.cells);
  coarse.tiles_across = divide_up(size.width, CoarsePicture::tile_size);
  coarse.tiles_down = divide_up(size.height, CoarsePicture::tile_size);
  const int keypoints = 2 * coarse.tile_count();
  coarse.keypoints = picture.keypoints.reserve<Keypoint>(processor, keypoints);
  coarse.descriptors = picture.descriptors.reserve<Descriptor>(processor, keypoints);

  auto* means = means_.reserve<float>(processor, count);
  auto* blurred = blurred_.reserve<Vector2>(processor, count);
  // The means are no longer needed by then.
  auto* differences = means_.reserve<std::uint16_t>(processor, count);
  const float gain = std::ldexp(1.0F, 15 - depth_) / static_cast<float>(factor * factor);
  const GaussianPair gaussians = band_pass();
  run_step(processor, count, 10.0 * factor * factor + 50,
           Shrink{frame.pixels, factor, size.width, gain, means});
  run_step(processor, count, GaussianPair::work, BlurRows{gaussians, size.width, means, blurred});
  run_step(processor, count, GaussianPair::work,
           BlurColumnsAndSubtract{gaussians, size, blurred, differences});
  imgproc::pad(processor,
               {reinterpret_cast<const std::uint8_t*>(differences), 2 * size.width, size.width,
                size.height, 2},
               coarse.cells);
  run_step(processor, keypoints, FindKeypoint::work, FindKeypoint{coarse});

  Spline& spline = picture.spline = Spline::for_frame(size.width, size.height);
  spline.basis = cubic_basis;
  spline.coefficients = picture.coefficients.reserve<float>(processor, spline.coefficient_count());
  const std::vector<unsigned> all(spline.tile_count(), 1);
  spline.tiles_needed = tiles_needed_.reserve<unsigned>(processor, all.size());
  upload(processor, spline.tiles_needed, all.data(), all.size(), "seek lost points");
  imgproc::prefilter(processor, coarse.cells, spline);
  picture.number = frame.number;
}

std::vector<Attempt> Seeder::find_on(const auto& processor, const Job& job,
                                     const SeedSearch& search, std::span<const int> lost) {
  prepare(processor, search.source, search.factor, source_);
  prepare(processor, job.frame, search.factor, frame_);
  static const std::vector<Matrix2> hypotheses = all_hypotheses();
  const int count = search.with_strain ? static_cast<int>(hypotheses.size()) : seed_turns;
  auto* uploaded = hypotheses_.reserve<Matrix2>(processor, hypotheses.size());
  upload(processor, uploaded, hypotheses.data(), count, "seek lost points");

  SeedJob seeding;
  seeding.source = source_.coarse;
  seeding.frame = frame_.coarse;
  seeding.spline = frame_.spline;
  seeding.source_is_first = search.source.number == 0;
  seeding.points = job.points;
  seeding.hypothesis_count = count;
  seeding.hypotheses = uploaded;
  seeding.seeds = seeds_.reserve<Seed>(processor, seed_count);
  seeding.best_of_chunks = best_of_chunks_.reserve<PackedMatch::Bits>(processor, all_chunks);
  seeding.descriptors = descriptors_.reserve<Descriptor>(processor, seed_count * hypotheses.size());
  seeding.candidates = reserve_result<Candidate>(processor, candidates_, all_candidates);
  request_seeds(lost, searches_++, seeding);

  run_step(processor, seed_count, PlaceSeed::work, PlaceSeed{seeding});
  find_candidates(processor, seeding);
  std::array<std::optional<Candidate>, seed_count> winners;
  for (int n = 0; n < seed_count; ++n) {
    winners[n] = clear_winner(candidates_of(seeding, n), search.factor);
  }
  if (std::ranges::none_of(winners, &std::optional<Candidate>::has_value)) {
    return {};
  }

  seeding.seeks_twins = true;
  seeding.frame = source_.coarse;
  seeding.spline = source_.spline;
  seeding.hypothesis_count = seed_turns;
  find_candidates(processor, seeding);
  std::vector<Attempt> attempts;
  for (int n = 0; n < seed_count; ++n) {
    const int point = seeding.requests[n].point;
    const std::optional<Candidate>& winner = winners[n];
    if (winner && !is_nearly_as_good(best_of(candidates_of(seeding, n)), *winner) &&
        std::ranges::count(attempts, point, &Attempt::index) == 0) {
      attempts.push_back({point, Attempt::Source::seed, winner->pose});
    }
  }
  return attempts;
}

std::vector<Attempt> Seeder::find(const Executor& executor, const Job& job,
                                  const SeedSearch& search, std::span<const int> lost) {
  return std::visit([&](const auto& processor) { return find_on(processor, job, search, lost); },
                    executor);
}

}  // namespace cudavision::dic
