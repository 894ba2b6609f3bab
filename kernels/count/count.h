// SPDX-License-Identifier: LGPL-2.1-or-later
// Counts things as they cross lines and stay in zones. Host code for both back ends.
//
//   detections -> Linker -> tracks -> things -> crossings and stays
//
// linker.h has the method and its sources. A thing is one track, or several after a split: its
// pieces count as one until they have drawn apart or gone their own length without joining again.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernels/count/line.h"
#include "kernels/count/linker.h"
#include "kernels/count/zone.h"

namespace cudavision::count {

/// The point of a thing that crosses lines and lies in zones.
enum class Anchor { centre, bottom };

struct CountRules {
  LinkRules link;
  std::span<const Line> lines = {};
  std::span<const Zone> zones = {};
  Anchor anchor = Anchor::centre;
  int min_sightings = 1;  ///< Before which a thing is not reported, nor counted.
};

/// By the sign of Line::offset() after the crossing.
struct LineTotal {
  std::uint64_t positive = 0;
  std::uint64_t negative = 0;
};

struct Crossing {
  int line = none;
  int direction = 0;
};

/// A thing in one frame. Times are in seconds.
struct Observation {
  int id;  ///< From 1, in the order in which things are first reported. It wraps to 1.
  int detection;
  Box box;
  Point velocity;
  double age;
  Crossing crossing = {};  ///< If there are several at once, the others follow in the next frames.
  int zone = none;         ///< The first that it is in.
  double dwell = 0;
};

class Counter {
 public:
  /// Takes the next frame. What it gives lasts until the next call.
  std::span<const Observation> count(std::span<const Detection> detections, const TimeStep& step,
                                     const CountRules& rules);

  /// Has the crossing in one of those observations come again in the thing's next.
  void report_again(const Observation& observation);

  /// The tracks of that frame.
  [[nodiscard]] std::span<const Sighting> sightings() const { return sightings_; }
  /// For each line, what that frame adds.
  [[nodiscard]] std::span<const LineTotal> crossings() const { return crossings_; }
  /// For each zone, the things that were seen in it.
  [[nodiscard]] std::span<const unsigned> occupancy() const { return occupancy_; }

 private:
  struct Stay {
    int zone;
    double since;
  };

  struct Thing {
    // Of the frame in which it was last seen.
    std::uint64_t frame = 0;
    const Sighting* first_piece = nullptr;
    int pieces = 0;
    Box box = {};
    Point anchor = {};

    Box whole;  ///< Where it was last in one piece, with a size that shrinks only slowly.
    double usual_width = 0;
    double usual_height = 0;
    double born = 0;
    int id = 0;  ///< 0 until it is reported.
    int sightings = 0;
    bool is_detached = false;
    std::vector<LineCrossing> lines = {};
    std::vector<Crossing> unreported = {};
    std::size_t counted = 0;  ///< How many of those are in the totals.
    std::vector<Stay> stays = {};
  };

  void adopt_places(const CountRules& rules);
  void gather_pieces();
  void cross_lines(Thing& thing, const Point& anchor, const Box& bounds);
  void visit_zones(Thing& thing, Observation* row);
  void observe(Thing& thing, const CountRules& rules);

  Linker linker_;
  std::vector<std::shared_ptr<Thing>> things_;  ///< By the slots of their tracks.
  std::vector<Line> lines_;
  std::vector<Zone> zones_;
  Anchor anchor_ = Anchor::centre;
  std::uint64_t frame_ = 0;
  double now_ = 0;
  int last_id_ = 0;

  // Of the frame at hand.
  std::span<const Sighting> sightings_;
  std::vector<Thing*> seen_;
  std::vector<Observation> observations_;
  std::vector<Thing*> observed_;  ///< Of each of those.
  std::vector<LineTotal> crossings_;
  std::vector<unsigned> occupancy_;
};

}  // namespace cudavision::count
