// SPDX-License-Identifier: LGPL-2.1-or-later
// Moves channels between a frame's layout and plain planes.
#pragma once

#include <span>

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision::imgproc {

/// The GPU moves this many bytes at once, from and to addresses that are multiples of it.
inline constexpr int vector_bytes = 16;
/// Rows that do not start on a vector are slower, and must at least start on a word.
inline constexpr int word_bytes = 4;

/// Fills one plane of memory, whose rows repeat a pattern of `period` bytes.
struct Transfer {
  static constexpr int max_period = 8;

  /// Where one byte of the pattern comes from.
  struct Source {
    std::uint8_t* data = nullptr;
    std::ptrdiff_t row_stride = 0;
    int step = 0;  ///< From one repeat to the next.
  };

  std::uint8_t* data = nullptr;
  std::ptrdiff_t row_stride = 0;
  int row_bytes = 0;
  int rows = 0;
  int period = 0;
  bool verbatim = false;  ///< Each row is a copy of the one that the first source starts.
  bool words = false;     ///< Verbatim, between rows that start on a word.
  bool vectors = false;   ///< Verbatim, and made of whole aligned vectors.
  Source sources[max_period];
};

struct Transfers {
  Transfer planes[Image::max_channels];
  int count = 0;
};

/// How to copy each channel of `from` to the same of `to`, changing byte order where they differ.
/// Channels that are interleaved in `to` must all be listed.
Transfers plan_transfers(std::span<const Channel> from, std::span<const Channel> to);

/// Whether every row starts on a multiple of `alignment`.
bool is_aligned(const std::uint8_t* data, std::ptrdiff_t row_stride, int alignment);

void transfer(const Cpu& cpu, const Transfers& transfers);

#ifdef CUDAVISION_HAVE_CUDA
void transfer(const Gpu& gpu, const Transfers& transfers);
#endif

}  // namespace cudavision::imgproc
