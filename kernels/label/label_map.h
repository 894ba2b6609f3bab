// SPDX-License-Identifier: LGPL-2.1-or-later
// What both back ends label with.
//
// The roi is cut into strips of whole rows. Within a strip, the runs of foreground that touch are
// joined into pieces; across the seams between strips, pieces are joined into regions. Runs and
// pieces are numbered in raster order and every set's root is its lowest number, so the roots come
// in the order of their regions' first pixels, whichever thread gets there first.
#pragma once

#include "kernels/imgproc/runs.h"
#include "kernels/label/label.h"

namespace cudavision::label {

using imgproc::contacts;
using imgproc::count_bits;
using imgproc::lowest_bit;
using imgproc::take_run;
using imgproc::Word;
using imgproc::word_bits;

/// The moments and the box of some pixels.
template <class Sum>
struct BasicSums {
  Sum sum_x = 0;
  Sum sum_y = 0;
  unsigned area = 0;
  unsigned left = ~0U;
  unsigned top = ~0U;
  unsigned right = 0;
  unsigned bottom = 0;

  template <class Other>
  CUDAVISION_HOST_DEVICE void add(const BasicSums<Other>& other) {
    sum_x += other.sum_x;
    sum_y += other.sum_y;
    area += other.area;
    left = other.left < left ? other.left : left;
    top = other.top < top ? other.top : top;
    right = other.right > right ? other.right : right;
    bottom = other.bottom > bottom ? other.bottom : bottom;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Region region() const {
    return {sum_x,
            left,
            sum_y,
            top,
            area,
            static_cast<std::uint16_t>(right),
            static_cast<std::uint16_t>(bottom)};
  }
};

using PieceSums = BasicSums<unsigned>;
using RegionSums = BasicSums<unsigned long long>;  // The type that CUDA's atomics take.

/// Of the pixels, at least one, that `bits` marks in a word that starts at (x, y).
CUDAVISION_HOST_DEVICE inline PieceSums sums_of(unsigned bits, unsigned x, unsigned y) {
  const unsigned first = imgproc::first_position(bits);
  const unsigned last = imgproc::last_position(bits);
  const unsigned area = count_bits(bits);
  // Each mask holds the positions that have one binary digit set.
  const unsigned positions = count_bits(bits & 0xAAAAAAAA) + 2 * count_bits(bits & 0xCCCCCCCC) +
                             4 * count_bits(bits & 0xF0F0F0F0) + 8 * count_bits(bits & 0xFF00FF00) +
                             16 * count_bits(bits & 0xFFFF0000);
  return {area * x + positions, area * y, area, x + first, y, x + last, y};
}

/// How the roi is cut up.
struct Strips {
  /// So that a run's number fits in 16 bits, and the sums of a whole strip in 32.
  static constexpr int max_runs = 1 << 16;

  Rect roi;
  int rows = 1;  ///< Of each but the last.

  /// Where the first word of a row starts: aligned, for the sake of wide loads.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int left() const { return roi.x & -word_bits; }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int words_per_row() const {
    return divide_up(roi.x + roi.width - left(), word_bits);
  }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int count() const { return divide_up(roi.height, rows); }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int top(int strip) const { return roi.y + strip * rows; }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int rows_in(int strip) const {
    const int remaining = roi.height - strip * rows;
    return remaining < rows ? remaining : rows;
  }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int word_capacity() const { return rows * words_per_row(); }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int run_capacity() const {
    return rows * divide_up(roi.width, 2);
  }
};

/// Leads from a pixel to its region's id. Each array has an equal share for every strip.
struct LabelMap {
  Strips strips;
  unsigned piece_capacity = 0;
  Word* words = nullptr;
  std::uint16_t* run_pieces = nullptr;  ///< For each run, its piece's number within the strip.
  unsigned* parents = nullptr;          ///< For each piece. In the end, its root.
  unsigned* ids = nullptr;              ///< For each root. 0 outside the area limits.

  [[nodiscard]] CUDAVISION_HOST_DEVICE Word* words_of(int strip, int row = 0) const {
    return words + static_cast<std::ptrdiff_t>(strip * strips.rows + row) * strips.words_per_row();
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE std::uint16_t* run_pieces_of(int strip) const {
    return run_pieces + static_cast<std::ptrdiff_t>(strip) * strips.run_capacity();
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned first_piece(int strip) const {
    return strip * piece_capacity;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned piece_of(int strip, unsigned run) const {
    return first_piece(strip) + run_pieces_of(strip)[run];
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned id_of(int strip, unsigned run) const {
    return ids[parents[piece_of(strip, run)]];
  }
};

}  // namespace cudavision::label
