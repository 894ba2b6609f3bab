// SPDX-License-Identifier: LGPL-2.1-or-later
// Reads and writes on the GPU by quads: four pixels of a row, from a column divisible by four.
// A quad of pixels of `Stride` bytes is `Stride` whole words. A `Stride` of 0 serves any layout,
// sample by sample.
#pragma once

#include <type_traits>

#include "kernels/core/plane.h"

namespace cudavision {

inline constexpr int quad_size = 4;

struct Quad {
  unsigned values[quad_size];
};

/// The `Stride` that suits a picture.
inline int quad_stride(const Image& image) {
  const Channel& first = image.channels[0];
  const bool in_one_plane = !image.is_rgb() || is_interleaved(first);
  return in_one_plane && first.pixel_stride <= 4 && plane_of(image, 0).is_aligned(4)
             ? first.pixel_stride
             : 0;
}

/// Whether a quad is one word in each of three planes, as in GBR.
inline bool has_color_words(const Image& image) {
  const auto has_words = [&](int c) {
    return image.channels[c].pixel_stride == 1 && plane_of(image, c).is_aligned(4);
  };
  return image.is_rgb() && image.channel_count == 3 && has_words(0) && has_words(1) && has_words(2);
}

/// Calls `use` with the stride as a std::integral_constant.
template <int Stride = 4, class Use>
void with_quad_stride(int stride, const Use& use) {
  if constexpr (Stride > 0) {
    if (stride != Stride) {
      return with_quad_stride<Stride - 1>(stride, use);
    }
  }
  use(std::integral_constant<int, Stride>{});
}

/// Word `index` of the quad at (x, y). Past the row's end it is the row's last word.
template <int Stride>
__device__ unsigned load_quad_word(const Plane& plane, int x, int y, int index) {
  const int offset = x * Stride + 4 * index;
  const int inside = index == 0 ? offset : min(offset, (plane.row_bytes - 1) & ~3);
  return __ldg(reinterpret_cast<const unsigned*>(plane.row(y) + inside));
}

template <int Stride>
__device__ void store_quad(const Plane& plane, int x, int y, const unsigned (&words)[Stride]) {
  auto* const target = reinterpret_cast<unsigned*>(plane.row(y) + x * Stride);
  if constexpr (Stride == 2 || Stride == 4) {
    if (plane.is_aligned(sizeof words)) {
      // A plain store would be split into words again, to share code with the loop below.
      if constexpr (Stride == 2) {
        __stwb(reinterpret_cast<uint2*>(target), uint2{words[0], words[1]});
      } else {
        __stwb(reinterpret_cast<uint4*>(target), uint4{words[0], words[1], words[2], words[3]});
      }
      return;
    }
  }
#pragma unroll
  for (int i = 0; i < Stride; ++i) {
    target[i] = words[i];
  }
}

/// The same for a quad that may reach past the row's end.
template <int Stride>
__device__ void store_quad_part(const Plane& plane, int x, int y, const unsigned (&words)[Stride]) {
  std::uint8_t* const target = plane.row(y) + x * Stride;
#pragma unroll
  for (int byte = 0; byte < quad_size * Stride; ++byte) {
    if (x * Stride + byte < plane.row_bytes) {
      target[byte] = words[byte / 4] >> (byte % 4 * 8);
    }
  }
}

template <int Stride>
class QuadReader {
 public:
  explicit QuadReader(const Image& image)
      : image_(image), plane_(plane_of(image, 0)), sample_(image.channels[0].sample) {
    const auto first_byte = [&](int c) { return image.channels[c].data - plane_.data; };
    if constexpr (Stride == 0) {
      color_words_ = has_color_words(image);
    } else if constexpr (Stride == 2) {
      sample_.shift += 8 * static_cast<int>(first_byte(0));  // For UYVY.
    } else if constexpr (Stride > 2) {
      const unsigned shares[] = {image.is_rgb() ? 299U : 1000U, 587, 114};
      for (int c = 0; c < (image.is_rgb() ? 3 : 1); ++c) {
        byte_shares_[first_byte(c) / 2] |= shares[c] << (first_byte(c) % 2 * 16);
      }
    }
  }

  [[nodiscard]] __host__ __device__ int width() const { return image_.width(); }
  [[nodiscard]] __host__ __device__ int height() const { return image_.height(); }

  /// (x, y) lies in the picture. Values past its right edge mean nothing.
  [[nodiscard]] __device__ Quad read(int x, int y) const {
    Quad quad;
    if constexpr (Stride == 0) {
      if (color_words_) {
        return read_color_words(x, y);
      }
#pragma unroll
      for (int i = 0; i < quad_size; ++i) {
        quad.values[i] = image_.intensity(min(x + i, width() - 1), y);
      }
    } else {
      unsigned words[Stride + 1] = {};
#pragma unroll
      for (int i = 0; i < Stride; ++i) {
        words[i] = load_quad_word<Stride>(plane_, x, y, i);
      }
#pragma unroll
      for (int i = 0; i < quad_size; ++i) {
        const int byte = i * Stride;
        quad.values[i] = intensity(
            Stride == 3 ? __funnelshift_r(words[byte / 4], words[byte / 4 + 1], byte % 4 * 8)
                        : words[byte / 4] >> (byte % 4 * 8));
      }
    }
    return quad;
  }

  /// Byte i is 0xFF if pixel x + i is brighter than `level`, which a sample can hold, or else 0.
  [[nodiscard]] __device__ unsigned above(int x, int y, unsigned level) const {
    if constexpr (Stride == 1) {
      return __vcmpgtu4(load_quad_word<Stride>(plane_, x, y, 0), level * 0x01010101);
    } else {
      const Quad quad = read(x, y);
      unsigned on = 0;
#pragma unroll
      for (int i = 0; i < quad_size; ++i) {
        on |= quad.values[i] > level ? 0xFFU << 8 * i : 0;
      }
      return on;
    }
  }

 private:
  [[nodiscard]] __device__ Quad read_color_words(int x, int y) const {
    const auto word = [&](int c) {
      return __ldg(reinterpret_cast<const unsigned*>(image_.channels[c].row(y) + x));
    };
    const unsigned red = word(0);
    const unsigned green = word(1);
    const unsigned blue = word(2);
    Quad quad;
#pragma unroll
    for (int i = 0; i < quad_size; ++i) {
      const auto byte = [&](unsigned bytes) { return bytes >> 8 * i & 0xFF; };
      quad.values[i] = intensity_of(byte(red), byte(green), byte(blue));
    }
    return quad;
  }

  /// Of the pixel that starts at the lowest byte.
  [[nodiscard]] __device__ unsigned intensity(unsigned bytes) const {
    if constexpr (Stride == 1) {
      return bytes & 0xFF;
    } else if constexpr (Stride == 2) {
      return sample_.decode(bytes & 0xFFFF);
    } else {
      return __dp2a_hi(byte_shares_[1], bytes, __dp2a_lo(byte_shares_[0], bytes, 500U)) / 1000;
    }
  }

  Image image_;
  Plane plane_;
  SampleFormat sample_;
  bool color_words_ = false;
  unsigned byte_shares_[2] = {};  ///< Thousandths, in 16 bits for each byte of a pixel.
};

}  // namespace cudavision
