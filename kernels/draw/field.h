// SPDX-License-Identifier: LGPL-2.1-or-later
// The points of a displacement field, and what is shown of them.
#pragma once

#include <cmath>
#include <functional>
#include <limits>

namespace cudavision::draw {

enum class Quantity { arrows, u, v, exx, eyy, exy };

inline bool is_strain(Quantity quantity) { return quantity >= Quantity::exx; }

/// As the column, for all but arrows.
inline const char* name_of(Quantity quantity) {
  constexpr const char* names[] = {"arrows", "u", "v", "exx", "eyy", "exy"};
  return names[static_cast<int>(quantity)];
}

struct FieldPoint {
  static constexpr double missing = std::numeric_limits<double>::quiet_NaN();

  /// In the picture, where the point was in the first frame.
  double first_x = 0;
  double first_y = 0;
  /// How far it has moved in the picture.
  double shift_x = missing;
  double shift_y = missing;
  /// Of the quantity shown, in the table's units. For arrows, the displacement's length.
  double value = missing;

  [[nodiscard]] double x() const { return first_x + shift_x; }
  [[nodiscard]] double y() const { return first_y + shift_y; }
  [[nodiscard]] bool is_found() const { return std::isfinite(x()) && std::isfinite(y()); }
  [[nodiscard]] bool has_value() const { return is_found() && std::isfinite(value); }
};

struct Field {
  std::size_t count = 0;
  /// Read on demand, since arrows and the range need few of a dense grid's points. Several threads
  /// may call it at once.
  std::function<FieldPoint(std::size_t)> point;
  /// Points that form a grid come in raster order, in at least one row of this many. Otherwise 0.
  std::size_t columns = 0;
  /// Between the points of a grid, in the picture.
  double step_x = 0;
  double step_y = 0;
  double units_per_pixel = 1;

  [[nodiscard]] std::size_t rows() const { return columns > 0 ? count / columns : 0; }
  /// Whether there is an area between the points for a map to cover.
  [[nodiscard]] bool has_cells() const { return columns > 1 && rows() > 1; }
};

}  // namespace cudavision::draw
