// SPDX-License-Identifier: LGPL-2.1-or-later
// The points of a displacement field, and what is shown of them.
#pragma once

#include <cmath>
#include <functional>
#include <limits>
#include <span>
#include <type_traits>

namespace cudavision::draw {

enum class Quantity { arrows, u, v, exx, eyy, exy, e1, e2, mises, e_angle, rotation, sigma };

inline bool is_strain(Quantity quantity) {
  return quantity >= Quantity::exx && quantity <= Quantity::mises;
}

inline bool is_angle(Quantity quantity) {
  return quantity == Quantity::e_angle || quantity == Quantity::rotation;
}

/// As the column, for all but arrows.
inline const char* name_of(Quantity quantity) {
  constexpr const char* names[] = {"arrows", "u",  "v",     "exx",     "eyy",      "exy",
                                   "e1",     "e2", "mises", "e_angle", "rotation", "sigma"};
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

/// Where some points are now and their values, as arrays for vector instructions.
struct PointBatch {
  static constexpr int capacity = 256;

  double x[capacity];
  double y[capacity];
  double value[capacity];
};

/// Holds a function from an index to a FieldPoint. Its loop over a batch is compiled with that
/// function inlined, so that a dense grid does not cost an indirect call for each point. If it
/// has a prefetch(), a batch's cache misses overlap.
class PointReader {
 public:
  PointReader() = default;

  template <class Read>
    requires(!std::is_same_v<Read, PointReader>)
  PointReader(const Read& read)
      : read_one_(read),
        read_batch_([read](std::span<const std::size_t> indices, PointBatch& __restrict batch) {
          if constexpr (requires { read.prefetch(0); }) {
            for (const std::size_t index : indices) {
              read.prefetch(index);
            }
          }
          for (std::size_t i = 0; i < indices.size(); ++i) {
            // GCC would copy a const object through the stack.
            const FieldPoint& point = read(indices[i]);
            batch.x[i] = point.x();
            batch.y[i] = point.y();
            batch.value[i] = point.value;
          }
        }) {}

  FieldPoint operator()(std::size_t index) const { return read_one_(index); }

  /// For no more indices than a batch holds.
  void read(std::span<const std::size_t> indices, PointBatch& batch) const {
    read_batch_(indices, batch);
  }

 private:
  std::function<FieldPoint(std::size_t)> read_one_;
  std::function<void(std::span<const std::size_t>, PointBatch&)> read_batch_;
};

struct Field {
  std::size_t count = 0;
  /// Read on demand, since arrows and the range need few of a dense grid's points. Several threads
  /// may call it at once.
  PointReader point;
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
