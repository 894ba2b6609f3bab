// SPDX-License-Identifier: LGPL-2.1-or-later
// Where a sample of the output comes from, and its value: the arithmetic of both back ends.
#pragma once

#include "kernels/imgproc/matrix2.h"
#include "kernels/warp/pass.h"

namespace cudavision::warp {

using imgproc::Vector2;

/// Rounds every operation, so that both processors give the same bits.
struct Exact {
  static constexpr bool is_exact = true;

  CUDAVISION_HOST_DEVICE static float multiply_add(float a, float b, float c) { return a * b + c; }
  CUDAVISION_HOST_DEVICE static float reciprocal(float value) { return 1 / value; }
};

/// A pass's map within a square of the output.
struct Tile {
  static constexpr int side = 64;

  Tile() = default;

  /// The tile that holds that sample of the output.
  CUDAVISION_HOST_DEVICE Tile(const Pass& pass, int x, int y)
      : centre_x(x / side * side + side / 2), centre_y(y / side * side + side / 2) {
    const double* m = pass.matrix;
    const auto at_centre = [&](int row) {
      return m[3 * row] * centre_x + m[3 * row + 1] * centre_y + m[3 * row + 2];
    };
    const double depth = at_centre(2);
    const double scale = 1 / static_cast<float>(fabs(depth) + (fabs(m[6]) + fabs(m[7])) * side / 2);
    const float per_depth = 1 / static_cast<float>(depth);
    const auto origin_in = [&](int row, int size) {
      const auto near = static_cast<float>(at_centre(row)) * per_depth;
      return pass.has_lens ? 0 : static_cast<int>(fminf(fmaxf(near, 0), static_cast<float>(size)));
    };
    origin_x = origin_in(0, pass.from.width);
    origin_y = origin_in(1, pass.from.height);
    const int origins[] = {origin_x, origin_y, 0};
    CUDAVISION_UNROLL
    for (int row = 0; row < 3; ++row) {
      rows[row][0] = static_cast<float>((m[3 * row] - origins[row] * m[6]) * scale);
      rows[row][1] = static_cast<float>((m[3 * row + 1] - origins[row] * m[7]) * scale);
      rows[row][2] = static_cast<float>((at_centre(row) - origins[row] * depth) * scale);
    }
  }

  /// One homogeneous coordinate of the sample (i, j) from the centre. The third is at most 1.
  template <class Maths = Exact>
  [[nodiscard]] CUDAVISION_HOST_DEVICE float coordinate(int row, float i, float j) const {
    return Maths::multiply_add(rows[row][1], j, Maths::multiply_add(rows[row][0], i, rows[row][2]));
  }

  /// Where that sample comes from, counted from the origin, as if there were no lens.
  template <class Maths = Exact>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Vector2 project(float i, float j) const {
    return Vector2{coordinate<Maths>(0, i, j), coordinate<Maths>(1, i, j)} *
           Maths::reciprocal(coordinate<Maths>(2, i, j));
  }

  CUDAVISION_HOST_DEVICE static Vector2 through_lens(const Pass& pass, Vector2 point) {
    pass.distortion.apply(point.x, point.y);
    const float* m = pass.from_lens;
    return {m[0] * point.x + m[1] * point.y + m[2], m[3] * point.x + m[4] * point.y + m[5]};
  }

  int centre_x;  ///< In the output.
  int centre_y;
  int origin_x;  ///< In the input.
  int origin_y;
  float rows[3][3];
};

/// Up to this many samples of the input for one of the output, interpolation averages enough.
inline constexpr float longest_plain_step = 1.3F;
/// Beyond any frame, yet near enough for a float to hold whole numbers.
inline constexpr float furthest_position = 1 << 16;

/// Where a sample of the output comes from, and the steps from there to its neighbours' sources.
struct Footprint {
  template <class Maths = Exact>
  CUDAVISION_HOST_DEVICE Footprint(const Pass& pass, const Tile& tile, int x, int y,
                                   Maths /*maths*/ = {}) {
    const auto i = static_cast<float>(x - tile.centre_x);
    const auto j = static_cast<float>(y - tile.centre_y);
    depth = tile.coordinate<Maths>(2, i, j);
    centre = tile.project<Maths>(i, j);
    across = tile.project<Maths>(i + 1, j);
    down = tile.project<Maths>(i, j + 1);
    if (pass.has_lens) {
      centre = Tile::through_lens(pass, centre);
      across = Tile::through_lens(pass, across);
      down = Tile::through_lens(pass, down);
    }
    across = across - centre;
    down = down - centre;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_near() const {
    return fabsf(centre.x) + fabsf(centre.y) < furthest_position;
  }

  /// Whether the samples round this one need no averaging, and are far from the horizon.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_plain(int taps) const {
    constexpr float longest = 0.99F * longest_plain_step;
    const auto is_short = [&](Vector2 step) {
      return step.x * step.x + step.y * step.y < longest * longest;
    };
    return depth > 0.25F && is_near() && (taps == 1 || (is_short(across) && is_short(down)));
  }

  float depth;  ///< Not positive beyond the horizon.
  Vector2 centre;
  Vector2 across;
  Vector2 down;
};

/// The points that are averaged along one side of a footprint. They have the variance of the mean
/// over its area, and are that mean where the side is a whole number of samples.
struct Spread {
  static constexpr float most_points = 256;

  CUDAVISION_HOST_DEVICE explicit Spread(Vector2 side) {
    // A length that is whole but for rounding takes no further point.
    constexpr float slack = 0.02F;
    if (const float square = side.x * side.x + side.y * side.y;
        square > longest_plain_step * longest_plain_step &&
        square < furthest_position * furthest_position) {
      const float points = fminf(ceilf(sqrtf(square) - slack), most_points);
      count = static_cast<int>(points);
      step = side * sqrtf((square - 1) / ((points * points - 1) * square));
    }
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Vector2 offset(int point) const {
    return step * (static_cast<float>(2 * point + 1 - count) / 2);
  }

  int count = 1;
  Vector2 step;
};

// A GPU takes a sample's bits for a denormal float, which costs no conversion. The weights along a
// row are scaled up so that the products are normal, and round as they do on the CPU.
#ifdef __CUDA_ARCH__
inline constexpr float row_weight_scale = 0x1p100F;
inline constexpr float sum_scale = 0x1p49F;
__device__ inline float as_tap(unsigned value) { return __uint_as_float(value); }
#else
inline constexpr float row_weight_scale = 1;
inline constexpr float sum_scale = 1;
CUDAVISION_HOST_DEVICE inline float as_tap(unsigned value) {
  return static_cast<float>(static_cast<int>(value));
}
#endif

/// Added to a float within 2^22, it leaves the whole part in the low bits.
inline constexpr float whole_number_bias = 0x1.8p23F;
inline constexpr int whole_number_bits = 0x4B400000;

/// The taps along one axis round `factor` x `coordinate`, which is within 2^22, and their weights
/// times `scale`.
template <int Taps, class Maths>
struct Kernel {
  static constexpr int bias = whole_number_bits + (Taps - 1) / 2;

  CUDAVISION_HOST_DEVICE Kernel(float coordinate, float a, float scale, float factor = 1) {
    const float position = Taps == 1 ? coordinate * factor + 0.5F : coordinate * factor;
#ifdef __CUDA_ARCH__
    const float biased = Maths::is_exact ? __fadd_rd(position, whole_number_bias)
                                         : __fmaf_rd(coordinate, factor, whole_number_bias);
    biased_first = __float_as_int(biased);
    const float t = Maths::is_exact ? position - (biased - whole_number_bias)
                                    : fmaf(coordinate, factor, whole_number_bias - biased);
#else
    // Unlike floorf(), this goes into vectors.
    const auto nearer_zero = static_cast<int>(position);
    const int whole = nearer_zero - (position < static_cast<float>(nearer_zero) ? 1 : 0);
    biased_first = whole + whole_number_bits;
    const float t = position - static_cast<float>(whole);
#endif
    if constexpr (Taps == 1) {
      weights[0] = scale;
    } else if constexpr (Taps == 2) {
      weights[1] = t * scale;
      weights[0] = scale - weights[1];
    } else {
      const float rest = 1 - t;
      const float both = t * rest * scale;
      const float outer = a * both;
      weights[0] = outer * rest;
      weights[3] = outer * t;
      // Linear interpolation's weight, and what the cubic adds to it.
      weights[2] = Maths::multiply_add(both, Maths::multiply_add(a + 2, t, -1 - a), t * scale);
      weights[1] = scale - outer - weights[2];
    }
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE int first() const { return biased_first - bias; }

  /// The weighted sum of `value(tap)`.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float apply(const auto& value) const {
    float sum = weights[0] * value(0);
    CUDAVISION_UNROLL
    for (int tap = 1; tap < Taps; ++tap) {
      sum = Maths::multiply_add(weights[tap], value(tap), sum);
    }
    return sum;
  }

  int biased_first;
  float weights[Taps];
};

template <int Taps, class Maths = Exact>
struct Filter {
  CUDAVISION_HOST_DEVICE Filter(const Pass& pass, Vector2 position, float factor = 1)
      : x(position.x, pass.cubic_a, row_weight_scale, factor),
        y(position.y, pass.cubic_a, 1, factor) {}

  /// `load(column, row)` gives a tap. The result is to be multiplied by `sum_scale`.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float apply(const auto& load) const {
    const auto along = [&](int row) {
      return x.apply([&](int column) { return as_tap(load(column, row)); });
    };
    if constexpr (Taps == 2 && !Maths::is_exact) {
      const float upper = along(0);
      return Maths::multiply_add(y.weights[1], along(1) - upper, upper);
    } else {
      return y.apply(along);
    }
  }

  Kernel<Taps, Maths> x;
  Kernel<Taps, Maths> y;
};

/// To the nearest value that a sample can hold, and of two to the even one.
CUDAVISION_HOST_DEVICE inline unsigned rounded(float value, unsigned max_value) {
#ifdef __CUDA_ARCH__
  const int whole = __float_as_int(value + whole_number_bias) - whole_number_bits;
#else
  const auto whole = static_cast<int>(value + whole_number_bias - whole_number_bias);
#endif
  return replicate(whole, static_cast<int>(max_value) + 1);
}

/// Adds the values at a position, which may be outside the input, of the channels from `first` on.
template <int Taps, int Channels>
CUDAVISION_HOST_DEVICE void add_values(const Pass& pass, const Tile& tile, Vector2 position,
                                       bool replicates, int first, float (&sums)[Channels]) {
  const Filter<Taps> filter(pass, position);
  const Raster& from = pass.from;
  const int left = tile.origin_x + filter.x.first();
  const int top = tile.origin_y + filter.y.first();
  if (pass.sample.bytes == 1 && left >= 0 && top >= 0 && left + Taps <= from.width &&
      top + Taps <= from.height) {
    // The usual case needs no border and no decoding.
    const std::uint8_t* corner = from.at(left, top) + std::ptrdiff_t{first * pass.channel_stride};
    CUDAVISION_DEVICE_UNROLL
    for (int c = 0; c < Channels && c < pass.channels; ++c, corner += pass.channel_stride) {
      sums[c] += filter.apply([&](int column, int row) {
        return (corner +
                std::ptrdiff_t{row} * from.row_stride)[std::ptrdiff_t{column} * from.pixel_stride];
      });
    }
    return;
  }
  const std::uint8_t* rows[Taps];
  int columns[Taps];
  bool has_row[Taps];
  bool has_column[Taps];
  CUDAVISION_UNROLL
  for (int tap = 0; tap < Taps; ++tap) {
    const int x = left + tap;
    const int y = top + tap;
    columns[tap] = replicate(x, from.width) * from.pixel_stride + first * pass.channel_stride;
    rows[tap] = from.at(0, replicate(y, from.height));
    has_column[tap] = replicates || x == replicate(x, from.width);
    has_row[tap] = replicates || y == replicate(y, from.height);
  }
  CUDAVISION_DEVICE_UNROLL
  for (int c = 0; c < Channels && c < pass.channels; ++c) {
    sums[c] += filter.apply([&](int column, int row) {
      const unsigned value =
          pass.sample.load(rows[row] + (columns[column] + c * pass.channel_stride));
      return has_column[column] && has_row[row] ? value : pass.fill[first + c];
    });
  }
}

/// How much of linear interpolation at a position falls on a row of `size`.
CUDAVISION_HOST_DEVICE inline float share_inside(float position, int origin, int size) {
  const float before = position + static_cast<float>(origin + 1);
  const float after = static_cast<float>(size - origin) - position;
  return fmaxf(fminf(fminf(before, after), 1), 0);
}

/// Writes one pixel of the output, whatever the map and the format. This is the definition.
/// With `Channels` of 1, it writes only the channel `first`.
template <int Taps, int Channels = Image::max_channels>
CUDAVISION_HOST_DEVICE void warp_pixel(const Pass& pass, const Tile& tile, int x, int y,
                                       int first = 0) {
  const Footprint footprint(pass, tile, x, y);
  const Spread across(Taps > 1 ? footprint.across : Vector2{});
  const Spread down(Taps > 1 ? footprint.down : Vector2{});
  // A mean takes in no fill, which would darken the rim of a picture that fills the output.
  const bool averages = across.count * down.count > 1;
  float share = footprint.depth > 0 && footprint.is_near() ? 1 : 0;
  if (averages && !pass.replicates) {
    share *= share_inside(footprint.centre.x, tile.origin_x, pass.from.width) *
             share_inside(footprint.centre.y, tile.origin_y, pass.from.height);
  }
  float totals[Channels] = {};
  for (int v = 0; v < down.count && share > 0; ++v) {
    float sums[Channels] = {};
    for (int u = 0; u < across.count; ++u) {
      add_values<Taps>(pass, tile, footprint.centre + across.offset(u) + down.offset(v),
                       averages || pass.replicates, first, sums);
    }
    CUDAVISION_UNROLL
    for (int c = 0; c < Channels; ++c) {
      totals[c] += sums[c];
    }
  }
  const float scale = share / static_cast<float>(across.count * down.count) * sum_scale;
  CUDAVISION_DEVICE_UNROLL
  for (int c = 0; c < Channels && c < pass.channels; ++c) {
    const float value = totals[c] * scale + (1 - share) * static_cast<float>(pass.fill[first + c]);
    pass.sample.store(pass.to.at(x, y) + std::ptrdiff_t{first + c} * pass.channel_stride,
                      rounded(value, pass.sample.max_value()));
  }
}

}  // namespace cudavision::warp
