// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/count/count.h"

#include <limits>

namespace cudavision::count {
namespace {

constexpr double least_margin = 2;

/// How far a box's anchor may stray while the thing stands still.
double jitter_of(const Box& box) { return size_of(box) / 6; }

/// Whether pieces within `box` are still the thing that was `whole`.
bool holds_together(const Box& box, const Box& whole) {
  constexpr double largest_growth = 1.4;
  return box.width <= largest_growth * whole.width && box.height <= largest_growth * whole.height &&
         distance(centre_of(box), centre_of(whole)) <= std::max(whole.width, whole.height);
}

}  // namespace

std::span<const Observation> Counter::count(std::span<const Detection> detections,
                                            const TimeStep& step, const CountRules& rules) {
  ++frame_;
  now_ += step.elapsed;
  adopt_places(rules);
  sightings_ = linker_.link(detections, step, rules.link);
  gather_pieces();
  observations_.clear();
  observed_.clear();
  crossings_.assign(lines_.size(), {});
  occupancy_.assign(zones_.size(), 0);
  for (Thing* thing : seen_) {
    observe(*thing, rules);
  }
  return observations_;
}

void Counter::report_again(const Observation& observation) {
  if (observation.crossing.direction != 0) {
    Thing& thing = *observed_[&observation - observations_.data()];
    thing.unreported.insert(thing.unreported.begin(), observation.crossing);
    ++thing.counted;
  }
}

/// A line or zone that has changed has no past. Nor has any, for another anchor.
void Counter::adopt_places(const CountRules& rules) {
  const bool same_anchor = std::exchange(anchor_, rules.anchor) == rules.anchor;
  if (same_anchor && std::ranges::equal(lines_, rules.lines) &&
      std::ranges::equal(zones_, rules.zones)) {
    return;
  }
  const auto has_changed = [&](const auto& before, const auto& after, std::size_t n) {
    return !same_anchor || n >= before.size() || n >= after.size() || before[n] != after[n];
  };
  for (const std::shared_ptr<Thing>& thing : things_) {
    thing->lines.resize(rules.lines.size());
    for (std::size_t n = 0; n < rules.lines.size(); ++n) {
      if (has_changed(lines_, rules.lines, n)) {
        thing->lines[n] = {};
      }
    }
    if (rules.lines.size() < lines_.size()) {
      thing->unreported.clear();
      thing->counted = 0;
    }
    std::erase_if(thing->stays,
                  [&](const Stay& stay) { return has_changed(zones_, rules.zones, stay.zone); });
    if (!same_anchor) {
      thing->anchor.y += (anchor_ == Anchor::bottom ? 0.5 : -0.5) * (thing->box.height - 1);
    }
  }
  lines_.assign(rules.lines.begin(), rules.lines.end());
  zones_.assign(rules.zones.begin(), rules.zones.end());
}

void Counter::gather_pieces() {
  for (const Sighting& sighting : sightings_) {
    if (sighting.is_new) {
      things_.resize(std::max<std::size_t>(things_.size(), sighting.slot + 1));
      things_[sighting.slot] =
          sighting.split_from != none
              ? things_[sighting.split_from]
              : std::make_shared<Thing>(Thing{.whole = sighting.box,
                                              .born = now_,
                                              .lines = std::vector<LineCrossing>(lines_.size())});
    }
  }
  seen_.clear();
  for (const Sighting& sighting : sightings_) {
    std::shared_ptr<Thing>& thing = things_[sighting.slot];
    if (sighting.hidden_by != none && things_[sighting.hidden_by] == thing) {
      // Its pieces have joined again.
      linker_.join(sighting);
      thing->box = united(thing->box, sighting.box);
      continue;
    }
    if (thing->frame == frame_) {
      if (const Box both = united(thing->box, sighting.box); holds_together(both, thing->whole)) {
        thing->box = both;
        ++thing->pieces;
        continue;
      }
      thing->is_detached = true;
      thing = std::make_shared<Thing>(*thing);
      thing->id = 0;
      thing->unreported.clear();
      thing->counted = 0;
    }
    thing->frame = frame_;
    thing->first_piece = &sighting;
    thing->pieces = 1;
    thing->box = sighting.box;
    seen_.push_back(thing.get());
  }
}

void Counter::cross_lines(Thing& thing, const Point& anchor, const Box& bounds) {
  if (!thing.is_detached &&
      std::ranges::equal(thing.lines, lines_, [&](const LineCrossing& crossing, const Line& line) {
        return crossing.stays_clear(line, anchor);
      })) {
    return;
  }
  const Box& box = thing.box;
  // A box that has changed its size may have moved its anchor while the thing stood still.
  const double doubt =
      std::max(std::abs(box.width - thing.usual_width), std::abs(box.height - thing.usual_height)) /
      2;
  const bool can_go_on =
      contains({bounds.x + 1, bounds.y + 1, bounds.width - 2, bounds.height - 2}, anchor);
  const double jitter = can_go_on ? jitter_of(box) : 0;
  const Clearance clearance{std::max(jitter + doubt, least_margin),
                            std::max(2 * jitter + doubt, least_margin)};
  for (int n = 0; n < std::ssize(lines_); ++n) {
    if (thing.is_detached) {
      thing.lines[n].detach(lines_[n], anchor);
    }
    if (const int direction = thing.lines[n].follow(lines_[n], thing.anchor, anchor, clearance)) {
      thing.unreported.push_back({n, direction});
    }
  }
}

void Counter::visit_zones(Thing& thing, Observation* row) {
  // A step over the edge, within the margin, does not end a stay.
  std::erase_if(thing.stays, [&](const Stay& stay) {
    const Zone& zone = zones_[stay.zone];
    return !zone.contains(thing.anchor) &&
           zone.distance_to_outline(thing.anchor) > std::max(jitter_of(thing.box), least_margin);
  });
  for (int n = 0; n < std::ssize(zones_); ++n) {
    if (!zones_[n].contains(thing.anchor)) {
      continue;
    }
    const auto known = std::ranges::find(thing.stays, n, &Stay::zone);
    const Stay& stay = known != thing.stays.end() ? *known : thing.stays.emplace_back(n, now_);
    if (row != nullptr) {
      ++occupancy_[n];
      if (row->zone == none) {
        row->zone = n;
        row->dwell = now_ - stay.since;
      }
    }
  }
}

void Counter::observe(Thing& thing, const CountRules& rules) {
  constexpr double size_gain = 0.2;
  const Box& box = thing.box;
  const Sighting& piece = *thing.first_piece;
  Point anchor = box == piece.box ? piece.centre : centre_of(box);
  if (anchor_ == Anchor::bottom) {
    anchor.y = box.y + box.height - 1;
  }
  if (thing.sightings == 0 || thing.is_detached) {
    thing.usual_width = box.width;
    thing.usual_height = box.height;
  }
  if (thing.sightings > 0) {
    cross_lines(thing, anchor, rules.link.bounds);
  }
  thing.anchor = anchor;
  thing.usual_width += size_gain * (box.width - thing.usual_width);
  thing.usual_height += size_gain * (box.height - thing.usual_height);
  if (thing.pieces == 1 || thing.is_detached) {
    const double width = std::max(box.width, thing.usual_width);
    const double height = std::max(box.height, thing.usual_height);
    thing.whole = {box.x + (box.width - width) / 2, box.y + (box.height - height) / 2, width,
                   height};
  }
  thing.is_detached = false;
  thing.sightings += thing.sightings < std::numeric_limits<int>::max() ? 1 : 0;
  if (thing.id == 0 && thing.sightings < rules.min_sightings) {
    visit_zones(thing, nullptr);
    return;
  }

  if (thing.id == 0) {
    thing.id = last_id_ = last_id_ % std::numeric_limits<int>::max() + 1;
  }
  Observation& row =
      observations_.emplace_back(thing.id, piece.detection, box, piece.velocity, now_ - thing.born);
  observed_.push_back(&thing);
  visit_zones(thing, &row);
  if (!thing.unreported.empty()) {
    for (const auto& [line, direction] : std::span(thing.unreported).subspan(thing.counted)) {
      ++(direction > 0 ? crossings_[line].positive : crossings_[line].negative);
    }
    row.crossing = thing.unreported.front();
    thing.unreported.erase(thing.unreported.begin());
    thing.counted = thing.unreported.size();
  }
}

}  // namespace cudavision::count
