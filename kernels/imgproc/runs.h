// SPDX-License-Identifier: LGPL-2.1-or-later
// Rows of a binary picture as words of bits, the runs of foreground in them, and where the runs of
// two rows touch.
#pragma once

#include "kernels/core/host_device.h"

namespace cudavision::imgproc {

inline constexpr int word_bits = 32;

CUDAVISION_HOST_DEVICE inline unsigned count_bits(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  // std::popcount is a library call unless the build may assume the instruction.
  bits -= bits >> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
  return ((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
#endif
}

CUDAVISION_HOST_DEVICE inline unsigned lowest_bit(unsigned bits) { return bits & (0U - bits); }

/// Of the lowest bit that is set, of which there is one.
CUDAVISION_HOST_DEVICE inline unsigned first_position(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __ffs(bits) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

/// The same for the highest.
CUDAVISION_HOST_DEVICE inline unsigned last_position(unsigned bits) {
#ifdef __CUDA_ARCH__
  return word_bits - 1 - __clz(bits);
#else
  return word_bits - 1 - __builtin_clz(bits);
#endif
}

/// Removes the lowest unbroken row of ones from `bits`, and returns it.
CUDAVISION_HOST_DEVICE inline unsigned take_run(unsigned& bits) {
  const unsigned run = bits & ~(bits + lowest_bit(bits));
  bits ^= run;
  return run;
}

/// 32 pixels of a row, the leftmost in the lowest bit.
struct alignas(8) Word {
  unsigned bits;
  unsigned carry : 1;         ///< Whether the pixel before the first is foreground.
  unsigned runs_before : 31;  ///< How many start earlier in the strip.

  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned after_foreground() const {
    return bits << 1 | static_cast<unsigned>(carry);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned starts() const {
    return bits & ~after_foreground();
  }

  /// Where a run that starts in the next or the previous row would touch one of these.
  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned dilated(bool diagonals) const {
    return diagonals ? bits | after_foreground() : bits;
  }

  /// The last run that starts at or before a single `bit`.
  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned run_at(unsigned bit) const {
    return runs_before + count_bits(starts() & (bit | (bit - 1))) - 1;
  }
};

/// One bit for each pair of runs that touch, where the later of the two starts.
CUDAVISION_HOST_DEVICE inline unsigned contacts(const Word& above, const Word& below,
                                                bool diagonals) {
  return (below.starts() & above.dilated(diagonals)) | (above.starts() & below.dilated(diagonals));
}

}  // namespace cudavision::imgproc
