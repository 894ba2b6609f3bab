// SPDX-License-Identifier: LGPL-2.1-or-later
#include <bitset>

#include "kernels/core/copy.h"
#include "kernels/core/parallel.h"
#include "kernels/draw/draw.h"

namespace cudavision::draw {
namespace {

constexpr int patches_across = tile_size / Patch::size;
constexpr int patches_per_tile = patches_across * patches_across;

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

void Painter::paint_on(const Cpu& /*cpu*/, const Image& input, const Surface& surface) const {
  constexpr int tiles_per_task = 32;
  copy_image(Cpu{}, input, surface.image);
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
