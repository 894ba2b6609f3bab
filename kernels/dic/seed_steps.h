// SPDX-License-Identifier: LGPL-2.1-or-later
// The steps of seeder.h.
#pragma once

#include "kernels/core/steps.h"
#include "kernels/dic/fit.h"
#include "kernels/dic/keypoints.h"

namespace cudavision::dic {

inline constexpr int seed_count = 16;
/// The first hypotheses are this many equal steps of a whole turn, without strain.
inline constexpr int seed_turns = 32;
/// The frame's keypoints are searched in this many parts, each with a best match of its own.
inline constexpr int keypoint_chunks = 64;
inline constexpr int candidates_per_seed = 8;

struct SeedRequest {
  int point = 0;
  int rank = 0;  ///< Which of the point's keypoints to take, from the best.
};

struct Seed {
  int keypoint = -1;  ///< In the source.
  Pose in_source;     ///< Of its point.
  Matrix2 expected;   ///< The deformation from the source to where it was last seen.
};

struct Candidate {
  Pose pose;  ///< Of the seed's point.
  float score = 0;
  float evidence = 0;
};

/// A descriptor's product, a hypothesis and a keypoint, in an order that prefers the first.
struct PackedMatch {
  using Bits = unsigned long long;
  static constexpr int keypoint_bits = 28;
  static constexpr int hypothesis_bits = 12;

  CUDAVISION_HOST_DEVICE static Bits pack(int product, int hypothesis, int keypoint) {
    return (static_cast<Bits>(product) << hypothesis_bits | hypothesis) << keypoint_bits | keypoint;
  }
  CUDAVISION_HOST_DEVICE static int hypothesis(Bits bits) {
    return static_cast<int>(bits >> keypoint_bits & ((1 << hypothesis_bits) - 1));
  }
  CUDAVISION_HOST_DEVICE static int keypoint(Bits bits) {
    return static_cast<int>(bits & ((1 << keypoint_bits) - 1));
  }
};

struct SeedJob {
  CoarsePicture source;
  CoarsePicture frame;
  Spline spline;  ///< Of the coarse frame.
  bool source_is_first = false;
  bool seeks_twins = false;  ///< Whether the frame is the source itself.
  const TrackedPoint* points = nullptr;
  SeedRequest requests[seed_count];

  int hypothesis_count = 0;
  const Matrix2* hypotheses = nullptr;  ///< Deformations since the point was last seen.

  Seed* seeds = nullptr;
  PackedMatch::Bits* best_of_chunks = nullptr;  ///< For each seed. They start at 0.
  Descriptor* descriptors = nullptr;            ///< For each seed, under each hypothesis.
  Candidate* candidates = nullptr;              ///< For each seed, as reserve_result() gives.

  [[nodiscard]] CUDAVISION_HOST_DEVICE Matrix2 deformation(const Seed& seed, int hypothesis) const {
    return seeks_twins ? hypotheses[hypothesis] : hypotheses[hypothesis] * seed.expected;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Vector2 cell_of(int seed, const Pose& pose) const {
    const Point& origin = points[requests[seed].point].origin;
    return source.to_cells({origin.x + pose.shift.x, origin.y + pose.shift.y});
  }
};

/// For each seed: a strong keypoint near its point.
struct PlaceSeed {
  static constexpr double work = 30000;
  SeedJob job;

  CUDAVISION_HOST_DEVICE void operator()(int number) const {
    const Pose& seen = job.points[job.requests[number].point].seen.pose;
    Seed seed;
    (job.source_is_first ? seed.expected : seed.in_source.gradient) = seen.gradient;
    seed.in_source.shift = job.source_is_first ? Point{} : seen.shift;
    const Vector2 cell = job.cell_of(number, seed.in_source);

    // Past the last keypoint, the ranks start again.
    float below = INFINITY;
    for (int rank = 0; rank <= job.requests[number].rank; ++rank) {
      const int next = best_near(cell, below);
      seed.keypoint = next >= 0 ? next : seed.keypoint;
      below = next >= 0 ? merit(next, cell) : INFINITY;
    }
    job.seeds[number] = seed;
  }

 private:
  [[nodiscard]] CUDAVISION_HOST_DEVICE float merit(int keypoint, Vector2 cell) const {
    const Keypoint& found = job.source.keypoints[keypoint];
    const float distance = (found.position - cell).length() / Descriptor::radius;
    return found.strength / (1 + distance * distance);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE int best_near(Vector2 cell, float below) const {
    constexpr int reach = 2;
    const CoarsePicture& source = job.source;
    const int column = static_cast<int>(cell.x) / CoarsePicture::tile_size;
    const int row = static_cast<int>(cell.y) / CoarsePicture::tile_size;
    int best = -1;
    float best_merit = 0;
    for (int y = max_of(row - reach, 0); y <= min_of(row + reach, source.tiles_down - 1); ++y) {
      for (int x = max_of(column - reach, 0); x <= min_of(column + reach, source.tiles_across - 1);
           ++x) {
        for (int sign = 0; sign < 2; ++sign) {
          const int keypoint = sign * source.tile_count() + y * source.tiles_across + x;
          if (const float own = merit(keypoint, cell); own > best_merit && own < below) {
            best = keypoint;
            best_merit = own;
          }
        }
      }
    }
    return best;
  }
};

/// For each seed and hypothesis: how the keypoint would look in the frame.
struct DescribeSeed {
  static constexpr double work = 12000;
  SeedJob job;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const Seed& seed = job.seeds[index / job.hypothesis_count];
    if (seed.keypoint >= 0) {
      const Matrix2 deformation = job.deformation(seed, index % job.hypothesis_count);
      job.descriptors[index] =
          job.source.describe(job.source.keypoints[seed.keypoint].position, deformation.inverse());
    }
  }
};

/// For each seed, chunk and hypothesis.
struct MatchSeed {
  static constexpr double work_per_keypoint = 30;
  SeedJob job;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const int hypothesis = index % job.hypothesis_count;
    const int chunk = index / job.hypothesis_count % keypoint_chunks;
    const int number = index / job.hypothesis_count / keypoint_chunks;
    const int own_keypoint = job.seeds[number].keypoint;
    if (own_keypoint < 0) {
      return;
    }
    const Descriptor own = job.descriptors[number * job.hypothesis_count + hypothesis];
    const int tiles = job.frame.tile_count();
    const int first_alike = own_keypoint / tiles * tiles;
    const int left_out = job.seeks_twins ? own_keypoint : -1;
    int best = 0;
    int best_keypoint = 0;
    for (int keypoint = first_alike + chunk; keypoint < first_alike + tiles;
         keypoint += keypoint_chunks) {
      if (const int product = own.dot(job.frame.descriptors[keypoint]);
          product > best && keypoint != left_out) {
        best = product;
        best_keypoint = keypoint;
      }
    }
    if (best > 0) {
      atomic_max(job.best_of_chunks[number * keypoint_chunks + chunk],
                 PackedMatch::pack(best, hypothesis, best_keypoint));
    }
  }
};

/// For each candidate of each seed: fits a larger window of the coarse pictures.
struct CheckCandidate {
  static constexpr double work =
      100.0 * CoarsePicture::window * CoarsePicture::window * max_iterations;
  SeedJob job;

  template <class Group>
  CUDAVISION_HOST_DEVICE void operator()(const Group& group, int index) const {
    const int number = index / candidates_per_seed;
    const PackedMatch::Bits match = ranked_match(number, index % candidates_per_seed);
    Candidate candidate;
    if (match != 0 && !is_symmetric(number)) {
      candidate = check(group, number, match);
    }
    if (group.rank() == 0) {
      job.candidates[index] = candidate;
    }
  }

 private:
  [[nodiscard]] CUDAVISION_HOST_DEVICE PackedMatch::Bits ranked_match(int number, int rank) const {
    PackedMatch::Bits below = ~0ULL;
    for (int n = 0; n <= rank; ++n) {
      PackedMatch::Bits best = 0;
      for (int chunk = 0; chunk < keypoint_chunks; ++chunk) {
        const PackedMatch::Bits match = job.best_of_chunks[number * keypoint_chunks + chunk];
        best = match < below ? max_of(best, match) : best;
      }
      below = best;
    }
    return below;
  }

  /// A dot or a cross would match at other turns too.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_symmetric(int number) const {
    const Descriptor* turned = job.descriptors + number * job.hypothesis_count;
    const float whole = static_cast<float>(turned[0].dot(turned[0]));
    bool is_alike = false;
    for (int turn = seed_turns / 8; turn <= seed_turns / 2; ++turn) {
      is_alike |= static_cast<float>(turned[0].dot(turned[turn])) > 0.85F * whole;
    }
    return is_alike;
  }

  template <class Group>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Candidate check(const Group& group, int number,
                                                       PackedMatch::Bits match) const {
    const Seed& seed = job.seeds[number];
    const Vector2 from = job.source.keypoints[seed.keypoint].position;
    const Vector2 to = job.frame.keypoints[PackedMatch::keypoint(match)].position;
    const Point origin{from.x, from.y};
    const Anchor anchor = Anchor::in_first_frame(origin);
    const Pose guess{{to.x - from.x, to.y - from.y},
                     job.deformation(seed, PackedMatch::hypothesis(match))};
    const PatternFit fitted = fit_pattern<AffineWarp>(
        group, Pattern::in(job.source.cells, anchor.x, anchor.y, {CoarsePicture::window}),
        job.spline, anchor.warp_to(origin, guess), job.frame.cells.bounds().grown(1), 0.5F);
    if (!fitted.texture.pins_down(fitted.fit.score) || fitted.fit.score <= 0) {
      return {};
    }
    const Pose moved =
        anchor.pose_of(origin, fitted.fit.warp).carried(job.cell_of(number, seed.in_source) - from);
    if (job.seeks_twins && step_between({}, moved.shift).length() < 1 &&
        moved.gradient.distance_to({}) < 0.2F) {
      return {};
    }
    const Pose& before = seed.in_source;
    return {{{before.shift.x + moved.shift.x * job.frame.factor,
              before.shift.y + moved.shift.y * job.frame.factor},
             moved.gradient * before.gradient},
            fitted.fit.score,
            fitted.texture.evidence(fitted.fit.score)};
  }
};

}  // namespace cudavision::dic
