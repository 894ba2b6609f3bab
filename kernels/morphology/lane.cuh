// SPDX-License-Identifier: LGPL-2.1-or-later
// How a thread reads and writes its share of the rows in global memory.
#pragma once

#include "kernels/morphology/row.cuh"

namespace cudavision::morphology {

/// Writes no more than the first `bytes` of a word.
__device__ inline void store_word(std::uint8_t* to, unsigned word, int bytes) {
  if (bytes >= word_bytes) {
    *reinterpret_cast<unsigned*>(to) = word;
    return;
  }
#pragma unroll
  for (int byte = 0; byte < word_bytes - 1; ++byte) {
    if (byte < bytes) {
      to[byte] = word >> (8 * byte);
    }
  }
}

/// Writes `Count` words in the widest pieces that fit, starting `Phase` words into a vector.
template <int Phase, int Count>
__device__ void store_pieces(unsigned* to, const unsigned* words) {
  constexpr int width = Phase == 0 && Count >= 4 ? 4 : Phase % 2 == 0 && Count >= 2 ? 2 : 1;
  // Plain assignments would be split into words, to share them among the phases.
  if constexpr (width == 4) {
    __stwb(reinterpret_cast<uint4*>(to), uint4{words[0], words[1], words[2], words[3]});
  } else if constexpr (width == 2) {
    __stwb(reinterpret_cast<uint2*>(to), uint2{words[0], words[1]});
  } else {
    __stwb(to, words[0]);
  }
  if constexpr (Count > width) {
    store_pieces<(Phase + width) % 4, Count - width>(to + width, words + width);
  }
}

/// `Vectors` vectors of every row of a plane. Nothing outside it is written.
template <int Vectors>
class Lane {
 public:
  using Share = Packed<Vectors>;

  /// `bytes` are left in each row from `first` on. That may be negative.
  __device__ Lane(std::uint8_t* first, int row_stride, int bytes, int height, bool whole_vectors)
      : first_(first),
        row_stride_(row_stride),
        bytes_(bytes),
        height_(height),
        whole_vectors_(whole_vectors) {}

  /// In the block's plane, from `x` on, which counts in steps of `Vectors` bytes.
  __device__ Lane(const Planes& planes, int x)
      : Lane(planes.row(blockIdx.z, 0) + x * Vectors, planes.row_stride,
             x < 0 ? 0 : planes.row_bytes() - x * Vectors, planes.height, planes.whole_vectors) {}

  /// Word by word. A row outside the plane repeats the nearest, and samples beside it mean nothing.
  [[nodiscard]] __device__ Share load(int y) const {
    const unsigned* const from = at<unsigned>(nearest_row(y));
    Share share;
#pragma unroll
    for (int w = 0; w < Share::size; ++w) {
      if (w * word_bytes < bytes_) {
        share.words[w] = from[w];
      }
    }
    return share;
  }

  /// The same for several rows, by vectors where it can.
  template <int Count>
  __device__ void load(int top, Share (&rows)[Count]) const {
    if (whole_vectors_) [[likely]] {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        rows[i].load(at<uint4>(nearest_row(top + i)), vectors());
      }
    } else {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        rows[i] = load(top + i);
      }
    }
  }

  /// `top` is not negative. Spoils `rows`.
  template <int Count>
  __device__ void store(int top, Share (&rows)[Count]) const {
    if (whole_vectors_) [[likely]] {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        rows[i].store(at<uint4>(top + i), top + i < height_ ? vectors() : 0);
      }
      return;
    }
    // Unrolled, this would take registers from the case above, so the rows move up instead.
    const int end = bytes_ > 0 ? min(top + Count, height_) : 0;
#pragma unroll 1
    for (int y = top; y < end; ++y) {
      if (bytes_ >= Vectors * vector_bytes) {
        store_all(y, rows[0]);
      } else {
        store_start(y, rows[0]);
      }
#pragma unroll
      for (int i = 1; i < Count; ++i) {
        rows[i - 1] = rows[i];
      }
    }
  }

 private:
  template <class Piece>
  [[nodiscard]] __device__ Piece* at(int y) const {
    return reinterpret_cast<Piece*>(first_ + std::ptrdiff_t{y} * row_stride_);
  }

  [[nodiscard]] __device__ int nearest_row(int y) const { return __vimin_s32_relu(y, height_ - 1); }

  /// How many are left in a row. Not positive outside it.
  [[nodiscard]] __device__ int vectors() const { return divide_up(bytes_, vector_bytes); }

  __device__ void store_all(int y, const Share& share) const {
    unsigned* const to = at<unsigned>(y);
    const unsigned phase = reinterpret_cast<std::uintptr_t>(to) % vector_bytes / word_bytes;
    if (phase == 0) {
      store_pieces<0, Share::size>(to, share.words);
    } else if (phase == 2) {
      store_pieces<2, Share::size>(to, share.words);
    } else if (Vectors == 1 || phase == 1) {
      store_pieces<1, Share::size>(to, share.words);
    } else {
      store_pieces<3, Share::size>(to, share.words);
    }
  }

  /// For the lane in which the row ends.
  __device__ void store_start(int y, const Share& share) const {
    const int whole = bytes_ / word_bytes;
    unsigned last = share.words[0];
#pragma unroll
    for (int w = 0; w + 1 < Share::size; ++w) {
      if (w < whole) {
        at<unsigned>(y)[w] = share.words[w];
        last = share.words[w + 1];
      }
    }
    store_word(at<std::uint8_t>(y) + whole * word_bytes, last, bytes_ % word_bytes);
  }

  std::uint8_t* first_;
  int row_stride_;
  int bytes_;
  int height_;
  bool whole_vectors_;
};

}  // namespace cudavision::morphology
