// SPDX-License-Identifier: LGPL-2.1-or-later
// The patch filter on a CPU: four patches at a time, along each row of a band.
#include <vector>

#include "kernels/denoise/rules.h"

namespace cudavision::denoise {
namespace {

constexpr int lanes = 4;
constexpr int cell_rows_per_band = 16;

/// Turns four rows of four cells into four columns with a cell in each lane, and back.
void transpose(Float4* four) {
  const Float4 low[] = {__builtin_shufflevector(four[0], four[1], 0, 4, 1, 5),
                        __builtin_shufflevector(four[2], four[3], 0, 4, 1, 5)};
  const Float4 high[] = {__builtin_shufflevector(four[0], four[1], 2, 6, 3, 7),
                         __builtin_shufflevector(four[2], four[3], 2, 6, 3, 7)};
  four[0] = __builtin_shufflevector(low[0], low[1], 0, 1, 4, 5);
  four[1] = __builtin_shufflevector(low[0], low[1], 2, 3, 6, 7);
  four[2] = __builtin_shufflevector(high[0], high[1], 0, 1, 4, 5);
  four[3] = __builtin_shufflevector(high[0], high[1], 2, 3, 6, 7);
}

/// Patches x to x + 3 of row y. Lanes past the last one repeat its cells.
void load_patches(const FloatPlane& plane, int x, int y, Float4 (&patch)[patch_area]) {
  const int last = cells_in(plane.size).width;
  for (int n = 0; n < patch_area; n += cell_side) {
    const int row = cell_side * (y - 1) + n / patch_side;
    for (int lane = 0; lane < lanes; ++lane) {
      const int cell = std::min(x + lane - 1 + n / cell_side % 2, last);
      patch[n + lane] = load_aligned(plane.at(cell_side * cell, row));
    }
    transpose(patch + n);
  }
}

/// The lower halves of four patches, which wait for the next row.
struct Overlap {
  Float4 rows[cell_side][cell_side];
};

/// Makes the cells of rows `top` to `bottom`, which is excluded.
template <class Rule>
void filter_band(const Rule& rule, int plane, int top, int bottom) {
  const Size cells = cells_in(rule.source(plane).size);
  std::vector<Overlap> overlaps(cells.width / lanes + 1);
  for (int y = top; y <= bottom; ++y) {
    Float4 right_halves[patch_side][cell_side] = {};
    for (int x = 0; x <= cells.width; x += lanes) {
      const int count = std::min(lanes, cells.width + 1 - x);
      Gain<Float4> gains{};
      for (int lane = 0; lane < count; ++lane) {
        const Gain<float> gain = rule.gain(plane, x + lane, y);
        gains.slope[lane] = gain.slope;
        gains.offset[lane] = gain.offset;
        gains.share[lane] = gain.share;
      }
      Float4 patch[patch_area];
      load_patches(rule.source(plane), x, y, patch);
      const Float4 kept = filter_rows<Rule::is_spatial>(patch, rule.weights(plane), gains);
      for (int lane = 0; lane < count && (y > top || y == 0); ++lane) {
        rule.record(plane, x + lane, y, gains.share[lane], kept[lane]);
      }

      for (int j = 0; j < patch_side; ++j) {
        for (int i = 0; i < cell_side; ++i) {
          const Float4 right = patch[j * patch_side + cell_side + i];
          patch[j * patch_side + i] +=
              __builtin_shufflevector(right_halves[j][i], right, 3, 4, 5, 6);
          right_halves[j][i] = right;
        }
      }
      finish_columns(patch);

      Cell finished[lanes];
      for (int j = 0; j < cell_side; ++j) {
        Float4* const above = overlaps[x / lanes].rows[j];
        Float4 sums[cell_side];
        for (int i = 0; i < cell_side; ++i) {
          sums[i] = above[i] + patch[j * patch_side + i];
          above[i] = patch[(j + cell_side) * patch_side + i];
        }
        transpose(sums);
        for (int lane = 0; lane < lanes; ++lane) {
          finished[lane][j] = sums[lane];
        }
      }
      for (int lane = x == 0 ? 1 : 0; lane < count && y > top; ++lane) {
        rule.finish(plane, x + lane - 1, y - 1, finished[lane]);
      }
    }
  }
}

}  // namespace

template <class Rule>
void filter_patches(const Cpu& /*cpu*/, int planes, const Rule& rule) {
  for (int plane = 0; plane < planes; ++plane) {
    parallel_for(cells_in(rule.source(plane).size).height, cell_rows_per_band,
                 [&](int top, int bottom) {
                   run_vectorised([&] { filter_band(rule, plane, top, bottom); });
                 });
  }
}

template void filter_patches(const Cpu&, int, const MergeRule&);
template void filter_patches(const Cpu&, int, const ShrinkRule&);

}  // namespace cudavision::denoise
