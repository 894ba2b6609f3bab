// SPDX-License-Identifier: LGPL-2.1-or-later
// Interpolates and sums eight columns of a warped subset side by side.
#include "kernels/dic/cpu_rows.h"

#include <algorithm>

#include "kernels/core/vectorised.h"

namespace cudavision::dic {
namespace {

constexpr int lanes = 8;
static_assert(lanes <= spline_taps + Spline::slack);

template <class Value>
using Lanes [[gnu::vector_size(lanes * sizeof(Value))]] = Value;
using Floats = Lanes<float>;
using Integers = Lanes<int>;

constexpr Integers lane_numbers{0, 1, 2, 3, 4, 5, 6, 7};

// Vectors go by reference: by value, the calling convention would depend on the instruction set.

/// The cells that displacements along one axis fall in, and the weights of their taps.
struct Taps {
  Taps(const Basis& basis, const Floats& shifts)
      : whole(__builtin_convertvector(shifts, Integers)) {
    whole += shifts < __builtin_convertvector(whole, Floats);  // True is -1.
    basis.weigh<Floats>(shifts - __builtin_convertvector(whole, Floats) - 0.5F, weights);
  }

  Integers whole;
  Floats weights[spline_taps];
};

void add_row(Floats& sum, const float* coefficients, const auto& weight) {
  Floats row;
  std::memcpy(&row, coefficients, sizeof row);
  sum += weight * row;
}

/// Adds the spline at each lane's position. `first` is the first tap of lane 0 if it had not moved.
void interpolate(const float* first, int stride, const Taps& across, const Taps& down, int count,
                 Floats& values) {
  const Integers starts = down.whole * stride + across.whole;
  int differences = 0;
  for (int lane = 1; lane < lanes; ++lane) {
    differences |= starts[lane] ^ starts[0];
  }
  if (count == lanes && differences == 0) {
    for (int j = 0; j < spline_taps; ++j) {
      Floats row{};
      for (int i = 0; i < spline_taps; ++i) {
        add_row(row, first + (starts[0] + j * stride + i), across.weights[i]);
      }
      values += down.weights[j] * row;
    }
    return;
  }
  for (int lane = 0; lane < count; ++lane) {
    Floats columns{};
    for (int j = 0; j < spline_taps; ++j) {
      add_row(columns, first + (starts[lane] + lane + j * stride), down.weights[j][lane]);
    }
    float value = 0;
    for (int i = 0; i < spline_taps; ++i) {
      value += across.weights[i][lane] * columns[i];
    }
    values[lane] += value;
  }
}

template <class Pixel>
struct Pixels {
  explicit Pixels(const Pixel* first) {
    for (int lane = 0; lane < lanes; ++lane) {
      values[lane] = first[lane];
    }
  }

  Integers values;
};

/// As slope_between.
template <class Pixel>
void find_slopes(const Pixel* first, int step, Floats& slopes) {
  const Integers near = Pixels(first + step).values - Pixels(first - step).values;
  const Integers far = Pixels(first + 2 * step).values - Pixels(first - 2 * step).values;
  slopes = __builtin_convertvector(8 * near - far, Floats);
}

/// Adds the columns of lanes [skipped, count), where lane 0 is column `left`.
template <class Pixel>
void compare_strip(const Pairing<Pixel>& pairing, const Square& square, int left, int skipped,
                   int count, AffineSums& sums) {
  const AffineWarp& warp = pairing.warp;
  const Basis basis = pairing.spline.basis;
  const Floats x = __builtin_convertvector(lane_numbers + left, Floats);
  const Floats column_u = warp.u0 + warp.ux * x;
  const Floats column_v = warp.v0 + warp.vx * x;
  Floats g_sum{};
  Floats gg{};
  Floats fg{};
  Floats along_x[2]{};
  Floats along_y[2]{};
  for (int y = square.first(); y <= square.last(); ++y) {
    const auto row = static_cast<float>(y);
    Floats g = Floats{} - pairing.frame_pivot;
    const int stride = pairing.spline.stride();
    interpolate(pairing.spline.at(warp.x, warp.y) + ((y - 2) * stride + left - 2), stride,
                Taps(basis, column_u + warp.uy * row), Taps(basis, column_v + warp.vy * row), count,
                g);
    const Pixel* pixels = pairing.subset.at(left, y);
    Floats slope_x;
    Floats slope_y;
    find_slopes(pixels, 1, slope_x);
    find_slopes(pixels, pairing.subset.stride, slope_y);
    g_sum += g;
    gg += g * g;
    fg += __builtin_convertvector(Pixels(pixels).values - pairing.subset_pivot, Floats) * g;
    along_x[0] += slope_x * g;
    along_x[1] += slope_x * g * row;
    along_y[0] += slope_y * g;
    along_y[1] += slope_y * g * row;
  }
  for (int lane = skipped; lane < count; ++lane) {
    sums.g() += g_sum[lane];
    sums.gg() += gg[lane];
    sums.fg() += fg[lane];
    sums.add_column(left + lane, along_x[0][lane], along_x[1][lane], along_y[0][lane],
                    along_y[1][lane]);
  }
}

template <class Pixel>
AffineSums compare_strips(const Pairing<Pixel>& pairing, const Square& square) {
  AffineSums sums;
  run_vectorised([&] {
    // The last strip overlaps the one before it, so that no lane leaves a square of their width.
    const int count = std::min(lanes, square.size);
    for (int next = square.first(); next <= square.last(); next += lanes) {
      const int left = std::min(next, square.last() + 1 - count);
      compare_strip(pairing, square, left, next - left, count, sums);
    }
  });
  return sums;
}

}  // namespace

AffineSums compare_rows(const Pairing<std::uint8_t>& pairing, const Square& square) {
  return compare_strips(pairing, square);
}

AffineSums compare_rows(const Pairing<std::uint16_t>& pairing, const Square& square) {
  return compare_strips(pairing, square);
}

}  // namespace cudavision::dic
