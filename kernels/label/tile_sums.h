// SPDX-License-Identifier: LGPL-2.1-or-later
// Sums over the pixels of each id in a plane. A thread walks down a column of a tile, and adds each
// run to the tile's own table, so that a large region takes one set of global atomics a tile. All
// sums are integers, so their order does not matter.
//
// A Summer has:
//
//   Tally                      what is added up
//   read(x, y)                 a Pixel, with at least an `id`, which is 0 outside the roi
//   add(tally, pixel, above, x, y)
//   finish(run, x, end, tile)  completes a run that stops before row `end`
//   commit(id, tally, tile)    adds to the id's totals, atomically
#pragma once

#include "kernels/label/atomics.h"
#include "kernels/label/grid_step.h"

namespace cudavision::label {

inline constexpr Size summed_tile{128, 32};

template <int Sums, int Maxima>
struct BasicTally {
  unsigned sums[Sums];
  unsigned maxima[Maxima];
};

template <class Tally>
struct ColumnRun {
  unsigned id;
  int top;
  Tally tally;
};

/// Starts as zeros. On a GPU it is in shared memory; on the CPU one thread has it.
template <class Summer>
struct TileTable {
  static constexpr int slots = summed_tile.width;
  using Run = ColumnRun<typename Summer::Tally>;

  unsigned ids[slots];
  Summer::Tally tallies[slots];

  CUDAVISION_HOST_DEVICE void add(const Summer& summer, const Run& run, const Rect& tile) {
    const unsigned slot = (run.id * 0x9E3779B1U >> 16) % slots;
#ifdef __CUDA_ARCH__
    const unsigned owner = atomicCAS(&ids[slot], 0, run.id);
#else
    const unsigned owner = ids[slot] != 0 ? ids[slot] : std::exchange(ids[slot], run.id);
#endif
    if (owner != 0 && owner != run.id) {
      summer.commit(run.id, run.tally, tile);
      return;
    }
    auto& [sums, maxima] = tallies[slot];
    CUDAVISION_UNROLL
    for (unsigned n = 0; n < sizeof sums / sizeof(unsigned); ++n) {
#ifdef __CUDA_ARCH__
      atomicAdd(&sums[n], run.tally.sums[n]);
#else
      sums[n] += run.tally.sums[n];
#endif
    }
    CUDAVISION_UNROLL
    for (unsigned n = 0; n < sizeof maxima / sizeof(unsigned); ++n) {
#ifdef __CUDA_ARCH__
      atomicMax(&maxima[n], run.tally.maxima[n]);
#else
      maxima[n] = std::max(maxima[n], run.tally.maxima[n]);
#endif
    }
  }

  /// Adds all runs of a column but the one that reaches the bottom, and returns that.
  CUDAVISION_HOST_DEVICE Run walk(const Summer& summer, int x, const Rect& tile) {
    constexpr int in_flight = 4;
    Run run{};
    auto above = summer.read(x, tile.y - 1);
    for (int top = tile.y; top < tile.y + tile.height; top += in_flight) {
      decltype(above) pixels[in_flight];
      CUDAVISION_DEVICE_UNROLL
      for (int n = 0; n < in_flight; ++n) {
        pixels[n] = summer.read(x, top + n);
      }
      CUDAVISION_DEVICE_UNROLL
      for (int n = 0; n < in_flight; ++n) {
        if (pixels[n].id != run.id) {
          if (run.id != 0) {
            summer.finish(run, x, top + n, tile);
            add(summer, run, tile);
          }
          run = {pixels[n].id, top + n, {}};
        }
        if (run.id != 0) {
          summer.add(run.tally, pixels[n], above, x, top + n);
        }
        above = pixels[n];
      }
    }
    if (run.id != 0) {
      summer.finish(run, x, tile.y + tile.height, tile);
    }
    return run;
  }

  CUDAVISION_HOST_DEVICE void commit(const Summer& summer, int slot, const Rect& tile) const {
    if (ids[slot] != 0) {
      summer.commit(ids[slot], tallies[slot], tile);
    }
  }
};

/// It may reach past the roi.
CUDAVISION_HOST_DEVICE inline Rect tile_at(const Rect& roi, int column, int row) {
  return {roi.x + column * summed_tile.width, roi.y + row * summed_tile.height, summed_tile.width,
          summed_tile.height};
}

inline Rect tiles_of(const Rect& roi) {
  return {0, 0, divide_up(roi.width, summed_tile.width), divide_up(roi.height, summed_tile.height)};
}

template <class Summer>
void sum_tiles(const Cpu& cpu, const Rect& roi, const Summer& summer) {
  run_grid_step(cpu, tiles_of(roi), light_work * summed_tile.width * summed_tile.height,
                [=](int column, int row) {
                  const Rect tile = tile_at(roi, column, row);
                  TileTable<Summer> table{};
                  for (int x = tile.x; x < std::min(tile.x + tile.width, roi.x + roi.width); ++x) {
                    if (const auto last = table.walk(summer, x, tile); last.id != 0) {
                      table.add(summer, last, tile);
                    }
                  }
                  for (int slot = 0; slot < table.slots; ++slot) {
                    table.commit(summer, slot, tile);
                  }
                });
}

#ifdef CUDAVISION_HAVE_CUDA
template <class Summer>
void sum_tiles(const Gpu& gpu, const Rect& roi, const Summer& summer);
#endif

}  // namespace cudavision::label
