// SPDX-License-Identifier: LGPL-2.1-or-later
// The pixels of a point's subset in its reference. The work on them is shared by a `Group`
// (core/group.h).
#pragma once

#include "kernels/core/minmax.h"
#include "kernels/imgproc/padded_plane.h"

namespace cudavision::dic {

using imgproc::AffineWarp;
using imgproc::Basis;
using imgproc::Bounds;
using imgproc::cubic_basis;
using imgproc::Padded;
using imgproc::quintic_basis;
using imgproc::Spline;
using imgproc::spline_taps;

/// The square of a subset, in coordinates about its centre.
struct Square {
  int size = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE int first() const { return -(size / 2); }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int last() const { return first() + size - 1; }
  [[nodiscard]] CUDAVISION_HOST_DEVICE float area() const { return size * size; }

  /// Calls `visit(x, top, bottom)` for each of this member's pieces of columns. `bottom` is past
  /// the end.
  template <class Group, class Visit>
  CUDAVISION_HOST_DEVICE void share_out(const Group& group, const Visit& visit) const {
    const int rows = group.size() == 1 ? size : 8;
    const int pieces = size * divide_up(size, rows);
    for (int piece = group.rank(); piece < pieces; piece += group.size()) {
      const int top = piece / size * rows;
      visit(first() + piece % size, first() + top, first() + min_of(top + rows, size));
    }
  }
};

/// Slopes take this many pixels beyond the square.
inline constexpr int subset_apron = 2;

/// The fourth-order central difference, from the rises over two pixels and over four, times
/// `slope_scale`.
template <class Value>
CUDAVISION_HOST_DEVICE float slope_between(Value near, Value far) {
  return static_cast<float>(8 * near - far);
}
inline constexpr float slope_scale = 12;

template <class Pixel>
struct Subset {
  const Pixel* centre = nullptr;
  int stride = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE const Pixel* at(int x, int y) const {
    return centre + (y * stride + x);
  }
};

/// Which pixels of a square count: a bit for each, in columns of whole words.
struct SubsetMask {
  static constexpr int word_bits = 32;

  const std::uint32_t* words = nullptr;  ///< Null if they all do.
  int words_per_column = 0;
  int centre_column = 0;
  int centre_row = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool has(int x, int y) const {
    const auto row = static_cast<unsigned>(centre_row + y);
    return words == nullptr ||
           (words[(centre_column + x) * words_per_column + row / word_bits] >> row % word_bits &
            1) != 0;
  }
};

/// A subset of either depth, with its square and its mask.
struct Pattern {
  const std::uint8_t* centre = nullptr;
  int row_bytes = 0;
  int bytes = 1;
  Square square;
  SubsetMask mask = {};

  CUDAVISION_HOST_DEVICE static Pattern in(const Padded& frame, int x, int y, const Square& square,
                                           const SubsetMask& mask = {}) {
    return {frame.crop({x, y}).data, frame.row_bytes, frame.bytes, square, mask};
  }

  template <class Pixel>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Subset<Pixel> as() const {
    return {reinterpret_cast<const Pixel*>(centre), row_bytes / static_cast<int>(sizeof(Pixel))};
  }

  /// All of the square.
  [[nodiscard]] CUDAVISION_HOST_DEVICE imgproc::Samples samples() const {
    return {centre + square.first() * (row_bytes + bytes), row_bytes, square.size, square.size,
            bytes};
  }

  /// A smaller square about (x, y).
  [[nodiscard]] CUDAVISION_HOST_DEVICE Pattern part(int x, int y, const Square& smaller) const {
    return {centre + (y * row_bytes + x * bytes),
            row_bytes,
            bytes,
            smaller,
            {mask.words, mask.words_per_column, mask.centre_column + x, mask.centre_row + y}};
  }

  /// Calls `visit(x, y, value, slope_x, slope_y)` for this member's share of the pixels that count.
  /// The slopes are as slope_between gives them.
  template <class Group, class Visit>
  CUDAVISION_HOST_DEVICE void for_each_pixel(const Group& group, const Visit& visit) const {
    if (bytes == 1) {
      visit_pixels(group, as<std::uint8_t>(), visit);
    } else {
      visit_pixels(group, as<std::uint16_t>(), visit);
    }
  }

 private:
  template <class Group, class Pixel, class Visit>
  CUDAVISION_HOST_DEVICE void visit_pixels(const Group& group, const Subset<Pixel>& subset,
                                           const Visit& visit) const {
    square.share_out(group, [&](int x, int top, int bottom) {
      for (int y = top; y < bottom; ++y) {
        if (mask.has(x, y)) {
          const Pixel* pixel = subset.at(x, y);
          const auto slope = [&](int step) {
            return slope_between(pixel[step] - pixel[-step], pixel[2 * step] - pixel[-2 * step]);
          };
          visit(static_cast<float>(x), static_cast<float>(y), int{*pixel}, slope(1),
                slope(subset.stride));
        }
      }
    });
  }
};

}  // namespace cudavision::dic
