// SPDX-License-Identifier: LGPL-2.1-or-later
#include <bitset>

#include "kernels/core/copy.h"
#include "kernels/core/parallel.h"
#include "kernels/draw/draw.h"

namespace cudavision::draw {
namespace {

constexpr int patches_across = tile_size / Patch::size;
constexpr int patches_per_tile = patches_across * patches_across;

void paint_map(const ColorMap& map, const LevelPlane& plane, const Image& image) {
  constexpr int patches_per_task = 1 << 15;
  const int rows_per_task = divide_up(patches_per_task, plane.width);
  parallel_for(plane.height, rows_per_task, [&](int begin, int end) {
    std::fill(plane.levels + begin * plane.width, plane.levels + end * plane.width, 0);
  });
  for (const Mesh& mesh : map.meshes()) {
    const int cells_per_task =
        divide_up(patches_per_task, mesh.patches_across_cell() * mesh.patches_across_cell());
    parallel_for(static_cast<int>(mesh.cell_count), cells_per_task, [&](int begin, int end) {
      for (int cell = begin; cell < end; ++cell) {
        mesh.shade(map.nodes().data(), cell, {}, plane);
      }
    });
  }
  parallel_for(plane.height, rows_per_task, [&](int begin, int end) {
    // Copies, so that no store can alias them.
    const Image picture = image;
    const LevelPlane levels = plane;
    for (int row = begin; row < end; ++row) {
      for (int column = 0; column < levels.width; ++column) {
        levels.tint(picture, map.palette().data(), column, row);
      }
    }
  });
}

/// Loads a patch only when something falls on it.
class TilePainter {
 public:
  TilePainter(const Surface& surface, const Tile& tile)
      : surface_(surface),
        area_{tile.left, tile.top, std::min(tile_size, surface.image.width() - tile.left),
              std::min(tile_size, surface.image.height() - tile.top)} {}

  /// By value, so that no store can alias it.
  void paint(const Primitive primitive) {
    const Bounds bounds(primitive, area_);
    for (int y = bounds.top & -Patch::size; y <= bounds.bottom; y += Patch::size) {
      for (int x = bounds.left & -Patch::size; x <= bounds.right; x += Patch::size) {
        const int gap = primitive.clearance(Patch::centre(x, y)) - Patch::half_diagonal;
        if (gap < 0) {
          patch_at(x, y).paint(primitive, surface_.black, x, y);
        } else {
          x += gap / (Patch::size * subpixels) * Patch::size;
        }
      }
    }
  }

  void store() const {
    for (int i = 0; i < patches_per_tile; ++i) {
      if (loaded_[i]) {
        patches_[i].store(surface_.image, area_.x + i % patches_across * Patch::size,
                          area_.y + i / patches_across * Patch::size);
      }
    }
  }

 private:
  Patch& patch_at(int x, int y) {
    const int i = (y - area_.y) / Patch::size * patches_across + (x - area_.x) / Patch::size;
    if (!loaded_[i]) {
      loaded_[i] = true;
      patches_[i].load(surface_.image, x, y);
    }
    return patches_[i];
  }

  Surface surface_;
  Rect area_;
  std::bitset<patches_per_tile> loaded_;
  Patch patches_[patches_per_tile];
};

}  // namespace

void Painter::paint_on(const Cpu& cpu, const Image& input, const Surface& surface) {
  constexpr int tiles_per_task = 32;
  copy_image(cpu, input, surface.image);
  if (!map_.meshes().empty()) {
    paint_map(map_, reserve_levels(cpu, surface.image), surface.image);
  }
  const std::span<const Tile> tiles = tiling_.tiles();
  parallel_for(static_cast<int>(tiles.size()), tiles_per_task, [&](int begin, int end) {
    for (const Tile& tile : tiles.subspan(begin, end - begin)) {
      TilePainter painter(surface, tile);
      for (std::uint32_t entry = tile.begin; entry < tile.end; ++entry) {
        painter.paint(canvas_.primitives()[tiling_.entries()[entry]]);
      }
      painter.store();
    }
  });
}

}  // namespace cudavision::draw
