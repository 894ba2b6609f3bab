// SPDX-License-Identifier: LGPL-2.1-or-later
// The coarse positions that one frame tries for a box, cut into tiles.
#pragma once

#include "kernels/tracker/geometry.h"

namespace cudavision::tracker {

/// Along each side of a tile, at most: what one block of the search on a GPU covers.
inline constexpr int tile_positions = 37;

struct Tile {
  Pose first;  ///< At the top left.
  int columns = 0;
  int rows = 0;
};

/// The positions around one pose. Where they need more than `limit` tiles, visits take them in
/// turn.
class Tiling {
 public:
  Tiling() = default;

  CUDAVISION_HOST_DEVICE Tiling(const Pose& pose, Fixed search_radius, const View& view, int limit,
                                std::int64_t visit)
      : pose_(pose),
        across_(pose.x, search_radius, view.samples.width),
        down_(pose.y, search_radius, view.samples.height),
        count_(static_cast<int>(min_of(Fixed{across_.tiles} * down_.tiles, limit))),
        visit_(visit) {}

  [[nodiscard]] CUDAVISION_HOST_DEVICE int count() const { return count_; }

  [[nodiscard]] CUDAVISION_HOST_DEVICE int max_positions() const {
    return max_of(across_.positions, down_.positions);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Tile tile(int index) const {
    const int all = across_.tiles * down_.tiles;
    const std::int64_t turn = visit_ * count_ + index;
    const auto which = static_cast<int>(turn % all);
    // Fine texture that lies between two positions matches neither, so passes differ by half a
    // cell.
    const std::int64_t pass = turn / all;
    return {pose_.moved<Coarse>(across_.start(which % across_.tiles) + pass % 2 * unit / 2,
                                down_.start(which / across_.tiles) + pass / 2 % 2 * unit / 2),
            across_.positions, down_.positions};
  }

 private:
  struct Axis {
    int first = 0;
    int last = 0;
    int tiles = 0;
    int positions = 0;  ///< In each tile.

    Axis() = default;

    /// Only positions whose centre is in the frame.
    CUDAVISION_HOST_DEVICE Axis(const Span& span, Fixed search_radius, int pixels) {
      const Fixed cells = span.cells_for<Coarse>(search_radius);
      const Fixed cell = span.cell<Coarse>();
      first = -static_cast<int>(clamp_to(span.centre / cell, 0, cells));
      last = static_cast<int>(clamp_to((pixels * unit - span.centre) / cell, 0, cells));
      tiles = divide_up(last - first + 1, tile_positions);
      positions = divide_up(last - first + 1, tiles);
    }

    [[nodiscard]] CUDAVISION_HOST_DEVICE Fixed start(int tile) const {
      return min_of(first + tile * positions, last + 1 - positions) * unit;
    }
  };

  Pose pose_;
  Axis across_;
  Axis down_;
  int count_ = 0;
  std::int64_t visit_ = 0;
};

/// A found box is sought at its own size, within the search radius. A lost one is sought ever
/// further, and at one of four other sizes as well.
class Sweep {
 public:
  CUDAVISION_HOST_DEVICE Sweep(const Status& status, const Rules& rules, const View& view) {
    if (status.blank) {
      return;
    }
    const std::int64_t missed = status.missed;
    const Fixed search_radius = rules.radius_after(missed);
    own_ = {status.pose, search_radius, view, missed > 0 ? lost_own_tiles : max_tiles(rules),
            missed};
    if (missed > 0 && rules.adapt_scale) {
      const Fixed step = unit + lost_scale_step;
      const Fixed larger = (missed - 1) % 4 < 2 ? step : times(step, step);
      const Pose other = status.pose.scaled(missed % 2 == 0 ? larger : unit * unit / larger);
      other_ = {other, search_radius, view, lost_other_tiles, (missed - 1) / 4};
    }
  }

  /// No box has more.
  CUDAVISION_HOST_DEVICE static int max_tiles(const Rules& rules) {
    const auto cells = static_cast<int>(Span{}.cells_for<Coarse>(rules.search_radius * unit));
    const int side = divide_up(2 * cells + 1, tile_positions);
    return static_cast<int>(max_of(Fixed{side} * side, lost_own_tiles + lost_other_tiles));
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE int tile_count() const {
    return own_.count() + other_.count();
  }

  /// From the middle of a tile.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int radius() const {
    return max_of(own_.max_positions(), other_.max_positions()) / 2;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Tile tile(int index) const {
    return index < own_.count() ? own_.tile(index) : other_.tile(index - own_.count());
  }

 private:
  // These bound what a lost box costs a frame.
  static constexpr int lost_own_tiles = 48;
  static constexpr int lost_other_tiles = 16;

  Tiling own_;
  Tiling other_;
};

}  // namespace cudavision::tracker
