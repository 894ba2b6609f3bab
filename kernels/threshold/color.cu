// SPDX-License-Identifier: LGPL-2.1-or-later
// Reads colours by quads, for the colour test on the GPU.
#include "kernels/threshold/color.h"
#include "kernels/threshold/compare.cuh"

namespace cudavision::threshold {
namespace {

/// The `Count` samples that cover the quad at (x, y). Those past the picture's right edge mean
/// nothing. Native formats subsample by two at most.
template <int Stride, int Count>
__device__ Quad read_samples(const Channel& channel, unsigned x, int y) {
  const std::uint8_t* const row = channel.row(y >> (channel.subsampling_y - 1));
  const auto read = [&](const SampleFormat& sample) {
    Quad quad{};
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const unsigned column = min(x / (quad_size / Count) + i, channel.width - 1);
      const unsigned offset = column * channel.pixel_stride;
      quad.values[i] = sample.load(row + offset);
    }
    return quad;
  };
  // Pixels of one byte or of four have samples of one.
  const SampleFormat& sample = channel.sample;
  return Stride == 1 || Stride == 4 || sample.bytes == 1
             ? read({})
             : read({2, sample.depth, sample.shift, sample.swapped});
}

template <int Stride>
struct InColor {
  /// As many as share a sample of chroma.
  static constexpr int rows = 2;
  static constexpr bool takes_regions = true;

  InColor(const QuadReader<Stride>& intensities, const Image& picture, const ColorTest& color)
      : reader(intensities), image(picture), plane(plane_of(picture, 0)), test(color) {
    for (int c = 0; c < 3 && Stride > 2 && image.is_rgb(); ++c) {
      first_bytes[c] = static_cast<int>(image.channels[c].data - plane.data);
    }
  }

  __device__ void operator()(int x, int top, unsigned (&on)[rows]) const {
    const int ys[rows] = {top, min(top + 1, image.height() - 1)};
    // No RGB has pixels of one or two bytes, and no YUV has pixels of three.
    if (Stride == 3 || ((Stride == 0 || Stride == 4) && image.is_rgb())) {
#pragma unroll
      for (int row = 0; row < rows; ++row) {
        on[row] = test_rgb(x, ys[row]);
      }
      return;
    }
    const Quad lumas[rows] = {reader.read(x, ys[0]), reader.read(x, ys[1])};
    Rgb tints[quad_size];
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      if (image.channel_count >= 3 && (row == 0 || image.channels[1].subsampling_y == 1)) {
        if (image.channels[1].subsampling_x == 2) {
          read_tints<quad_size / 2>(x, ys[row], tints);
        } else {
          read_tints<quad_size>(x, ys[row], tints);
        }
      }
      on[row] = 0;
#pragma unroll
      for (int i = 0; i < quad_size; ++i) {
        on[row] |= test.passes_yuv(lumas[row].values[i], tints[i]) ? 0xFFU << 8 * i : 0;
      }
    }
  }

  template <int Count>
  __device__ void read_tints(int x, int y, Rgb (&tints)[quad_size]) const {
    const Quad u = read_samples<Stride, Count>(image.channels[1], x, y);
    const Quad v = read_samples<Stride, Count>(image.channels[2], x, y);
#pragma unroll
    for (int i = 0; i < quad_size; ++i) {
      const int sample = i * Count / quad_size;
      tints[i] = test.tint_of(u.values[sample], v.values[sample]);
    }
  }

  [[nodiscard]] __device__ unsigned test_rgb(int x, int y) const {
    Quad parts[3];
    if constexpr (Stride > 2) {
      unsigned words[Stride + 1] = {};
#pragma unroll
      for (int i = 0; i < Stride; ++i) {
        words[i] = load_quad_word<Stride>(plane, x, y, i);
      }
#pragma unroll
      for (int i = 0; i < quad_size; ++i) {
        const int byte = i * Stride;
        const unsigned pixel = __funnelshift_r(words[byte / 4], words[byte / 4 + 1], byte % 4 * 8);
#pragma unroll
        for (int c = 0; c < 3; ++c) {
          parts[c].values[i] = pixel >> 8 * first_bytes[c] & 0xFF;
        }
      }
    } else {
#pragma unroll
      for (int c = 0; c < 3; ++c) {
        parts[c] = read_samples<Stride, quad_size>(image.channels[c], x, y);
      }
    }
    unsigned on = 0;
#pragma unroll
    for (int i = 0; i < quad_size; ++i) {
      const bool passes =
          test.passes_rgb(parts[0].values[i], parts[1].values[i], parts[2].values[i]);
      on |= passes ? 0xFFU << 8 * i : 0;
    }
    return on;
  }

  QuadReader<Stride> reader;
  Image image;
  Plane plane;
  ColorTest test;
  int first_bytes[3] = {};  ///< Of red, green and blue, in an interleaved pixel.
};

}  // namespace

void mask_in_color(const Gpu& gpu, const Mask& mask, const ColorTest& test) {
  launch_compare<InColor>(gpu, mask, mask.writer.input, test);
}

}  // namespace cudavision::threshold
