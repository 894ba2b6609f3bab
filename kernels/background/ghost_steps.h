// SPDX-License-Identifier: LGPL-2.1-or-later
// The steps of ghosts.h.
#pragma once

#include "kernels/background/pass.h"
#include "kernels/background/stillness.h"
#include "kernels/core/executor.h"

namespace cudavision::background {

/// A pixel with fewer votes may just be part of something that moves.
inline constexpr int votes_when_still = 4;

struct Cell {
  enum class Kind { clear, moving, still };

  Kind kind;
  int evidence;             ///< For a ghost, in levels.
  long long blob_evidence;  ///< At a blob's root, that of all its cells.
};

struct CellGrid {
  Cell* cells;
  unsigned* roots;  ///< For each still cell, the first one of its blob.
  int columns;
  int rows;

  [[nodiscard]] CUDAVISION_HOST_DEVICE int count() const { return columns * rows; }

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is(Cell::Kind kind, int column, int row) const {
    return column >= 0 && column < columns && row >= 0 && row < rows &&
           cells[row * columns + column].kind == kind;
  }
};

/// Fills in `roots` and `blob_evidence`. Each cell comes as its own root, with a total of 0.
void sum_over_blobs(const Cpu& cpu, const CellGrid& grid);
#ifdef CUDAVISION_HAVE_CUDA
void sum_over_blobs(const Gpu& gpu, const CellGrid& grid);
#endif

struct GhostJob {
  Image input;
  Pass pass;
  Stillness stillness;
  CellGrid grid;
  int cell_size;

  /// Calls `visit(x, y, index)` for a cell's pixels in raster order, with their index in the model.
  template <class Visit>
  CUDAVISION_HOST_DEVICE void for_each_pixel(int cell, const Visit& visit) const {
    const int left = cell % grid.columns * cell_size;
    const int top = cell / grid.columns * cell_size;
    const int right = min_of(left + cell_size, input.width());
    const int bottom = min_of(top + cell_size, input.height());
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) {
        visit(x, y, std::ptrdiff_t{y} * pass.pitch + x);
      }
    }
  }
};

struct SurveyCell {
  GhostJob job;

  CUDAVISION_HOST_DEVICE void operator()(int cell) const {
    int pixels = 0;
    int foreground = 0;
    int still = 0;
    job.for_each_pixel(cell, [&](int /*x*/, int /*y*/, std::ptrdiff_t index) {
      const int votes = job.stillness.votes[index];
      ++pixels;
      foreground += votes > 0 ? 1 : 0;
      still += votes >= votes_when_still ? 1 : 0;
    });
    const Cell::Kind kind = still > 0                 ? Cell::Kind::still
                            : 4 * foreground > pixels ? Cell::Kind::moving
                                                      : Cell::Kind::clear;
    job.grid.cells[cell] = {kind, 0, 0};
    job.grid.roots[cell] = cell;
  }
};

struct WeighOutline {
  GhostJob job;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const CellGrid& grid = job.grid;
    Cell& cell = grid.cells[index];
    if (cell.kind != Cell::Kind::still) {
      return;
    }
    for (int side = 0; side < 4; ++side) {
      const int step = side < 2 ? -1 : 1;
      const int column = index % grid.columns + (side % 2 == 0 ? step : 0);
      const int row = index / grid.columns + (side % 2 == 0 ? 0 : step);
      if (grid.is(Cell::Kind::clear, column, row)) {
        cell.evidence += evidence(index, mean_level(row * grid.columns + column));
      }
    }
  }

 private:
  [[nodiscard]] CUDAVISION_HOST_DEVICE float mean_level(int cell) const {
    float sum = 0;
    int pixels = 0;
    job.for_each_pixel(cell, [&](int x, int y, std::ptrdiff_t /*index*/) {
      sum += job.pass.scale.apply(job.input.intensity(x, y));
      ++pixels;
    });
    return sum / static_cast<float>(pixels);
  }

  /// A pixel may know several backgrounds. It is no ghost if any of them goes on from the outside.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float background_nearest(int x, int y, float level) const {
    float nearest = job.pass.component(x, y, 0).mean;
    float total = 0;
    for (int i = 0; i < *job.pass.count(x, y) && total < background_ratio; ++i) {
      const Component component = job.pass.component(x, y, i);
      nearest = fabsf(component.mean - level) < fabsf(nearest - level) ? component.mean : nearest;
      total += component.weight;
    }
    return nearest;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE int evidence(int cell, float outside) const {
    // Where an object fades into a background of its own brightness, the model alone has an edge,
    // of about the least change that shows.
    constexpr float faint_edge = 12;
    float in_model = 0;
    float in_frame = 0;
    int still = 0;
    job.for_each_pixel(cell, [&](int x, int y, std::ptrdiff_t index) {
      if (job.stillness.votes[index] >= votes_when_still) {
        in_model += background_nearest(x, y, outside) - outside;
        in_frame += job.stillness.candidates[index].mean - outside;
        ++still;
      }
    });
    return static_cast<int>((fabsf(in_model) - fabsf(in_frame)) / static_cast<float>(still) -
                            faint_edge);
  }
};

struct ExpireGhost {
  GhostJob job;

  CUDAVISION_HOST_DEVICE void operator()(int cell) const {
    if (job.grid.cells[job.grid.roots[cell]].blob_evidence > 0) {
      job.for_each_pixel(cell, [&](int /*x*/, int /*y*/, std::ptrdiff_t index) {
        if (job.stillness.votes[index] >= votes_when_still) {
          job.stillness.expire(index);
        }
      });
    }
  }
};

}  // namespace cudavision::background
