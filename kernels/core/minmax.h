// SPDX-License-Identifier: LGPL-2.1-or-later
// std::min and its kin for code that both processors run: device code cannot call those. Numbers of
// different types give their common type, as in arithmetic.
#pragma once

#include "kernels/core/host_device.h"

namespace cudavision {

template <class One, class Other>
CUDAVISION_HOST_DEVICE constexpr auto min_of(One one, Other other) {
  return one < other ? one : other;
}

template <class One, class Other>
CUDAVISION_HOST_DEVICE constexpr auto max_of(One one, Other other) {
  return one > other ? one : other;
}

/// `low` is not above `high`.
template <class Number, class Low, class High>
CUDAVISION_HOST_DEVICE constexpr auto clamp_to(Number number, Low low, High high) {
  return number < low ? low : min_of(number, high);
}

}  // namespace cudavision
