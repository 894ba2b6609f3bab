// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/count/linker.h"

#include <limits>
#include <utility>

#include "kernels/core/cancellation.h"
#include "kernels/count/common_shift.h"

namespace cudavision::count {
namespace {

// ByteTrack's.
constexpr double least_overlap = 0.2;
constexpr double least_doubtful_overlap = 0.5;
constexpr double least_confidence = 0.1;
/// A box that is this much less sure than one that starts a track is still confident.
constexpr double confidence_slack = 0.1;

/// After this many sightings a track's velocity has been borne out.
constexpr int established = 3;
/// In pixels. Less may be jitter.
constexpr double least_step = 2;
/// The share of a box that must lie in another, to be a part of it.
constexpr double least_inside = 0.6;
/// How many times larger, in width and height, a box that lies elsewhere may be.
constexpr double largest_growth = 2;

bool lies_in(const Box& part, const Box& whole) {
  return common_area(part, whole) > least_inside * area(part);
}

/// Where `part` goes when `from` is stretched onto `to`. A box that is much larger, as after a
/// change of light, says nothing of what lies where in it.
Box mapped(const Box& part, const Box& from, const Box& to) {
  if (overlap(from, to) < 0.5 && lies_in(part, to)) {
    return {part.x, part.y, std::max(part.width, 1.0), std::max(part.height, 1.0)};
  }
  const double across = to.width / from.width;
  const double down = to.height / from.height;
  return {to.x + (part.x - from.x) * across, to.y + (part.y - from.y) * down,
          std::max(part.width * across, 1.0), std::max(part.height * down, 1.0)};
}

}  // namespace

std::span<const Sighting> Linker::link(std::span<const Detection> detections, const TimeStep& step,
                                       const LinkRules& rules) {
  detections_ = detections;
  step_ = step;
  rules_ = rules;
  owners_.assign(detections.size(), none);
  predict();
  const double confident = rules.min_confidence - confidence_slack;
  index_free_detections(confident);
  match_by_overlap(true);
  if (entries_.size() < detections.size()) {
    index_free_detections(least_confidence);
    match_by_overlap(false);
  }
  index_free_detections(rules.min_confidence);
  guess_first_steps();
  match_by_distance();
  find_merges();
  index_free_detections(rules.min_confidence);
  find_splits();
  start_tracks();

  sightings_.clear();
  for (int n = 0; n < std::ssize(detections); ++n) {
    if (owners_[n] != none) {
      move(owners_[n], n, area(wholes_[n]) > 0);
    }
  }
  for (const int slot : sharers_) {
    move(slot, tracks_[slot].detection, true);
  }
  lend_velocities();
  last_elapsed_ = step.elapsed;
  return sightings_;
}

void Linker::join(const Sighting& hidden) {
  Track& host = tracks_[hidden.hidden_by];
  host.box = united(host.box, hidden.box);
  host.centre = centre_of(host.box);
  host.size = size_of(host.box);
  host.motion.place(host.box, rules_.bounds);
  end_track(hidden.slot);
}

void Linker::end_track(int slot) {
  tracks_[slot] = {};
  free_slots_.push_back(slot);
}

void Linker::predict() {
  // The usual time between frames is no gap, even if the stream is thinned.
  const double longest = rules_.max_gap + 1.5 * std::max(step_.period, last_elapsed_);
  for (int slot = 0; slot < std::ssize(tracks_); ++slot) {
    Track& track = tracks_[slot];
    if (track.id == 0) {
      continue;
    }
    if (std::exchange(track.detection, none) == none) {
      ++track.missed;
      track.is_stale |= !sightings_.empty();
    }
    track.unseen += step_.elapsed;
    const bool was_a_glimpse = track.sightings < established && track.is_stale && track.missed > 2;
    if (rules_.frame_limits ? track.missed > rules_.frame_limits->max_gap
                            : track.unseen > longest || was_a_glimpse) {
      end_track(slot);
    } else {
      track.expected = track.motion.after(track.unseen);
    }
  }
}

void Linker::index_free_detections(double confidence) {
  throw_if_cancelled();
  entries_.clear();
  for (int n = 0; n < std::ssize(detections_); ++n) {
    if (owners_[n] == none && detections_[n].reaches(confidence)) {
      entries_.push_back({detections_[n].centre, n});
    }
  }
  grid_.assign(entries_);
}

/// How far a thing of unknown motion may have gone.
double Linker::first_reach(const Track& track) const {
  if (const std::optional<FrameLimits>& limits = rules_.frame_limits) {
    // A long break in the stream must not open the whole picture.
    return limits->max_distance *
           std::max(std::min(track.unseen / step_.period, limits->max_gap + 1.0),
                    track.missed + 1.0);
  }
  const double picture = std::max(rules_.bounds.width, rules_.bounds.height);
  const double steps = std::clamp(track.unseen / step_.period, 1.0, 2.0);
  return track.is_stale ? track.size : steps * std::max(2 * track.size, picture / 6);
}

Point Linker::expected_centre(const Track& track) const {
  const Point velocity = track.motion.velocity();
  return {track.centre.x + velocity.x * track.unseen, track.centre.y + velocity.y * track.unseen};
}

void Linker::match_by_overlap(bool is_confident) {
  const double least = is_confident ? least_overlap : least_doubtful_overlap;
  if (grid_.entries().empty()) {
    return;
  }
  assignment_.clear(detections_.size());
  rows_.clear();
  for (int slot = 0; slot < std::ssize(tracks_); ++slot) {
    const Track& track = tracks_[slot];
    // Else what was glimpsed once would be kept alive by all that passes there.
    const bool may_return = is_confident && track.sightings >= established;
    if (!track.has_velocity || track.detection != none || (track.is_stale && !may_return)) {
      continue;
    }
    const Box& expected = track.expected;
    const double reach = rules_.frame_limits ? first_reach(track) : HUGE_VAL;
    grid_.for_each_near(
        centre_of(expected), {expected.width, expected.height}, [&](const PointGrid::Entry& entry) {
          const double gain = overlap(expected, detections_[entry.index].box) - least;
          if (gain > 0 && squared_distance(entry.point, track.centre) <= reach * reach) {
            assignment_.offer(entry.index, gain);
          }
        });
    assignment_.add_row();
    rows_.push_back(slot);
  }
  take_matches();
}

void Linker::take_matches() {
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    if (const int detection = assignment_.columns()[row]; detection != none) {
      tracks_[rows_[row]].detection = detection;
      owners_[detection] = rows_[row];
    }
  }
}

void Linker::guess_first_steps() {
  if (grid_.entries().empty()) {
    return;
  }
  const auto is_new = [](const Track& track) {
    return track.id != 0 && !track.has_velocity && !track.is_stale;
  };
  std::vector<Box> boxes;
  double reach = 0;
  for (const Track& track : tracks_) {
    if (is_new(track)) {
      boxes.push_back(track.expected);
      reach = std::max(reach, first_reach(track));
    }
  }
  if (const auto shift = common_shift(boxes, grid_, detections_.size(), rules_.bounds, reach)) {
    for (Track& track : tracks_) {
      if (is_new(track)) {
        track.motion.set_velocity({shift->x / track.unseen, shift->y / track.unseen});
      }
    }
  }
}

void Linker::match_by_distance() {
  if (grid_.entries().empty()) {
    return;
  }
  assignment_.clear(detections_.size());
  rows_.clear();
  for (int slot = 0; slot < std::ssize(tracks_); ++slot) {
    if (Track& track = tracks_[slot]; track.id != 0 && track.detection == none) {
      track.needs_recovery = true;
      offer_by_distance(track);
      assignment_.add_row();
      rows_.push_back(slot);
    }
  }
  take_matches();
}

void Linker::offer_by_distance(const Track& track) {
  constexpr std::size_t most_offers = 6;
  constexpr double least_radius = 8;
  const Point expected = expected_centre(track);
  // What has left the picture must not hand its track to the next thing that enters.
  const bool may_have_left =
      track.missed > 0 && (track.motion.is_cut() || !contains(rules_.bounds, expected));
  const double reach = first_reach(track);
  double radius = std::max(track.size / 2, least_radius) + track.longest_step;
  if (!rules_.frame_limits) {
    radius = track.sightings == 1 ? reach : radius;
  } else if (track.steady_steps < established) {
    radius = may_have_left ? rules_.frame_limits->max_distance : reach;
  }
  const auto suits = [&](int index) {
    const Detection& detection = detections_[index];
    const double growth = size_of(detection.box) / track.size;
    const bool is_alike =
        (growth <= largest_growth || track.motion.is_cut()) &&
        (growth >= 1 / largest_growth || Motion(detection.box, rules_.bounds).is_cut());
    return (is_alike || common_area(detection.box, track.expected) > 0) &&
           (!rules_.frame_limits || distance(detection.centre, track.centre) <= reach);
  };
  // Any offer is better than none, and the nearer the better.
  const double stride = distance(expected, track.centre);
  const double scale = std::min(radius, rules_.bounds.width + rules_.bounds.height) + stride + 1;
  const auto offer_near = [&](const Point& place) {
    for (const auto& [apart, index] : grid_.nearest(place, radius, most_offers, suits)) {
      const double gain = 1 - distance(detections_[index].centre, expected) / scale;
      assignment_.offer(index, std::max(gain, 1e-9) / (track.is_stale ? 1 + track.missed : 1));
    }
  };
  offer_near(expected);
  if (!may_have_left && stride > 1) {
    offer_near(track.centre);
  }
}

void Linker::find_merges() {
  wholes_.assign(detections_.size(), {});
  sharers_.clear();
  entries_.clear();
  for (int slot = 0; slot < std::ssize(tracks_); ++slot) {
    const Track& track = tracks_[slot];
    if (track.detection == none && !track.is_stale && track.sightings >= established &&
        track.credit > 0) {
      entries_.push_back({centre_of(track.expected), slot});
    }
  }
  if (entries_.empty()) {
    return;
  }
  grid_.assign(entries_);
  for (int n = 0; n < std::ssize(detections_); ++n) {
    if (!detections_[n].is_from_a_detector()) {
      share(n);
    }
  }
}

void Linker::share(int detection) {
  constexpr double least_improvement = 1.15;
  const Box& box = detections_[detection].box;
  rows_.clear();
  grid_.for_each_near(centre_of(box), {box.width / 2, box.height / 2},
                      [&](const PointGrid::Entry& entry) {
                        const Track& track = tracks_[entry.index];
                        if (track.detection == none && lies_in(track.expected, box)) {
                          rows_.push_back(entry.index);
                        }
                      });
  if (rows_.empty()) {
    return;
  }
  // The region may be too unlike any of its parts to have been matched.
  const int owner = owners_[detection] != none
                        ? owners_[detection]
                        : std::ranges::max(rows_, {}, [&](int slot) { return tracks_[slot].size; });
  Box whole = tracks_[owner].expected;
  for (const int slot : rows_) {
    Track& track = tracks_[slot];
    const Box both = united(whole, track.expected);
    // Else a second track of one thing would go along with it, and count it again.
    const bool is_another =
        track.is_shared || (common_area(track.expected, whole) < area(track.expected) / 2 &&
                            area(box) > least_improvement * area(tracks_[owner].box));
    if (is_another && overlap(both, box) > least_improvement * overlap(whole, box)) {
      wholes_[detection] = whole = both;
      track.detection = tracks_[owner].detection = detection;
      owners_[detection] = owner;
      sharers_.push_back(slot);
    }
  }
}

void Linker::find_splits() {
  parents_.assign(detections_.size(), none);
  if (grid_.entries().empty()) {
    return;
  }
  for (int slot = 0; slot < std::ssize(tracks_); ++slot) {
    const Track& track = tracks_[slot];
    if (track.detection == none) {
      continue;
    }
    const Point centre = expected_centre(track);
    // The filter is slow to follow a change of size.
    const Box whole = united(track.expected, {track.box.x + centre.x - track.centre.x,
                                              track.box.y + centre.y - track.centre.y,
                                              track.box.width, track.box.height});
    const Box& kept = detections_[track.detection].box;
    grid_.for_each_near(centre_of(whole), {whole.width / 2, whole.height / 2},
                        [&](const PointGrid::Entry& entry) {
                          const Box& piece = detections_[entry.index].box;
                          if (lies_in(piece, whole) &&
                              overlap(united(kept, piece), whole) >= overlap(kept, whole)) {
                            parents_[entry.index] = slot;
                          }
                        });
  }
}

void Linker::start_tracks() {
  for (const auto& [point, detection] : entries_) {
    if (free_slots_.empty()) {
      free_slots_.push_back(static_cast<int>(tracks_.size()));
      tracks_.emplace_back();
    }
    owners_[detection] = free_slots_.back();
    free_slots_.pop_back();
    tracks_[owners_[detection]].id = last_id_ = last_id_ % std::numeric_limits<int>::max() + 1;
  }
}

void Linker::move(int slot, int detection, bool is_shared) {
  Track& track = tracks_[slot];
  const Detection& seen = detections_[detection];
  const Box box = is_shared ? mapped(track.expected, wholes_[detection], seen.box) : seen.box;
  const Point centre = is_shared ? centre_of(box) : seen.centre;
  const bool is_owner = owners_[detection] == slot;
  const bool is_where_expected =
      !track.needs_recovery || distance(centre, expected_centre(track)) < least_step * 2;
  if (track.sightings == 0) {
    track.motion = {box, rules_.bounds};
  } else if (track.sightings == 1) {
    track.motion.restart(box, rules_.bounds, track.unseen, 1);
  } else if (track.needs_recovery && !is_shared &&
             common_area(box, track.expected) <
                 least_inside * std::min(area(box), area(track.expected))) {
    track.motion.restart(box, rules_.bounds, track.unseen, 0.5);
  } else {
    track.motion.update(box, rules_.bounds, track.unseen);
  }
  const Point velocity = track.motion.velocity();
  const double step = distance(velocity, {}) * step_.elapsed;
  if (track.sightings >= established - 1) {
    track.longest_step = std::max(track.longest_step, step);
  }
  const bool is_steady = step >= least_step && is_where_expected;
  track.steady_steps = is_steady ? std::min(track.steady_steps + 1, established) : 0;
  sightings_.push_back({.slot = slot,
                        .id = track.id,
                        .detection = detection,
                        .box = box,
                        .centre = centre,
                        .velocity = velocity,
                        .is_new = track.sightings == 0,
                        .split_from = is_owner ? parents_[detection] : none,
                        .hidden_by = is_owner ? none : owners_[detection]});
  if (seen.is_from_a_detector()) {
    sightings_.back().box = track.motion.after(0);
    sightings_.back().centre = centre_of(sightings_.back().box);
  }
  track.credit += is_owner ? step_.elapsed : -step_.elapsed;
  track.is_on_course = track.sightings > 1 && is_where_expected;
  track.has_velocity = track.sightings > 0;
  // Sightings with gaps between them may be of different things.
  track.sightings =
      std::min(track.sightings + 1,
               track.is_stale && track.sightings < established ? established - 1 : established);
  track.centre = centre;
  track.is_shared = is_shared;
  track.box = box;
  track.size = size_of(box);
  track.detection = detection;
  track.unseen = 0;
  track.missed = 0;
  track.needs_recovery = track.is_stale = false;
}

void Linker::lend_velocities() {
  if (std::ranges::none_of(sightings_, &Sighting::is_new)) {
    return;
  }
  entries_.clear();
  for (const Sighting& sighting : sightings_) {
    // A velocity that is not borne out would pass from one false link to the next. And what creeps
    // is found where it was.
    const Track& track = tracks_[sighting.slot];
    if (track.is_on_course && distance(sighting.velocity, {}) * step_.elapsed > track.size / 10) {
      entries_.push_back({sighting.centre, sighting.slot});
    }
  }
  grid_.assign(entries_);
  for (const Sighting& sighting : sightings_) {
    if (!sighting.is_new) {
      continue;
    }
    int lender = sighting.split_from;
    if (lender == none) {
      const auto nearest = grid_.nearest(sighting.centre, HUGE_VAL, 1, [](int) { return true; });
      lender = nearest.empty() ? none : nearest[0].index;
    }
    if (lender != none) {
      tracks_[sighting.slot].motion.set_velocity(tracks_[lender].motion.velocity());
      tracks_[sighting.slot].has_velocity = true;
    }
  }
}

}  // namespace cudavision::count
