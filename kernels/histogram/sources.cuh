// SPDX-License-Identifier: LGPL-2.1-or-later
// The ways in which the counting kernel reads a picture. A source loads pieces of `pixels` pixels,
// `in_flight` at a time. They start only at certain columns, and what lies beside them is read
// sample by sample.
#pragma once

#include <numeric>

#include "kernels/core/dispatch.h"
#include "kernels/core/launch.cuh"
#include "kernels/core/quads.cuh"
#include "kernels/imgproc/region_quads.cuh"

namespace cudavision::histogram {

/// A block's counters in shared memory, as one thread uses them.
struct SharedCounters {
  unsigned* counters;
  unsigned first_bin;
  unsigned bins;
  unsigned copies;  ///< Of each bin, side by side.
  unsigned own_copy;

  __device__ void add(unsigned value) const {
    if (const unsigned bin = value - first_bin; bin < bins) {
      atomicAdd(counters + bin * copies + own_copy, 1);
    }
  }

  /// Only for 256 bins with a copy for each lane. A dot product picks a byte and finds its counter
  /// in one instruction.
  __device__ void add_bytes(unsigned word) const {
    constexpr unsigned counter_bytes = sizeof *counters;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const unsigned offset =
          __dp4a(word, (warp_size * counter_bytes) << (8 * i), own_copy * counter_bytes);
      atomicAdd(reinterpret_cast<unsigned*>(reinterpret_cast<char*>(counters) + offset), 1);
    }
  }
};

/// A plane of nothing but intensities, in aligned pieces of 16 bytes.
template <int Bytes>
class PlaneSource {
 public:
  using Piece = uint4;
  static constexpr int pixels = sizeof(Piece) / Bytes;
  static constexpr int in_flight = 5;
  static constexpr bool has_plain_bytes = Bytes == 1;

  explicit PlaneSource(const Image& image)
      : plane_(plane_of(image, 0)),
        sample_(image.channels[0].sample),
        row_period_(sizeof(Piece) / std::gcd(plane_.row_stride, int{sizeof(Piece)})) {}

  /// The first column from `x` on at which a piece starts. The row need not exist.
  [[nodiscard]] __device__ int next_start(int x, int y) const {
    const unsigned address = reinterpret_cast<std::uintptr_t>(plane_.data) +
                             static_cast<unsigned>(y) * plane_.row_stride + x * Bytes;
    return x + static_cast<int>(-address % sizeof(Piece) / Bytes);
  }

  /// After how many rows the pieces start in the same columns again.
  [[nodiscard]] __host__ __device__ int row_period() const { return row_period_; }

  [[nodiscard]] __device__ Piece load(int x, int y) const {
    return __ldg(reinterpret_cast<const Piece*>(at(x, y)));
  }

  [[nodiscard]] __device__ unsigned sample(int x, int y) const { return sample_.load(at(x, y)); }

  __device__ void add(const Piece& piece, const SharedCounters& shared) const {
    const unsigned words[] = {piece.x, piece.y, piece.z, piece.w};
#pragma unroll
    for (const unsigned word : words) {
      if constexpr (has_plain_bytes) {
        shared.add_bytes(word);
      } else {
        shared.add(sample_.decode(word & 0xFFFF));
        shared.add(sample_.decode(word >> 16));
      }
    }
  }

 private:
  [[nodiscard]] __device__ const std::uint8_t* at(int x, int y) const {
    return plane_.row(y) + x * Bytes;
  }

  Plane plane_;
  SampleFormat sample_;
  int row_period_;
};

/// Any other layout.
template <int Stride>
class QuadSource {
 public:
  using Piece = Quad;
  static constexpr int pixels = quad_size;
  static constexpr int in_flight = 4;
  static constexpr bool has_plain_bytes = false;

  explicit QuadSource(const Image& image) : reader_(image), image_(image) {}

  [[nodiscard]] __device__ int next_start(int x, int /*y*/) const {
    return x + (-x & (pixels - 1));
  }
  [[nodiscard]] __host__ __device__ int row_period() const { return 1; }
  [[nodiscard]] __device__ Piece load(int x, int y) const { return reader_.read(x, y); }
  [[nodiscard]] __device__ unsigned sample(int x, int y) const { return image_.intensity(x, y); }

  __device__ void add(const Piece& piece, const SharedCounters& shared) const {
#pragma unroll
    for (const unsigned value : piece.values) {
      shared.add(value);
    }
  }

 private:
  QuadReader<Stride> reader_;
  Image image_;
};

/// Any layout, within a region's mask.
template <int Stride>
class MaskedSource : public QuadSource<Stride> {
 public:
  struct Piece {
    Quad quad;
    unsigned inside;
  };

  MaskedSource(const Image& image, const std::uint8_t* inside)
      : QuadSource<Stride>(image), inside_(inside), width_(image.width()) {}

  [[nodiscard]] __device__ Piece load(int x, int y) const {
    return {QuadSource<Stride>::load(x, y), imgproc::load_mask_quad(inside_, y * width_ + x)};
  }

  [[nodiscard]] __device__ unsigned sample(int x, int y) const {
    return inside_[y * width_ + x] != 0 ? QuadSource<Stride>::sample(x, y) : in_no_bin;
  }

  __device__ void add(const Piece& piece, const SharedCounters& shared) const {
#pragma unroll
    for (int i = 0; i < quad_size; ++i) {
      shared.add((piece.inside & 1U << 8 * i) != 0 ? piece.quad.values[i] : in_no_bin);
    }
  }

 private:
  static constexpr unsigned in_no_bin = ~0U;

  const std::uint8_t* inside_;
  int width_;
};

/// Calls `use` with the source that suits the picture. `inside` is as in Tiling.
template <class Use>
void with_source(const Image& image, const std::uint8_t* inside, const Use& use) {
  const Channel& first = image.channels[0];
  const bool has_own_plane = !image.is_rgb() && !is_interleaved(first);
  // A channel that was taken out of its plane does not say where the plane's words lie.
  const int stride = has_own_plane || image.channel_count > 1 ? quad_stride(image) : 0;
  if (inside != nullptr) {
    return with_quad_stride(
        stride, [&](auto constant) { use(MaskedSource<constant.value>(image, inside)); });
  }
  if (has_own_plane) {
    return with_sample_type(first.sample.bytes,
                            [&](auto sample) { use(PlaneSource<sizeof sample>(image)); });
  }
  switch (stride) {
    case 2:
      return use(QuadSource<2>(image));
    case 3:
      return use(QuadSource<3>(image));
    case 4:
      return use(QuadSource<4>(image));
    default:
      return use(QuadSource<0>(image));
  }
}

}  // namespace cudavision::histogram
