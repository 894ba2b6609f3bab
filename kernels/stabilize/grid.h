// SPDX-License-Identifier: LGPL-2.1-or-later
// Cells that spread patches evenly over a plane, so that each part of the picture has one vote.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/core/geometry.h"

namespace cudavision::stabilize {

/// A square of a plane that is sought in another.
struct Patch {
  int x = 0;  ///< Of its top left sample.
  int y = 0;
};

class Grid {
 public:
  Grid() = default;

  /// About that many cells, or fewer in a small plane, and none in a tiny one.
  Grid(Size plane, int cells, int largest_patch)
      : side_(std::clamp(std::min(plane.width, plane.height) / 4, smallest_patch, largest_patch)),
        room_{plane.width - side_ - 2 * margin + 1, plane.height - side_ - 2 * margin + 1} {
    if (room_.width > 0 && room_.height > 0) {
      const double step =
          std::max(std::sqrt(1.0 * room_.width * room_.height / cells), side_ / 2.0);
      rows_ = std::clamp(static_cast<int>(std::lround(room_.height / step)), 1, cells);
      columns_ = std::clamp(static_cast<int>(std::lround(room_.width / step)), 1, cells);
    }
  }

  [[nodiscard]] int count() const { return columns_ * rows_; }
  [[nodiscard]] int patch_side() const { return side_; }

  [[nodiscard]] Point centre_of(Patch patch) const {
    return {patch.x + (side_ - 1) / 2.0, patch.y + (side_ - 1) / 2.0};
  }

  /// A patch in the middle of each cell.
  [[nodiscard]] std::vector<Patch> middles() const {
    std::vector<Patch> patches(count());
    for (int cell = 0; cell < count(); ++cell) {
      patches[cell] = {margin + (2 * (cell % columns_) + 1) * room_.width / (2 * columns_),
                       margin + (2 * (cell / columns_) + 1) * room_.height / (2 * rows_)};
    }
    return patches;
  }

  /// Whether a patch round that point lies in the plane.
  [[nodiscard]] bool fits_patch_at(Point centre) const {
    const auto fits = [&](double position, int room) {
      const double first = position - (side_ - 1) / 2.0;
      return first >= 0 && first <= room + 2 * margin - 1;
    };
    return fits(centre.x, room_.width) && fits(centre.y, room_.height);
  }

  /// That of the patch round a point, or the nearest one.
  [[nodiscard]] int cell_at(Point point) const {
    const auto along = [&](double position, int room, int count) {
      const double cell = (position - side_ / 2.0 - margin) * count / room;
      return cell > 0 ? static_cast<int>(std::min(cell, count - 1.0)) : 0;
    };
    return along(point.y, room_.height, rows_) * columns_ + along(point.x, room_.width, columns_);
  }

  /// Where the centre of a patch may be.
  [[nodiscard]] Rect centres() const {
    return {margin + side_ / 2, margin + side_ / 2, room_.width, room_.height};
  }

 private:
  static constexpr int smallest_patch = 8;
  static constexpr int margin = 2;

  int side_ = 0;
  Size room_;  ///< How many places a patch has along each axis.
  int columns_ = 0;
  int rows_ = 0;
};

}  // namespace cudavision::stabilize
