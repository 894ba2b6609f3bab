// SPDX-License-Identifier: LGPL-2.1-or-later
// Greedy nearest-neighbour matching of predicted positions to centroids.
#include "kernels/label/tracker.h"

#include <algorithm>
#include <limits>
#include <queue>
#include <tuple>

#include "kernels/core/parallel.h"
#include "kernels/label/kd_tree.h"

namespace cudavision::label {
namespace {

/// A track's bid for the nearest region that was free when it looked.
struct Claim {
  double squared_distance = HUGE_VAL;
  unsigned track = 0;
  unsigned region = 0;
  int attempt = 0;

  bool operator>(const Claim& other) const {
    return std::tie(squared_distance, track) > std::tie(other.squared_distance, other.track);
  }
};

bool contains(const Rect& roi, const Point& point) {
  return point.x >= roi.x && point.x <= roi.x + roi.width - 1 && point.y >= roi.y &&
         point.y <= roi.y + roi.height - 1;
}

}  // namespace

Point Tracker::Track::expected() const {
  const Point step = velocity.value_or(Point{});
  return {position.x + step.x * frames_since_seen, position.y + step.y * frames_since_seen};
}

void Tracker::Track::move_to(const Point& next) {
  const Point step{(next.x - position.x) / frames_since_seen,
                   (next.y - position.y) / frames_since_seen};
  const Point earlier = velocity.value_or(step);
  velocity = {(earlier.x + step.x) / 2, (earlier.y + step.y) / 2};
  position = next;
}

std::vector<unsigned> Tracker::match(std::span<const Point> centroids, const Rect& roi,
                                     double max_distance) const {
  // Bounds the work when a crowd of tracks is after the same few regions.
  constexpr int max_attempts = 8;
  constexpr int tracks_per_task = 2048;
  KdTree free_regions(centroids);
  const auto claim_for = [&](unsigned index, int attempt) {
    const Track& track = tracks_[index];
    const Point expected = track.expected();
    // A region that has left the picture must not hand its track to the next one that enters.
    const bool may_have_left =
        track.frames_since_seen > 1 && (track.at_edge || !contains(roi, expected));
    const auto found =
        free_regions.nearest({expected, may_have_left ? max_distance : HUGE_VAL},
                             {track.position, max_distance * track.frames_since_seen});
    return found ? Claim{found->squared_distance, index, found->index, attempt} : Claim{};
  };

  std::vector<Claim> first_claims(tracks_.size());
  parallel_for(static_cast<int>(tracks_.size()), tracks_per_task, [&](int begin, int end) {
    for (int index = begin; index < end; ++index) {
      first_claims[index] = claim_for(index, 1);
    }
  });
  std::erase_if(first_claims, [](const Claim& claim) { return claim.attempt == 0; });

  // The nearest pairs are settled first.
  std::priority_queue claims(std::greater<>(), std::move(first_claims));
  std::vector<unsigned> owners(centroids.size(), no_track);
  for (std::size_t unowned = owners.size(); unowned > 0 && !claims.empty();) {
    const Claim claim = claims.top();
    claims.pop();
    if (free_regions.remove(claim.region)) {
      owners[claim.region] = claim.track;
      --unowned;
    } else if (claim.attempt < max_attempts) {
      if (const Claim next = claim_for(claim.track, claim.attempt + 1); next.attempt > 0) {
        claims.push(next);
      }
    }
  }
  return owners;
}

std::vector<Observation> Tracker::follow(std::span<const Region> regions, const Rect& roi,
                                         const TrackingRules& rules) {
  std::erase_if(tracks_,
                [&](const Track& track) { return track.frames_since_seen - 1 > rules.max_gap; });
  if (line_ != rules.line) {
    line_ = rules.line;
    for (Track& track : tracks_) {
      track.crossing = {};
    }
  }

  std::vector<Point> centroids(regions.size());
  std::ranges::transform(regions, centroids.begin(), &Region::centroid);
  const std::vector<unsigned> owners = match(centroids, roi, rules.max_distance);

  std::vector<Observation> observations(regions.size());
  for (std::size_t n = 0; n < regions.size(); ++n) {
    Track& track = owners[n] != no_track ? tracks_[owners[n]] : tracks_.emplace_back();
    if (owners[n] == no_track) {
      track.id = last_id_ = last_id_ % std::numeric_limits<int>::max() + 1;
      track.position = centroids[n];
    } else {
      observations[n].crossed =
          line_ ? track.crossing.follow(*line_, track.position, centroids[n]) : 0;
      track.move_to(centroids[n]);
    }
    observations[n].track_id = track.id;
    track.at_edge = regions[n].touches_edge_of(roi);
    track.frames_since_seen = 0;
  }
  for (Track& track : tracks_) {
    ++track.frames_since_seen;
  }
  return observations;
}

}  // namespace cudavision::label
