// SPDX-License-Identifier: LGPL-2.1-or-later
// Prepares the template and its sums, and turns candidates into matches.
#include "kernels/template_match/template_match.h"

#include <algorithm>

#include "kernels/core/memory.h"
#include "kernels/template_match/workspace.h"

namespace cudavision::template_match {
namespace {

constexpr int row_alignment = 16;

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

}  // namespace

Matcher::Matcher() : workspace_(std::make_unique<Workspace>()) {}

Matcher::~Matcher() = default;

void Matcher::set_template(const Executor& executor, const Template& wanted, int sample_bytes) {
  Job& job = workspace_->job = {};
  job.pattern = make_plane(executor, wanted, sample_bytes, workspace_->pattern, [&](std::size_t i) {
    const std::uint64_t value = wanted.counts[i] ? wanted.values[i] : 0;
    job.scorer.count += wanted.counts[i] ? 1 : 0;
    job.scorer.own.sum += value;
    job.scorer.own.squares += value * value;
    return value;
  });
  job.mask = make_plane(executor, wanted, 1, workspace_->mask,
                        [&](std::size_t i) { return wanted.counts[i] ? 1 : 0; });
}

bool Matcher::template_is_flat() const {
  const Scorer& scorer = workspace_->job.scorer;
  return correlation::variance<Scorer::Wide>(scorer.count, scorer.own) == 0;
}

std::vector<Match> Matcher::find(const Executor& executor, const Image& input,
                                 const Parameters& parameters) {
  Job job = workspace_->job;
  const Rect& roi = parameters.roi;
  if (roi.width < job.pattern.width || roi.height < job.pattern.height) {
    return {};
  }
  job.scorer = scorer_for(job, parameters);
  job.max_matches = parameters.max_matches;
  const std::vector<Candidate> candidates = std::visit(
      [&](const auto& processor) {
        job.scene = imgproc::intensities(processor, input, workspace_->intensities).crop(roi);
        return find_candidates(processor, job, *workspace_);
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
