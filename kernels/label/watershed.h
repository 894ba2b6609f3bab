// SPDX-License-Identifier: LGPL-2.1-or-later
// Parts the foreground by a watershed of its distance transform, from the maxima that stand more
// than a depth above the saddle to any higher one: Grimaud's dynamics, "A new measure of contrast:
// the dynamics", SPIE 1769, 1992. Nothing is flooded, so no result depends on an order of work.
//
//   LinkUphill    each pixel -> its steepest neighbour. A maximum starts a basin
//   FindBasin     follows the links, so that each pixel has its basin's number
//   ListDivides   the pixels that have a neighbour in another basin
//
// Then basins merge in rounds, as in Boruvka's spanning tree. Each round at least halves the number
// of shallow ones, and one that is deep enough stays so.
//
//   OfferSaddles  each group of basins learns its highest saddle
//   LinkShallow   a shallow group links itself to the one across that saddle
//   FindGroup     follows those links
//
// Of two equal heights, the one earlier in raster order counts as higher.
#pragma once

#include <cstring>

#include "kernels/label/atomics.h"
#include "kernels/label/distance.h"

namespace cudavision::label {

/// With this bit, a link is the index of another. Without, it is what the chain comes to.
inline constexpr unsigned leads_on = 1U << 31;

/// Replaces a link by the end of its chain, while other threads do the same for theirs.
CUDAVISION_HOST_DEVICE inline unsigned resolve(unsigned* links, unsigned own) {
  const unsigned first = atomic_load(links[own]);
  unsigned link = first;
  int steps = 0;
  // When all the links of a chain do this at once, each step doubles their reach.
  for (; link >= leads_on; ++steps) {
    link = atomic_load(links[link - leads_on]);
    atomic_store(links[own], link);
  }
  // Those whose turn is still to come are spared a long walk.
  constexpr int long_walk = 8;
  for (unsigned at = first; steps > long_walk && at >= leads_on;) {
    unsigned& passed = links[at - leads_on];
    at = atomic_load(passed);
    atomic_store(passed, link);
  }
  return link;
}

/// Where only sides connect, raises each pixel that lies in the corner between two diagonal
/// neighbours to the lower of them. A slanting ridge would otherwise be a row of maxima.
struct BridgeCorners {
  DistancePlane distances;
  DistancePlane heights;

  CUDAVISION_HOST_DEVICE void operator()(int x, int y) const {
    const float own = distances(x, y);
    const float beside = max_of(distances.or_zero(x - 1, y), distances.or_zero(x + 1, y));
    const float upright = max_of(distances.or_zero(x, y - 1), distances.or_zero(x, y + 1));
    heights(x, y) = own > 0 ? max_of(own, min_of(beside, upright)) : 0;
  }
};

struct LinkUphill {
  DistancePlane heights;
  bool diagonals;
  IdPlane links;
  unsigned* basin_count;

  CUDAVISION_HOST_DEVICE void operator()(int x, int y) const {
    const float own = heights(x, y);
    unsigned link = 0;
    if (own > 0) {
      float steepest = -1;
      CUDAVISION_UNROLL
      for (int n = 0; n < 9; ++n) {
        const int dx = n % 3 - 1;
        const int dy = n / 3 - 1;
        const bool is_diagonal = dx != 0 && dy != 0;
        if (n != 4 && (diagonals || !is_diagonal)) {
          const float rise = heights.or_zero(x + dx, y + dy) - own;
          const float slope = is_diagonal ? rise * 0.70710678F : rise;
          if ((n < 4 ? rise >= 0 : rise > 0) && slope > steepest) {
            steepest = slope;
            link = leads_on | links.index(x + dx, y + dy);
          }
        }
      }
      if (link == 0) {
        link = atomic_add(*basin_count, 1) + 1;
      }
    }
    links(x, y) = link;
  }
};

/// Each array has an entry for each basin's number, from 1. A group goes by one of its basins.
struct Basins {
  IdPlane plane;
  unsigned* groups;
  unsigned* links;
  unsigned* peaks;  ///< The bits of a group's greatest height.
  Wide* saddles;    ///< A group's highest, or 0.
};

/// Heights are not negative, so their bits are in the same order.
CUDAVISION_HOST_DEVICE inline unsigned bits_of(float height) {
  unsigned bits = 0;
  memcpy(&bits, &height, sizeof bits);
  return bits;
}

CUDAVISION_HOST_DEVICE inline float height_of(unsigned bits) {
  float height = 0;
  memcpy(&height, &bits, sizeof height);
  return height;
}

/// Comes before any link has been resolved, while only maxima have numbers.
struct StartBasin {
  DistancePlane heights;
  Basins basins;

  CUDAVISION_HOST_DEVICE void operator()(int x, int y) const {
    if (const unsigned basin = basins.plane(x, y); basin != 0 && basin < leads_on) {
      basins.groups[basin] = basin;
      basins.peaks[basin] = bits_of(heights(x, y));
      basins.saddles[basin] = 0;
    }
  }
};

struct FindBasin {
  IdPlane links;

  CUDAVISION_HOST_DEVICE void operator()(int x, int y) const {
    resolve(links.values, links.index(x, y));
  }
};

/// Two pixels that are neighbours: the first one's index, and where the other lies.
struct Crossing {
  static constexpr int directions = 4;  ///< Right, down, down and left, down and right.

  CUDAVISION_HOST_DEVICE static int dx(int direction) {
    return direction == 1 ? 0 : direction == 2 ? -1 : 1;
  }
  CUDAVISION_HOST_DEVICE static int dy(int direction) { return direction == 0 ? 0 : 1; }

  /// In the order of heights, and different for any two crossings.
  CUDAVISION_HOST_DEVICE static Wide saddle(float height, unsigned pixel, int direction) {
    return Wide{bits_of(height)} << 32 | ~(pixel * directions + direction);
  }

  CUDAVISION_HOST_DEVICE Crossing(Wide saddle, int stride)
      : height(height_of(saddle >> 32)), from(~static_cast<unsigned>(saddle) / directions) {
    const int direction = ~static_cast<unsigned>(saddle) % directions;
    to = from + dy(direction) * stride + dx(direction);
  }

  float height;
  unsigned from;
  unsigned to;
};

/// Takes a few rows of a column, for the sake of fewer additions to the list.
struct ListDivides {
  static constexpr int rows = 16;

  IdPlane plane;
  int directions;
  unsigned* divides;  ///< Each is y << 16 | x.
  unsigned* divide_count;

  CUDAVISION_HOST_DEVICE void operator()(int x, int band) const {
    const int top = plane.roi.y + band * rows;
    unsigned found = 0;
    CUDAVISION_DEVICE_UNROLL
    for (int row = 0; row < rows; ++row) {
      const unsigned own = plane.or_zero(x, top + row);
      CUDAVISION_UNROLL
      for (int n = 0; n < Crossing::directions; ++n) {
        const unsigned other = plane.or_zero(x + Crossing::dx(n), top + row + Crossing::dy(n));
        found |= n < directions && own != 0 && other != 0 && other != own ? 1U << row : 0;
      }
    }
    for (unsigned place = take_places(*divide_count, imgproc::count_bits(found)); found != 0;
         found &= found - 1) {
      divides[place++] = (top + imgproc::first_position(found)) << 16 | x;
    }
  }
};

struct OfferSaddles {
  DistancePlane heights;
  Basins basins;
  int directions;
  const unsigned* divides;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const int x = divides[index] & 0xFFFF;
    const int y = divides[index] >> 16;
    const unsigned own = basins.groups[basins.plane(x, y)];
    for (int n = 0; n < directions; ++n) {
      const int other_x = x + Crossing::dx(n);
      const int other_y = y + Crossing::dy(n);
      const unsigned basin = basins.plane.or_zero(other_x, other_y);
      if (basin != 0 && basins.groups[basin] != own) {
        const Wide saddle = Crossing::saddle(min_of(heights(x, y), heights(other_x, other_y)),
                                             basins.plane.index(x, y), n);
        offer(own, saddle);
        offer(basins.groups[basin], saddle);
      }
    }
  }

  CUDAVISION_HOST_DEVICE void offer(unsigned group, Wide saddle) const {
    if (saddle > atomic_load(basins.saddles[group])) {
      atomic_max(basins.saddles[group], saddle);
    }
  }
};

struct LinkShallow {
  Basins basins;
  float depth;
  unsigned* has_linked;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const unsigned own = index + 1;
    const unsigned target = basins.groups[own] == own ? taker_of(own) : basins.groups[own];
    basins.links[own] = target == own ? own : leads_on | target;
  }

  /// The group that `own` joins, or itself.
  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned taker_of(unsigned own) const {
    const Wide saddle = basins.saddles[own];
    const unsigned peak = basins.peaks[own];
    const Crossing crossing(saddle, basins.plane.stride);
    if (saddle == 0 || height_of(peak) - crossing.height > depth) {
      return own;
    }
    const unsigned near = basins.groups[basins.plane.values[crossing.from]];
    const unsigned other = near == own ? basins.groups[basins.plane.values[crossing.to]] : near;
    // Of two that choose each other, the higher stays.
    if (basins.saddles[other] == saddle &&
        (basins.peaks[other] < peak || (basins.peaks[other] == peak && other > own))) {
      return own;
    }
    atomic_set(*has_linked);
    return other;
  }
};

struct FindGroup {
  Basins basins;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const unsigned own = index + 1;
    const unsigned group = resolve(basins.links, own);
    if (group != own && basins.groups[own] == own) {
      atomic_max(basins.peaks[group], basins.peaks[own]);
    }
    basins.groups[own] = group;
    basins.saddles[own] = 0;
  }
};

/// Connected sets of pixels, in no order, from which the regions are picked.
struct Parts {
  IdPlane plane;
  unsigned count = 0;                ///< The highest number in the plane.
  const unsigned* groups = nullptr;  ///< Each number's part. Null if that is the number itself.

  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned part_of(unsigned number) const {
    return groups != nullptr ? groups[number] : number;
  }
};

class Watershed {
 public:
  /// The result is in `storage`.
  Parts split(const auto& processor, const Foreground& foreground, bool diagonals, float depth,
              Scratch& storage) {
    const Rect& roi = foreground.region.roi;
    const auto plane = IdPlane::in(processor, storage, roi);
    const auto heights = DistancePlane::in(processor, heights_, roi);
    const auto distances = diagonals ? heights : DistancePlane::in(processor, storage, roi);
    transform_.run(processor, foreground, distances, divides_);
    if (!diagonals) {
      run_grid_step(processor, roi, light_work, BridgeCorners{distances, heights});
    }

    auto* const counts = reserve_zeroed<unsigned>(processor, counts_, 2);
    run_grid_step(processor, roi, 2 * light_work, LinkUphill{heights, diagonals, plane, counts});
    const unsigned count = read_count(processor, counts, counts_);
    const std::size_t room = with_headroom(count);
    auto* const numbers = numbers_.reserve<unsigned>(processor, 3 * room);
    const Basins basins{plane, numbers, numbers + room, numbers + 2 * room,
                        saddles_.reserve<Wide>(processor, room)};
    run_grid_step(processor, roi, light_work, StartBasin{heights, basins});
    run_grid_step(processor, roi, 2 * light_work, FindBasin{plane});

    auto* const divides = divides_.reserve<unsigned>(processor, roi.width * roi.height);
    const int directions = diagonals ? Crossing::directions : 2;
    run_grid_step(processor, {roi.x, 0, roi.width, divide_up(roi.height, ListDivides::rows)},
                  ListDivides::rows * light_work,
                  ListDivides{plane, directions, divides, counts + 1});
    const unsigned divide_count = read_count(processor, counts + 1, counts_);
    auto* const has_linked = reserve_result<unsigned>(processor, has_linked_, 1);
    for (*has_linked = divide_count; std::exchange(*has_linked, 0) != 0;) {
      run_step(processor, divide_count, 4 * light_work,
               OfferSaddles{heights, basins, directions, divides});
      run_step(processor, count, light_work, LinkShallow{basins, depth, has_linked});
      run_step(processor, count, light_work, FindGroup{basins});
      wait(processor, "split regions");
    }
    return {plane, count, basins.groups};
  }

 private:
  DistanceTransform transform_;
  Scratch heights_;
  Scratch divides_;
  Scratch counts_;
  Scratch numbers_;
  Scratch saddles_;
  Scratch has_linked_;
};

}  // namespace cudavision::label
