// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/dic/recovery.h"

#include "kernels/core/memory.h"
#include "kernels/dic/attempt.h"

namespace cudavision::dic {
namespace {

void review(const auto& processor, const Job& job) {
  run_lane_step(processor, job.count, Review::work, Review{job});
}

/// Makes the job's first `count` attempts and all that follow from them, and waits for the table.
void run_waves(const Executor& executor, Job& job, LateMemory& memory, int count) {
  memory.provide_spline(executor, job);
  if (job.reference == Reference::automatic && job.previous.number > 0) {
    memory.provide_pages(executor, job);
  }
  std::visit(
      [&](const auto& processor) {
        for (; count > 0; count = job.reported_tally->planned) {
          ++job.wave;
          run_step(processor, count, MarkAttemptTiles::work, MarkAttemptTiles{job});
          imgproc::prefilter(processor, job.frame.pixels, job.spline);
          run_group_step(processor, count, MakeAttempt::most_passes * job.work_per_pass(),
                         MakeAttempt{job});
          review(processor, job);
          run_lane_step(processor, job.count, PlanAttempt::work, PlanAttempt{job});
          download(processor, job.reported_tally, job.tally, 1, "seek lost points");
          wait(processor, "seek lost points");
        }
        collect(processor, job);
      },
      executor);
}

/// The lost points that a frame has: for the first, all that it could follow.
std::vector<int> lost_since(const Job& job, FrameNumber frame) {
  std::vector<int> lost;
  for (int index = 0; index < job.count; ++index) {
    const Measurement& point = job.table[index];
    if (!point.found() && (frame == 0 ? point.seen_in >= 0 : point.seen_in == frame)) {
      lost.push_back(index);
    }
  }
  return lost;
}

bool has_more_lost_since_previous(const Job& job) {
  return job.kept.number == 0 ||
         job.reported_tally->just_gone >= std::ssize(lost_since(job, job.kept.number));
}

std::vector<SeedSearch> searches_for(const Job& job, SeedEffort effort) {
  // A later frame is more like this one than the first is.
  const bool is_previous = job.reported_tally->just_gone > 0 && has_more_lost_since_previous(job);
  std::vector sources{is_previous ? job.previous : job.kept};
  if (sources[0].number > 0) {
    sources.push_back({job.first, 0});
  }
  std::vector<SeedSearch> searches;
  for (const bool with_strain : {false, true}) {
    for (const NumberedFrame& source : sources) {
      for (const int factor : shrink_factors(job)) {
        searches.push_back({source, factor, with_strain});
      }
    }
  }
  const std::size_t count = effort == SeedEffort::thorough   ? searches.size()
                            : effort == SeedEffort::ordinary ? searches.size() / 2
                                                             : 1;
  searches.resize(std::min(searches.size(), count));
  return searches;
}

}  // namespace

void LateMemory::provide_spline(const Executor& executor, Job& job) {
  job.spline.basis = job.method.interpolation == Interpolation::cubic ? cubic_basis : quintic_basis;
  job.spline.coefficients = std::visit(
      [&](const auto& processor) {
        return coefficients_.reserve<float>(processor, job.spline.coefficient_count());
      },
      executor);
}

void LateMemory::provide_pages(const Executor& executor, Job& job) {
  SubsetCache& cache = job.subset_cache;
  cache.rows = job.square.size + 2 * subset_apron;
  cache.row_bytes = round_up(cache.rows * job.first.bytes, 4);
  // Vectors may load a little past the last page.
  constexpr std::size_t slack = 16;
  const std::size_t bytes = static_cast<std::size_t>(job.count) * cache.rows * cache.row_bytes;
  cache.data = std::visit(
      [&](const auto& processor) { return pages_.reserve<std::uint8_t>(processor, bytes + slack); },
      executor);
}

void Recovery::restart(int depth, int usable_points) {
  seeder_.restart(depth);
  wave_schedule_ = {};
  seed_schedule_ = SeedSchedule(usable_points);
}

bool Recovery::finish(const Executor& executor, Job& job, LateMemory& memory) {
  if (!job.method.recover && job.reference != Reference::automatic) {
    std::visit([&](const auto& processor) { collect(processor, job); }, executor);
    return false;
  }
  std::visit(
      [&](const auto& processor) {
        review(processor, job);
        plan_and_collect(processor, job);
      },
      executor);
  const Tally& tally = *job.reported_tally;
  if (wave_schedule_.is_due(tally, job.frame.number)) {
    const Tally before = tally;
    run_waves(executor, job, memory, tally.planned);
    wave_schedule_.learn(before, tally, job.count);
  }
  if (job.method.recover) {
    if (const SeedEffort effort = seed_schedule_.effort_for(tally, job.frame.number);
        effort != SeedEffort::none) {
      seed(executor, job, memory, effort);
    }
  }
  const bool keeps = seed_schedule_.is_sudden_loss(tally) && has_more_lost_since_previous(job);
  seed_schedule_.end_frame(tally);
  return keeps;
}

void Recovery::seed(const Executor& executor, Job& job, LateMemory& memory, SeedEffort effort) {
  // Each round that succeeds finds a piece of the specimen, or at least one point.
  constexpr int most_rounds = 16;
  const Tally& tally = *job.reported_tally;
  int rounds = 0;
  for (const SeedSearch& search : searches_for(job, effort)) {
    for (int before = INT32_MAX; tally.missing < before && rounds < most_rounds;) {
      before = tally.missing;
      const std::vector<int> lost = lost_since(job, search.source.number);
      if (lost.empty() || (search.with_strain && !seed_schedule_.are_many_gone(tally))) {
        break;
      }
      const std::vector<Attempt> attempts = seeder_.find(executor, job, search, lost);
      if (attempts.empty()) {
        break;
      }
      std::visit(
          [&](const auto& processor) {
            upload(processor, job.attempts, attempts.data(), attempts.size(), "seek lost points");
          },
          executor);
      run_waves(executor, job, memory, static_cast<int>(attempts.size()));
      rounds += tally.missing < before ? 1 : 0;
    }
  }
}

}  // namespace cudavision::dic
