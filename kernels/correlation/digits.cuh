// SPDX-License-Identifier: LGPL-2.1-or-later
// Tensor cores multiply bytes, so samples are taken apart into digits of base 256, low first.
#pragma once

#include "kernels/imgproc/samples.h"

namespace cudavision::correlation {

using imgproc::Samples;

inline constexpr int piece_size = 16;

/// Neighbouring samples of a row. Each word holds one digit of four of them.
template <int Bytes, int Words = piece_size / 4>
struct Piece {
  unsigned words[Bytes][Words];

  /// Takes the samples as they lie in memory.
  __device__ static Piece from(const unsigned (&stored)[Bytes * Words]) {
    Piece piece;
#pragma unroll
    for (int i = 0; i < Bytes * Words; ++i) {
      const unsigned* const pair = &stored[i / Bytes * Bytes];
      piece.words[i % Bytes][i / Bytes] =
          Bytes == 1 ? pair[0] : __byte_perm(pair[0], pair[Bytes - 1], 0x6420 + 0x1111 * (i % 2));
    }
    return piece;
  }
};

/// Byte i is 0xFF if column x + i lies in [0, width), or else 0.
__device__ inline unsigned columns_inside(int x, int width) {
  return __funnelshift_lc(0, ~0U, 8 * max(-x, 0)) &
         __funnelshift_rc(~0U, 0, 8 * max(x + 4 - width, 0));
}

/// Whether load_piece_unchecked() may read all of `area`. It may stick out at the sides, since
/// whatever lies between the first row and the last belongs to the same allocation.
__device__ inline bool is_clear_of_the_ends(const Samples& samples, const Rect& area) {
  const int above = area.y;
  const int below = samples.height - area.y - area.height;
  const bool rises = samples.row_stride >= 0;
  const std::int64_t stride = abs(samples.row_stride);
  const std::int64_t before = (rises ? above : below) * stride + area.x * samples.bytes;
  const std::int64_t after =
      (rises ? below : above) * stride + (samples.width - area.x - area.width) * samples.bytes;
  return above >= 0 && below >= 0 && before >= piece_size && after >= piece_size;
}

/// Reads up to 16 bytes more on either side.
template <int Bytes>
__device__ Piece<Bytes> load_piece_unchecked(const std::uint8_t* first) {
  const unsigned skip = reinterpret_cast<std::uintptr_t>(first) % sizeof(uint4);
  unsigned all[4 * Bytes + 4];
#pragma unroll
  for (int i = 0; i <= Bytes; ++i) {
    const uint4 loaded = __ldg(reinterpret_cast<const uint4*>(first - skip) + i);
    memcpy(&all[4 * i], &loaded, sizeof loaded);
  }
#pragma unroll
  for (int i = 0; i < 4 * Bytes + 2; ++i) {
    all[i] = (skip & 8) != 0 ? all[i + 2] : all[i];
  }
#pragma unroll
  for (int i = 0; i < 4 * Bytes + 1; ++i) {
    all[i] = (skip & 4) != 0 ? all[i + 1] : all[i];
  }
  unsigned stored[4 * Bytes];
#pragma unroll
  for (int i = 0; i < 4 * Bytes; ++i) {
    stored[i] = __funnelshift_r(all[i], all[i + 1], 8 * skip);
  }
  return Piece<Bytes>::from(stored);
}

/// Row `y` exists. Samples beyond its ends mean nothing.
template <int Bytes>
__device__ Piece<Bytes> load_piece(const Samples& samples, int x, int y) {
  const std::uint8_t* const first = samples.row(y) + x * Bytes;
  if (is_clear_of_the_ends(samples, {x, y, piece_size, 1})) {
    return load_piece_unchecked<Bytes>(first);
  }
  unsigned stored[4 * Bytes] = {};
#pragma unroll
  for (int i = 0; i < piece_size * Bytes; ++i) {
    if (static_cast<unsigned>(x + i / Bytes) < static_cast<unsigned>(samples.width)) {
      stored[i / 4] |= unsigned{__ldg(first + i)} << i % 4 * 8;
    }
  }
  return Piece<Bytes>::from(stored);
}

/// The samples from column `x`, a multiple of 4, with 0 outside [0, width). It reads the aligned
/// words that hold the others.
template <int Bytes, int Words>
__device__ Piece<Bytes, Words> load_clipped_piece(const std::uint8_t* row, int x, int width) {
  const auto skip = static_cast<int>(reinterpret_cast<std::uintptr_t>(row) % 4);
  const int offset = x * Bytes - skip;
  unsigned all[Bytes * Words + 1];
#pragma unroll
  for (int i = 0; i <= Bytes * Words; ++i) {
    const bool is_needed = static_cast<unsigned>(offset + 4 * i + 3) < width * Bytes + 3U;
    all[i] = is_needed ? __ldg(reinterpret_cast<const unsigned*>(row + offset) + i) : 0;
  }
  unsigned stored[Bytes * Words];
#pragma unroll
  for (int i = 0; i < Bytes * Words; ++i) {
    stored[i] = __funnelshift_r(all[i], all[i + 1], 8 * skip);
  }
  auto piece = Piece<Bytes, Words>::from(stored);
#pragma unroll
  for (int i = 0; i < Words; ++i) {
    const int column = x + 4 * i;
    const unsigned inside =
        column < 0 ? 0 : __funnelshift_rc(~0U, 0, max(8 * (column + 4 - width), 0));
#pragma unroll
    for (int digit = 0; digit < Bytes; ++digit) {
      piece.words[digit][i] &= inside;
    }
  }
  return piece;
}

/// From the digits of four samples, those of their squares. Bytes have no `high` digit.
template <int Bytes>
__device__ void square_digits(unsigned low, [[maybe_unused]] unsigned high,
                              unsigned (&squares)[2 * Bytes]) {
  if constexpr (Bytes == 1) {
    // A byte in second position has its square in the upper half.
    const auto two_squares = [](unsigned a, unsigned b) { return a * a + b * b; };
    const unsigned first = two_squares(low & 0xFF, low & 0xFF00);
    const unsigned second = two_squares(__byte_perm(low, 0, 0x4442), __byte_perm(low, 0, 0x4434));
    squares[0] = __byte_perm(first, second, 0x6420);
    squares[1] = __byte_perm(first, second, 0x7531);
  } else {
    unsigned whole[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const unsigned pair = __byte_perm(low, high, 0x5140 + 0x2222 * (i / 2));
      const unsigned value = i % 2 == 0 ? pair & 0xFFFF : pair >> 16;
      whole[i] = value * value;
    }
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const unsigned first = __byte_perm(whole[0], whole[1], 0x5140 + 0x2222 * half);
      const unsigned second = __byte_perm(whole[2], whole[3], 0x5140 + 0x2222 * half);
      squares[2 * half] = __byte_perm(first, second, 0x5410);
      squares[2 * half + 1] = __byte_perm(first, second, 0x7632);
    }
  }
}

}  // namespace cudavision::correlation
