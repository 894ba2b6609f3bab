// SPDX-License-Identifier: LGPL-2.1-or-later
// Multiplication by a fixed-point factor.
#pragma once

#include <algorithm>

#include "kernels/core/image.h"

namespace cudavision::pad {

/// round(value x factor), halves upwards, in 32-bit integers. A float has too few digits for
/// 16-bit values, and most GPUs are slow at doubles.
class Gain {
 public:
  Gain() = default;

  /// `factor` is from 0 to 65535.
  explicit Gain(double factor) {
    // Rounded up, so that 0.35 x 10 is a half although the nearest double lies below 0.35.
    const auto fixed =
        static_cast<std::uint64_t>(std::ceil(std::ldexp(std::nextafter(factor, HUGE_VAL), 48)));
    whole_ = fixed >> 48;
    for (int i = 0; i < 3; ++i) {
      fraction_[i] = fixed >> 16 * i & 0xFFFF;
    }
    // The least that lifts every byte to its result. It lifts none further, since the factors at
    // which some byte's result changes lie at least 2^-18 apart.
    for (unsigned value = 1; value < 256; ++value) {
      if (const unsigned part = times<2>(value) - value * whole_; part > 0) {
        const unsigned needed = (2 * part - 1) << 23;
        byte_fraction_ = std::max(byte_fraction_, (needed + value - 1) / value);
      }
    }
  }

  /// `value` has no more than `Bytes` bytes.
  template <int Bytes>
  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned times(unsigned value) const {
    if constexpr (Bytes == 1) {
      return value * whole_ + ((value * byte_fraction_ + (1U << 23)) >> 24);
    } else {
      const unsigned carry = (value * fraction_[1] + (value * fraction_[0] >> 16)) >> 16;
      return value * whole_ + ((value * fraction_[2] + carry + (1U << 15)) >> 16);
    }
  }

 private:
  unsigned whole_ = 1;
  unsigned fraction_[3] = {};   ///< 16 bits each, the lowest first.
  unsigned byte_fraction_ = 0;  ///< 24 bits, which do for bytes what those 48 do.
};

}  // namespace cudavision::pad
