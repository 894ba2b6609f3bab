// SPDX-License-Identifier: LGPL-2.1-or-later
// Writes a mask on the GPU by quads.
#pragma once

#include "kernels/core/copy.h"
#include "kernels/core/mask.h"
#include "kernels/core/quads.cuh"

namespace cudavision {

/// A kernel writes each quad once, and calls `fill_chroma` once in each thread.
template <int Stride>
class QuadWriter {
 public:
  explicit QuadWriter(const Mask& mask)
      : mask_(mask), from_(plane_of(mask.input, 0)), to_(plane_of(mask.output, 0)) {
    const Image& image = mask.output;
    for (int c = 0; c < image.channel_count && Stride > 0; ++c) {
      const Channel& channel = image.channels[c];
      if (c == 0 || is_interleaved(image.channels[0])) {
        add_to_pattern(c);
      } else if (channel.role == Role::chroma && leads_plane(image, c)) {
        chroma_[chroma_count_++] = plane_of(image, c);
        neutral_ = channel.sample.bytes == 1 ? (mask.off_words[c] & 0xFF) * 0x01010101
                                             : (mask.off_words[c] & 0xFFFF) * 0x00010001;
      }
    }
  }

  /// Writes the quads from (x, top) down, as far as the picture goes. Byte i of a row's `on` is 0xFF
  /// if pixel x + i is on, or else 0.
  template <int Rows>
  __device__ void write(int x, int top, const unsigned (&on)[Rows]) const {
    const int columns = min(quad_size, mask_.output.width() - x);
    const int rows = min(Rows, mask_.output.height() - top);
    if (Stride > 0 && columns == quad_size) {
#pragma unroll
      for (int row = 0; row < Rows; ++row) {
        if (row < rows) {
          write_words(x, top + row, on[row]);
        }
      }
      return;
    }
    // In one word, since a loop that indexed `on` would move it out of registers.
    static_assert(Rows <= 8);
    unsigned bits = 0;
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      bits |= on[row] & 0x01010101U << row;
    }
#pragma unroll 1
    for (int row = 0; row < rows; ++row) {
#pragma unroll 1
      for (int i = 0; i < columns; ++i) {
        mask_.write_pixel(x + i, top + row, (bits >> (8 * i + row) & 1) != 0);
      }
    }
  }

  /// Shares the planes of chroma out among a grid of one-dimensional blocks.
  __device__ void fill_chroma() const {
    constexpr int piece = sizeof(uint4);
    for (int p = 0; p < chroma_count_; ++p) {
      const Plane& plane = chroma_[p];
      for (int y = blockIdx.y * gridDim.x + blockIdx.x; y < plane.rows; y += gridDim.x * gridDim.y) {
        std::uint8_t* const row = plane.row(y);
        const int head = min(plane.row_bytes, int(-reinterpret_cast<std::uintptr_t>(row) % piece));
        const int pieces = (plane.row_bytes - head) / piece;
        for (int i = threadIdx.x; i < pieces; i += blockDim.x) {
          reinterpret_cast<uint4*>(row + head)[i] = {neutral_, neutral_, neutral_, neutral_};
        }
        // The bytes before and after the aligned pieces.
        const int loose = int(threadIdx.x) + (int(threadIdx.x) < head ? 0 : pieces * piece);
        if (loose < plane.row_bytes) {
          row[loose] = neutral_ >> (loose % 2 * 8);
        }
      }
    }
  }

 private:
  static constexpr int word_count = Stride > 0 ? Stride : 1;

  void add_to_pattern(int c) {
    const Channel& channel = mask_.output.channels[c];
    const unsigned sample_bits = channel.sample.bytes == 1 ? 0xFF : 0xFFFF;
    for (auto byte = channel.data - to_.data; byte < quad_size * Stride;
         byte += channel.pixel_stride) {
      const auto shift = byte % 4 * 8;
      if (channel.role == Role::alpha) {
        alpha_bits_ |= sample_bits << shift;
      } else {
        off_[byte / 4] |= (mask_.off_words[c] & sample_bits) << shift;
        change_[byte / 4] |= ((mask_.off_words[c] ^ mask_.on_words[c]) & sample_bits) << shift;
      }
    }
  }

  __device__ void write_words(int x, int y, unsigned on) const {
    unsigned words[word_count];
#pragma unroll
    for (int i = 0; i < word_count; ++i) {
      const int byte = 4 * i;
      const int pixel_of_each_byte = byte / word_count | (byte + 1) / word_count << 4 |
                                     (byte + 2) / word_count << 8 | (byte + 3) / word_count << 12;
      words[i] = off_[i] ^ (change_[i] & __byte_perm(on, 0, pixel_of_each_byte));
      if constexpr (Stride == 4) {
        words[i] |= load_quad_word<Stride>(from_, x, y, i) & alpha_bits_;
      }
    }
    auto* const target = reinterpret_cast<unsigned*>(to_.row(y) + x * Stride);
    if constexpr (Stride == 2 || Stride == 4) {
      if (to_.is_aligned(sizeof words)) {
        if constexpr (Stride == 2) {
          __stwb(reinterpret_cast<uint2*>(target), uint2{words[0], words[1]});
        } else {
          __stwb(reinterpret_cast<uint4*>(target), uint4{words[0], words[1], words[2], words[3]});
        }
        return;
      }
    }
#pragma unroll
    for (int i = 0; i < word_count; ++i) {
      target[i] = words[i];
    }
  }

  Mask mask_;
  Plane from_;
  Plane to_;
  unsigned off_[word_count] = {};
  unsigned change_[word_count] = {};
  unsigned alpha_bits_ = 0;
  Plane chroma_[2];
  int chroma_count_ = 0;
  unsigned neutral_ = 0;
};

/// Calls `launch_kernels(reader, writer)` with the pair that suits the mask's layout.
template <class Launch>
void write_by_quads(const Gpu& gpu, const Mask& mask, const Launch& launch_kernels) {
  const int stride = std::min(quad_stride(mask.input), quad_stride(mask.output));
  with_quad_stride(stride, [&](auto constant) {
    launch_kernels(QuadReader<constant.value>(mask.input), QuadWriter<constant.value>(mask));
  });
  // Words carry only the alpha that is interleaved with them.
  const int last = mask.input.channel_count - 1;
  const Channel& alpha = mask.input.channels[last];
  if (stride > 0 && alpha.role == Role::alpha && !is_interleaved(alpha)) {
    copy_channel(gpu, alpha, mask.output.channels[last]);
  }
}

}  // namespace cudavision
