// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <array>
#include <vector>

#include "kernels/draw/mesh.h"
#include "kernels/draw/range.h"
#include "kernels/draw/style.h"

namespace cudavision::draw {

/// From the low end of a range to the high end, ever lighter.
using Palette = std::array<Ink, palette_size>;

Palette palette_for(const Style& style);

/// A value beyond the range gets the level of the nearer end.
inline int level_of(double value, const Range& range) {
  return 1 + static_cast<int>(std::clamp((value - range.low) / range.span(), 0.0, 1.0) *
                              (top_level - 1));
}

/// The meshes of a frame's grids.
class ColorMap {
 public:
  /// Empty for arrows.
  void build(std::span<const Field> fields, Quantity quantity, const Range& range,
             const Image& image);

  [[nodiscard]] std::span<const Mesh> meshes() const { return meshes_; }
  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] std::span<const Ink> palette() const { return palette_; }

 private:
  std::vector<Mesh> meshes_;
  std::vector<Node> nodes_;
  Palette palette_{};
};

}  // namespace cudavision::draw
