// SPDX-License-Identifier: LGPL-2.1-or-later
// The CPU back end: threads share out the cells of the meshes, and then the tiles.
#include <algorithm>
#include <bit>
#include <bitset>

#include "kernels/core/copy.h"
#include "kernels/core/parallel.h"
#include "kernels/draw/draw.h"

namespace cudavision::draw {
namespace {

constexpr int patches_across = tile_size / Patch::size;
constexpr int patches_per_tile = patches_across * patches_across;

void paint_map(std::span<const Mesh> meshes, const PackedNode* nodes, const Ink* palette,
               const LevelPlane& plane, const Image& image) {
  constexpr int patches_per_task = 1 << 15;
  const int rows_per_task = divide_up(patches_per_task, plane.width);
  parallel_for(plane.height, rows_per_task, [&](int begin, int end) {
    std::fill(plane.levels + begin * plane.width, plane.levels + end * plane.width, 0);
  });
  for (const Mesh& mesh : meshes) {
    const int cells_per_task =
        divide_up(patches_per_task, mesh.patches_across_cell() * mesh.patches_across_cell());
    parallel_for(mesh.cell_count, cells_per_task, [&](int begin, int end) {
      for (int cell = begin; cell < end; ++cell) {
        mesh.shade(nodes, cell, {}, plane);
      }
    });
  }
  parallel_for(plane.height, rows_per_task, [&](int begin, int end) {
    // Copies, so that no store can alias them.
    const Image picture = image;
    const LevelPlane levels = plane;
    for (int row = begin; row < end; ++row) {
      for (int column = 0; column < levels.width; ++column) {
        if (const unsigned level = levels.at(column, row); level > 0) {
          Patch patch;
          patch.load(picture, column * Patch::size, row * Patch::size);
          tint(patch, palette, level);
          patch.store(picture, column * Patch::size, row * Patch::size);
        }
      }
    }
  });
}

/// Loads a patch only when something falls on it.
class TilePainter {
 public:
  TilePainter(const Surface& surface, int left, int top)
      : surface_(surface),
        area_{left, top, std::min(tile_size, surface.image.width() - left),
              std::min(tile_size, surface.image.height() - top)} {}

  /// By value, so that no store can alias it.
  void paint(const DistanceField primitive) {
    if (primitive.misses<tile_size, tile_size>(area_.x, area_.y)) {
      return;
    }
    const Bounds bounds(primitive, area_);
    for (int y = bounds.top & -Patch::size; y <= bounds.bottom; y += Patch::size) {
      for (int x = bounds.left & -Patch::size; x <= bounds.right; x += Patch::size) {
        const int gap = primitive.clearance(Patch::centre(x, y)) - Patch::half_diagonal;
        if (gap < 0) {
          paint_patch(primitive, x, y);
        } else {
          x += gap / (Patch::size * subpixels) * Patch::size;
        }
      }
    }
  }

  void store() const {
    if (changed_.none()) {
      return;
    }
    for (int i = 0; i < patches_per_tile; ++i) {
      if (changed_[i]) {
        patches_[i].store(surface_.image, area_.x + i % patches_across * Patch::size,
                          area_.y + i / patches_across * Patch::size);
      }
    }
  }

 private:
  void paint_patch(const DistanceField& primitive, int x, int y) {
    const int i = (y - area_.y) / Patch::size * patches_across + (x - area_.x) / Patch::size;
    if (!loaded_[i]) {
      loaded_[i] = true;
      patches_[i].load(surface_.image, x, y);
    }
    if (patches_[i].paint(primitive, surface_.black, x, y)) {
      changed_[i] = true;
    }
  }

  Surface surface_;
  Rect area_;
  std::bitset<patches_per_tile> loaded_;
  std::bitset<patches_per_tile> changed_;
  Patch patches_[patches_per_tile];
};

void bin(std::span<const Primitive> primitives, Size size, const TileMasks& masks,
         DistanceField* fields) {
  std::fill_n(masks.words, masks.total_words(), 0);
  for (std::size_t index = 0; index < primitives.size(); ++index) {
    fields[index] = DistanceField(primitives[index]);
    const Bounds tiles = Bounds(primitives[index], {0, 0, size.width, size.height}).in_tiles();
    const std::size_t word = index / TileMasks::word_bits;
    const TileMasks::Word bit = TileMasks::Word{1} << index % TileMasks::word_bits;
    for (int column = tiles.left; column <= tiles.right; ++column) {
      masks.of_column(column)[word] |= bit;
    }
    for (int row = tiles.top; row <= tiles.bottom; ++row) {
      masks.of_row(row)[word] |= bit;
    }
  }
}

void paint_tile(const Surface& surface, const TileMasks& masks, const DistanceField* fields,
                int column, int row) {
  TilePainter painter(surface, column * tile_size, row * tile_size);
  const TileMasks::Word* const in_column = masks.of_column(column);
  const TileMasks::Word* const in_row = masks.of_row(row);
  for (int word = 0, count = masks.word_count; word < count; ++word) {
    for (TileMasks::Word bits = in_column[word] & in_row[word]; bits != 0; bits &= bits - 1) {
      painter.paint(fields[word * TileMasks::word_bits + std::countr_zero(bits)]);
    }
  }
  painter.store();
}

}  // namespace

void Painter::paint_on(const Cpu& cpu, const Image& input, const Surface& surface,
                       const Style& style) {
  constexpr int tiles_per_task = 128;
  copy_image(cpu, input, surface.image);
  if (!map_.meshes().empty()) {
    auto* const nodes = map_data_.reserve<PackedNode>(cpu, map_.node_count());
    map_.write_nodes(nodes);
    paint_map(map_.meshes(), nodes, style.palette.data(), reserve_levels(cpu, surface.image),
              surface.image);
  }
  const std::span<const Primitive> primitives = canvas_.primitives();
  if (primitives.empty()) {
    return;
  }
  const TileMasks masks = reserve_masks(cpu, surface.image);
  auto* const fields = fields_.reserve<DistanceField>(cpu, capacity_for(primitives.size()));
  bin(primitives, surface.image.size(), masks, fields);
  parallel_for(masks.columns * masks.rows, tiles_per_task, [&](int begin, int end) {
    for (int tile = begin; tile < end; ++tile) {
      paint_tile(surface, masks, fields, tile % masks.columns, tile / masks.columns);
    }
  });
}

}  // namespace cudavision::draw
