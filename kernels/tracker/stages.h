// SPDX-License-Identifier: LGPL-2.1-or-later
// A frame's work between its searches. Each stage is called with a group and the number of a job,
// and is the same code on both back ends.
//
//   Scan      resamples coarse tiles over the whole search area       -> search
//   Propose   resamples fine windows at the predicted and the best coarse position  -> search
//   Measure   resamples three sizes at the better of those two        -> search
//   Settle    moves the box and learns, or marks it lost
#pragma once

#include "kernels/tracker/target.h"

namespace cudavision::tracker {

using correlation::Peak;
using correlation::Query;

/// The last search only recentres, since a fit is best close to a whole position.
inline constexpr int measuring_radius = 1;
static_assert(measuring_radius <= near_radius && far_radius <= near_radius);

template <class Level, class Group>
CUDAVISION_HOST_DEVICE ResampledPatch<Level, Group> resample_pattern(const Group& group,
                                                                     const View& view,
                                                                     const Pose& pose) {
  return {group, view, pose, Rect{0, 0, Level::cells, Level::cells}};
}

template <class Level, class Group>
CUDAVISION_HOST_DEVICE void resample_window(const Group& group, const View& view, const Pose& pose,
                                            const Rect& area, int contrast, Window& window) {
  ResampledPatch<Level, Group>(group, view, pose, area)
      .finish(contrast, [&](int x, int y, int value) {
        window.cells[y][x] = static_cast<std::uint8_t>(value);
      });
}

/// Resamples a probe's window, and gives the query for it. One with a negative radius is skipped.
CUDAVISION_HOST_DEVICE Query prepare(const auto& group, const View& view, const Probe& probe,
                                     const Target& target, Window& window) {
  if (probe.radius < 0) {
    return {};
  }
  const Rect area = probe.area();
  resample_window<Fine>(group, view, probe.pose, area, target.motion.contrast, window);
  return {target.fine.samples(), window.samples(area), -area.x, -area.y, probe.radius};
}

/// What every stage works on. The pointers are to the processor's memory.
struct Pass {
  View view;
  Rules rules;
  Target* targets = nullptr;
  Status* table = nullptr;  ///< The host can reach this too.
  Query* queries = nullptr;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Sweep sweep(const Status& status) const {
    return {status, rules, view};
  }

  /// What the search after Propose found: near is 0, and far is 1.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Match proposed(int box, int which, const Peak* peaks) const {
    return targets[box].positions[which].match(peaks[2 * box + which]);
  }

  /// Writes the query for one size of one box, which `job` numbers.
  CUDAVISION_HOST_DEVICE void measure_size(const auto& group, int job, Probe probe) const {
    Target& target = targets[job / rules.sizes()];
    const int which = job % rules.sizes();
    const Fixed larger = unit + scale_step;
    probe.pose = probe.pose.scaled(which == 0 ? unit : which == 1 ? unit * unit / larger : larger);
    const Query query = prepare(group, view, probe, target, target.windows[which]);
    group.once([&] {
      target.sizes[which] = probe;
      queries[job] = query;
    });
  }

  /// What the search for that query found.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Match measured(int box, int which, const Peak* peaks) const {
    return targets[box].sizes[which].match(peaks[box * rules.sizes() + which]);
  }

  /// At the place where `motion` has arrived.
  CUDAVISION_HOST_DEVICE void learn_patterns(const auto& group, Target& target, MotionState& motion,
                                             bool is_trusted) const {
    const Fixed rate = is_trusted ? motion.learning_rate(rules) : 0;
    const auto blend = [&](const auto& patch, auto& pattern) {
      patch.finish(motion.contrast, [&](int x, int y, int value) {
        // Otherwise a box that is leaving would learn to match the edge of the frame.
        if (patch.is_in_frame(x, y)) {
          pattern.blend(x, y, value, rate);
        }
      });
    };
    const auto fine = resample_pattern<Fine>(group, view, motion.status.pose);
    motion.contrast = fine.contrast();
    if (rate > 0) {
      blend(fine, target.fine);
      blend(resample_pattern<Coarse>(group, view, motion.status.pose), target.coarse);
    }
    ++motion.learnt_frames;
  }
};

/// One job a box, whose pose the host has put in the table.
struct Start : Pass {
  CUDAVISION_HOST_DEVICE void operator()(const auto& group, int box) const {
    Target& target = targets[box];
    MotionState motion{table[box]};
    if (const Pose& pose = motion.status.pose; pose.overlaps(view)) {
      const auto fine = resample_pattern<Fine>(group, view, pose);
      motion.contrast = fine.contrast();
      fine.finish(motion.contrast, [&](int x, int y, int value) { target.fine.set(x, y, value); });
      resample_pattern<Coarse>(group, view, pose)
          .finish(motion.contrast,
                  [&](int x, int y, int value) { target.coarse.set(x, y, value); });
    }
    motion.status.blank = motion.contrast == 0;
    motion.status.score = motion.status.blank ? 0 : unit;
    group.once([&] {
      target.motion = motion;
      table[box] = motion.status;
    });
  }
};

/// Each box has the same number of slots for tiles. A job is the slot `first_slot` + its number.
struct Scan : Pass {
  int slots_per_box = 0;
  int slots_if_found = 0;  ///< No box that is not lost needs more.
  int first_slot = 0;
  Window* windows = nullptr;

  CUDAVISION_HOST_DEVICE void operator()(const auto& group, int job) const {
    const Target& target = targets[(first_slot + job) / slots_per_box];
    const int index = (first_slot + job) % slots_per_box;
    // One lost box gives all the others empty slots, and working out a sweep is dear.
    if (index >= slots_if_found && target.motion.status.missed == 0) {
      group.once([&] { queries[job] = {}; });
      return;
    }
    Query query;
    if (const Sweep tiles = sweep(target.motion.status); index < tiles.tile_count()) {
      const Tile tile = tiles.tile(index);
      const Rect area{0, 0, tile.columns + Coarse::cells - 1, tile.rows + Coarse::cells - 1};
      resample_window<Coarse>(group, view, tile.first, area, target.motion.contrast, windows[job]);
      query = {target.coarse.samples(), windows[job].samples(area), tile.columns / 2, tile.rows / 2,
               tiles.radius()};
    }
    group.once([&] { queries[job] = query; });
  }
};

/// Two jobs a box: near and far.
struct Propose : Pass {
  int slots_per_box = 0;
  const Peak* tile_peaks = nullptr;

  CUDAVISION_HOST_DEVICE void operator()(const auto& group, int job) const {
    Target& target = targets[job / 2];
    const int which = job % 2;
    Probe probe{target.motion.status.pose, -1};
    if (!target.motion.status.blank) {
      probe = near_probe(target.motion);
      if (which == 1) {
        probe = far_probe(target.motion, probe,
                          tile_peaks + static_cast<std::ptrdiff_t>(job / 2) * slots_per_box);
      }
    }
    const Query query = prepare(group, view, probe, target, target.windows[which]);
    group.once([&] {
      target.positions[which] = probe;
      queries[job] = query;
    });
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Probe near_probe(const MotionState& motion) const {
    const Pose pose = motion.predicted(rules);
    const Fixed search_radius = rules.search_radius * unit;
    const Fixed cells =
        max_of(pose.x.cells_for<Fine>(search_radius), pose.y.cells_for<Fine>(search_radius));
    return {pose, static_cast<int>(min_of(cells, near_radius))};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Probe far_probe(const MotionState& motion, const Probe& near,
                                                       const Peak* peaks) const {
    const Sweep tiles = sweep(motion.status);
    int best = 0;
    for (int i = 1; i < tiles.tile_count(); ++i) {
      best = peaks[i].score() > peaks[best].score() ? i : best;
    }
    const Pose pose =
        tiles.tile(best).first.moved<Coarse>(peaks[best].x * unit, peaks[best].y * unit);
    const bool covered = near.pose.distance_to(pose) * Fine::cells <= (near.radius - 2) * unit;
    return {pose, covered || peaks[best].score() <= 0 ? -1 : far_radius};
  }
};

/// One job for each size of each box.
struct Measure : Pass {
  const Peak* peaks = nullptr;

  CUDAVISION_HOST_DEVICE void operator()(const auto& group, int job) const {
    const int box = job / rules.sizes();
    const Target& target = targets[box];
    const Match near = proposed(box, 0, peaks);
    const Match far = proposed(box, 1, peaks);
    measure_size(group, job,
                 {(target.motion.should_jump(rules, near, far) ? far : near).pose,
                  target.motion.status.blank ? -1 : measuring_radius});
  }
};

/// One job a box.
struct Settle : Pass {
  const Peak* peaks = nullptr;

  CUDAVISION_HOST_DEVICE void operator()(const auto& group, int box) const {
    Target& target = targets[box];
    MotionState motion = target.motion;
    if (motion.status.blank) {
      return;
    }
    Match match = measured(box, 0, peaks);
    if (match.score >= rules.min_score && match.pose.overlaps(view)) {
      if (rules.adapt_scale) {
        match.pose = match.pose.scaled(unit + growth(match.score, measured(box, 1, peaks).score,
                                                     measured(box, 2, peaks).score));
      }
      motion.arrive(match);
      learn_patterns(group, target, motion, true);
    } else {
      motion.miss(match.score);
    }
    group.once([&] {
      target.motion = motion;
      table[box] = motion.status;
    });
  }
};

/// Does jobs 0 to `count` - 1 of one of the stages above. A GPU only queues them.
template <class Stage>
void run(const Cpu& cpu, const Stage& stage, int count);
#ifdef CUDAVISION_HAVE_CUDA
template <class Stage>
void run(const Gpu& gpu, const Stage& stage, int count);
#endif

}  // namespace cudavision::tracker
