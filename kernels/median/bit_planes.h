// SPDX-License-Identifier: LGPL-2.1-or-later
// Selection of the median from the bit planes of a tile.
//
// A cell is eight rows of as many columns as a `Word` has bytes. One bit of all its samples makes a
// word: byte c holds column c, with row r in bit r. A quad is 2x2 neighbouring windows, which fit
// in `Across` x `Down` words. It starts anywhere within a cell, and so touches one more cell each
// way. Counting needs no order, so the part in the last cells is not shifted but wraps round, into
// the bits that the first cells do not need. Each window is then a mask of those words.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/core/minmax.h"
#include "kernels/median/methods.h"

namespace cudavision::median {

inline constexpr int cell_rows = 8;
inline constexpr int quad_side = 2;
/// Of the medians that one tile gives.
inline constexpr int tile_side = 64;

/// Bit 0 of each byte.
template <class Word>
inline constexpr Word each_byte = ~Word{0} / 0xFF;

template <class Word>
CUDAVISION_HOST_DEVICE int count_ones(Word word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return __builtin_popcountll(word);
#endif
}

/// `chosen` where `mask` is set, and `rest` elsewhere.
template <class Word>
CUDAVISION_HOST_DEVICE Word blend(Word mask, Word chosen, Word rest) {
  return (chosen & mask) | (rest & ~mask);
}

/// A GPU counts at a quarter of the rate of logic, so carry-save adders turn some threes into twos.
template <class Word, int Count>
CUDAVISION_HOST_DEVICE int count_common(const Word (&a)[Count], const Word (&b)[Count]) {
#ifdef __CUDA_ARCH__
  constexpr int added = 3 * (Count < 8 ? Count / 4 : Count / 3);
#else
  constexpr int added = 0;
#endif
  int ones = 0;
  int twos = 0;
  CUDAVISION_UNROLL
  for (int i = 0; i < Count; ++i) {
    if (i >= added) {
      ones += count_ones(a[i] & b[i]);
    } else if (i % 3 == 2) {
      const Word x = a[i - 2] & b[i - 2];
      const Word y = a[i - 1] & b[i - 1];
      const Word z = a[i] & b[i];
      ones += count_ones(x ^ y ^ z);
      twos += count_ones((x & y) | (z & (x | y)));
    }
  }
  return ones + 2 * twos;
}

/// Turns eight rows of bytes into eight bit planes, by three exchanges of ever smaller blocks.
template <class Word>
CUDAVISION_HOST_DEVICE void transpose_bits(Word (&words)[cell_rows]) {
  CUDAVISION_UNROLL
  for (int distance = 4; distance > 0; distance /= 2) {
    const Word lower = each_byte<Word> * (0xFF / ((1 << distance) + 1));
    CUDAVISION_UNROLL
    for (int i = 0; i < cell_rows; ++i) {
      if ((i & distance) == 0) {
        const Word first = words[i];
        words[i] = blend<Word>(lower, first, words[i + distance] << distance);
        words[i + distance] = blend<Word>(lower, first >> distance, words[i + distance]);
      }
    }
  }
}

/// A view of the bit planes that a tile's windows cover: one for each bit of a sample as stored.
template <class Word, int Across, int Down>
class BitPlanes {
 public:
  static constexpr int cell_columns = sizeof(Word);
  static constexpr int columns = tile_side / cell_columns + Across;
  static constexpr int cells = columns * (tile_side / cell_rows + Down);
  static constexpr int words = Across * Down;
  static constexpr int max_size = min_of(Across * cell_columns, Down* cell_rows) - 1;

  /// Which bits make the windows of a quad. It is the same for quads whole cells apart.
  struct Masks {
    Word first_columns;  ///< Those of the first cells that are in the quad.
    Word first_rows;
    Word columns[quad_side][Across];  ///< Bit 0 of each byte that is in the window.
    Word rows[quad_side][Down];       ///< One byte.

    /// For the quad at (x, y) of the tile, both even.
    CUDAVISION_HOST_DEVICE Masks(int x, int y, int size)
        : first_columns(~Word{0} << x % cell_columns * 8),
          first_rows(each_byte<Word> * (0xFF << y % cell_rows & 0xFF)) {
      CUDAVISION_DEVICE_UNROLL
      for (int window = 0; window < quad_side; ++window) {
        const unsigned across = wrapped(x % cell_columns + window, size, Across * cell_columns);
        const unsigned down = wrapped(y % cell_rows + window, size, Down * cell_rows);
        CUDAVISION_UNROLL
        for (int i = 0; i < Across; ++i) {
          columns[window][i] = bits_to_bytes(across >> i * cell_columns);
        }
        CUDAVISION_UNROLL
        for (int j = 0; j < Down; ++j) {
          rows[window][j] = down >> j * cell_rows & 0xFF;
        }
      }
    }
  };

  /// The tile's first median is that at (left, top). `data` has `cells` words for each plane.
  CUDAVISION_HOST_DEVICE BitPlanes(Word* data, const Route& route, const Parameters& parameters,
                                   int left, int top)
      : data_(data), route_(route), parameters_(parameters), left_(left), top_(top) {}

  CUDAVISION_HOST_DEVICE void fill(int cell) const {
    const Channel& input = route_.input;
    const int x = left_ - parameters_.size / 2 + cell % columns * cell_columns;
    const int y = top_ - parameters_.size / 2 + cell / columns * cell_rows;
    unsigned offsets[cell_columns];
    CUDAVISION_UNROLL
    for (int c = 0; c < cell_columns; ++c) {
      offsets[c] = replicate(x + c, input.width) * input.pixel_stride;
    }
    for (int byte = 0; byte < input.sample.bytes; ++byte) {
      Word planes[cell_rows] = {};
      CUDAVISION_DEVICE_UNROLL
      for (int r = 0; r < cell_rows; ++r) {
        const std::uint8_t* const row = input.row(replicate(y + r, input.height)) + byte;
        CUDAVISION_UNROLL
        for (int c = 0; c < cell_columns; ++c) {
          planes[r] += Word{row[offsets[c]]} << 8 * c;
        }
      }
      transpose_bits(planes);
      Word* const to = data_ + (input.sample.swapped ? 1 - byte : byte) * 8 * cells + cell;
      CUDAVISION_UNROLL
      for (int bit = 0; bit < 8; ++bit) {
        to[bit * cells] = planes[bit];
      }
    }
  }

  /// Writes the quad at (x, y) of the tile, which starts inside the channel.
  CUDAVISION_HOST_DEVICE void write_quad(int x, int y, const Masks& masks) const {
    constexpr int windows = quad_side * quad_side;
    Word candidates[windows][words];
    unsigned above[windows];  // How many candidates lie above the median.
    unsigned medians[windows] = {};
    CUDAVISION_DEVICE_UNROLL
    for (int w = 0; w < windows; ++w) {
      above[w] = parameters_.size * parameters_.size / 2;
      CUDAVISION_UNROLL
      for (int n = 0; n < words; ++n) {
        candidates[w][n] =
            masks.columns[w % quad_side][n % Across] * masks.rows[w / quad_side][n / Across];
      }
    }

    const SampleFormat& sample = route_.input.sample;
    const Word* const lowest =
        data_ + sample.shift * cells + y / cell_rows * columns + x / cell_columns;
#ifdef __CUDA_ARCH__
#pragma unroll(words <= 2 ? 2 : 1)
#endif
    for (int bit = sample.depth - 1; bit >= 0; --bit) {
      Word plane[words];
      gather(lowest + bit * cells, masks, plane);
      CUDAVISION_DEVICE_UNROLL
      for (int w = 0; w < windows; ++w) {
        const int count = count_common(candidates[w], plane);
        const int spare = static_cast<int>(above[w]) - count;
        const int is_set = spare >> 31;  // All ones if the median has this bit.
        above[w] = min_of(above[w], static_cast<unsigned>(spare));
        medians[w] = 2 * medians[w] - is_set;
        CUDAVISION_UNROLL
        for (int n = 0; n < words; ++n) {
          candidates[w][n] &= ~(plane[n] ^ static_cast<Word>(std::int64_t{is_set}));
        }
      }
    }
    store(left_ + x, top_ + y, medians);
  }

 private:
  /// `count` set bits from `first` on, in a ring of `length` bits.
  CUDAVISION_HOST_DEVICE static unsigned wrapped(int first, int count, int length) {
    const std::uint64_t bits = ((std::uint64_t{1} << count) - 1) << first;
    return bits | bits >> length;
  }

  CUDAVISION_HOST_DEVICE static Word bits_to_bytes(unsigned bits) {
    Word bytes = 0;
    CUDAVISION_UNROLL
    for (int c = 0; c < cell_columns; c += 4) {
      bytes |= Word{(bits >> c & 0xF) * 0x00204081 & each_byte<unsigned>} << 8 * c;
    }
    return bytes;
  }

  CUDAVISION_HOST_DEVICE static void gather(const Word* first, const Masks& masks,
                                            Word (&plane)[words]) {
    const auto cell = [&](int i, int j) {
      return j > 0 ? first[j * columns + i]
                   : blend(masks.first_rows, first[i], first[Down * columns + i]);
    };
    CUDAVISION_UNROLL
    for (int n = 0; n < words; ++n) {
      const int i = n % Across;
      const int j = n / Across;
      plane[n] = i > 0 ? cell(i, j) : blend(masks.first_columns, cell(0, j), cell(Across, j));
    }
  }

  CUDAVISION_HOST_DEVICE void store(int x, int y, unsigned (&medians)[4]) const {
    const Channel& input = route_.input;
    const Channel& output = route_.output;
    const bool has_right = x + 1 < input.width;
    const bool has_below = y + 1 < input.height;
    const auto for_each_sample = [&](const Channel& channel, const auto& use) {
      std::uint8_t* const first = channel.at(x, y);
      use(first, medians[0]);
      if (has_right) {
        use(first + channel.pixel_stride, medians[1]);
      }
      if (has_below) {
        use(first + channel.row_stride, medians[2]);
      }
      if (has_right && has_below) {
        use(first + channel.row_stride + channel.pixel_stride, medians[3]);
      }
    };
    if (parameters_.threshold > 0) {
      for_each_sample(input, [&](const std::uint8_t* at, unsigned& median) {
        median = unless_near(median, input.sample.load(at), parameters_.threshold);
      });
    }
    if (output.sample.bytes == 1) {
      for_each_sample(output, [](std::uint8_t* at, unsigned median) { *at = median; });
    } else {
      for_each_sample(output,
                      [&](std::uint8_t* at, unsigned median) { output.sample.store(at, median); });
    }
  }

  Word* data_;
  const Route& route_;
  Parameters parameters_;
  int left_;
  int top_;
};

/// Calls `use` with the type of the smallest BitPlanes that serve `size`.
template <class Word, int Across = cell_rows / sizeof(Word)>
void with_bit_planes(int size, const auto& use) {
  using Planes = BitPlanes<Word, Across, divide_up(Across * sizeof(Word), cell_rows)>;
  if constexpr (Planes::max_size < max_size) {
    if (size > Planes::max_size) {
      return with_bit_planes<Word, Across + 1>(size, use);
    }
  }
  use(std::type_identity<Planes>{});
}

}  // namespace cudavision::median
