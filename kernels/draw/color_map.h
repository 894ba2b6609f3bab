// SPDX-License-Identifier: LGPL-2.1-or-later
// The host's part of a colour map: the palette, and the nodes of each grid's mesh.
#pragma once

#include <vector>

#include "kernels/draw/mesh.h"
#include "kernels/draw/range.h"

namespace cudavision::draw {

/// From 0 to `top_level - 1`. A value beyond the range gets the nearer end, and NaN the lower.
inline double steps_up(double value, const Range& range) {
  const double steps = (value - range.low) / range.span() * (top_level - 1);
  return min_of(max_of(steps, 0.0), top_level - 1.0);
}

inline int level_of(double value, const Range& range) {
  return 1 + static_cast<int>(steps_up(value, range));
}

/// The meshes of a frame's grids.
class ColorMap {
 public:
  /// Has no meshes for arrows. The fields must last until the nodes are written.
  void lay_out(std::span<const Field> fields, Quantity quantity, const Range& range);

  [[nodiscard]] std::span<const Mesh> meshes() const { return meshes_; }
  [[nodiscard]] std::size_t node_count() const { return node_count_; }

  /// Apart from the layout, so that the nodes go straight to where a back end reads them.
  void write_nodes(PackedNode* nodes) const;

 private:
  std::vector<Mesh> meshes_;
  std::vector<const Field*> fields_;  ///< One for each mesh.
  std::size_t node_count_ = 0;
  Range range_;
};

}  // namespace cudavision::draw
