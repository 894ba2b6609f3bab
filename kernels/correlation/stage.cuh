// SPDX-License-Identifier: LGPL-2.1-or-later
// What a block keeps in shared memory while it correlates one tile of places.
#pragma once

#include "kernels/core/launch.cuh"
#include "kernels/correlation/digits.cuh"

namespace cudavision::correlation {

/// A warp has this many places side by side, and takes the scene in strips as wide.
inline constexpr int strip_width = 16;

/// `Sum` holds the sum of a window's squares. A lane has four runs of `Run` places, each down a
/// column; an odd `Run` spreads the lanes over the banks. A chunk has up to `Strips` strips.
/// `OneChunk` takes only patterns that fit one, and needs fewer registers.
template <int Bytes, class SumType, int Warps, int Run, int Strips, bool OneChunk = false>
struct TileShape {
  using Sum = SumType;
  static constexpr int bytes = Bytes;
  static constexpr int run = Run;
  static constexpr int strips = Strips;
  static constexpr int chunk_rows = 32;
  static constexpr int threads = Warps * warp_size;
  static constexpr int width = Warps * strip_width;
  static constexpr int height = 8 * Run;
  static constexpr bool one_chunk = OneChunk;

  static bool fits_one_chunk(int pattern_width, int pattern_height) {
    return pattern_width - 1 <= (Strips - 1) * strip_width && pattern_height <= chunk_rows;
  }
};

/// Some of a pattern's rows, and some of the strips that they cover from a warp's places.
struct Chunk {
  int left = 0;
  int top = 0;
  int strips = 0;
  int rows = 0;
};

template <class Shape>
struct Stage {
  static constexpr int bytes = Shape::bytes;
  static constexpr int pieces_in_row = Shape::width / strip_width - 1 + Shape::strips;
  static constexpr int scene_pitch = 4 * (pieces_in_row | 1);
  /// Of the words that start in a piece, twelve end in it too.
  static constexpr int words_from_piece = 12;
  static constexpr int pattern_pieces =
      divide_up(Shape::strips * strip_width + words_from_piece, words_from_piece);
  static constexpr int pattern_pitch = pattern_pieces * words_from_piece;
  static constexpr int pattern_margin = strip_width - 1;

  alignas(uint4) unsigned scene[bytes][Shape::height + Shape::chunk_rows][scene_pitch];
  /// Word i of a row starts at column i - pattern_margin of the chunk, so every shift is at hand.
  alignas(uint4) unsigned pattern[bytes][Shape::chunk_rows][pattern_pitch];

  /// (x, y) is the tile's first place.
  __device__ void load_scene(const Samples& samples, int x, int y, const Chunk& chunk) {
    const int needed = pieces_in_row - Shape::strips + chunk.strips;
#pragma unroll 2
    for (int i = threadIdx.x; i < (Shape::height + chunk.rows) * pieces_in_row;
         i += Shape::threads) {
      const int row = static_cast<unsigned>(i) / pieces_in_row;
      const int column = i - row * pieces_in_row;
      if (column < needed) {
        const auto piece = load_piece<bytes>(samples, x + chunk.left + column * piece_size,
                                             replicate(y + chunk.top + row, samples.height));
#pragma unroll
        for (int digit = 0; digit < bytes; ++digit) {
          const auto& words = piece.words[digit];
          reinterpret_cast<uint4*>(scene[digit][row])[column] = {words[0], words[1], words[2],
                                                                 words[3]};
        }
      }
    }
  }

  /// Rows are used in pairs, so an odd number is followed by one of zeros.
  template <int Bytes>
  __device__ void load_pattern(const Samples& samples, const Chunk& chunk) {
    for (int i = threadIdx.x; i < (chunk.rows + chunk.rows % 2) * pattern_pieces;
         i += Shape::threads) {
      const int row = static_cast<unsigned>(i) / pattern_pieces;
      const int first = (i - row * pattern_pieces) * words_from_piece;
      const int x = chunk.left - pattern_margin + first;
      const auto piece = row < chunk.rows && x < samples.width
                             ? load_clipped_piece<Bytes>(samples, x, chunk.top + row)
                             : Piece<Bytes>{};
#pragma unroll
      for (int n = 0; n < 3 * Bytes; ++n) {
        const unsigned low = piece.words[n / 3][n % 3];
        const unsigned high = piece.words[n / 3][n % 3 + 1];
        reinterpret_cast<uint4*>(&pattern[n / 3][row][first])[n % 3] = {
            low, __funnelshift_r(low, high, 8), __funnelshift_r(low, high, 16),
            __funnelshift_r(low, high, 24)};
      }
    }
  }
};

}  // namespace cudavision::correlation
