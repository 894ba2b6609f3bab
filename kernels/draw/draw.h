// SPDX-License-Identifier: LGPL-2.1-or-later
// Draws results on a picture, with a tile-based rasteriser of signed distance fields.
//
// On the host, for both back ends:
//   1. Overlay::lay_out turns boxes, text, arrows and plots into a list of primitives: rectangles,
//      outlines and round-ended segments, in sixteenths of a pixel (canvas.h, primitive.h).
//   2. ColorMap turns each point of a grid into a node, with a position and a level (color_map.h).
//
// Then on the GPU, which reads both lists from pinned memory (cpu.cpp takes the same steps):
//   3. prepare_frame bins the primitives into a bit mask for each row and each column of 32x32
//      tiles (tiles.h). Its other blocks copy the picture, fetch the nodes and clear the levels.
//   4. shade_cells, once for each grid, rasterises the triangles between the nodes with edge
//      functions, into a plane that has a level for each patch of 2x2 pixels (mesh.h).
//   5. paint_tiles gives each tile a block, and each thread two patches. It tints a patch by its
//      level, and then blends in the tile's primitives in their order. How much of a pixel one
//      covers follows from the distance between them (patch.h).
//
// The back ends give identical pictures because they share the layout, and the code for distances,
// triangles and blending. That code is in integers: a root or quotient estimated in floats is
// corrected to the exact one, and a segment's direction is rounded as IEEE 754 prescribes. Where
// triangles overlap the highest level wins, so their order does not matter. Binning and culling
// only leave out work that would change no pixel.
#pragma once

#include <array>
#include <bit>
#include <optional>

#include "kernels/core/executor.h"
#include "kernels/core/scratch.h"
#include "kernels/draw/color_map.h"
#include "kernels/draw/overlay.h"
#include "kernels/draw/patch.h"
#include "kernels/draw/tiles.h"

namespace cudavision::draw {

/// Once used on a GPU, it must be destroyed with that context current.
class Painter {
 public:
  /// Writes `input` with the overlay on it. The pictures have one format and size, and do not
  /// overlap.
  void paint(const Executor& executor, const Image& input, const Image& output,
             const Overlay& overlay);

 private:
  void paint_on(const Cpu& cpu, const Image& input, const Surface& surface, const Style& style);

  /// With room to spare, so that a changing number of primitives or nodes seldom allocates.
  static std::size_t capacity_for(std::size_t count) {
    constexpr std::size_t min_capacity = 1 << 14;
    return std::bit_ceil(max_of(count, min_capacity));
  }

  /// Not cleared.
  template <class Processor>
  LevelPlane reserve_levels(const Processor& processor, const Image& image) {
    const int width = divide_up(image.width(), Patch::size);
    const int height = divide_up(image.height(), Patch::size);
    return {levels_.reserve<unsigned>(processor, width * height), width, height};
  }

  /// For what the canvas holds. Not cleared.
  template <class Processor>
  TileMasks reserve_masks(const Processor& processor, const Image& image) {
    const std::size_t count = canvas_.primitives().size();
    const int columns = divide_up(image.width(), tile_size);
    const int rows = divide_up(image.height(), tile_size);
    const std::size_t words = (columns + rows) * (capacity_for(count) / TileMasks::word_bits);
    return {masks_.reserve<TileMasks::Word>(processor, words),
            divide_up(static_cast<int>(count), TileMasks::word_bits), columns, rows};
  }

  std::optional<Style> style_;
  Canvas canvas_;
  ColorMap map_;
  Scratch fields_;
  Scratch masks_;
  Scratch map_data_;
  Scratch levels_;

#ifdef CUDAVISION_HAVE_CUDA
  void paint_on(const Gpu& gpu, const Image& input, const Surface& surface, const Style& style);

  /// Pinned memory for a frame's lists. The host fills one while the GPU reads the other.
  struct Staging {
    Scratch primitives;
    Scratch map_data;
    Event read;
  };

  std::array<Staging, 2> staging_;
  std::size_t frames_staged_ = 0;
#endif
};

}  // namespace cudavision::draw
