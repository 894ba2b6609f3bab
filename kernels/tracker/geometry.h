// SPDX-License-Identifier: LGPL-2.1-or-later
// Where boxes and their cells lie. Here pixel n spans n to n + 1.
#pragma once

#include "kernels/correlation/samples.h"
#include "kernels/tracker/tracker.h"
#include "kernels/tracker/tuning.h"

namespace cudavision::tracker {

// Device code cannot call std::min and its kin.
CUDAVISION_HOST_DEVICE constexpr Fixed lesser(Fixed a, Fixed b) { return a < b ? a : b; }
CUDAVISION_HOST_DEVICE constexpr Fixed greater(Fixed a, Fixed b) { return a > b ? a : b; }
CUDAVISION_HOST_DEVICE constexpr Fixed magnitude(Fixed a) { return a < 0 ? -a : a; }
CUDAVISION_HOST_DEVICE constexpr Fixed within(Fixed a, Fixed low, Fixed high) {
  return lesser(greater(a, low), high);
}
CUDAVISION_HOST_DEVICE constexpr Fixed times(Fixed a, Fixed share) { return a * share / unit; }

/// A frame.
struct View {
  correlation::Samples samples;
  int depth = 8;
};

/// A box along one axis.
struct Span {
  Fixed centre = 0;
  Fixed size = 0;

  /// Of its pattern.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Fixed extent() const { return greater(size, least_extent); }

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool overlaps(int pixels) const {
    return centre + size / 2 > 0 && centre - size / 2 < pixels * unit;
  }

  template <class Level>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Fixed cell() const {
    return extent() / Level::cells;
  }

  template <class Level>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Span moved(Fixed cells) const {
    return {centre + times(cell<Level>(), cells), size};
  }

  /// How many cells it takes to cover `distance`.
  template <class Level>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Fixed cells_for(Fixed distance) const {
    return (distance + cell<Level>() - 1) / cell<Level>();
  }
};

struct Pose {
  Span x;
  Span y;

  template <class Level>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Pose moved(Fixed columns, Fixed rows) const {
    return {x.moved<Level>(columns), y.moved<Level>(rows)};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Pose scaled(Fixed factor) const {
    return {{x.centre, times(x.size, factor)}, {y.centre, times(y.size, factor)}};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool overlaps(const View& view) const {
    return x.overlaps(view.samples.width) && y.overlaps(view.samples.height);
  }

  /// In sizes of this box, along the axis where it is greater.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Fixed distance_to(const Pose& other) const {
    return greater(magnitude(other.x.centre - x.centre) * unit / x.extent(),
                   magnitude(other.y.centre - y.centre) * unit / y.extent());
  }
};

/// A row of the table: all that the host learns of a box.
struct Status {
  Pose pose;
  Fixed score = 0;
  std::int64_t missed = 0;  ///< Frames since it was last found.
  bool blank = false;
};

/// The coarse places that one frame tries for a box, cut into tiles.
class Sweep {
 public:
  /// Places along each side of a tile.
  static constexpr int tile_places = 49;
  /// A lost box gets no more a frame, so a wider area takes several frames to sweep.
  static constexpr int lost_tiles = 32;

  struct Tile {
    Pose first;  ///< At the top left.
    int columns = 0;
    int rows = 0;
  };

  CUDAVISION_HOST_DEVICE Sweep(const Status& status, int search_radius, const View& view)
      : pose_(status.pose), missed_(status.missed) {
    if (!status.blank) {
      const Fixed reach = search_radius * (unit + missed_ * widening);
      across_ = Axis(pose_.x, reach, view.samples.width);
      down_ = Axis(pose_.y, reach, view.samples.height);
    }
  }

  /// No box has more tiles than this.
  static int most_tiles(int search_radius) {
    const auto cells = static_cast<int>(Span{}.cells_for<Coarse>(search_radius * unit));
    const int side = divide_up(2 * cells + 1, tile_places);
    return static_cast<int>(greater(Fixed{side} * side, lost_tiles));
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE int tile_count() const {
    const int all = across_.tiles * down_.tiles;
    return missed_ > 0 && all > lost_tiles ? lost_tiles : all;
  }

  /// From the middle of a tile.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int radius() const {
    return static_cast<int>(greater(across_.places, down_.places)) / 2;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Tile tile(int index) const {
    const int all = across_.tiles * down_.tiles;
    const std::int64_t turn = missed_ * tile_count() + index;
    const auto which = static_cast<int>(turn % all);
    // Fine texture that lies between two places matches neither, so passes differ by half a cell.
    const std::int64_t pass = turn / all;
    return {pose_.moved<Coarse>(across_.start(which % across_.tiles) + pass % 2 * unit / 2,
                                down_.start(which / across_.tiles) + pass / 2 % 2 * unit / 2),
            across_.places, down_.places};
  }

 private:
  struct Axis {
    int first = 0;
    int last = 0;
    int tiles = 0;
    int places = 0;  ///< In each tile.

    Axis() = default;

    /// Only places whose centre is in the frame.
    CUDAVISION_HOST_DEVICE Axis(const Span& span, Fixed reach, int pixels) {
      const Fixed cells = span.cells_for<Coarse>(reach);
      const Fixed cell = span.cell<Coarse>();
      first = -static_cast<int>(within(span.centre / cell, 0, cells));
      last = static_cast<int>(within((pixels * unit - span.centre) / cell, 0, cells));
      tiles = divide_up(last - first + 1, tile_places);
      places = divide_up(last - first + 1, tiles);
    }

    [[nodiscard]] CUDAVISION_HOST_DEVICE Fixed start(int tile) const {
      return lesser(first + tile * places, last + 1 - places) * unit;
    }
  };

  Pose pose_;
  std::int64_t missed_;
  Axis across_;
  Axis down_;
};

}  // namespace cudavision::tracker
