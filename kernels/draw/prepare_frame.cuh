// SPDX-License-Identifier: LGPL-2.1-or-later
// The first kernel of a frame. Its jobs are independent, and share a launch so that the copy of the
// picture hides the wait for what comes from the host's memory.
#pragma once

#include "kernels/core/launch.cuh"
#include "kernels/core/plane.h"
#include "kernels/draw/tiles.h"

namespace cudavision::draw {

inline constexpr int prepare_block_size = 256;

/// A thread for each bit of the masks, and a ballot for each half of a word.
struct Binning {
  [[nodiscard]] __host__ __device__ int blocks() const {
    return divide_up(masks.word_count, prepare_block_size / TileMasks::word_bits);
  }

  __device__ void run(int block) const {
    const int index = block * prepare_block_size + threadIdx.x;
    if (index >= masks.word_count * TileMasks::word_bits) {
      return;
    }
    Bounds tiles(0, 0, -1, -1);
    if (index < count) {
      const Primitive primitive = primitives[index];
      fields[index] = DistanceField(primitive);
      tiles = Bounds(primitive, {0, 0, size.width, size.height}).in_tiles();
    }
    write_masks(0, masks.columns, tiles.left, tiles.right, index / warp_size);
    write_masks(masks.columns, masks.rows, tiles.top, tiles.bottom, index / warp_size);
  }

  /// Along one axis, on which this thread's primitive spans the tiles from `low` to `high`.
  __device__ void write_masks(int first_mask, int mask_count, int low, int high,
                              int half_word) const {
    const int lane = threadIdx.x % warp_size;
    for (int first = 0; first < mask_count; first += warp_size) {
      unsigned own = 0;
#pragma unroll
      for (int i = 0; i < warp_size; ++i) {
        const unsigned bits = __ballot_sync(whole_warp, low - first <= i && i <= high - first);
        own = i == lane ? bits : own;
      }
      if (first + lane < mask_count) {
        reinterpret_cast<unsigned*>(masks.of_column(first_mask + first + lane))[half_word] = own;
      }
    }
  }

  const Primitive* primitives;
  int count;
  Size size;
  TileMasks masks;
  DistanceField* fields;
};

/// Copies rows that start at multiples of 16 bytes, or clears them if there is no source.
struct VectorCopy {
  using Vector = uint4;
  static constexpr int vector_bytes = sizeof(Vector);
  static constexpr int vectors_per_thread = 4;

  [[nodiscard]] __host__ __device__ int vectors_per_row() const {
    return divide_up(to.row_bytes, vector_bytes);
  }
  [[nodiscard]] int blocks() const {
    return divide_up(vectors_per_row() * to.rows, prepare_block_size * vectors_per_thread);
  }

  __device__ void run(int block) const {
    // All loads come first, so that they are in flight together.
    Vector vectors[vectors_per_thread] = {};
    int rows[vectors_per_thread];
    int offsets[vectors_per_thread];
#pragma unroll
    for (int i = 0; i < vectors_per_thread; ++i) {
      const unsigned index = (block * vectors_per_thread + i) * prepare_block_size + threadIdx.x;
      rows[i] = index / vectors_per_row();
      offsets[i] = index % vectors_per_row() * vector_bytes;
      if (from.data != nullptr && rows[i] < to.rows && offsets[i] + vector_bytes <= to.row_bytes) {
        vectors[i] = *reinterpret_cast<const Vector*>(from.row(rows[i]) + offsets[i]);
      }
    }
#pragma unroll
    for (int i = 0; i < vectors_per_thread; ++i) {
      if (rows[i] >= to.rows) {
        return;
      }
      if (offsets[i] + vector_bytes <= to.row_bytes) {
        *reinterpret_cast<Vector*>(to.row(rows[i]) + offsets[i]) = vectors[i];
      } else {
#pragma unroll 1
        for (int byte = offsets[i]; byte < to.row_bytes; ++byte) {
          to.row(rows[i])[byte] = from.data != nullptr ? from.row(rows[i])[byte] : 0;
        }
      }
    }
  }

  Plane from;
  Plane to;
};

/// Blocks take the jobs in their order, so those that wait longest should come first.
class Preparation {
 public:
  explicit Preparation(const Binning& binning) : binning_(binning), blocks_(binning.blocks()) {}

  void add(const VectorCopy& copy) {
    copies_[copy_count_] = copy;
    first_blocks_[copy_count_++] = blocks_;
    blocks_ += copy.blocks();
  }

  [[nodiscard]] unsigned blocks() const { return blocks_; }

  __device__ void run(int block) const {
    int job = copy_count_ - 1;
    while (job >= 0 && block < first_blocks_[job]) {
      --job;
    }
    if (job >= 0) {
      copies_[job].run(block - first_blocks_[job]);
    } else {
      binning_.run(block);
    }
  }

 private:
  /// The picture's planes, the map's data and its levels.
  static constexpr int max_copies = Image::max_channels + 2;

  Binning binning_;
  VectorCopy copies_[max_copies];
  int first_blocks_[max_copies] = {};
  int copy_count_ = 0;
  int blocks_;
};

static __global__ void __launch_bounds__(prepare_block_size)
    prepare_frame(const __grid_constant__ Preparation preparation) {
  preparation.run(blockIdx.x);
}

}  // namespace cudavision::draw
