// SPDX-License-Identifier: LGPL-2.1-or-later
// One kernel packs the frame into cells. In the second, a block follows the paths of a tile of
// pixels, one iteration at a time. Paths end at different times, so those that go on are dealt out
// afresh for each iteration, each to the lane whose number is the bank of its window's first cell:
// warps stay full, and their loads seldom conflict.
#include <algorithm>
#include <type_traits>

#include "kernels/core/bands.cuh"
#include "kernels/meanshift/patch.cuh"
#include "kernels/meanshift/queue.cuh"
#include "kernels/meanshift/window.cuh"

namespace cudavision::meanshift {
namespace {

constexpr int max_threads = 512;
constexpr int pack_threads = 128;
constexpr int load_rows = 8;  ///< How many a thread loads before it stores, to overlap the loads.

/// The frame with a border as wide as the radius. So the window around pixel (x, y) starts at cell
/// (x, y).
template <class Cell>
struct PackedFrame {
  Cell* cells;
  int width;
  int height;

  [[nodiscard]] __device__ Cell* at(int x, int y) const { return cells + (y * width + x); }
};

/// Counted from the tile's corner.
struct alignas(4) Position {
  std::int16_t x;
  std::int16_t y;
};

/// The start of a block's shared memory. The patch follows.
template <class Cell>
struct TilePaths {
  Cell colors[tile_pixels];
  Position positions[tile_pixels];
  LaneQueue<tile_pixels> queue;
};

template <class Cells>
__global__ void __launch_bounds__(pack_threads)
    pack_frame(const Image input, const PackedFrame<typename Cells::Cell> frame, int radius) {
  const int column = blockIdx.x * pack_threads + threadIdx.x;
  const int top = blockIdx.y * load_rows;
  if (column >= frame.width) {
    return;
  }
  const int x = replicate(column - radius, input.width());
  Color colors[load_rows];
#pragma unroll
  for (int c = 0; c < Color::size; ++c) {
    if (c < color_channels(input)) {
      const Channel& channel = input.channels[c];
      // A format known at compile time halves this kernel's instructions.
      const SampleFormat sample =
          std::is_same_v<Cells, ByteCells> ? SampleFormat{} : channel.sample;
#pragma unroll
      for (int i = 0; i < load_rows; ++i) {
        const int y = replicate(top + i - radius, input.height());
        colors[i].parts[c] = sample.load(covering_sample(channel, x, y));
      }
    }
  }
#pragma unroll
  for (int i = 0; i < load_rows; ++i) {
    const int y = top + i - radius;
    const bool inside = x == column - radius && y >= 0 && y < input.height();
    if (top + i < frame.height) {
      *frame.at(column, top + i) = inside ? Cells::pack(colors[i]) : Cells::outside();
    }
  }
}

/// A block's work. A barrier must follow each public step.
template <class Cells>
class Tile {
 public:
  using Cell = Cells::Cell;

  __device__ Tile(const Band& band, const Cells& cells, const PackedFrame<Cell>& frame,
                  const Patch& patch, TilePaths<Cell>& paths)
      : cells_(cells),
        frame_(frame),
        patch_(patch),
        paths_(paths),
        patch_cells_(reinterpret_cast<Cell*>(&paths + 1)),
        left_(band.x() * tile_width),
        top_(band.y() * tile_height),
        width_(min(tile_width, frame.width - 2 * patch.radius - left_)),
        height_(min(tile_height, frame.height - 2 * patch.radius - top_)) {}

  /// What lies beyond the packed frame is in no window, so any cell will do there. Negative
  /// positions wrap round, so one bound serves both sides.
  __device__ void load_patch() const {
    const unsigned last_column = frame_.width - 1;
    const unsigned last_row = frame_.height - 1;
    for (int first = warp() * load_rows; first < patch_.height; first += warps() * load_rows) {
      const int rows = patch_.height - first;
      const Cell* sources[load_rows];
#pragma unroll
      for (unsigned i = 0; i < load_rows; ++i) {
        sources[i] = frame_.at(0, min(top_ - patch_.drift + first + i, last_row));
      }
      for (unsigned x = lane(); x < patch_.width; x += warp_size) {
        const unsigned column = min(left_ - patch_.drift + x, last_column);
        Cell loaded[load_rows];
#pragma unroll
        for (int i = 0; i < load_rows; ++i) {
          loaded[i] = __ldg(sources[i] + column);
        }
        Cell* target = patch_cells_ + first * patch_.pitch + x;
#pragma unroll
        for (int i = 0; i < load_rows; ++i, target += patch_.pitch) {
          if (i < rows) {
            *target = loaded[i];
          }
        }
      }
    }
  }

  __device__ void start_paths() const {
    for_own_pixels([&](int pixel, int x, int y) {
      paths_.colors[pixel] = __ldg(frame_.at(left_ + x + patch_.radius, top_ + y + patch_.radius));
      continue_path(pixel, x, y);
    });
  }

  /// `turn` varies which warps get the odd rounds, or one of the schedulers would get them all.
  __device__ void advance_paths(int rounds, int turn) const {
    for (int round = (warp() + turn) & (warps() - 1); round < rounds; round += warps()) {
      const int pixel = paths_.queue.take(round, lane());
      __syncwarp();
      if (pixel != LaneQueue<tile_pixels>::none) {
        advance_path(pixel);
      }
    }
  }

  __device__ void store_colors(const Image& output) const {
    for_own_pixels([&](int pixel, int x, int y) {
      store_color(output, left_ + x, top_ + y, Cells::unpack(paths_.colors[pixel]));
    });
  }

 private:
  __device__ static int lane() { return threadIdx.x % warp_size; }
  __device__ static int warp() { return threadIdx.x / warp_size; }
  __device__ static int warps() { return blockDim.x / warp_size; }

  template <class Use>
  __device__ void for_own_pixels(const Use& use) const {
    if (const int x = threadIdx.x % tile_width; x < width_) {
      for (int y = threadIdx.x / tile_width; y < height_; y += blockDim.x / tile_width) {
        use(y * tile_width + x, x, y);
      }
    }
  }

  __device__ void continue_path(int pixel, int x, int y) const {
    paths_.positions[pixel] = {static_cast<std::int16_t>(x), static_cast<std::int16_t>(y)};
    paths_.queue.put(pixel, patch_.window_start(x, y) & (warp_size - 1));
  }

  __device__ void advance_path(int pixel) const {
    const auto [x, y] = Position(paths_.positions[pixel]);
    const Cell color = paths_.colors[pixel];
    const int radius = patch_.radius;
    const Sums sums =
        patch_.holds_window(x, y)
            ? sum_window<Cells>(
                  {cells_, patch_cells_ + patch_.window_start(x, y), patch_.pitch, color}, radius)
            : sum_by_rows<0, Cells>({cells_, frame_.at(left_ + x, top_ + y), frame_.width, color},
                                    2 * radius + 1);
    Path path{x, y, Cells::unpack(color)};
    if (path.advance(sums, x - radius, y - radius)) {
      continue_path(pixel, path.x, path.y);
    }
    paths_.colors[pixel] = Cells::pack(path.color);
  }

  Cells cells_;
  PackedFrame<Cell> frame_;
  Patch patch_;
  TilePaths<Cell>& paths_;
  Cell* patch_cells_;
  int left_;
  int top_;
  int width_;
  int height_;
};

template <class Cells>
__global__ void __launch_bounds__(max_threads, 2)
    follow_paths(const Band band, const Cells cells, const PackedFrame<typename Cells::Cell> frame,
                 const Patch patch, int iterations, const Image output) {
  extern __shared__ uint2 shared_memory[];
  auto& paths = *reinterpret_cast<TilePaths<typename Cells::Cell>*>(shared_memory);
  const Tile<Cells> tile(band, cells, frame, patch, paths);
  paths.queue.open();
  __syncthreads();
  tile.load_patch();
  tile.start_paths();
  __syncthreads();
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const int moving = paths.queue.prepare();
    if (moving == 0) {
      break;
    }
    const int rounds = divide_up(moving, warp_size);
    __syncthreads();
    paths.queue.deal(moving, rounds);
    __syncthreads();
    tile.advance_paths(rounds, iteration + blockIdx.x);
    __syncthreads();
  }
  tile.store_colors(output);
}

template <class Cell>
std::size_t shared_bytes(const Patch& patch) {
  return sizeof(TilePaths<Cell>) + sizeof(Cell) * patch.pitch * patch.height;
}

template <class Cells>
Patch choose_patch(const Gpu& gpu, const Job& job) {
  if (is_packed<Cells>(job.radius)) {
    return Patch::usual(job.radius);
  }
  int drift = std::min((job.iterations - 1) * job.radius, Patch::usual(job.radius).drift);
  while (drift > -job.radius &&
         shared_bytes<typename Cells::Cell>({drift, job.radius}) > gpu.shared_bytes_per_block) {
    --drift;
  }
  return {drift, job.radius};
}

template <class Cells>
void run_with(const Gpu& gpu, const Job& job, Scratch& scratch) {
  using Cell = Cells::Cell;
  const int width = job.input.width() + 2 * job.radius;
  const int height = job.input.height() + 2 * job.radius;
  const PackedFrame<Cell> frame{
      scratch.reserve<Cell>(gpu, static_cast<std::size_t>(width) * height), width, height};
  launch(gpu, pack_frame<Cells>,
         {dim3(divide_up(width, pack_threads), divide_up(height, load_rows)), pack_threads},
         job.input, frame, job.radius);

  const Patch patch = choose_patch<Cells>(gpu, job);
  const std::size_t bytes = shared_bytes<Cell>(patch);
  // Small blocks wait less at barriers, but only many of them fill a multiprocessor.
  const dim3 block(3 * bytes <= gpu.shared_bytes_per_block ? max_threads / 2 : max_threads);
  const dim3 tiles(divide_up(job.input.width(), tile_width),
                   divide_up(job.input.height(), tile_height));
  constexpr double work_per_comparison = 12;
  const int side = 2 * job.radius + 1;
  launch_in_bands(gpu, follow_paths<Cells>, {tiles, block, bytes},
                  work_per_comparison * tile_pixels * side * side * job.iterations,
                  Cells(job.limit), frame, patch, job.iterations, job.output);
}

}  // namespace

void run(const Gpu& gpu, const Job& job, Scratch& scratch) {
  if (color_channels(job.input) == 1) {
    run_with<GreyCells>(gpu, job, scratch);
  } else if (ByteCells::serves(job)) {
    run_with<ByteCells>(gpu, job, scratch);
  } else {
    run_with<WideCells>(gpu, job, scratch);
  }
}

}  // namespace cudavision::meanshift
