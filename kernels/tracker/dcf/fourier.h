// SPDX-License-Identifier: LGPL-2.1-or-later
// Fourier transforms of 32x32 planes, by radix-2 decimation in frequency.
//
// Two real planes are transformed as one complex plane. A transform leaves its result transposed,
// and the inverse turns it back. A warp keeps a whole plane in its registers, and a CPU works on
// whole rows, but both do the same butterflies and so give the same bits.
#pragma once

#include "kernels/core/group.h"
#include "kernels/core/host_device.h"
#include "kernels/tracker/dcf/tuning.h"

namespace cudavision::tracker::dcf {

struct Complex {
  float real;
  float imaginary;

  [[nodiscard]] CUDAVISION_HOST_DEVICE constexpr Complex conjugate() const {
    return {real, -imaginary};
  }
  [[nodiscard]] CUDAVISION_HOST_DEVICE constexpr float norm() const {
    return real * real + imaginary * imaginary;
  }
  CUDAVISION_HOST_DEVICE constexpr Complex operator+(Complex other) const {
    return {real + other.real, imaginary + other.imaginary};
  }
  CUDAVISION_HOST_DEVICE constexpr Complex operator-(Complex other) const {
    return {real - other.real, imaginary - other.imaginary};
  }
  CUDAVISION_HOST_DEVICE constexpr Complex operator*(float factor) const {
    return {real * factor, imaginary * factor};
  }
  CUDAVISION_HOST_DEVICE constexpr Complex operator*(Complex other) const {
    return {real * other.real - imaginary * other.imaginary,
            real * other.imaginary + imaginary * other.real};
  }
};

/// exp(2 pi i n / Period) for each n, by its series, which a compiler can work out.
template <int Period>
struct UnitRoots {
  Complex roots[Period] = {};

  CUDAVISION_HOST_DEVICE constexpr UnitRoots() {
    constexpr double turn = 6.283185307179586;
    for (int n = 0; n < Period; ++n) {
      double sums[4] = {};
      double term = 1;
      for (int power = 0; power < 40; ++power) {
        sums[power % 4] += term;
        term *= turn * n / Period / (power + 1);
      }
      roots[n] = {static_cast<float>(sums[0] - sums[2]), static_cast<float>(sums[1] - sums[3])};
    }
  }
};

using Plane = float[cells][cells];

struct ComplexPlane {
  Plane parts[2];

  [[nodiscard]] CUDAVISION_HOST_DEVICE Complex at(int x, int y) const {
    return {parts[0][y][x], parts[1][y][x]};
  }
  CUDAVISION_HOST_DEVICE void set(int x, int y, Complex value) {
    parts[0][y][x] = value.real;
    parts[1][y][x] = value.imaginary;
  }
};

enum class Direction { forward, inverse };

namespace fourier {

inline constexpr int index_bits = 5;
static_assert(cells == 1 << index_bits);

CUDAVISION_HOST_DEVICE constexpr int bit_reversed(int index) {
  return (index & 1) << 4 | (index & 2) << 2 | (index & 4) | (index & 8) >> 2 | index >> 4;
}

/// Calls `butterfly(upper, lower, twiddle)` for one transform, whose output is bit-reversed.
/// `twiddle` is a function of the difference.
CUDAVISION_HOST_DEVICE void for_each_butterfly(const auto& butterfly) {
  constexpr UnitRoots<cells> table;
  CUDAVISION_DEVICE_UNROLL
  for (int stage = 0; stage < index_bits; ++stage) {
    const int distance = cells / 2 >> stage;
    CUDAVISION_DEVICE_UNROLL
    for (int n = 0; n < cells / 2; ++n) {
      const int upper = n + (n & -distance);
      const int power = (n & (distance - 1)) << stage;
      const Complex root = table.roots[power].conjugate();
      if (power == 0) {
        butterfly(upper, upper + distance, [](Complex z) { return z; });
      } else if (power == cells / 4) {
        butterfly(upper, upper + distance, [](Complex z) { return Complex{z.imaginary, -z.real}; });
      } else {
        butterfly(upper, upper + distance, [root](Complex z) { return z * root; });
      }
    }
  }
}

#ifdef __CUDA_ARCH__
/// Each lane has a column.
struct WarpPlane {
  Complex column[cells];

  __device__ void transform_columns() {
    for_each_butterfly([&](int upper, int lower, const auto& twiddle) {
      const Complex difference = column[upper] - column[lower];
      column[upper] = column[upper] + column[lower];
      column[lower] = twiddle(difference);
    });
#pragma unroll
    for (int y = 0; y < cells; ++y) {
      if (y < bit_reversed(y)) {
        const Complex kept = column[y];
        column[y] = column[bit_reversed(y)];
        column[bit_reversed(y)] = kept;
      }
    }
  }

  /// Swaps the blocks off the diagonal, then theirs, and so on.
  __device__ void transpose() {
#pragma unroll
    for (int stage = 0; stage < index_bits; ++stage) {
      const int distance = 1 << stage;
      const bool is_right = (threadIdx.x & distance) != 0;
      const auto swap = [&](float& upper, float& lower) {
        const float received = __shfl_xor_sync(whole_warp, is_right ? upper : lower, distance);
        upper = is_right ? received : upper;
        lower = is_right ? lower : received;
      };
#pragma unroll
      for (int n = 0; n < cells / 2; ++n) {
        const int upper = n + (n & -distance);
        swap(column[upper].real, column[upper + distance].real);
        swap(column[upper].imaginary, column[upper + distance].imaginary);
      }
    }
  }
};
#else
inline void transform_columns(ComplexPlane& plane) {
  for_each_butterfly([&](int upper, int lower, const auto& twiddle) {
    CUDAVISION_INDEPENDENT_ITERATIONS
    for (int x = 0; x < cells; ++x) {
      const Complex one = plane.at(x, upper);
      const Complex other = plane.at(x, lower);
      plane.set(x, upper, one + other);
      plane.set(x, lower, twiddle(one - other));
    }
  });
}
#endif

}  // namespace fourier

/// Weights that are a product of one for the column and one for the row.
struct Weights {
  float across[cells];
  float down[cells];
};

/// Transforms `count` planes, after multiplying them by `weights` if there are any. `to` may be
/// `from`. The inverse is not divided by the number of cells.
template <class Group>
CUDAVISION_NO_INLINE CUDAVISION_HOST_DEVICE void transform(Group group, Direction direction,
                                                           const ComplexPlane* from,
                                                           ComplexPlane* to, int count,
                                                           const Weights* weights = nullptr) {
  // With its parts swapped before and after, a transform is its own inverse.
  const int first = direction == Direction::forward ? 0 : 1;
  const auto read = [&](int index, int x, int y) {
    const Complex value{from[index].parts[first][y][x], from[index].parts[1 - first][y][x]};
    return weights != nullptr ? value * (weights->across[x] * weights->down[y]) : value;
  };
  const auto write = [&](int index, int x, int y, Complex value) {
    to[index].parts[first][y][x] = value.real;
    to[index].parts[1 - first][y][x] = value.imaginary;
  };
#ifdef __CUDA_ARCH__
  group.for_each(cells, count, [&](int x, int index) {
    fourier::WarpPlane plane;
#pragma unroll
    for (int y = 0; y < cells; ++y) {
      plane.column[y] = read(index, x, y);
    }
    plane.transform_columns();
    plane.transpose();
    plane.transform_columns();
#pragma unroll
    for (int y = 0; y < cells; ++y) {
      write(index, x, y, plane.column[y]);
    }
  });
#else
  using fourier::bit_reversed;
  for (int index = 0; index < count; ++index) {
    ComplexPlane plane;
    ComplexPlane transposed;
    group.for_each(cells, cells, [&](int x, int y) { plane.set(x, y, read(index, x, y)); });
    fourier::transform_columns(plane);
    group.for_each(cells, cells,
                   [&](int x, int y) { transposed.set(bit_reversed(y), x, plane.at(x, y)); });
    fourier::transform_columns(transposed);
    group.for_each(cells, cells,
                   [&](int x, int y) { write(index, x, bit_reversed(y), transposed.at(x, y)); });
  }
#endif
}

}  // namespace cudavision::tracker::dcf
