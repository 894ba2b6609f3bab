// SPDX-License-Identifier: LGPL-2.1-or-later
// The last kernel of a frame. A block gathers the primitives of its tile from the masks. Each warp
// culls them against its strips of the tile, a primitive in each lane, and paints those that
// remain.
#pragma once

#include "kernels/core/bands.cuh"
#include "kernels/core/collectives.cuh"
#include "kernels/draw/mesh.h"
#include "kernels/draw/tiles.h"

namespace cudavision::draw {

/// In pixels. A strip has a patch for each lane.
inline constexpr int strip_width = 16;
inline constexpr int strip_height = warp_size * Patch::size * Patch::size / strip_width;
inline constexpr int strips_per_warp = 2;
inline constexpr int paint_block_size =
    tile_size * tile_size / (Patch::size * Patch::size) / strips_per_warp;

struct PaintJob {
  Surface surface;
  TileMasks masks;
  const DistanceField* fields;
  LevelPlane plane;  ///< Without levels if there is no map.
  const Ink* palette;
};

/// The same picture, with constants for what the compiler may take as known.
template <int Bytes, bool Is420>
__device__ Image specialised(Image image) {
#pragma unroll
  for (int c = 0; c < Ink::channels; ++c) {
    Channel& channel = image.channels[c];
    if (Bytes == 1) {
      channel.sample = {};
    }
    channel.sample.bytes = Bytes;
    channel.subsampling_y = Is420 && c > 0 ? 2 : 1;
    if (Is420 || c == 0) {
      channel.subsampling_x = channel.subsampling_y;
    }
  }
  return image;
}

/// A thread's patch of one strip.
class StripPainter {
 public:
  __device__ void start(int left, int top, Size picture) {
    constexpr int patches_across = strip_width / Patch::size;
    const int lane = threadIdx.x % warp_size;
    area_ = {left, top, strip_width, strip_height};
    x_ = left + lane % patches_across * Patch::size;
    y_ = top + lane / patches_across * Patch::size;
    inside_ = x_ < picture.width && y_ < picture.height;
  }

  __device__ void load(const Image& image) {
    if (inside_) {
      patch_.load(image, x_, y_);
    }
  }

  [[nodiscard]] __device__ unsigned level_in(const LevelPlane& plane) const {
    return inside_ ? plane.at(x_ / Patch::size, y_ / Patch::size) : 0;
  }

  __device__ void tint_by(const Ink* palette, unsigned level) {
    if (level > 0) {
      tint(patch_, palette, level);
      changed_ = true;
    }
  }

  [[nodiscard]] __device__ bool may_touch(const DistanceField& field) const {
    return !Bounds(field, area_).empty() &&
           !field.misses<strip_width, strip_height>(area_.x, area_.y);
  }

  __device__ void paint(const DistanceField& field, const Ink& black) {
    changed_ |= patch_.paint(field, black, x_, y_);
  }

  __device__ void store(const Image& image) const {
    if (inside_ && changed_) {
      patch_.store(image, x_, y_);
    }
  }

 private:
  Patch patch_{};
  Rect area_;
  int x_;
  int y_;
  bool inside_;
  bool changed_ = false;
};

/// Paints a warp's strips with the primitives of the first `count` indices.
__device__ inline void paint_batch(StripPainter (&strips)[strips_per_warp], const PaintJob& job,
                                   const int* indices, int count) {
  for (int first = 0; first < count; first += warp_size) {
    const int own = first + threadIdx.x % warp_size;
    const DistanceField candidate = job.fields[indices[min(own, count - 1)]];
    unsigned hits[strips_per_warp];
#pragma unroll
    for (int i = 0; i < strips_per_warp; ++i) {
      hits[i] = __ballot_sync(whole_warp, own < count && strips[i].may_touch(candidate));
    }
#pragma unroll
    for (int i = 0; i < strips_per_warp; ++i) {
      for (unsigned rest = hits[i]; rest != 0; rest &= rest - 1) {
        const DistanceField field = job.fields[indices[first + __ffs(rest) - 1]];
        strips[i].paint(field, job.surface.black);
      }
    }
  }
}

template <int Bytes, bool Is420>
__global__ void __launch_bounds__(paint_block_size, 8)
    paint_tiles(const Band band, const __grid_constant__ PaintJob job) {
  __shared__ unsigned warp_sums[warp_size];
  __shared__ int indices[paint_block_size];
  const Image image = specialised<Bytes, Is420>(job.surface.image);
  const TileMasks& masks = job.masks;
  const auto bits_in = [&](int word) {
    return word < masks.word_count ? masks.of_column(band.x())[word] & masks.of_row(band.y())[word]
                                   : 0;
  };
  TileMasks::Word bits = bits_in(threadIdx.x);

  const bool has_map = job.plane.levels != nullptr;
  if (!has_map && masks.word_count <= paint_block_size && !__syncthreads_or(bits != 0)) {
    return;
  }

  constexpr int strips_across = tile_size / strip_width;
  const int warp = threadIdx.x / warp_size;
  StripPainter strips[strips_per_warp];
  unsigned levels[strips_per_warp];
#pragma unroll
  for (int i = 0; i < strips_per_warp; ++i) {
    strips[i].start(
        band.x() * tile_size + warp % strips_across * strip_width,
        band.y() * tile_size + (warp / strips_across * strips_per_warp + i) * strip_height,
        image.size());
    levels[i] = has_map ? strips[i].level_in(job.plane) : 0;
    strips[i].load(image);
  }
#pragma unroll
  for (int i = 0; i < strips_per_warp; ++i) {
    strips[i].tint_by(job.palette, levels[i]);
  }

  for (int first_word = 0; first_word < masks.word_count; first_word += paint_block_size) {
    const int word = first_word + threadIdx.x;
    const TileMasks::Word next_bits = bits_in(word + paint_block_size);
    if (__syncthreads_or(bits != 0)) {
      const unsigned own_count = __popcll(bits);
      const BlockSum<unsigned> sum = block_scan(own_count, warp_sums);
      unsigned rank = sum.through() - own_count;
      for (unsigned done = 0; done < sum.all; done += paint_block_size) {
        if (done > 0) {
          __syncthreads();
        }
        for (; bits != 0 && rank < done + paint_block_size; bits &= bits - 1) {
          indices[rank++ - done] = word * TileMasks::word_bits + __ffsll(bits) - 1;
        }
        __syncthreads();
        paint_batch(strips, job, indices, min(sum.all - done, paint_block_size));
      }
    }
    bits = next_bits;
  }
#pragma unroll
  for (const StripPainter& strip : strips) {
    strip.store(image);
  }
}

}  // namespace cudavision::draw
