// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernel for small windows, which weighs each pair of pixels once and credits both.
//
// A warp sweeps down a strip of the picture. Each lane owns a few columns and handles the pairs
// whose left pixel is in them. It keeps in registers the tallies of the last radius_y + 1 rows,
// for its own columns and radius_x more to the right. When a row has met all its neighbours, those
// extra tallies are shuffled to the lanes that own them, and the row is written.
#pragma once

#include <algorithm>

#include "kernels/bilateral/weights.cuh"

namespace cudavision::bilateral {

inline constexpr int max_sweep_radius = 7;

template <int RadiusX, int RadiusY>
struct SweepShape {
  static constexpr int columns = 4;
  static constexpr int span = columns + RadiusX;
  static constexpr int rows = RadiusY + 1;

  /// As many as the tallies leave registers for.
  static constexpr int warps = span * rows <= 20 ? 16 : span * rows <= 40 ? 12 : 8;

  /// The first lanes have no neighbour to their left, so they only serve the others.
  static constexpr int lead_lanes = divide_up(RadiusX, columns);
  static constexpr int strip_width = (warp_size - lead_lanes) * columns;

  static constexpr int ring_pitch = (warp_size + lead_lanes) * columns;
  static constexpr std::size_t ring_bytes = sizeof(float) * warps * rows * ring_pitch;
};

struct SweepJob {
  Pass pass;
  int strips;
  int segment_height;
  float scale_value;
  float spatial[max_sweep_radius + 1][max_sweep_radius + 1];
};

/// Streams a strip's rows from global memory through a warp's ring in shared memory.
template <class Weights, class Shape>
class RowRing {
 public:
  __device__ RowRing(float* ring, const Channel& channel, int left, int top)
      : format_(Weights::format(channel)),
        row_(channel.row(replicate(top, channel.height))),
        row_stride_(channel.row_stride),
        y_(top),
        last_y_(channel.height - 1),
        lane_(threadIdx.x % warp_size),
        ring_(ring) {
#pragma unroll
    for (int i = 0; i <= Shape::columns; ++i) {
      const int x = i < Shape::columns ? lane_ * Shape::columns + i : overhang_column();
      offsets_[i] = replicate(left + x, channel.width) * channel.pixel_stride;
    }
    fetch();
  }

  /// Makes the next row the newest, and starts to load the one after.
  __device__ void advance(const Weights& weights) {
    float samples[Shape::columns + 1];
#pragma unroll
    for (int i = 0; i <= Shape::columns; ++i) {
      samples[i] = weights.prepare(format_.decode(words_[i]));
    }
    newest_ = newest_ == 0 ? (Shape::rows - 1) * Shape::ring_pitch : newest_ - Shape::ring_pitch;
    __syncwarp();
    reinterpret_cast<float4*>(ring_ + newest_)[lane_] = {samples[0], samples[1], samples[2],
                                                         samples[3]};
    if (lane_ < overhang) {
      ring_[newest_ + overhang_column()] = samples[Shape::columns];
    }
    __syncwarp();
    fetch();
  }

  /// Reads this lane's span of the row that came `age` rows before the newest.
  __device__ void read(int age, float (&samples)[Shape::span]) const {
    constexpr int size = Shape::rows * Shape::ring_pitch;
    const int start = newest_ + age * Shape::ring_pitch;
    const auto* vectors =
        reinterpret_cast<const float4*>(ring_ + (start < size ? start : start - size)) + lane_;
#pragma unroll
    for (int i = 0; i < Shape::span; ++i) {
      const float4 vector = vectors[i / 4];
      const float parts[] = {vector.x, vector.y, vector.z, vector.w};
      samples[i] = parts[i % 4];
    }
  }

 private:
  static_assert(Shape::columns == 4, "a lane's columns are one float4");
  static constexpr int overhang = Shape::lead_lanes * Shape::columns;

  /// The first lanes also load the columns to the right of the last lane's.
  __device__ int overhang_column() const { return warp_size * Shape::columns + lane_ % overhang; }

  __device__ void fetch() {
#pragma unroll
    for (int i = 0; i <= Shape::columns; ++i) {
      words_[i] = format_.load_word(row_ + offsets_[i]);
    }
    if (y_ >= 0 && y_ < last_y_) {
      row_ += row_stride_;
    }
    ++y_;
  }

  SampleFormat format_;
  const std::uint8_t* row_;
  std::ptrdiff_t row_stride_;
  int y_;
  int last_y_;
  int lane_;
  float* ring_;
  int newest_ = 0;
  unsigned offsets_[Shape::columns + 1];
  unsigned words_[Shape::columns + 1];
};

/// Completes a row's tallies with what the lanes to the left gathered for it, and writes it.
template <class Shape, class Weights>
__device__ void write_row(const Weights& weights, const float (&samples)[Shape::span],
                          typename Weights::Sum (&sums)[Shape::span], const Channel& output,
                          std::uint8_t* at, int count) {
#pragma unroll
  for (int i = Shape::columns; i < Shape::span; ++i) {
    auto& own = sums[i % Shape::columns];
    own.weighted += __shfl_up_sync(whole_warp, sums[i].weighted, i / Shape::columns);
    own.weight += __shfl_up_sync(whole_warp, sums[i].weight, i / Shape::columns);
  }
  const SampleFormat format = Weights::format(output);
#pragma unroll
  for (int i = 0; i < Shape::columns; ++i, at += static_cast<unsigned>(output.pixel_stride)) {
    const unsigned word = format.encode(weights.result(samples[i], Weights::to_float(sums[i])));
    if (i < count) {
      format.store_word(at, word);
    }
  }
}

template <class Weights, int RadiusX, int RadiusY>
__global__ void __launch_bounds__(SweepShape<RadiusX, RadiusY>::warps* warp_size, 1)
    sweep(const __grid_constant__ SweepJob job) {
  using Shape = SweepShape<RadiusX, RadiusY>;
  using Sum = typename Weights::Sum;
  extern __shared__ __align__(16) float shared[];
  const Weights weights(shared, job.scale_value);

  // The shuffle tells the compiler that all that follows from it is the same across the warp.
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  const int lane = threadIdx.x % warp_size;
  const int task = blockIdx.x * (blockDim.x / warp_size) + warp;
  const Channel& input = job.pass.inputs[task % job.pass.channel_count];
  const Channel output = job.pass.outputs[task % job.pass.channel_count];
  const int place = task / job.pass.channel_count;
  const int left = place % job.strips * Shape::strip_width - Shape::lead_lanes * Shape::columns;
  const int top = place / job.strips * job.segment_height;
  const int bottom = min(top + job.segment_height, input.height);
  if (top >= bottom) {
    return;
  }
  const int x = left + lane * Shape::columns;
  const int own_columns = lane < Shape::lead_lanes ? 0 : input.width - x;

  float* rings = shared + Weights::shared_bytes / sizeof(float);
  RowRing<Weights, Shape> ring(rings + warp * Shape::rows * Shape::ring_pitch, input, left,
                               top - RadiusY);
#pragma unroll
  for (int i = 0; i < RadiusY; ++i) {
    ring.advance(weights);
  }

  Sum older_sums[RadiusY][Shape::span];  // The row above the newest comes first.
  std::uint8_t* finished_row = output.at(x, top - RadiusY);
#pragma unroll 1
  for (int y = top; y < bottom + RadiusY; ++y, finished_row += output.row_stride) {
    ring.advance(weights);
    float samples[Shape::span];
    ring.read(0, samples);
    Sum sums[Shape::span];
#pragma unroll
    for (int i = 0; i < Shape::columns; ++i) {
      sums[i] = weights.own_share(samples[i]);
    }

#pragma unroll
    for (int dy = RadiusY; dy > 0; --dy) {
      float older[Shape::span];
      ring.read(dy, older);
      auto& above = older_sums[dy - 1];
#pragma unroll
      for (int i = 0; i < Shape::columns; ++i) {
#pragma unroll
        for (int dx = 0; dx <= RadiusX; ++dx) {
          const float spatial = job.spatial[dy][dx];
          weights.exchange(samples[i], sums[i], older[i + dx], above[i + dx], spatial);
          if (dx > 0) {
            weights.exchange(samples[i + dx], sums[i + dx], older[i], above[i], spatial);
          }
        }
      }
      if (dy == RadiusY) {
        write_row<Shape>(weights, older, above, output, finished_row,
                         y - dy < top ? 0 : own_columns);
      } else {
#pragma unroll
        for (int i = 0; i < Shape::span; ++i) {
          older_sums[dy][i] = above[i];
        }
      }
    }

#pragma unroll
    for (int i = 0; i < Shape::span; ++i) {
#pragma unroll
      for (int dx = 1; dx <= RadiusX && i < Shape::columns; ++dx) {
        weights.exchange(samples[i], sums[i], samples[i + dx], sums[i + dx], job.spatial[0][dx]);
      }
      older_sums[0][i] = sums[i];
    }
  }
}

template <class Weights, int RadiusX, int RadiusY>
void launch_sweep(const Gpu& gpu, const Pass& pass) {
  using Shape = SweepShape<RadiusX, RadiusY>;
  const Channel& channel = pass.inputs[0];
  SweepJob job{};
  job.pass = pass;
  job.strips = divide_up(channel.width, Shape::strip_width);
  job.scale_value = static_cast<float>(pass.window.scale_value);
  for (int dy = 0; dy <= RadiusY; ++dy) {
    for (int dx = 0; dx <= RadiusX; ++dx) {
      job.spatial[dy][dx] = Weights::spatial(pass.window.exponent(dx, dy));
    }
  }

  // Each segment repeats RadiusY rows of work, so cut no more of them than fill the GPU once.
  const int tasks_across = job.strips * pass.channel_count;
  const int segments = std::max(1, gpu.multiprocessors * Shape::warps / tasks_across);
  job.segment_height = divide_up(channel.height, segments);
  const int tasks = tasks_across * divide_up(channel.height, job.segment_height);
  launch(gpu, sweep<Weights, RadiusX, RadiusY>,
         {divide_up(tasks, Shape::warps), Shape::warps * warp_size,
          Weights::shared_bytes + Shape::ring_bytes},
         job);
}

}  // namespace cudavision::bilateral
