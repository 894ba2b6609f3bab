// SPDX-License-Identifier: LGPL-2.1-or-later
// Writes a mask on the GPU by quads.
#pragma once

#include "kernels/core/copy.h"
#include "kernels/core/mask_writer.h"
#include "kernels/core/quads.cuh"

namespace cudavision {

/// A kernel writes each quad once, and calls `fill_chroma` once in each thread.
template <int Stride>
class QuadWriter {
 public:
  explicit QuadWriter(const MaskWriter& mask)
      : mask_(mask), from_(plane_of(mask.input, 0)), to_(plane_of(mask.output, 0)) {
    const Image& image = mask.output;
    if (Stride == 0 && has_color_words(image)) {
      color_words_ = true;
      off_[0] = (mask.off_words[0] & 0xFF) * 0x01010101;
      change_[0] = ((mask.off_words[0] ^ mask.on_words[0]) & 0xFF) * 0x01010101;
    }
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

  /// Writes the quads from (x, top) down, as far as the picture goes. Byte i of a row's `on` is
  /// 0xFF if pixel x + i is on, or else 0.
  template <int Rows>
  __device__ void write(int x, int top, const unsigned (&on)[Rows]) const {
    const int rows = mask_.output.height() - top;
    if constexpr (Stride == 0) {
      const bool in_words = color_words_ && x + quad_size <= mask_.output.width();
#pragma unroll 1
      for (int c = 0; c < mask_.output.channel_count; ++c) {
#pragma unroll
        for (int row = 0; row < Rows; ++row) {
          if (row < rows && in_words) {
            *reinterpret_cast<unsigned*>(mask_.output.channels[c].row(top + row) + x) =
                off_[0] ^ (change_[0] & on[row]);
          } else if (row < rows) {
            write_samples(c, x, top + row, on[row]);
          }
        }
      }
    } else if (rows >= Rows && x + quad_size <= mask_.output.width()) {
#pragma unroll
      for (int row = 0; row < Rows; ++row) {
        store_quad(to_, x, top + row, words_for(x, top + row, on[row]).at);
      }
    } else {
#pragma unroll
      for (int row = 0; row < Rows; ++row) {
        if (row < rows) {
          store_quad_part(to_, x, top + row, words_for(x, top + row, on[row]).at);
        }
      }
    }
  }

  /// Shares the planes of chroma out among a grid of one-dimensional blocks.
  __device__ void fill_chroma() const {
    constexpr int piece = sizeof(uint4);
    for (int p = 0; p < chroma_count_; ++p) {
      const Plane& plane = chroma_[p];
      for (int y = blockIdx.y * gridDim.x + blockIdx.x; y < plane.rows;
           y += gridDim.x * gridDim.y) {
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

  struct Words {
    unsigned at[word_count];
  };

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

  [[nodiscard]] __device__ Words words_for(int x, int y, unsigned on) const {
    Words words;
#pragma unroll
    for (int i = 0; i < Stride; ++i) {
      const int byte = 4 * i;
      const int pixel_of_each_byte = byte / Stride | (byte + 1) / Stride << 4 |
                                     (byte + 2) / Stride << 8 | (byte + 3) / Stride << 12;
      words.at[i] = off_[i] ^ (change_[i] & __byte_perm(on, 0, pixel_of_each_byte));
      if constexpr (Stride == 4) {
        words.at[i] |= load_quad_word<Stride>(from_, x, y, i) & alpha_bits_;
      }
    }
    return words;
  }

  /// A subsampled sample is written with the top left pixel of its block.
  __device__ void write_samples(int c, int x, int y, unsigned on) const {
    const Channel& channel = mask_.output.channels[c];
    // Native formats subsample by two at most.
    const int shift_x = channel.subsampling_x - 1;
    const int shift_y = channel.subsampling_y - 1;
    if ((y & shift_y) != 0) {
      return;
    }
    const int count = min(quad_size >> shift_x, channel.width - (x >> shift_x));
    std::uint8_t* const first = channel.at(x >> shift_x, y >> shift_y);
    unsigned words[quad_size];
#pragma unroll
    for (int i = 0; i < quad_size; ++i) {
      words[i] = (on >> 8 * i & 1) != 0 ? mask_.on_words[c] : mask_.off_words[c];
    }
    if (channel.role == Role::alpha) {
#pragma unroll
      for (int i = 0; i < quad_size; ++i) {
        words[i] = channel.sample.load_word(mask_.input.channels[c].at(x + min(i, count - 1), y));
      }
    }
#pragma unroll
    for (int i = 0; i < quad_size; ++i) {
      if (i < count) {
        channel.sample.store_word(first + i * channel.pixel_stride, words[i]);
      }
    }
  }

  MaskWriter mask_;
  Plane from_;
  Plane to_;
  unsigned off_[word_count] = {};
  unsigned change_[word_count] = {};
  unsigned alpha_bits_ = 0;
  bool color_words_ = false;
  Plane chroma_[2];
  int chroma_count_ = 0;
  unsigned neutral_ = 0;
};

/// Calls `launch_kernels(reader, writer)` with the pair that suits the mask's layout.
template <class Launch>
void write_by_quads(const Gpu& gpu, const MaskWriter& mask, const Launch& launch_kernels) {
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
