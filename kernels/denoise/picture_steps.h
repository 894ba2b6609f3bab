// SPDX-License-Identifier: LGPL-2.1-or-later
// Steps that make a Picture of an Image and back, fill its margins, and halve it.
#pragma once

#include "kernels/denoise/picture.h"

namespace cudavision::denoise {

/// Added to all samples. Without it a history that decays to black would end in denormal numbers,
/// which are slow on a CPU.
inline constexpr float pedestal = 1;

inline constexpr float root_half = 0.70710678F;
inline constexpr float root_third = 0.57735027F;
inline constexpr float root_sixth = 0.40824829F;

/// Whether four samples of a row, from a column divisible by four, are one aligned word.
CUDAVISION_HOST_DEVICE inline bool has_byte_words(const Channel& channel) {
  return channel.pixel_stride == 1 &&
         (reinterpret_cast<std::uintptr_t>(channel.data) | channel.row_stride) % 4 == 0;
}

CUDAVISION_HOST_DEVICE inline bool holds_cell(const Channel& channel, int x, int y) {
  return x >= 0 && y >= 0 && x + cell_side <= channel.width && y + cell_side <= channel.height;
}

/// One place is a cell, in the picture or its margin.
struct ReadImage {
  Image image;
  Picture picture;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size(int plane) const {
    return grown(cells_in(picture.planes[plane].size), 2 * FloatPlane::margin / cell_side);
  }

  CUDAVISION_HOST_DEVICE void operator()(int column, int row, int plane) const {
    const int x = cell_side * column - FloatPlane::margin;
    const int y = cell_side * row - FloatPlane::margin;
    const Float4 pedestals{pedestal, pedestal, pedestal, pedestal};
    const auto write = [&](int to, int j, const Float4& values) {
      store_aligned(picture.planes[to].at(x, y + j), values + pedestals);
    };
    Cell first;
    read(image.channels[plane], x, y, first);
    if (!image.is_rgb()) {
      CUDAVISION_DEVICE_UNROLL
      for (int j = 0; j < cell_side; ++j) {
        write(plane, j, first[j]);
      }
      return;
    }
    Cell green;
    Cell blue;
    read(image.channels[1], x, y, green);
    read(image.channels[2], x, y, blue);
    CUDAVISION_DEVICE_UNROLL
    for (int j = 0; j < cell_side; ++j) {
      write(0, j, (first[j] + blue[j] + green[j]) * root_third);
      write(1, j, (first[j] - blue[j]) * root_half);
      write(2, j, (first[j] + blue[j] - green[j] - green[j]) * root_sixth);
    }
  }

 private:
  CUDAVISION_HOST_DEVICE static void read(const Channel from, int x, int y, Cell& cell) {
    const auto real = [](unsigned value) { return static_cast<float>(static_cast<int>(value)); };
    if (has_byte_words(from) && holds_cell(from, x, y)) {
      CUDAVISION_DEVICE_UNROLL
      for (int j = 0; j < cell_side; ++j) {
        std::uint32_t word = 0;
        memcpy(&word, __builtin_assume_aligned(from.row(y + j) + x, 4), sizeof word);
        cell[j] = Float4{real(word & 0xFF), real(word >> 8 & 0xFF), real(word >> 16 & 0xFF),
                         real(word >> 24)};
      }
      return;
    }
    int offsets[cell_side];
    CUDAVISION_DEVICE_UNROLL
    for (int i = 0; i < cell_side; ++i) {
      offsets[i] = FloatPlane::mirrored(x + i, from.width) * from.pixel_stride;
    }
    CUDAVISION_DEVICE_UNROLL
    for (int j = 0; j < cell_side; ++j) {
      const std::uint8_t* const row = from.row(FloatPlane::mirrored(y + j, from.height));
      const auto value = [&](int i) { return real(from.sample.load(row + offsets[i])); };
      cell[j] = Float4{value(0), value(1), value(2), value(3)};
    }
  }
};

/// One place is a cell.
struct WriteImage {
  Cleaned cleaned;
  Image image;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size(int plane) const {
    return cells_in(cleaned.fine[plane].size);
  }

  CUDAVISION_HOST_DEVICE void operator()(int column, int row, int plane) const {
    const int x = cell_side * column;
    const int y = cell_side * row;
    Cell first;
    read(plane, x, y, first);
    if (image.is_rgb()) {
      Cell green;
      Cell blue;
      read(1, x, y, green);
      read(2, x, y, blue);
      CUDAVISION_DEVICE_UNROLL
      for (int j = 0; j < cell_side; ++j) {
        const Float4 grey = first[j] * root_third;
        const Float4 red_less_blue = green[j] * root_half;
        const Float4 magenta = blue[j] * root_sixth;
        first[j] = grey + magenta + red_less_blue;
        green[j] = grey - magenta - magenta;
        blue[j] = grey + magenta - red_less_blue;
      }
      write(image.channels[1], x, y, green);
      write(image.channels[2], x, y, blue);
    }
    write(image.channels[plane], x, y, first);
  }

 private:
  /// The corrections are enlarged bilinearly.
  CUDAVISION_HOST_DEVICE void read(int plane, int x, int y, Cell& cell) const {
    const FloatPlane half = cleaned.corrections[plane];
    const int before = x > 0 ? -1 : 0;
    const int after = x / 2 + 2 < half.size.width ? 2 : 1;
    Cell rows;
    CUDAVISION_DEVICE_UNROLL
    for (int j = 0; j < cell_side; ++j) {
      const float* const at = half.at(x / 2, replicate(y / 2 + j - 1, half.size.height));
      rows[j] = Float4{at[0], at[0], at[1], at[1]} * (3.0F / 16) +
                Float4{at[before], at[1], at[0], at[after]} * (1.0F / 16);
    }
    CUDAVISION_DEVICE_UNROLL
    for (int j = 0; j < cell_side; ++j) {
      const Float4 correction = rows[1 + j / 2] * 3.0F + rows[j / 2 + j % 2 * 2];
      cell[j] = load_aligned(cleaned.fine[plane].at(x, y + j)) + correction -
                Float4{pedestal, pedestal, pedestal, pedestal};
    }
  }

  CUDAVISION_HOST_DEVICE static void write(const Channel to, int x, int y, const Cell& cell) {
    const auto white = static_cast<int>(to.sample.max_value());
    const auto value = [&](int i, int j) -> unsigned {
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): what is negative becomes 0 anyway.
      return min_of(max_of(static_cast<int>(cell[j][i] + 0.5F), 0), white);
    };
    if (has_byte_words(to) && holds_cell(to, x, y)) {
      CUDAVISION_DEVICE_UNROLL
      for (int j = 0; j < cell_side; ++j) {
        const std::uint32_t word =
            value(0, j) | value(1, j) << 8 | value(2, j) << 16 | value(3, j) << 24;
        memcpy(__builtin_assume_aligned(to.row(y + j) + x, 4), &word, sizeof word);
      }
      return;
    }
    CUDAVISION_DEVICE_UNROLL
    for (int j = 0; j < cell_side; ++j) {
      std::uint8_t* const at = to.at(x, min_of(y + j, to.height - 1));
      CUDAVISION_DEVICE_UNROLL
      for (int i = 0; i < cell_side; ++i) {
        if (x + i < to.width && y + j < to.height) {
          to.sample.store(at + i * to.pixel_stride, value(i, j));
        }
      }
    }
  }
};

/// The places of a row run along the top and bottom, and then down the sides.
struct FillMargins {
  FloatPlane planes[max_planes];

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size(int plane) const {
    const Size inner = planes[plane].size;
    return {inner.width + 2 * FloatPlane::margin + inner.height, 2 * FloatPlane::margin};
  }

  CUDAVISION_HOST_DEVICE void operator()(int along, int across, int plane) const {
    constexpr int margin = FloatPlane::margin;
    const FloatPlane& own = planes[plane];
    const auto [width, height] = own.size;
    const auto outside = [&](int side) { return across - margin + (across < margin ? 0 : side); };
    const int down = along - (width + 2 * margin);
    const int x = down < 0 ? along - margin : outside(width);
    const int y = down < 0 ? outside(height) : down;
    *own.at(x, y) = *own.at(FloatPlane::mirrored(x, width), FloatPlane::mirrored(y, height));
  }
};

/// Halves two planes of one size, with the taps (1, 3, 3, 1): a plain mean would alias fine
/// texture, which could then not be followed. A place is four samples of a row.
struct Halve {
  FloatPlane from[2];
  FloatPlane to[2];

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size(int /*layer*/) const {
    return {to[0].stride / 4, to[0].size.height + 2 * FloatPlane::margin};
  }

  CUDAVISION_HOST_DEVICE void operator()(int quad, int row, int layer) const {
    const Size half = to[layer].size;
    const int x = 4 * quad - FloatPlane::margin;
    const int y = row - FloatPlane::margin;
    const int stride = from[layer].stride;
    const float* const top = from[layer].at(0, 2 * FloatPlane::mirrored(y, half.height) - 1);
    const auto column = [&](int i) {
      return taps(top[i], top[i + stride], top[i + 2 * stride], top[i + 3 * stride]);
    };
    Float4 sums;
    if (x < 0 || x + 4 > half.width) {
      const auto outer = [&](int i) {
        const int left = 2 * FloatPlane::mirrored(x + i, half.width);
        return taps(column(left - 1), column(left), column(left + 1), column(left + 2));
      };
      sums = Float4{outer(0), outer(1), outer(2), outer(3)};
    } else {
      const auto columns = [&](const float* at) {
        return taps(load_aligned(at), load_aligned(at + stride), load_aligned(at + 2 * stride),
                    load_aligned(at + 3 * stride));
      };
      const Float4 a = columns(top + 2 * x);
      const Float4 b = columns(top + 2 * x + 4);
      sums = taps(Float4{column(2 * x - 1), a[1], a[3], b[1]}, Float4{a[0], a[2], b[0], b[2]},
                  Float4{a[1], a[3], b[1], b[3]}, Float4{a[2], b[0], b[2], column(2 * x + 8)});
    }
    store_aligned(to[layer].at(x, y), sums * (1.0F / 64));
  }

 private:
  template <class Real>
  CUDAVISION_HOST_DEVICE static Real taps(const Real& a, const Real& b, const Real& c,
                                          const Real& d) {
    return (a + d) + (b + c) * 3.0F;
  }
};

}  // namespace cudavision::denoise
