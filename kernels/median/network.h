// SPDX-License-Identifier: LGPL-2.1-or-later
// The separable sorting network, from Batcher's odd-even merges. They are written out whole, and
// the compiler drops the comparisons that no median depends on.
//
// An `Order` has min(a, b), max(a, b), middle(a, b, c), and other(a, b, one), which is the one of a
// and b that is not `one`. A value may be several samples side by side.
#pragma once

#include "kernels/core/host_device.h"

namespace cudavision::median {

template <class Value, int Count>
struct Run {
  Value values[Count];

  /// `Length` values, from `First` on and `Stride` apart.
  template <int First, int Length, int Stride = 1>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Run<Value, Length> slice() const {
    Run<Value, Length> part;
    CUDAVISION_UNROLL
    for (int i = 0; i < Length; ++i) {
      part.values[i] = values[First + i * Stride];
    }
    return part;
  }
};

/// Of two sorted runs. `ByOther` finds each maximum from its minimum, which shares the work
/// between two units of a GPU. It is for merges of which every result is used.
template <bool ByOther, class Value, int A, int B>
CUDAVISION_HOST_DEVICE Run<Value, A + B> merged(const auto& order, const Run<Value, A>& a,
                                                const Run<Value, B>& b) {
  Run<Value, A + B> all;
  const auto put_in_order = [&](int at, const Value& one, const Value& another) {
    all.values[at] = order.min(one, another);
    all.values[at + 1] =
        ByOther ? order.other(one, another, all.values[at]) : order.max(one, another);
  };
  if constexpr (A == 1 && B == 1) {
    put_in_order(0, a.values[0], b.values[0]);
  } else if constexpr (A > B) {
    return merged<ByOther>(order, b, a);
  } else {
    constexpr int even_count = (A + 1) / 2 + (B + 1) / 2;
    constexpr int odd_count = A + B - even_count;
    const Run<Value, even_count> even = merged<ByOther>(
        order, a.template slice<0, (A + 1) / 2, 2>(), b.template slice<0, (B + 1) / 2, 2>());
    Run<Value, odd_count> odd;
    if constexpr (A == 1) {
      odd = b.template slice<1, B / 2, 2>();
    } else {
      odd =
          merged<ByOther>(order, a.template slice<1, A / 2, 2>(), b.template slice<1, B / 2, 2>());
    }
    all.values[0] = even.values[0];
    all.values[A + B - 1] =
        even_count == odd_count ? odd.values[odd_count - 1] : even.values[even_count - 1];
    CUDAVISION_UNROLL
    for (int i = 0; i < (A + B - 1) / 2; ++i) {
      put_in_order(2 * i + 1, odd.values[i], even.values[i + 1]);
    }
  }
  return all;
}

template <class Value, int Count>
CUDAVISION_HOST_DEVICE Run<Value, Count> sorted(const auto& order, const Run<Value, Count>& run) {
  if constexpr (Count == 1) {
    return run;
  } else if constexpr (Count == 3) {
    const auto& [a, b, c] = run.values;
    return {{order.min(order.min(a, b), c), order.middle(a, b, c), order.max(order.max(a, b), c)}};
  } else {
    return merged<false>(order, sorted(order, run.template slice<0, Count / 2>()),
                         sorted(order, run.template slice<Count / 2, Count - Count / 2>()));
  }
}

/// The median of a window, from one sorted row and all its other samples, sorted.
template <class Value, int Size>
CUDAVISION_HOST_DEVICE Value median_of(const auto& order, const Run<Value, Size>& row,
                                       const Run<Value, Size*(Size - 1)>& others) {
  constexpr int middle = Size * Size / 2;
  Value median = others.values[middle];
  CUDAVISION_UNROLL
  for (int i = 0; i < Size; ++i) {
    median = order.min(median, order.max(row.values[i], others.values[middle - 1 - i]));
  }
  return median;
}

/// The median of three sorted rows is that of the largest first value, the middle second value and
/// the smallest third value. Two windows share `b` and `c`.
template <class Value>
CUDAVISION_HOST_DEVICE Value median_of(const auto& order, const Run<Value, 3>& a,
                                       const Run<Value, 3>& b, const Run<Value, 3>& c) {
  return order.middle(order.max(order.max(a.values[0], b.values[0]), c.values[0]),
                      order.max(order.min(b.values[1], c.values[1]),
                                order.min(order.max(b.values[1], c.values[1]), a.values[1])),
                      order.min(order.min(a.values[2], b.values[2]), c.values[2]));
}

/// Calls `put(y, median)` for `Rows` windows above each other. `row(y)` gives a row of their
/// samples, counted from the top of the first window.
template <class Value, int Size, int Rows>
CUDAVISION_HOST_DEVICE void find_medians(const auto& order, const auto& row, const auto& put) {
  static_assert((Size == 3 || Size == 5) && Rows % 2 == 0);
  Run<Value, Size> rows[Rows + Size - 1];
  CUDAVISION_UNROLL
  for (int y = 0; y < Size - 1; ++y) {
    rows[y] = sorted(order, row(y));
  }
  CUDAVISION_UNROLL
  for (int y = 0; y < Rows; y += 2) {
    rows[y + Size - 1] = sorted(order, row(y + Size - 1));
    rows[y + Size] = sorted(order, row(y + Size));
    if constexpr (Size == 3) {
      put(y, median_of(order, rows[y], rows[y + 1], rows[y + 2]));
      put(y + 1, median_of(order, rows[y + 3], rows[y + 1], rows[y + 2]));
    } else {
      // The compiler keeps the second pair of rows, which is the next step's first.
      const auto common = merged<false>(order, merged<true>(order, rows[y + 1], rows[y + 2]),
                                        merged<true>(order, rows[y + 3], rows[y + 4]));
      put(y, median_of(order, rows[y], common));
      put(y + 1, median_of(order, rows[y + 5], common));
    }
  }
}

}  // namespace cudavision::median
