// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/stabilize/aligner.h"

#include "kernels/warp/warp.h"

namespace cudavision::stabilize {
namespace {

// In the samples of their level.
constexpr int coarse_cells = 100;
constexpr int coarse_patch = 16;
constexpr double coarse_tolerance = 0.7;
constexpr int fine_cells = 240;
constexpr int fine_patch = 24;
constexpr int fine_radius = 7;
constexpr double fine_tolerance = 1;
constexpr double close_tolerance = 0.3;
constexpr double exact_tolerance = 0.15;

/// With less than this share of the usual inliers, another guess or key frame is tried.
constexpr double share_to_try_again = 0.5;

struct Consensus {
  Transform2d motion;
  double tolerance;
};

/// A thing that creeps stays within the usual tolerance for long, so a majority that agrees within
/// `strict` comes first. With none at all, the guess was the best there is.
Consensus strictest_consensus(std::span<const Match> matches, double strict) {
  const std::optional<Transform2d> motion = find_consensus(matches, strict);
  if (motion && 2 * count_near(matches, *motion, strict) > std::ssize(matches)) {
    return {*motion, strict};
  }
  return {find_consensus(matches, fine_tolerance).value_or(Transform2d{}), fine_tolerance};
}

void drop_those(std::vector<Match>& matches, const Transform2d& motion, double tolerance,
                bool near) {
  std::erase_if(matches, [&](const Match& match) {
    return (match.squared_error(motion) < tolerance * tolerance) == near;
  });
}

}  // namespace

void Aligner::lay_out(const Executor& executor, const Pyramid& like) {
  std::visit([&](const auto& processor) { moved_back_.resize(processor, like.fine.size(), 1); },
             executor);
  grid_ = {like.fine.size(), fine_cells, fine_patch};
  coarse_grid_ = {like.coarse.size(), coarse_cells, coarse_patch};
  corners_.reset();
}

void Aligner::take(const Executor& executor, const Pyramid& frame, bool is_homography) {
  executor_ = executor;
  frame_ = &frame;
  is_homography_ = is_homography;
}

std::vector<Match> Aligner::match_coarsely(const Shot& shot) {
  const Level& coarse = frame_->coarse;
  std::vector<Match> matches =
      matcher_.match(executor_, shot.last->coarse.samples(), coarse.samples(), coarse_grid_,
                     coarse_grid_.middles(), Matcher::largest_radius);
  std::erase_if(matches, [&, bars = bars_of(shot)](const Match& match) {
    return bars.touch(coarse.size(), match.from, coarse_grid_.patch_side());
  });
  for (Match& match : matches) {
    match.weight = shot.trust[grid_.cell_at(coarse.to_parent().apply(match.from))];
  }
  return matches;
}

float Aligner::likeness(const Shot& shot) {
  return matcher_.likeness(executor_, shot.last->coarse.samples(), frame_->coarse.samples(),
                           bars_of(shot).between(frame_->coarse.size()));
}

Alignment Aligner::align(Shot& shot, const std::vector<Match>& coarse) {
  const std::vector<Transform2d> steps = guess_steps(without_edges(coarse));
  Alignment best = align_by_best(shot, steps);
  if (shot.key != shot.last &&
      (shot.has_worn(best, share_to_try_again) || !shot.is_convinced_by(best))) {
    // A frame that fails must leave the key frame for when the view comes back.
    Shot renewed = shot;
    renewed.take_as_key(shot.last);
    if (Alignment other = align_by_best(renewed, steps);
        other.count() > best.count() && renewed.is_convinced_by(other)) {
      shot = std::move(renewed);
      return other;
    }
  }
  return best;
}

/// The likeliest first: the two motions that most of the coarse plane shows, and then none.
std::vector<Transform2d> Aligner::guess_steps(std::vector<Match> coarse) const {
  std::vector<Transform2d> steps;
  while (steps.size() < 2 && coarse.size() > 2) {
    const std::optional<Transform2d> rough = find_consensus(coarse, coarse_tolerance);
    if (!rough) {
      break;
    }
    const Transform2d step = refine(coarse, *rough, coarse_tolerance, false);
    steps.push_back(frame_->coarse.in_parent(step));
    drop_those(coarse, step, coarse_tolerance, true);
  }
  steps.emplace_back();
  return steps;
}

Alignment Aligner::align_by_best(Shot& shot, std::span<const Transform2d> steps) {
  if (shot.patches.empty()) {
    shot.patches = corners_.pick(executor_, shot.key->fine.image(), grid_);
  }
  const int usual = shot.last_inliers > 0 ? shot.last_inliers : grid_.count();
  Alignment best;
  for (const Transform2d& step : steps) {
    if (Alignment next = align_near(shot, step * shot.pose); next.count() > best.count()) {
      best = std::move(next);
    }
    if (best.count() > share_to_try_again * usual) {
      break;
    }
  }
  return best;
}

Alignment Aligner::align_near(const Shot& shot, const Transform2d& guess) {
  std::vector<Match> matches = match_moved_back(shot, guess, shot.patches, fine_radius);
  // Neither the replicated border nor a bar shows anything of the scene.
  const Bars bars = bars_of(shot).scaled(frame_->coarse.factor());
  const auto touches_bars = [&](Point centre) {
    return bars.touch(frame_->fine.size(), centre, grid_.patch_side());
  };
  std::erase_if(matches, [&](const Match& match) {
    const Point place = guess.apply(match.to);
    return !grid_.fits_patch_at(place) || touches_bars(place) || touches_bars(match.from);
  });
  const auto [rough, tolerance] = strictest_consensus(matches, close_tolerance);
  const Transform2d rest = refine(matches, rough, tolerance, is_homography_);
  const auto count = static_cast<int>(matches.size());
  const int close = count_near(matches, rest, fine_tolerance / 2);
  drop_those(matches, rest, fine_tolerance, false);
  return {guess * rest, std::move(matches), count, close};
}

Transform2d Aligner::polish(const Shot& shot, const Alignment& alignment) {
  std::vector<Patch> patches(alignment.inliers.size());
  std::ranges::transform(alignment.inliers, patches.begin(),
                         [&](const Match& match) { return shot.patches[match.patch]; });
  std::vector<Match> matches = match_moved_back(shot, alignment.pose, patches, 1);
  const auto [rest, tolerance] = strictest_consensus(matches, exact_tolerance);
  for (Match& match : matches) {
    match.weight *= match.precision;
  }
  return alignment.pose * refine(matches, rest, tolerance, is_homography_);
}

std::vector<Match> Aligner::match_moved_back(const Shot& shot, const Transform2d& pose,
                                             std::span<const Patch> patches, int radius) {
  warp::resample(executor_, frame_->fine.image(), moved_back_.image(),
                 {.mapping = pose.inverse(),
                  .interpolation = warp::Interpolation::catmull_rom,
                  .replicates = true});
  std::vector<Match> matches = without_edges(matcher_.match(
      executor_, shot.key->fine.samples(), moved_back_.samples(), grid_, patches, radius));
  for (Match& match : matches) {
    match.weight = shot.trust[grid_.cell_at(pose.apply(match.from))];
  }
  return matches;
}

}  // namespace cudavision::stabilize
