// SPDX-License-Identifier: LGPL-2.1-or-later
// What a block keeps in shared memory while it correlates one tile of positions.
#pragma once

#include <climits>
#include <type_traits>

#include "kernels/core/launch.cuh"
#include "kernels/correlation/digits.cuh"

namespace cudavision::correlation {

/// A warp has this many positions side by side, and takes the scene in strips as wide.
inline constexpr int strip_width = 16;

/// How a block divides its work. It takes the pattern in chunks that fit shared memory.
///
///   Bytes     of a sample.
///   SumType   holds the sum of a window's squares.
///   Warps     lie side by side, so the tile is 16 x Warps positions wide.
///   Run       A lane has four runs of this many positions, each down a column, so the tile is
///             8 x Run high. Longer runs share more loads and take more registers. An odd one
///             spreads the lanes over the banks.
///   Strips    of 16 columns in a chunk. The shifts take up 15 of those columns.
///   Rows      of the pattern in a chunk.
///   OneChunk  takes only patterns that fit one, and needs fewer registers.
///
/// So <1, std::uint32_t, 4, 7, 2, 20, true> has a tile of 64 x 56 positions, for patterns of bytes
/// up to 17 x 20.
template <int Bytes, class SumType, int Warps, int Run, int Strips, int Rows, bool OneChunk = false>
struct TileShape {
  static_assert(Rows % 2 == 0);
  using Sum = SumType;
  /// Holds the sum of a window's samples.
  using SmallSum = std::conditional_t<OneChunk, std::uint32_t, Sum>;
  static constexpr int bytes = Bytes;
  static constexpr int run = Run;
  static constexpr int strips = Strips;
  static constexpr int chunk_rows = Rows;
  static constexpr int threads = Warps * warp_size;
  static constexpr int width = Warps * strip_width;
  static constexpr int height = 8 * Run;
  static constexpr bool one_chunk = OneChunk;
  static constexpr int widest_in_one_chunk = (Strips - 1) * strip_width + 1;
  /// Several lanes use each square, so where there is room they are worked out once and kept.
  static constexpr bool stages_squares = OneChunk && Bytes == 1 && Strips <= 3;
  /// Holds a Spread: a variance is at most that of samples half at 0 and half at 255.
  static constexpr std::int64_t largest_sum = std::int64_t{widest_in_one_chunk} * Rows * 255;
  using Integer =
      std::conditional_t<OneChunk && Bytes == 1 && largest_sum * largest_sum / 4 <= INT_MAX, int,
                         std::int64_t>;

  static bool fits_one_chunk(int pattern_width, int pattern_height) {
    return pattern_width <= widest_in_one_chunk && pattern_height <= Rows;
  }
};

/// Some of a pattern's rows, and some of the strips that they cover from a warp's positions.
struct Chunk {
  int left = 0;
  int top = 0;
  int strips = 0;
  int rows = 0;
};

template <class Shape>
struct Stage {
  static constexpr int bytes = Shape::bytes;
  static constexpr int planes = Shape::stages_squares ? 3 * bytes : bytes;
  static constexpr int pieces_in_row = Shape::width / strip_width - 1 + Shape::strips;
  static constexpr int scene_pitch = 4 * (pieces_in_row | 1);
  /// A thread stages the words that start in this many columns of a pattern.
  static constexpr int words_from_piece = 20;
  static constexpr int pattern_pieces =
      divide_up(Shape::strips * strip_width + strip_width - 4, words_from_piece);
  static constexpr int pattern_pitch = pattern_pieces * words_from_piece;
  static constexpr int pattern_margin = strip_width - 1;

  /// A plane for each digit of the samples, and then for each of their squares.
  alignas(uint4) unsigned scene[planes][Shape::height + Shape::chunk_rows][scene_pitch];
  /// Word i of a row starts at column i - pattern_margin of the chunk, so every shift is at hand.
  alignas(uint4) unsigned pattern[bytes][Shape::chunk_rows][pattern_pitch];

  /// (x, y) is the tile's first position.
  __device__ void load_scene(const Samples& samples, int x, int y, const Chunk& chunk) {
    const Rect area{x + chunk.left, y + chunk.top, pieces_in_row * piece_size,
                    Shape::height + chunk.rows};
    if (is_clear_of_the_ends(samples, area)) {
      load_inner_scene(samples.crop(area));
      return;
    }
    const int needed = pieces_in_row - Shape::strips + chunk.strips;
#pragma unroll 2
    for (int i = threadIdx.x; i < area.height * pieces_in_row; i += Shape::threads) {
      const int row = static_cast<unsigned>(i) / pieces_in_row;
      const int column = i - row * pieces_in_row;
      if (column < needed) {
        store(load_piece<bytes>(samples, area.x + column * piece_size,
                                replicate(area.y + row, samples.height)),
              row, column);
      }
    }
  }

  /// Rows are used in pairs, so an odd number is followed by one of zeros. Calls `see(digits)` for
  /// the words of the chunk's own columns.
  template <int Bytes, class See>
  __device__ void load_pattern(const Samples& samples, const Chunk& chunk, const See& see) {
    constexpr int words = words_from_piece / 4;
#pragma unroll 1
    for (int i = threadIdx.x; i < (chunk.rows + chunk.rows % 2) * pattern_pieces;
         i += Shape::threads) {
      const int row = static_cast<unsigned>(i) / pattern_pieces;
      const int first = (i - row * pattern_pieces) * words_from_piece;
      const int x = first - pattern_margin - 1;
      const auto piece = load_clipped_piece<Bytes, words + 1>(
          samples.row(chunk.top + min(row, chunk.rows - 1)), chunk.left + x,
          row < chunk.rows ? samples.width : 0);
#pragma unroll
      for (int n = 0; n < words; ++n) {
        unsigned digits[Bytes];
#pragma unroll
        for (int digit = 0; digit < Bytes; ++digit) {
          const unsigned low = piece.words[digit][n];
          const unsigned high = digits[digit] = piece.words[digit][n + 1];
          reinterpret_cast<uint4*>(&pattern[digit][row][first])[n] = {
              __funnelshift_r(low, high, 8), __funnelshift_r(low, high, 16),
              __funnelshift_r(low, high, 24), high};
        }
        if (Shape::one_chunk ||
            static_cast<unsigned>(x + 4 * (n + 1)) < Shape::strips * strip_width) {
          see(digits);
        }
      }
    }
  }

 private:
  __device__ void store(const Piece<bytes>& piece, int row, int column) {
    const auto store_plane = [&](int plane, const auto& word) {
      reinterpret_cast<uint4*>(scene[plane][row])[column] = {word(0), word(1), word(2), word(3)};
    };
#pragma unroll
    for (int digit = 0; digit < bytes; ++digit) {
      store_plane(digit, [&](int i) { return piece.words[digit][i]; });
    }
#pragma unroll
    for (int plane = bytes; plane < planes; ++plane) {
      store_plane(plane, [&](int i) {
        unsigned squares[2 * bytes];
        square_digits<bytes>(piece.words[0][i], piece.words[bytes - 1][i], squares);
        return squares[plane - bytes];
      });
    }
  }

  /// With no branch between them, a thread's loads wait for memory together.
  __device__ void load_inner_scene(const Samples& area) {
    constexpr int max_pieces =
        divide_up((Shape::height + Shape::chunk_rows) * pieces_in_row, Shape::threads);
    constexpr int together = Shape::one_chunk ? max_pieces : 4 / bytes;
    const unsigned count = area.height * pieces_in_row;
#pragma unroll 1
    for (unsigned first = threadIdx.x; first < count; first += together * Shape::threads) {
      Piece<bytes> pieces[together];
#pragma unroll
      for (int n = 0; n < together; ++n) {
        const unsigned i = min(first + n * Shape::threads, count - 1);
        pieces[n] = load_piece_unchecked<bytes>(area.row(i / pieces_in_row) +
                                                i % pieces_in_row * piece_size * bytes);
      }
#pragma unroll
      for (int n = 0; n < together; ++n) {
        if (const unsigned i = first + n * Shape::threads; i < count) {
          store(pieces[n], i / pieces_in_row, i % pieces_in_row);
        }
      }
    }
  }
};

}  // namespace cudavision::correlation
