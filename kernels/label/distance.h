// SPDX-License-Identifier: LGPL-2.1-or-later
// The exact Euclidean distance from each pixel to the nearest background, which includes all that
// is outside the region. It is separable: see Saito and Toriwaki, "New algorithms for Euclidean
// distance transformation of an n-dimensional digitized picture with applications", Pattern
// Recognition 27(11), 1994.
//
//   PackBackground  pixels -> bits
//   SweepRow        for each word, the nearest background in the words to either side
//   MeasureAlongRow for each pixel, the distance within its row
//   SearchColumn    the row that holds the nearest background: for a few rows, then for ever more
//
// Down a column that row never moves up. So each search is bounded by the results for two rows of
// the level before, and a level takes linear time whatever the shapes.
#pragma once

#include <cmath>

#include "kernels/imgproc/runs.h"
#include "kernels/label/grid_step.h"
#include "kernels/label/planes.h"

namespace cudavision::label {

using DistancePlane = RoiPlane<float>;

/// Words start at the roi's left edge, and columns are counted from there.
struct BackgroundWords {
  Rect roi;
  int per_row;
  unsigned* bits;
  int* last_before;
  int* first_after;

  [[nodiscard]] CUDAVISION_HOST_DEVICE int index(int word, int row) const {
    return row * per_row + word;
  }
};

struct PackBackground {
  Foreground foreground;
  BackgroundWords words;

  CUDAVISION_HOST_DEVICE void operator()(int word, int row) const {
    const int left = words.roi.x + word * imgproc::word_bits;
    unsigned bits = 0;
    CUDAVISION_DEVICE_UNROLL
    for (int bit = 0; bit < imgproc::word_bits; ++bit) {
      bits |= foreground.contains(left + bit, words.roi.y + row) ? 0 : 1U << bit;
    }
    words.bits[words.index(word, row)] = bits;
  }
};

/// Has an index for each row and direction.
struct SweepRow {
  BackgroundWords words;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const bool rightwards = index < words.roi.height;
    const int start = words.index(0, rightwards ? index : index - words.roi.height);
    const unsigned* __restrict__ const bits = words.bits + start;
    int* __restrict__ const found = (rightwards ? words.last_before : words.first_after) + start;
    int nearest = rightwards ? -1 : words.roi.width;
    for (int n = 0; n < words.per_row; ++n) {
      const int word = rightwards ? n : words.per_row - 1 - n;
      found[word] = nearest;
      if (const unsigned own = bits[word]; own != 0) {
        nearest = word * imgproc::word_bits +
                  (rightwards ? imgproc::last_position(own) : imgproc::first_position(own));
      }
    }
  }
};

struct MeasureAlongRow {
  BackgroundWords words;
  RoiPlane<std::uint16_t> in_row;

  CUDAVISION_HOST_DEVICE void operator()(int x, int y) const {
    const unsigned column = x - words.roi.x;
    const unsigned bit = column % imgproc::word_bits;
    const int word = words.index(column / imgproc::word_bits, y - words.roi.y);
    const unsigned before = words.bits[word] << (imgproc::word_bits - 1 - bit);
    const unsigned after = words.bits[word] >> bit;
    const unsigned to_left = before != 0 ? imgproc::word_bits - 1 - imgproc::last_position(before)
                                         : column - words.last_before[word];
    const unsigned to_right =
        after != 0 ? imgproc::first_position(after) : words.first_after[word] - column;
    in_row(x, y) = min_of(to_left, to_right);
  }
};

/// For every 2^`shift`th row, counted from the roi's top.
struct SearchColumn {
  static constexpr int level_shift = 3;

  RoiPlane<std::uint16_t> in_row;
  std::uint16_t* nearest_rows;  ///< For the rows of the last level but one.
  DistancePlane distances;      ///< Written by the last level.
  int shift;
  bool is_first_level;

  CUDAVISION_HOST_DEVICE void operator()(int x, int n) const {
    const Rect& roi = in_row.roi;
    const int row = n << shift;
    const int reach = in_row(x, roi.y + row);
    const int span = 1 << (shift + level_shift);
    const int known = row & -span;
    int first = max_of(row - reach + 1, 0);
    int last = min_of(row + reach - 1, roi.height - 1);
    if (!is_first_level && reach > 1) {
      first = max_of(first, int{nearest_row(x, known)});
      if (const int next = row == known ? known : known + span; next < roi.height) {
        last = min_of(last, int{nearest_row(x, next)});
      }
    }
    int least = reach * reach;
    int nearest = row;
    for (int other = first; other <= last; ++other) {
      const int across = in_row(x, roi.y + other);
      if (const int square = across * across + (other - row) * (other - row); square < least) {
        least = square;
        nearest = other;
      }
    }
    if (shift == 0) {
      const int to_edge = min_of(row + 1, roi.height - row);
      distances(x, roi.y + row) = sqrtf(static_cast<float>(min_of(least, to_edge * to_edge)));
    } else if (is_first_level || row != known) {
      nearest_row(x, row) = nearest;
    }
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE std::uint16_t& nearest_row(int x, int row) const {
    return nearest_rows[(row >> level_shift) * in_row.stride + x];
  }
};

class DistanceTransform {
 public:
  /// `spare` is free again afterwards.
  void run(const auto& processor, const Foreground& foreground, const DistancePlane& distances,
           Scratch& spare) {
    const Rect& roi = distances.roi;
    const int per_row = divide_up(roi.width, imgproc::word_bits);
    const int word_count = per_row * roi.height;
    int* const nearest = nearest_.reserve<int>(processor, 2 * word_count);
    const BackgroundWords words{roi, per_row, bits_.reserve<unsigned>(processor, word_count),
                                nearest, nearest + word_count};
    run_grid_step(processor, {0, 0, per_row, roi.height}, 4 * light_work,
                  PackBackground{foreground, words});
    run_step(processor, 2 * roi.height, light_work * per_row, SweepRow{words});
    // An odd number of cache lines, so that the rows of a column do not evict each other.
    constexpr int line = 32;
    const int stride = (divide_up(roi.x + roi.width, line) | 1) * line;
    const RoiPlane<std::uint16_t> in_row{
        spare.reserve<std::uint16_t>(processor, stride * (roi.y + roi.height)), stride, roi};
    run_grid_step(processor, roi, light_work, MeasureAlongRow{words, in_row});

    constexpr int step = SearchColumn::level_shift;
    auto* const nearest_rows =
        nearest_rows_.reserve<std::uint16_t>(processor, stride * divide_up(roi.height, 1 << step));
    const int first_shift = (std::bit_width(static_cast<unsigned>(roi.height)) - 1) / step * step;
    for (int shift = first_shift; shift >= 0; shift -= step) {
      run_grid_step(processor, {roi.x, 0, roi.width, divide_up(roi.height, 1 << shift)},
                    2 * light_work * (1 << shift),
                    SearchColumn{in_row, nearest_rows, distances, shift, shift == first_shift});
    }
  }

 private:
  Scratch bits_;
  Scratch nearest_;
  Scratch nearest_rows_;
};

}  // namespace cudavision::label
