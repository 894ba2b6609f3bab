// SPDX-License-Identifier: LGPL-2.1-or-later
// One kernel packs the frame into cells. In the second, a block follows the paths of a tile of
// pixels, one iteration at a time. Paths end at different times, so those that go on are dealt out
// afresh for each iteration, each to the lane whose number is the bank of its window's first cell:
// warps stay full, and their loads seldom conflict.
#include <algorithm>
#include <type_traits>

#include "kernels/core/launch.cuh"
#include "kernels/meanshift/queue.cuh"
#include "kernels/meanshift/window.cuh"

namespace cudavision::meanshift {
namespace {

constexpr int tile_width = 64;
constexpr int tile_height = 32;
constexpr int tile_pixels = tile_width * tile_height;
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

/// The cells that a block keeps in shared memory: the windows of all places within `drift` of its
/// tile. A negative `drift` leaves some of the tile's own windows out.
struct Patch {
  int drift;
  int radius;

  [[nodiscard]] __host__ __device__ int width() const { return tile_width + 2 * (drift + radius); }
  [[nodiscard]] __host__ __device__ int height() const {
    return tile_height + 2 * (drift + radius);
  }
  /// Odd, so that the paths along a vertical edge ask for different lanes.
  [[nodiscard]] __host__ __device__ int pitch() const { return width() + 1; }

  // These take places counted from the tile's corner.
  [[nodiscard]] __device__ int window_start(int x, int y) const {
    return (y + drift) * pitch() + x + drift;
  }
  [[nodiscard]] __device__ bool holds_window(int x, int y) const {
    return min(x, y) >= -drift && max(x - tile_width, y - tile_height) < drift;
  }
};

/// Counted from the tile's corner.
struct alignas(4) Place {
  static constexpr std::int16_t ended = INT16_MIN;  ///< As `x`.

  std::int16_t x;
  std::int16_t y;
};

/// The start of a block's shared memory. The patch follows.
template <class Cell>
struct TilePaths {
  Cell colors[tile_pixels];
  Place places[tile_pixels];
  LaneQueue<tile_pixels> queue;
  int moving;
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

  __device__ Tile(const Cells& cells, const PackedFrame<Cell>& frame, const Patch& patch,
                  TilePaths<Cell>& paths)
      : cells_(cells),
        frame_(frame),
        patch_(patch),
        paths_(paths),
        patch_cells_(reinterpret_cast<Cell*>(&paths + 1)),
        left_(blockIdx.x * tile_width),
        top_(blockIdx.y * tile_height),
        width_(min(tile_width, frame.width - 2 * patch.radius - left_)),
        height_(min(tile_height, frame.height - 2 * patch.radius - top_)) {}

  /// What lies beyond the packed frame is in no window, so any cell will do there.
  __device__ void load_patch() const {
    for (int x = lane(); x < patch_.width(); x += warp_size) {
      const int column = replicate(left_ - patch_.drift + x, frame_.width);
      for (int top = warp() * load_rows; top < patch_.height(); top += warps() * load_rows) {
        Cell loaded[load_rows];
#pragma unroll
        for (int i = 0; i < load_rows; ++i) {
          const int row = replicate(top_ - patch_.drift + top + i, frame_.height);
          loaded[i] = __ldg(frame_.at(column, row));
        }
#pragma unroll
        for (int i = 0; i < load_rows; ++i) {
          if (top + i < patch_.height()) {
            patch_cells_[(top + i) * patch_.pitch() + x] = loaded[i];
          }
        }
      }
    }
  }

  __device__ void start_paths() const {
    for_own_pixels([&](int pixel, int x, int y) {
      paths_.colors[pixel] = __ldg(frame_.at(left_ + x + patch_.radius, top_ + y + patch_.radius));
      paths_.places[pixel] = {static_cast<std::int16_t>(x), static_cast<std::int16_t>(y)};
    });
    if (threadIdx.x == 0) {
      paths_.moving = width_ * height_;
    }
  }

  __device__ void deal_paths(int rounds) const {
    for_own_pixels([&](int pixel, int /*x*/, int /*y*/) {
      if (const Place place = paths_.places[pixel]; place.x != Place::ended) {
        paths_.queue.put(pixel, patch_.window_start(place.x, place.y) & (warp_size - 1), rounds);
      }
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

  __device__ void advance_path(int pixel) const {
    const auto [x, y] = Place(paths_.places[pixel]);
    const Cell color = paths_.colors[pixel];
    const int radius = patch_.radius;
    const Sums sums =
        patch_.holds_window(x, y)
            ? sum_window<Cells>(
                  {cells_, patch_cells_ + patch_.window_start(x, y), patch_.pitch(), color}, radius)
            : sum_by_rows<0, Cells>({cells_, frame_.at(left_ + x, top_ + y), frame_.width, color},
                                    2 * radius + 1);
    Path path{x, y, Cells::unpack(color)};
    if (!path.advance(sums, x - radius, y - radius)) {
      path.x = Place::ended;
      atomicAdd(&paths_.moving, -1);
    }
    paths_.colors[pixel] = Cells::pack(path.color);
    paths_.places[pixel] = {static_cast<std::int16_t>(path.x), static_cast<std::int16_t>(path.y)};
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
    follow_paths(const Cells cells, const PackedFrame<typename Cells::Cell> frame,
                 const Patch patch, int iterations, const Image output) {
  extern __shared__ uint2 shared_memory[];
  auto& paths = *reinterpret_cast<TilePaths<typename Cells::Cell>*>(shared_memory);
  const Tile<Cells> tile(cells, frame, patch, paths);
  tile.load_patch();
  tile.start_paths();
  __syncthreads();
  for (int iteration = 0; iteration < iterations && paths.moving > 0; ++iteration) {
    const int rounds = divide_up(paths.moving, warp_size);
    paths.queue.clear();
    __syncthreads();
    tile.deal_paths(rounds);
    __syncthreads();
    tile.advance_paths(rounds, iteration + blockIdx.x);
    __syncthreads();
  }
  tile.store_colors(output);
}

template <class Cell>
std::size_t shared_bytes(const Patch& patch) {
  return sizeof(TilePaths<Cell>) + sizeof(Cell) * patch.pitch() * patch.height();
}

/// Paths in photographs seldom go farther than twice the radius. Those that leave the patch read
/// the packed frame, which is slower.
template <class Cell>
Patch choose_patch(const Gpu& gpu, const Job& job) {
  Patch patch{std::min(job.iterations - 1, 2) * job.radius, job.radius};
  while (patch.drift > -job.radius && shared_bytes<Cell>(patch) > gpu.shared_bytes_per_block) {
    --patch.drift;
  }
  return patch;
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

  const Patch patch = choose_patch<Cell>(gpu, job);
  const std::size_t bytes = shared_bytes<Cell>(patch);
  // Small blocks wait less at barriers, but only many of them fill a multiprocessor.
  const dim3 block(3 * bytes <= gpu.shared_bytes_per_block ? max_threads / 2 : max_threads);
  const dim3 tiles(divide_up(job.input.width(), tile_width),
                   divide_up(job.input.height(), tile_height));
  launch(gpu, follow_paths<Cells>, {tiles, block, bytes}, Cells(job.limit), frame, patch,
         job.iterations, job.output);
}

}  // namespace

void run(const Gpu& gpu, const Job& job, Scratch& scratch) {
  if (ByteCells::serves(job)) {
    run_with<ByteCells>(gpu, job, scratch);
  } else if (color_channels(job.input) == 1) {
    run_with<GreyCells>(gpu, job, scratch);
  } else {
    run_with<WideCells>(gpu, job, scratch);
  }
}

}  // namespace cudavision::meanshift
