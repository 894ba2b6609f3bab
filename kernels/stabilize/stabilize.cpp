// SPDX-License-Identifier: LGPL-2.1-or-later
// Follows the view from frame to frame, and decides when it is lost or cut.
#include "kernels/stabilize/stabilize.h"

#include <array>

#include "kernels/stabilize/aligner.h"

namespace cudavision::stabilize {
namespace {

/// Of the patches that agreed when the key frame was new.
constexpr double share_to_renew = 0.65;
constexpr std::size_t fewest_loose_corners = 8;
/// In the samples of the coarse plane.
constexpr double largest_loose_error = 2;
/// Frames that correlate less are of two shots.
constexpr float least_likeness = 0.5F;
/// How many frames a view may be lost for and still be known again.
constexpr int longest_loss = 5;

Motion loose_motion(const Pyramid& frame, const std::vector<Match>& coarse) {
  const std::vector<Match> corners = without_edges(coarse);
  if (corners.size() < fewest_loose_corners || !are_spread_over(frame.coarse.size(), corners)) {
    return {};
  }
  const LooseFit fit = fit_loosely(coarse, largest_loose_error);
  const bool found = fit.median_error < largest_loose_error;
  return {.step = frame.fine.in_parent(frame.coarse.in_parent(fit.motion)),
          .inliers = found ? fit.inliers : 0,
          .found = found};
}

}  // namespace

class Follower {
 public:
  Motion measure(const Executor& executor, const Image& image, bool is_homography) {
    if (!shot_) {
      lay_out(executor, image.size());
    }
    const int cells = aligner_.grid().count();
    if (cells == 0) {
      return {.is_cut = true};
    }
    const Pyramid& frame = take_in(executor, image);
    if (!shot_) {
      shot_.emplace(&frame, cells);
      return {.is_cut = true};
    }
    aligner_.take(executor, frame, is_homography);
    Shot& shot = *shot_;
    Motion motion = follow(shot, frame);
    if (lost_) {
      Shot& old = *lost_;
      motion.across_loss = find_again(old, frame);
      if (motion.across_loss) {
        shot = old;
      }
      if (motion.across_loss || ++frames_lost_ == longest_loss) {
        lost_.reset();
      }
    } else if (!motion.found) {
      lost_ = shot;
      frames_lost_ = 0;
      motion.starts_loss = true;
    }
    if (motion.found || motion.across_loss) {
      return motion;
    }
    if (motion.is_cut) {
      shot = {&frame, cells};
    } else {
      shot.take_as_key(&frame);
      shot.last_inliers = 0;
    }
    return motion;
  }

  void reset() {
    shot_.reset();
    lost_.reset();
  }

 private:
  void lay_out(const Executor& executor, Size frame) {
    for (Pyramid& pyramid : pyramids_) {
      std::visit([&](const auto& processor) { pyramid.resize(processor, frame); }, executor);
    }
    aligner_.lay_out(executor, pyramids_.front());
  }

  const Pyramid& take_in(const Executor& executor, const Image& image) {
    const auto holds = [](const std::optional<Shot>& shot, const Pyramid& pyramid) {
      return shot && (shot->key == &pyramid || shot->last == &pyramid);
    };
    Pyramid& spare = *std::ranges::find_if_not(pyramids_, [&](const Pyramid& pyramid) {
      return holds(shot_, pyramid) || holds(lost_, pyramid);
    });
    std::visit(
        [&](const auto& processor) {
          spare.build(processor, imgproc::intensities(processor, image, intensities_),
                      image.channels[0].sample.max_value(), unsoftened_);
          spare.bars = find_bars(spare.coarse.fetch(processor, coarse_copy_));
        },
        executor);
    return spare;
  }

  /// Moves the shot on to the frame, if that is found.
  Motion follow(Shot& shot, const Pyramid& frame) {
    const std::vector<Match> coarse = aligner_.match_coarsely(shot);
    const Alignment best = aligner_.align(shot, coarse);
    shot.update_calm(best);
    const bool is_aligned = shot.is_convinced_by(best);
    const bool is_rigid = is_aligned && shot.is_rigid_in(best);
    // Captions and frames go on across a cut, and give a few inliers or a loose fit.
    const bool is_sure = is_aligned && best.count() >= aligner_.grid().count() / 8;
    const bool is_unlike = !(is_sure && is_rigid) && aligner_.likeness(shot) < least_likeness;
    if (is_unlike && !is_sure) {
      return {.is_cut = true};
    }
    const Motion loose = is_rigid || is_unlike ? Motion{} : loose_motion(frame, coarse);
    if (loose.found) {
      shot.take_as_key(&frame);
      shot.last_inliers = best.count();
      shot.is_loose = true;
      return loose;
    }
    // One piece of what bends would be a worse guess than the loose one.
    if (is_rigid || (is_aligned && loose.step == Transform2d{})) {
      shot.is_loose &= !is_rigid;
      return {.step = accept(shot, frame, best), .inliers = best.count(), .found = true};
    }
    return loose;
  }

  /// The same for a shot whose last frame is not the one before.
  std::optional<Transform2d> find_again(Shot& shot, const Pyramid& frame) {
    const Alignment best = aligner_.align(shot, aligner_.match_coarsely(shot));
    return shot.is_convinced_by(best) ? std::optional(accept(shot, frame, best)) : std::nullopt;
  }

  /// Gives the step in the frame's pixels.
  Transform2d accept(Shot& shot, const Pyramid& frame, const Alignment& alignment) {
    const Transform2d pose = aligner_.polish(shot, alignment);
    const Transform2d step = pose * shot.pose.inverse();
    shot.update_trust(alignment, aligner_.grid());
    shot.last = &frame;
    shot.pose = pose;
    shot.last_inliers = alignment.count();
    if (shot.key_inliers == 0) {
      shot.key_inliers = alignment.count();
    } else if (shot.has_worn(alignment, share_to_renew)) {
      shot.take_as_key(&frame);
    }
    return frame.fine.in_parent(step);
  }

  std::optional<Shot> shot_;
  std::optional<Shot> lost_;  ///< As it was before a loss, while its view may come back.
  int frames_lost_ = 0;
  std::array<Pyramid, 5> pyramids_;  ///< Two for each shot, and the frame in hand.
  Scratch intensities_;
  Scratch coarse_copy_;
  Level unsoftened_;
  Aligner aligner_;
};

MotionEstimator::MotionEstimator() : follower_(std::make_unique<Follower>()) {}

MotionEstimator::~MotionEstimator() = default;

Motion MotionEstimator::measure(const Executor& executor, const Image& image, bool is_homography) {
  return follower_->measure(executor, image, is_homography);
}

void MotionEstimator::reset() { follower_->reset(); }

}  // namespace cudavision::stabilize
