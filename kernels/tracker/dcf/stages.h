// SPDX-License-Identifier: LGPL-2.1-or-later
// Follows boxes by a discriminative correlation filter (STRCF: filter.h) on gradients and colour,
// beside colour histograms as in Bertinetto et al., "Staple: complementary learners for real-time
// tracking", CVPR 2016.
//
// The template of ../stages.h still runs. Its Scan and Propose reach further than a window does,
// and its match is more exact than the filter's on a rigid thing. Then come:
//
//   Detect  the peak in each of a box's windows (model.h)
//   Refine  resamples three sizes of the template at the best of those  -> search
//   Update  scores the refined place; moves the box and learns, or marks it lost
//
// Both back ends give the same bits: every sum has a fixed order, no product is fused with a sum
// (see meson.build), and no function of a maths library is called but the square root.
#pragma once

#include "kernels/tracker/dcf/model.h"
#include "kernels/tracker/stages.h"

namespace cudavision::tracker::dcf {

/// Of one job, in the processor's main memory.
struct Workspace {
  Channels sample;
  union {
    SampleBuffers buffers;
    AdmmBuffers admm;
  };
};

/// Of a group.
struct FilterScratch {
  union {
    FeatureScratch features;
    PeakFinder peak_finder;
    AdmmScratch admm;
    ColourCounts colour_counts;
    GroupScratch patch;
  };
  Plane likelihoods;
};

/// What a job has to itself.
template <class Group>
struct Worker {
  Group group;
  FilterScratch& scratch;
  Workspace& workspace;

  [[nodiscard]] CUDAVISION_HOST_DEVICE WithScratch<Group> for_template() const {
    return {group, scratch.patch};
  }
};

/// What every stage works on. The pointers are to the processor's memory.
struct FilterPass : Pass {
  ColourReader colours;
  const Tables* tables = nullptr;
  Model* models = nullptr;
  int boxes = 0;

  /// Leaves the window's spectrum in the workspace.
  CUDAVISION_HOST_DEVICE void sample(const auto& worker, const Model& model,
                                     const SearchWindow& window) const {
    Channels& spectrum = worker.workspace.sample;
    extract_features(worker.group, {view, colours}, window, model.colours, worker.scratch.features,
                     worker.workspace.buffers, spectrum, worker.scratch.likelihoods);
    transform(worker.group, Direction::forward, spectrum.pairs, spectrum.pairs, channel_pairs,
              &tables->hann);
  }

  CUDAVISION_HOST_DEVICE Response respond(const auto& worker, const Model& model,
                                          const SearchWindow& window, Fixed radius) const {
    return worker.scratch.peak_finder.find(worker.group, *tables, window, radius, model.filters,
                                           worker.workspace.sample, worker.scratch.likelihoods);
  }

  CUDAVISION_HOST_DEVICE void fit(const auto& worker, Model& model, const SearchWindow& window,
                                  const AdmmSettings& settings) const {
    fit_filter(worker.group, *tables, window, settings, worker.workspace.sample,
               worker.scratch.admm, worker.workspace.admm, model.filters.short_term);
  }
};

/// One job a box, after Start.
struct Learn : FilterPass {
  CUDAVISION_HOST_DEVICE void operator()(const auto& worker, int box) const {
    const Status& status = targets[box].motion.status;
    if (status.blank) {
      return;
    }
    Model& model = models[box];
    Filters& filters = model.filters;
    const SearchWindow window(status.pose);
    model.colours.learn(worker.group, colours, window, 1, worker.scratch.colour_counts);
    sample(worker, model, window);
    assign(worker.group, filters.short_term, [](int, int, int) { return Complex{}; });
    fit(worker, model, window, {0, first_penalty, first_iterations});
    assign(worker.group, filters.long_term,
           [&](int pair, int x, int y) { return filters.short_term.pairs[pair].at(x, y); });
    const Response response = respond(worker, model, window, 0);
    worker.group.once(
        [&] { model.record = {first_evidence_share * response.evidence(), 1, status.pose, 0}; });
  }
};

/// A job for each look of each box. Those that are always needed come first.
struct Detect : FilterPass {
  const Peak* peaks = nullptr;  ///< Of Propose.

  CUDAVISION_HOST_DEVICE void operator()(const auto& worker, int job) const {
    const int box = job % boxes;
    Model& model = models[box];
    const Area area = area_of(box, static_cast<Look>(job / boxes));
    Candidate candidate{area.pose};
    if (area.radius >= 0) {
      const SearchWindow window(area.pose);
      sample(worker, model, window);
      candidate.response = respond(worker, model, window, area.radius);
      candidate.pose.x.centre += to_fixed(candidate.response.x * window.x.cell);
      candidate.pose.y.centre += to_fixed(candidate.response.y * window.y.cell);
      candidate.exists = true;
    }
    worker.group.once([&] { model.candidates[job / boxes] = candidate; });
  }

 private:
  struct Area {
    Pose pose;
    Fixed radius = -1;  ///< Negative if there is no need to look.
  };

  [[nodiscard]] CUDAVISION_HOST_DEVICE Area area_of(int box, Look look) const {
    const MotionState& motion = targets[box].motion;
    const Status& status = motion.status;
    const Pose expected = motion.predicted(rules);
    const Fixed radius = rules.radius_after(status.missed);
    const Fixed larger = to_fixed(1 + size_step);
    // Half of the radius goes to a window's place, until that much is in its reach.
    const Fixed part = min_of(radius / 2, max_of(expected.x.extent(), expected.y.extent()) * 2);
    if (status.blank) {
      return {};
    }
    const Record& record = models[box].record;
    const Match near = proposed(box, 0, peaks);
    const Match far = proposed(box, 1, peaks);
    // The size of a rigid thing is left to the template.
    const bool compares_sizes = rules.adapt_scale && near.score < to_fixed(rigid_zncc);
    switch (look) {
      case Look::expected:
        return {expected, radius};
      case Look::smaller:
        return compares_sizes ? Area{expected.scaled(unit * unit / larger), radius} : Area{};
      case Look::larger:
        return compares_sizes ? Area{expected.scaled(larger), radius} : Area{};
      case Look::proposed:
        return far.score > (record.doubtful_frames > 0 ? 0 : near.score) ? Area{far.pose, 0}
                                                                         : Area{};
      case Look::neighbour: {
        const Fixed distance = rules.radius_after(record.doubtful_frames) - part;
        return record.doubtful_frames > 0
                   ? Area{neighbour_of(record.trusted_pose, record.doubtful_frames, view, distance),
                          part}
                   : Area{};
      }
      case Look::anywhere:
        return status.missed > 0 ? Area{anywhere_near(status, view, radius - part), part} : Area{};
    }
    return {};
  }
};

/// One job for each size of each box. It is a stage of the template.
struct Refine : Pass {
  const Model* models = nullptr;
  const Peak* peaks = nullptr;  ///< Of Propose.

  CUDAVISION_HOST_DEVICE void operator()(const auto& group, int job) const {
    const int box = job / rules.sizes();
    const Target& target = targets[box];
    Probe probe{target.motion.status.pose, -1};
    if (!target.motion.status.blank) {
      const Pose chosen = models[box].choose(rules).pose;
      probe = {chosen, refining_radius};
      // A fit is best close to a whole position, and the template's own match is the closer.
      for (int which = 1; which >= 0; --which) {
        const Match match = proposed(box, which, peaks);
        if (match.score > 0 &&
            chosen.distance_to(match.pose) * Fine::cells <= refining_radius * unit) {
          probe = {match.pose, measuring_radius};
        }
      }
    }
    measure_size(group, job, probe);
  }
};

/// One job a box.
struct Update : FilterPass {
  const Peak* peaks = nullptr;  ///< Of Refine.

  CUDAVISION_HOST_DEVICE void operator()(const auto& worker, int box) const {
    Target& target = targets[box];
    Model& model = models[box];
    MotionState motion = target.motion;
    if (motion.status.blank) {
      return;
    }
    const Choice choice = model.choose(rules);
    const Match match = fused(box, choice);
    const SearchWindow window(match.pose);
    sample(worker, model, window);
    // The taper of a window weakens a peak far from its middle.
    const float evidence = max_of(choice.evidence, respond(worker, model, window, 0).evidence());
    const float zncc = to_float(match.score);
    Record record = model.record;
    const float score = record.judge(evidence, zncc, choice.is_jump, motion.status.missed > 0);
    ++record.doubtful_frames;
    if (to_fixed(score) >= rules.min_score && match.pose.overlaps(view)) {
      const float trust =
          max_of(ramp(max_of(score, record.score(evidence)), unsure_score, sure_score),
                 float{least_trust});
      const bool is_trusted = trust >= 0.5F;
      const float rate = usual_rate(motion, trust);
      record.usual_evidence += (evidence - record.usual_evidence) * rate;
      record.usual_zncc += (zncc - record.usual_zncc) * rate;
      if (is_trusted) {
        record.trusted_pose = match.pose;
        record.doubtful_frames = 0;
      }
      learn(worker, model, window, motion, trust);
      motion.arrive(match);
      learn_patterns(worker.for_template(), target, motion, is_trusted);
      motion.status.score = to_fixed(score);
    } else {
      motion.miss(to_fixed(score));
    }
    worker.group.once([&] {
      model.record = record;
      target.motion = motion;
      table[box] = motion.status;
    });
  }

 private:
  /// The better the template matches, the more it has to say. The score is the template's.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Match fused(int box, const Choice& choice) const {
    const Match same = measured(box, 0, peaks);
    const Fixed rigid = to_fixed(ramp(to_float(same.score), loose_zncc, rigid_zncc));
    Pose pose = choice.pose;
    pose.x.centre += times(same.pose.x.centre - pose.x.centre, rigid);
    pose.y.centre += times(same.pose.y.centre - pose.y.centre, rigid);
    if (!rules.adapt_scale) {
      return {pose, same.score};
    }
    const Fixed of_template =
        growth(same.score, measured(box, 1, peaks).score, measured(box, 2, peaks).score);
    return {pose.scaled(unit + times(of_template, max_of(rigid, unit / 2)) +
                        times(to_fixed(choice.growth), unit - rigid)),
            same.score};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE float usual_rate(const MotionState& motion,
                                                        float trust) const {
    const bool settles = rules.learning_rate > 0 && motion.learnt_frames < settling_frames;
    return settles ? 1 / static_cast<float>(motion.learnt_frames)
                   : to_float(rules.learning_rate) * long_term_share * trust;
  }

  CUDAVISION_HOST_DEVICE void learn(const auto& worker, Model& model, const SearchWindow& window,
                                    const MotionState& motion, float trust) const {
    if (rules.learning_rate == 0) {
      return;
    }
    const float rate = to_float(rules.learning_rate) * trust;
    fit(worker, model, window, {temporal_weight / rate, later_penalty, later_iterations});
    // Early frames count alike, so that the first one's background soon fades.
    const float slow_rate =
        long_term_share * max_of(rate, trust / static_cast<float>(motion.learnt_frames + 1));
    Filters& filters = model.filters;
    assign(worker.group, filters.long_term, [&](int pair, int x, int y) {
      const Complex old = filters.long_term.pairs[pair].at(x, y);
      return old + (filters.short_term.pairs[pair].at(x, y) - old) * slow_rate;
    });
    model.colours.learn(worker.group, colours, window, rate, worker.scratch.colour_counts);
  }
};

/// How many jobs run at once, each with a Workspace.
inline int jobs_per_round(const Cpu& /*cpu*/) { return 32; }

/// Does `count` jobs of a stage, from `first`. A GPU only queues them.
template <class Stage>
void run_round(const Cpu& cpu, const Stage& stage, int first, int count, Workspace* workspaces);

#ifdef CUDAVISION_HAVE_CUDA
inline int jobs_per_round(const Gpu& gpu) { return 3 * gpu.multiprocessors; }

template <class Stage>
void run_round(const Gpu& gpu, const Stage& stage, int first, int count, Workspace* workspaces);
#endif

}  // namespace cudavision::tracker::dcf
