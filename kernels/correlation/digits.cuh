// SPDX-License-Identifier: LGPL-2.1-or-later
// Tensor cores multiply bytes, so samples are taken apart into digits of base 256, low first.
#pragma once

#include "kernels/correlation/samples.h"

namespace cudavision::correlation {

inline constexpr int piece_size = 16;

/// Sixteen samples of a row. Each word holds one digit of four of them.
template <int Bytes>
struct Piece {
  unsigned words[Bytes][4];
};

/// Byte i is 0xFF if column x + i lies in [0, width), or else 0.
__device__ inline unsigned columns_inside(int x, int width) {
  return __funnelshift_lc(0, ~0U, 8 * max(-x, 0)) &
         __funnelshift_rc(~0U, 0, 8 * max(x + 4 - width, 0));
}

/// Sixteen bytes of row `y` from byte `offset`. Those outside the row mean nothing.
__device__ inline void load_bytes(const Samples& samples, int offset, int y, unsigned (&words)[4]) {
  const int row_bytes = samples.width * samples.bytes;
  const auto address = reinterpret_cast<std::uintptr_t>(samples.row(y)) + offset;
  const unsigned skip = address % sizeof(uint4);
  const std::uintptr_t aligned = address - skip;
  // Whatever lies between the first row and the last belongs to the same allocation.
  const auto top = reinterpret_cast<std::uintptr_t>(samples.data);
  const auto bottom = reinterpret_cast<std::uintptr_t>(samples.row(samples.height - 1));
  const bool rises = samples.row_stride >= 0;
  if (aligned >= (rises ? top : bottom) &&
      aligned + 2 * sizeof(uint4) <= (rises ? bottom : top) + row_bytes) {
    const auto* const source = reinterpret_cast<const uint4*>(samples.row(y) + offset - skip);
    const uint4 low = __ldg(source);
    const uint4 high = skip == 0 ? low : __ldg(source + 1);
    unsigned all[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
    for (int i = 0; i < 6; ++i) {
      all[i] = (skip & 8) != 0 ? all[i + 2] : all[i];
    }
#pragma unroll
    for (int i = 0; i < 5; ++i) {
      all[i] = (skip & 4) != 0 ? all[i + 1] : all[i];
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      words[i] = __funnelshift_r(all[i], all[i + 1], 8 * skip);
    }
    return;
  }
  words[0] = words[1] = words[2] = words[3] = 0;
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    if (static_cast<unsigned>(offset + i) < static_cast<unsigned>(row_bytes)) {
      words[i / 4] |= unsigned{__ldg(samples.row(y) + offset + i)} << i % 4 * 8;
    }
  }
}

/// Row `y` exists. Samples beyond its ends mean nothing.
template <int Bytes>
__device__ Piece<Bytes> load_piece(const Samples& samples, int x, int y) {
  Piece<Bytes> piece;
#pragma unroll
  for (int i = 0; i < Bytes; ++i) {
    load_bytes(samples, x * Bytes + i * piece_size, y, piece.words[i]);
  }
  if constexpr (Bytes == 2) {
    const Piece<Bytes> mixed = piece;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const unsigned* const pair = &mixed.words[i / 2][i % 2 * 2];
      piece.words[0][i] = __byte_perm(pair[0], pair[1], 0x6420);
      piece.words[1][i] = __byte_perm(pair[0], pair[1], 0x7531);
    }
  }
  return piece;
}

/// The same, with 0 beyond the row's ends.
template <int Bytes>
__device__ Piece<Bytes> load_clipped_piece(const Samples& samples, int x, int y) {
  Piece<Bytes> piece = load_piece<Bytes>(samples, x, y);
#pragma unroll
  for (int i = 0; i < 4 * Bytes; ++i) {
    piece.words[i / 4][i % 4] &= columns_inside(x + i % 4 * 4, samples.width);
  }
  return piece;
}

/// From the digits of four samples, those of their squares.
template <int Bytes>
__device__ void square_digits(const unsigned (&digits)[Bytes], unsigned (&squares)[2 * Bytes]) {
  unsigned whole[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const unsigned value =
        Bytes == 1 ? __byte_perm(digits[0], 0, 0x4440 + i)
                   : __byte_perm(digits[0], digits[Bytes - 1], 0x40 + 0x11 * i) & 0xFFFF;
    whole[i] = value * value;
  }
#pragma unroll
  for (int half = 0; half < Bytes; ++half) {
    const unsigned first = __byte_perm(whole[0], whole[1], 0x5140 + 0x2222 * half);
    const unsigned second = __byte_perm(whole[2], whole[3], 0x5140 + 0x2222 * half);
    squares[2 * half] = __byte_perm(first, second, 0x5410);
    squares[2 * half + 1] = __byte_perm(first, second, 0x7632);
  }
}

}  // namespace cudavision::correlation
