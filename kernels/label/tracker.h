// SPDX-License-Identifier: LGPL-2.1-or-later
// Follows regions from frame to frame by their centroids. Host code for both back ends.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/label/count_line.h"
#include "kernels/label/label.h"

namespace cudavision::label {

/// Unseen tracks are kept and sought on every frame, so this bounds memory and time.
inline constexpr int longest_gap = 1000;

struct TrackingRules {
  double max_distance = 0;  ///< In pixels a frame.
  int max_gap = 0;          ///< How many frames a track may go unseen.
  std::optional<CountLine> line;
};

struct Observation {
  int track_id = 0;  ///< From 1, in the order in which tracks appear. It wraps to 1.
  int crossed = 0;
};

class Tracker {
 public:
  /// Takes the next frame's regions, found within `roi`. Returns an observation for each.
  std::vector<Observation> follow(std::span<const Region> regions, const Rect& roi,
                                  const TrackingRules& rules);

 private:
  struct Track {
    int id = 0;
    Point position;  ///< When last seen.
    std::optional<Point> velocity;
    LineCrossing crossing;
    int frames_since_seen = 1;
    bool at_edge = false;

    [[nodiscard]] Point expected() const;
    void move_to(const Point& next);
  };

  static constexpr unsigned no_track = ~0U;

  /// For each centroid, the index of its track or `no_track`.
  [[nodiscard]] std::vector<unsigned> match(std::span<const Point> centroids, const Rect& roi,
                                            double max_distance) const;

  std::vector<Track> tracks_;
  std::optional<CountLine> line_;
  int last_id_ = 0;
};

}  // namespace cudavision::label
