// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/label/tracking.h"

namespace cudavision::label {
namespace {

Box box_of(const Rect& rect) {
  return {1.0 * rect.x, 1.0 * rect.y, 1.0 * rect.width, 1.0 * rect.height};
}

}  // namespace

std::vector<TrackedRegion> Tracking::follow(std::span<const Region> regions, const Rect& roi,
                                            const count::TimeStep& step,
                                            const count::FrameLimits& limits,
                                            const std::optional<count::Line>& line) {
  detections_.clear();
  for (const Region& region : regions) {
    detections_.push_back({box_of(region.box()), region.centroid()});
  }
  const count::CountRules rules{.link = {.bounds = box_of(roi), .frame_limits = limits},
                                .lines = line ? std::span(&*line, 1) : std::span<count::Line>()};
  std::vector<TrackedRegion> tracked(regions.size());
  for (const count::Observation& thing : counter_.count(detections_, step, rules)) {
    // A region's row has room for one crossing, and the region may hold several things.
    if (int& crossed = tracked[thing.detection].crossed; crossed == 0) {
      crossed = thing.crossing.direction;
    } else {
      counter_.report_again(thing);
    }
  }
  for (const count::Sighting& sighting : counter_.sightings()) {
    if (sighting.hidden_by == count::none) {
      tracked[sighting.detection].track_id = sighting.id;
    }
  }
  return tracked;
}

}  // namespace cudavision::label
