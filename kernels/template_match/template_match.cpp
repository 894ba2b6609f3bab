// SPDX-License-Identifier: LGPL-2.1-or-later
// Prepares the template and its sums, joins colour channels, and turns candidates into matches.
#include "kernels/template_match/template_match.h"

#include <algorithm>

#include "kernels/core/memory.h"
#include "kernels/template_match/color_costs.h"
#include "kernels/template_match/workspace.h"

namespace cudavision::template_match {
namespace {

const std::uint8_t* store(const auto& processor, const std::vector<std::uint8_t>& bytes,
                          Scratch& to) {
  auto* const data = to.reserve<std::uint8_t>(processor, bytes.size());
  upload(processor, data, bytes.data(), bytes.size(), "upload the template");
  return data;
}

/// A plane of the template's size, in the executor's memory.
Samples make_plane(const Executor& executor, const Template& shape, int bytes, Scratch& storage,
                   const auto& value_of) {
  const std::size_t stride = round_up(shape.width * bytes, row_alignment);
  std::vector<std::uint8_t> plane(stride * shape.height);
  const SampleFormat format{.bytes = bytes};
  std::size_t index = 0;
  for (std::size_t row = 0; row < plane.size(); row += stride) {
    for (int x = 0; x < shape.width; ++x) {
      format.store_word(&plane[row + x * bytes], value_of(index++));
    }
  }
  return {std::visit([&](const auto& on) { return store(on, plane, storage); }, executor),
          static_cast<int>(stride), shape.width, shape.height, bytes};
}

Scorer scorer_for(const Job& job, const Parameters& parameters) {
  Scorer scorer = job.scorer;
  scorer.metric = parameters.metric;
  scorer.highest_cost = is_similarity(scorer.metric) ? -parameters.min_score : parameters.max_score;
  scorer.own_spread = Scorer::real(
      scorer.metric == Metric::zncc ? correlation::variance<Scorer::Wide>(scorer.count, scorer.own)
                                    : scorer.own.squares);
  const bool sums_fit = (std::uint64_t{scorer.count} << 8 * job.pattern.bytes) <= 1ULL << 32;
  if (is_similarity(scorer.metric) && sums_fit && scorer.own_spread > 0) {
    scorer.estimate_scale = static_cast<float>(1 / std::sqrt(scorer.own_spread));
  }
  return scorer;
}

/// The cost of each position of `job`, over all channels of `scene`.
double* score_colors(const auto& processor, const Job& job, const Planes& scene,
                     Workspace& workspace) {
  constexpr double work_per_position = 100;
  const auto positions = static_cast<int>(job.positions());
  const Metric wanted = job.scorer.metric;
  const Metric additive = wanted == Metric::zncc  ? Metric::zssd
                          : wanted == Metric::ncc ? Metric::ssd
                                                  : wanted;
  const auto sum_channels = [&](Scratch& storage, const auto& pattern_of) {
    auto* const totals = storage.reserve<double>(processor, positions);
    auto* const costs = workspace.channel_costs.reserve<double>(processor, positions);
    for (int c = 0; c < scene.count; ++c) {
      Job part = pattern_of(c).job;
      part.scene = scene.channels[c];
      part.scorer = scorer_for(part, {.roi = {}, .metric = additive});
      score_positions(processor, part, c == 0 ? totals : costs, workspace);
      if (c > 0) {
        run_step(processor, positions, work_per_position, AddCosts{costs, totals});
      }
    }
    return totals;
  };
  FinishCosts finish{
      sum_channels(workspace.costs, [&](int c) -> auto& { return workspace.patterns[c]; }), nullptr,
      0, job.scorer.highest_cost};
  if (is_similarity(wanted)) {
    finish.spreads = sum_channels(workspace.spreads, [&](int) -> auto& { return workspace.black; });
    for (const Pattern& pattern : workspace.patterns) {
      Scorer from_black = pattern.job.scorer;
      from_black.metric = additive;
      finish.own_spread += from_black.cost(0, {});
    }
  }
  run_step(processor, positions, work_per_position, finish);
  return finish.costs;
}

}  // namespace

bool Template::is_flat() const {
  const std::size_t first = std::ranges::find(counts, true) - counts.begin();
  for (std::size_t start = 0; start < values.size(); start += counts.size()) {
    for (std::size_t i = first; i < counts.size(); ++i) {
      if (counts[i] && values[start + i] != values[start + first]) {
        return false;
      }
    }
  }
  return true;
}

Matcher::Matcher() : workspace_(std::make_unique<Workspace>()) {}

Matcher::~Matcher() = default;

void Matcher::set_template(const Executor& executor, const Template& wanted, int sample_bytes) {
  const Samples mask = make_plane(executor, wanted, 1, workspace_->mask,
                                  [&](std::size_t i) { return wanted.counts[i] ? 1 : 0; });
  const auto prepare = [&](Pattern& pattern, const auto& value_of) {
    Job& job = pattern.job = {};
    job.mask = mask;
    job.pattern = make_plane(executor, wanted, sample_bytes, pattern.storage, [&](std::size_t i) {
      const std::uint64_t value = wanted.counts[i] ? value_of(i) : 0;
      job.scorer.count += wanted.counts[i] ? 1 : 0;
      job.scorer.own.sum += value;
      job.scorer.own.squares += value * value;
      return value;
    });
  };
  workspace_->channels = wanted.channels;
  for (int c = 0; c < wanted.channels; ++c) {
    prepare(workspace_->patterns[c],
            [&](std::size_t i) { return wanted.values[c * wanted.counts.size() + i]; });
  }
  if (wanted.channels > 1) {
    prepare(workspace_->black, [](std::size_t) { return 0; });
  }
}

std::vector<Match> Matcher::find(const Executor& executor, const Image& input,
                                 const Parameters& parameters) {
  Workspace& workspace = *workspace_;
  Job job = workspace.patterns[0].job;
  const Rect& roi = parameters.roi;
  if (roi.width < job.pattern.width || roi.height < job.pattern.height) {
    return {};
  }
  job.scorer = scorer_for(job, parameters);
  job.max_matches = parameters.max_matches;
  // A share that is typed in decimals may be stored a little too small.
  const int area = job.pattern.width * job.pattern.height;
  job.max_shared_pixels =
      std::min(static_cast<int>(parameters.max_overlap * area + 1e-6), area - 1);
  const std::vector<Candidate> candidates = std::visit(
      [&](const auto& processor) {
        const Planes scene = planes_of(processor, input, roi, workspace.channels, workspace.scene);
        job.scene = scene.channels[0];
        return scene.count == 1
                   ? find_candidates(processor, job, workspace)
                   : pick_candidates(processor, job, score_colors(processor, job, scene, workspace),
                                     workspace);
      },
      executor);

  std::vector<Match> matches;
  matches.reserve(candidates.size());
  for (const auto& [cost, position] : candidates) {
    matches.push_back({roi.x + static_cast<int>(position % job.across()),
                       roi.y + static_cast<int>(position / job.across()),
                       is_similarity(parameters.metric) ? -cost : cost});
  }
  return matches;
}

}  // namespace cudavision::template_match
