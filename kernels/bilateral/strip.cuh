// SPDX-License-Identifier: LGPL-2.1-or-later
// How a warp of sweep.cuh reads, holds and writes the rows of its strip.
#pragma once

#include "kernels/bilateral/weights.cuh"
#include "kernels/core/border.h"
#include "kernels/core/quads.cuh"

namespace cudavision::bilateral {

/// Each lane owns a quad of columns, and pairs them with the `RadiusX` columns to their right.
template <int RadiusX, int RadiusY>
struct StripShape {
  static constexpr int radius_x = RadiusX;
  static constexpr int radius_y = RadiusY;
  static constexpr int span = quad_size + RadiusX;
  static constexpr int rows = RadiusY + 1;

  /// The first lanes lack their neighbours to the left, so they only add to the others' sums.
  static constexpr int halo_lanes = divide_up(RadiusX, quad_size);
  static constexpr int halo_columns = halo_lanes * quad_size;
  static constexpr int lane_columns = warp_size * quad_size;
  static constexpr int output_columns = lane_columns - halo_columns;
  static constexpr int pitch = lane_columns + halo_columns;

  /// In a block: as many as the sums leave registers for.
  static constexpr int warps = span * rows <= 20 ? 16 : span * rows <= 40 ? 12 : 8;

  /// The columns of the span whose sums stay in registers from one row to the next.
  static constexpr int kept_columns = span * rows <= 100 ? span : span - quad_size;
};

/// A lane's part of a row: its quad, then one column of the halo to the right of the last lane.
template <class Sample>
struct LaneRow {
  Sample values[quad_size + 1];
};

/// Reads and writes a strip in global memory. `Packed` is for rows of whole, aligned quads of
/// bytes, each of which is one access.
template <class Weights, class Shape, bool Packed>
class Strip {
 public:
  /// `left` is the first column of the first lane.
  __device__ Strip(const Channel& input, const Channel& output, int left)
      : input_(input), output_(output) {
    const int lane = threadIdx.x % warp_size;
    const int x = left + lane * quad_size;
    output_.data = output.at(x, 0);
    output_columns_ = lane < Shape::halo_lanes ? 0 : output.width - x;
#pragma unroll
    for (int i = 0; i <= quad_size; ++i) {
      const int column =
          i < quad_size ? x + i : left + Shape::lane_columns + lane % Shape::halo_columns;
      offsets_[i] = replicate(column, input.width) * input.pixel_stride;
      byte_selectors_[i] = 0x4440 + offsets_[i] % quad_size;  // That byte, and three zeros.
    }
  }

  /// Starts the loads; `samples` waits for them.
  __device__ LaneRow<unsigned> load(int y) const {
    const std::uint8_t* row = input_.data + row_offset(input_, replicate(y, input_.height));
    LaneRow<unsigned> words{};
    if constexpr (Packed) {
      words.values[0] = __ldg(reinterpret_cast<const unsigned*>(row + (offsets_[0] & ~3U)));
    }
#pragma unroll
    for (int i = Packed ? quad_size : 0; i <= quad_size; ++i) {
      words.values[i] = Weights::load(Weights::format(input_), row + offsets_[i]);
    }
    return words;
  }

  __device__ LaneRow<float> samples(const Weights& weights, const LaneRow<unsigned>& words) const {
    LaneRow<float> samples;
#pragma unroll
    for (int i = 0; i <= quad_size; ++i) {
      const unsigned word = Packed && i < quad_size
                                ? __byte_perm(words.values[0], 0, byte_selectors_[i])
                                : words.values[i];
      samples.values[i] = weights.pair_sample(Weights::format(input_), word);
    }
    return samples;
  }

  /// `wanted` is a predicate, because a branch would keep other work from overlapping this.
  __device__ void store(int y, const Quad& quad, bool wanted) const {
    std::uint8_t* at = output_.data + row_offset(output_, y);
    const int count = wanted ? output_columns_ : 0;
    if constexpr (Packed) {
      const unsigned word = __byte_perm(__byte_perm(quad.values[0], quad.values[1], 0x40),
                                        __byte_perm(quad.values[2], quad.values[3], 0x40), 0x5410);
      if (count > 0) {
        *reinterpret_cast<unsigned*>(at) = word;
      }
    } else {
      const SampleFormat format = Weights::format(output_);
#pragma unroll
      for (int i = 0; i < quad_size; ++i, at += static_cast<unsigned>(output_.pixel_stride)) {
        const unsigned word = format.encode(quad.values[i]);
        if (i < count) {
          format.store_word(at, word);
        }
      }
    }
  }

 private:
  /// One instruction, where `Channel::row` takes four.
  __device__ static std::ptrdiff_t row_offset(const Channel& channel, int y) {
    std::ptrdiff_t offset;
    asm("mul.wide.s32 %0, %1, %2;"
        : "=l"(offset)
        : "r"(y), "r"(static_cast<int>(channel.row_stride)));
    return offset;
  }

  Channel input_;
  Channel output_;
  int output_columns_;
  unsigned offsets_[quad_size + 1];
  unsigned byte_selectors_[quad_size + 1];
};

/// The last rows of a strip, in a warp's own shared memory.
template <class Shape>
class RowRing {
 public:
  static constexpr int floats = Shape::rows * Shape::pitch;

  __device__ explicit RowRing(float* memory) : lane_(threadIdx.x % warp_size) {
#pragma unroll
    for (int age = 0; age < Shape::rows; ++age) {
      rows_[age] = memory + age * Shape::pitch;
    }
  }

  /// Makes every row one older, and the oldest the newest.
  __device__ void rotate() {
    float* const oldest = rows_[Shape::rows - 1];
#pragma unroll
    for (int age = Shape::rows - 1; age > 0; --age) {
      rows_[age] = rows_[age - 1];
    }
    rows_[0] = oldest;
  }

  /// Replaces the oldest row.
  __device__ void push(const LaneRow<float>& row) {
    rotate();
    float* const newest = rows_[0];
    __syncwarp();
    reinterpret_cast<float4*>(newest)[lane_] = {row.values[0], row.values[1], row.values[2],
                                                row.values[3]};
    if (lane_ < Shape::halo_columns) {
      newest[Shape::lane_columns + lane_] = row.values[quad_size];
    }
    __syncwarp();
  }

  /// Reads this lane's span of the row that came `age` rows before the newest.
  __device__ void read(int age, float (&samples)[Shape::span]) const {
    const auto* vectors = reinterpret_cast<const float4*>(rows_[age]) + lane_;
#pragma unroll
    for (int i = 0; i < Shape::span; ++i) {
      const float4 vector = vectors[i / quad_size];
      const float parts[] = {vector.x, vector.y, vector.z, vector.w};
      samples[i] = parts[i % quad_size];
    }
  }

 private:
  int lane_;
  float* rows_[Shape::rows];
};

}  // namespace cudavision::bilateral
