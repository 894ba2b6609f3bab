// SPDX-License-Identifier: LGPL-2.1-or-later
// Links boxes into tracks, by SORT (Bewley et al., ICIP 2016): a Kalman filter says where each
// track should be, and a global assignment pairs it with a box. Each round has what the last left
// over.
//
//   1. Confident boxes, by overlap.
//   2. Doubtful boxes, by a greater overlap, as in ByteTrack (Zhang et al., ECCV 2022).
//   3. Confident boxes, by distance from where the track should be or was last seen, as in
//   OC-SORT's
//      recovery (Cao et al., CVPR 2023). This catches what is new, small, fast or has turned.
//   4. A track with no box shares a region that has grown over it.
//   5. A confident box with no track starts one, with the velocity of a moving neighbour.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/count/assignment.h"
#include "kernels/count/motion.h"
#include "kernels/count/point_grid.h"

namespace cudavision::count {

/// Its box is finite, and at least a pixel wide and high.
struct Detection {
  Box box;
  Point centre;
  float confidence = 1;

  [[nodiscard]] bool reaches(double least) const { return confidence >= static_cast<float>(least); }
  /// A detector's box holds one thing, and its edges are noisy. A region's may hold several.
  [[nodiscard]] bool is_from_a_detector() const { return confidence < 1; }
};

/// In seconds, above 0.
struct TimeStep {
  double elapsed;  ///< Since the last frame that came.
  double period;   ///< Of the stream's frames, of which some may have been dropped.
};

/// Limits in frames, in place of those that follow from time and size.
struct FrameLimits {
  double max_distance;  ///< In pixels a frame.
  int max_gap;
};

struct LinkRules {
  Box bounds;                 ///< The part of the picture in which boxes are found.
  double max_gap = 1;         ///< For how many seconds a track may go unseen.
  double min_confidence = 0;  ///< Of a box that starts a track.
  std::optional<FrameLimits> frame_limits = {};
};

/// A track in one frame.
struct Sighting {
  int slot;  ///< The track's for as long as it lasts, and then another's.
  int id;    ///< From 1, in the order in which tracks appear. It wraps to 1.
  int detection;
  Box box;  ///< The detection's, or the track's part of it. A detector's is filtered.
  Point centre;
  Point velocity;
  bool is_new = false;
  int split_from = none;  ///< For a new track, the slot of one that it was a part of.
  int hidden_by = none;   ///< The slot of the track whose detection it shares.
};

class Linker {
 public:
  /// Gives the tracks that have a detection in the order of those, and then those that share one.
  /// They last until the next call.
  std::span<const Sighting> link(std::span<const Detection> detections, const TimeStep& step,
                                 const LinkRules& rules);

  /// Makes a track that has just shared another's detection a part of that one.
  void join(const Sighting& hidden);

 private:
  struct Track {
    Motion motion;
    Box expected;  ///< In the frame at hand.
    Box box;       ///< When it was last seen.
    Point centre;
    double size = 0;
    double unseen = 0;  ///< The seconds since then.
    double longest_step = 0;
    double credit = 0;     ///< For how many more seconds it may share a detection.
    int id = 0;            ///< 0 for a free slot.
    int sightings = 0;     ///< It stops counting when it is established.
    int missed = 0;        ///< The frames since it was seen.
    int steady_steps = 0;  ///< The last ones in which it has moved, and as expected.
    int detection = none;
    bool has_velocity = false;  ///< Its own or another's.
    bool is_shared = false;
    bool is_on_course = false;    ///< Whether its own velocity foretold its last sighting.
    bool needs_recovery = false;  ///< Whether no box overlaps it in the frame at hand.
    bool is_stale = false;        ///< Whether other things have been seen since it was.
  };

  void end_track(int slot);
  void predict();
  void index_free_detections(double confidence);
  void match_by_overlap(bool is_confident);
  void guess_first_steps();
  void match_by_distance();
  void offer_by_distance(const Track& track);
  void take_matches();
  void find_merges();
  void share(int detection);
  void find_splits();
  void start_tracks();
  void lend_velocities();
  void move(int slot, int detection, bool is_shared);

  [[nodiscard]] double first_reach(const Track& track) const;
  [[nodiscard]] Point expected_centre(const Track& track) const;

  // Of the frame at hand.
  std::span<const Detection> detections_;
  TimeStep step_{};
  LinkRules rules_;
  std::vector<int> owners_;  ///< For each detection, the slot of its track.
  std::vector<int> parents_;
  std::vector<Box>
      wholes_;  ///< For each shared detection, the box round its tracks' expected ones.
  std::vector<int> sharers_;
  std::vector<int> rows_;
  std::vector<PointGrid::Entry> entries_;
  PointGrid grid_;
  Assignment assignment_;
  std::vector<Sighting> sightings_;

  std::vector<Track> tracks_;
  std::vector<int> free_slots_;
  double last_elapsed_ = 0;
  int last_id_ = 0;
};

}  // namespace cudavision::count
