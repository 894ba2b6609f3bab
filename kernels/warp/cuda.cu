// SPDX-License-Identifier: LGPL-2.1-or-later
// The staged and the general kernel. The lanes of a warp take neighbouring pixels, so that their
// taps lie in few words, which keeps the banks of shared memory from conflicting.
#include <cuda_pipeline_primitives.h>

#include "kernels/core/collectives.cuh"
#include "kernels/warp/sampling.h"

namespace cudavision::warp {
namespace {

constexpr int threads = 128;
constexpr int warps = threads / warp_size;
constexpr int chunk_bytes = 16;

/// Errs by far less than a level of 8 bits.
struct Fused {
  static constexpr bool is_exact = false;

  __device__ static float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
  __device__ static float reciprocal(float value) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
  }
};

/// Keeps the compiler from taking a sum apart, or from moving its work behind a branch.
__device__ unsigned opaque(unsigned value) {
  asm volatile("" : "+r"(value));
  return value;
}

/// A block's part of a tile, and the room for its source at any turn and a little shrinking.
template <class SampleType, int Channels>
struct Shape {
  using Sample = SampleType;
  static constexpr int channels = Channels;
  static constexpr int pixel_bytes = Channels * sizeof(Sample);
  static constexpr int width = pixel_bytes <= 2 ? 64 : 32;
  static constexpr int height = pixel_bytes == 1 ? 64 : 32;
  /// An odd number of chunks, which puts neighbouring rows in other banks.
  static constexpr int pitch = pixel_bytes == 1 ? 176 : pixel_bytes <= 3 ? 208 : 304;
  static constexpr int rows = pixel_bytes == 1 ? 112 : pixel_bytes == 2 ? 96 : 64;
};

/// The part of the input that a block copies, which may reach beyond it.
struct Window {
  Tile tile;
  Vector2 low;  ///< Of the positions, counted from the tile's origin.
  Vector2 high;
  int first_byte;
  int top;
  int chunks;  ///< In a row.
  int rows;    ///< 0 if the block must do without.
};

/// Each lane tries one point of a grid over `area`, which has its corners among them.
template <class Shape, int Taps>
__device__ Window window_for(const Pass& pass, const Rect& area) {
  Window window;
  const Tile tile = window.tile = Tile(pass, area.x, area.y);
  const int lane = threadIdx.x;
  const Footprint probe(pass, tile, area.x + (area.width - 1) * (lane % 8) / 7,
                        area.y + (area.height - 1) * (lane / 8) / 3, Fused{});
  const bool is_plain = __all_sync(whole_warp, probe.is_plain(Taps));
  const Vector2 centre = is_plain ? probe.centre : Vector2{};
  // For rounding, and for how far a lens bends a line between two of the points.
  const float margin = pass.has_lens ? 1 : 0.0625F;
  window.low = {warp_min(centre.x) - margin, warp_min(centre.y) - margin};
  window.high = {warp_max(centre.x) + margin, warp_max(centre.y) + margin};

  const Filter<Taps> first(pass, window.low);
  const Filter<Taps> last(pass, window.high);
  window.first_byte = (tile.origin_x + first.x.first()) * Shape::pixel_bytes & -chunk_bytes;
  window.top = tile.origin_y + first.y.first();
  const int bytes =
      (tile.origin_x + last.x.first() + Taps) * Shape::pixel_bytes - window.first_byte;
  const int rows = last.y.first() + Taps - first.y.first();
  window.chunks = divide_up(bytes, chunk_bytes);
  window.rows = is_plain && bytes <= Shape::pitch && rows <= Shape::rows ? rows : 0;
  return window;
}

/// For a chunk that lies across an edge of the input, or is not aligned.
template <class Shape>
__device__ void stage_samples(const Pass& pass, const std::uint8_t* row, int first_byte,
                              std::uint8_t* chunk) {
  using Sample = Shape::Sample;
  // Makes the dividend positive.
  constexpr int lead = 2 * static_cast<int>(furthest_position);
#pragma unroll 4
  for (int n = 0; n < chunk_bytes / sizeof(Sample); ++n) {
    const unsigned index = first_byte / int{sizeof(Sample)} + n + lead * Shape::channels;
    const int x = static_cast<int>(index / Shape::channels) - lead;
    const int c = index % Shape::channels;
    const int inside = replicate(x, pass.from.width);
    const Sample word = reinterpret_cast<const Sample*>(row)[inside * Shape::channels + c];
    reinterpret_cast<Sample*>(chunk)[n] =
        inside == x || pass.replicates ? word : pass.fill[c] << pass.sample.shift;
  }
}

/// `fill` is four bytes of it. `alignment` is that of the input's rows, up to a chunk.
template <class Shape>
__device__ void stage(const Pass& pass, const Window& window, unsigned fill, int alignment,
                      std::uint8_t* staged) {
  const int row_bytes = pass.from.width * Shape::pixel_bytes;
  // A thread keeps to one column of chunks.
  const float per_chunk = Fused::reciprocal(static_cast<float>(window.chunks));
  const auto rows_at_once = static_cast<int>((threads + 0.5F) * per_chunk);
  const auto first_row = static_cast<int>((static_cast<float>(threadIdx.x) + 0.5F) * per_chunk);
  const int rows = first_row < rows_at_once ? window.rows : 0;
  const int column = (threadIdx.x - first_row * window.chunks) * chunk_bytes;
  const int byte = window.first_byte + column;
  const bool is_inside = byte >= 0 && byte + chunk_bytes <= row_bytes;
  const bool is_outside = byte + chunk_bytes <= 0 || byte >= row_bytes;
  int row = first_row;
  if (is_inside && alignment == chunk_bytes && window.top >= 0 &&
      window.top + rows <= pass.from.height) {
    const std::uint8_t* from = pass.from.at(0, window.top + row) + byte;
    const std::ptrdiff_t step = std::ptrdiff_t{pass.from.row_stride} * rows_at_once;
#pragma unroll 1
    for (; row < rows; row += rows_at_once, from += step) {
      __pipeline_memcpy_async(staged + row * Shape::pitch + column, from, chunk_bytes);
    }
  }
#pragma unroll 1
  for (; row < rows; row += rows_at_once) {
    const int y = replicate(window.top + row, pass.from.height);
    const std::uint8_t* from = pass.from.at(0, y);
    std::uint8_t* to = staged + row * Shape::pitch + column;
    if (!pass.replicates && (is_outside || y != window.top + row)) {
      *reinterpret_cast<uint4*>(to) = {fill, fill, fill, fill};
    } else if (is_inside && alignment >= 4) {
#pragma unroll
      for (int word = 0; word < chunk_bytes; word += 4) {
        __pipeline_memcpy_async(to + word, from + byte + word, 4);
      }
    } else {
      stage_samples<Shape>(pass, from, byte, to);
    }
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

/// The taps of one pixel. Wide pixels are read in words, since loads are scarcer than arithmetic.
template <class Shape, int Taps>
class Neighbours {
 public:
  /// `address` is that of the first tap in shared memory.
  __device__ explicit Neighbours(unsigned address)
      : first_(static_cast<const Sample*>(__cvta_shared_to_generic(address))) {
    if constexpr (reads_words) {
      constexpr bool is_aligned = Shape::pixel_bytes == 4;
      const auto* from = static_cast<const unsigned*>(
          __cvta_shared_to_generic(is_aligned ? address : address & ~3U));
#pragma unroll
      for (int row = 0; row < Taps; ++row, from += Shape::pitch / 4) {
#pragma unroll
        for (int n = 0; n < words_in_row; ++n) {
          words_[row][n] =
              is_aligned ? from[n] : __funnelshift_r(from[n], from[n + 1], 8 * address);
        }
      }
    }
  }

  [[nodiscard]] __device__ unsigned at(int column, int row, int channel) const {
    const int index = column * Shape::channels + channel;
    if constexpr (!reads_words) {
      return first_[row * (Shape::pitch / sizeof(Sample)) + index];
    } else if constexpr (sizeof(Sample) == 1) {
      return __byte_perm(words_[row][index / 4], 0, 0x4440 + index % 4);
    } else {
      // The caller masks it.
      return words_[row][column] >> 16 * channel;
    }
  }

 private:
  using Sample = Shape::Sample;
  static constexpr bool reads_words = Shape::pixel_bytes > 2;
  static constexpr int words_in_row = divide_up(Taps * Shape::pixel_bytes, 4);

  const Sample* first_;
  unsigned words_[Taps][words_in_row];
};

template <class Shape>
__device__ void store(std::uint8_t* pixel, const unsigned (&values)[Shape::channels]) {
  if constexpr (Shape::channels == 4) {
    *reinterpret_cast<unsigned*>(pixel) = __byte_perm(
        __byte_perm(values[0], values[1], 0x40), __byte_perm(values[2], values[3], 0x40), 0x5410);
  } else {
#pragma unroll
    for (int c = 0; c < Shape::channels; ++c) {
      reinterpret_cast<Shape::Sample*>(pixel)[c] = values[c];
    }
  }
}

template <class Shape, int Taps, bool HasLens>
__device__ void interpolate(const Pass& pass, const Window& window, const Rect& area,
                            const std::uint8_t* staged) {
  using Sample = Shape::Sample;
  constexpr bool is_byte = sizeof(Sample) == 1;
  // The last bit of a position can decide which sample is the nearest.
  using Maths = std::conditional_t<is_byte && (Taps > 1), Fused, Exact>;
  constexpr int columns = Shape::width / warp_size;
  constexpr int rows_at_once = HasLens ? 1 : Taps == 4 || Shape::channels > 1 ? 2 : 4;

  const Tile tile = window.tile;
  const int lane = threadIdx.x % warp_size;
  const int first_row = threadIdx.x / warp_size;
  // An address that wraps round, until a filter's biased taps are added.
  constexpr unsigned bias = Kernel<Taps, Maths>::bias;
  const unsigned origin =
      opaque(__cvta_generic_to_shared(staged) + (tile.origin_y - window.top - bias) * Shape::pitch +
             (tile.origin_x - bias) * Shape::pixel_bytes - window.first_byte);
  const unsigned value_bits = pass.sample.max_value() << pass.sample.shift;
  const float scale = is_byte ? sum_scale : sum_scale / static_cast<float>(1 << pass.sample.shift);
  const auto max_value = static_cast<float>(is_byte ? UINT8_MAX : pass.sample.max_value());

  float i[columns];
  bool is_wanted[columns];
#pragma unroll
  for (int n = 0; n < columns; ++n) {
    is_wanted[n] = lane + n * warp_size < area.width;
    i[n] = static_cast<float>(area.x - tile.centre_x + min(lane + n * warp_size, area.width - 1));
  }
  auto j = static_cast<float>(area.y - tile.centre_y + first_row);
  std::uint8_t* out = pass.to.at(area.x + lane, area.y + first_row);
  const std::ptrdiff_t out_step = std::ptrdiff_t{pass.to.row_stride} * warps;

  const auto do_row = [&] {
#pragma unroll
    for (int n = 0; n < columns; ++n) {
      Vector2 position{tile.coordinate<Maths>(0, i[n], j), tile.coordinate<Maths>(1, i[n], j)};
      // NOLINTNEXTLINE(misc-const-correctness): a lens changes it.
      float factor = Maths::reciprocal(tile.coordinate<Maths>(2, i[n], j));
      if constexpr (HasLens) {
        // Clamped, so that no coefficients can lead outside the window.
        position = Tile::through_lens(pass, position * factor);
        position = {fminf(fmaxf(position.x, window.low.x), window.high.x),
                    fminf(fmaxf(position.y, window.low.y), window.high.y)};
        factor = 1;
      }
      const Filter<Taps, Maths> filter(pass, position, factor);
      const Neighbours<Shape, Taps> taps(
          origin + (static_cast<unsigned>(filter.y.biased_first) * Shape::pitch +
                    static_cast<unsigned>(filter.x.biased_first) * Shape::pixel_bytes));
      unsigned values[Shape::channels];
#pragma unroll
      for (int c = 0; c < Shape::channels; ++c) {
        const float sum = filter.apply([&](int column, int row) {
          return is_byte ? taps.at(column, row, c) : taps.at(column, row, c) & value_bits;
        });
        const float bounded = Taps == 4 ? fminf(fmaxf(sum, 0), max_value / scale) : sum;
        // The store drops the bias.
        const unsigned value = __float_as_uint(fmaf(bounded, scale, whole_number_bias));
        values[c] = opaque(is_byte ? value : value << pass.sample.shift);
      }
      if (is_wanted[n]) {
        store<Shape>(out + n * warp_size * Shape::pixel_bytes, values);
      }
    }
    j += warps;
    out += out_step;
  };
  int rows_left = divide_up(area.height - first_row, warps);
#pragma unroll 1
  for (; rows_left >= rows_at_once; rows_left -= rows_at_once) {
#pragma unroll
    for (int n = 0; n < rows_at_once; ++n) {
      do_row();
    }
  }
#pragma unroll 1
  for (; rows_at_once > 1 && rows_left > 0; --rows_left) {
    do_row();
  }
}

/// A channel at a time, which takes few registers and little code.
template <class Shape, int Taps>
__device__ void warp_unstaged(const Pass& pass, const Tile& tile, const Rect& area) {
#pragma unroll 1
  for (int n = threadIdx.x; n < Shape::channels * Shape::width * area.height; n += threads) {
    const int x = n / Shape::channels % Shape::width;
    if (x < area.width) {
      warp_pixel<Taps, 1>(pass, tile, area.x + x, area.y + n / Shape::channels / Shape::width,
                          n % Shape::channels);
    }
  }
}

__device__ Rect block_area(const Pass& pass, int width, int height) {
  const int x = blockIdx.x * width;
  const int y = blockIdx.y * height;
  return {x, y, min(width, pass.to.width - x), min(height, pass.to.height - y)};
}

template <class Shape, int Taps>
__global__ void __launch_bounds__(threads, 8)
    warp_staged(const __grid_constant__ Pass pass, const unsigned fill, const int alignment) {
  // One more, since words may be read that end after the last tap.
  __shared__ uint4 chunks[Shape::rows * Shape::pitch / chunk_bytes + 1];
  __shared__ alignas(Window) std::uint8_t window_bytes[sizeof(Window)];
  auto& window = reinterpret_cast<Window&>(window_bytes);
  auto* staged = reinterpret_cast<std::uint8_t*>(chunks);

  const Rect area = block_area(pass, Shape::width, Shape::height);
  if (threadIdx.x < warp_size) {
    if (const Window found = window_for<Shape, Taps>(pass, area); threadIdx.x == 0) {
      window = found;
    }
  }
  __syncthreads();
  if (window.rows == 0) {
    warp_unstaged<Shape, Taps>(pass, window.tile, area);
    return;
  }
  stage<Shape>(pass, window, fill, alignment, staged);
  __syncthreads();
  if (pass.has_lens) {
    interpolate<Shape, Taps, true>(pass, window, area, staged);
  } else {
    interpolate<Shape, Taps, false>(pass, window, area, staged);
  }
}

/// A block takes `rows` of a warp's width. They divide a tile's side.
template <int Taps, int Channels>
__global__ void __launch_bounds__(threads)
    warp_any(const __grid_constant__ Pass pass, const int rows) {
  const Rect area = block_area(pass, warp_size, rows);
  const Tile tile(pass, area.x, area.y);
  const int x = threadIdx.x % warp_size;
  for (int y = threadIdx.x / warp_size; y < area.height && x < area.width; y += warps) {
    warp_pixel<Taps, Channels>(pass, tile, area.x + x, area.y + y);
  }
}

dim3 grid_for(const Pass& pass, int width, int height) {
  return dim3(divide_up(pass.to.width, width), divide_up(pass.to.height, height));
}

template <class Shape>
void launch_staged(const Gpu& gpu, const Pass& pass) {
  // Pixels of three bytes do not fit a word, but all their samples have one fill.
  unsigned fill = 0;
  for (int n = 0; n < 4 / pass.sample.bytes; ++n) {
    fill |= pass.fill[n % pass.channels] << (pass.sample.shift + 8 * pass.sample.bytes * n);
  }
  with_taps(pass, [&](auto taps) {
    launch(gpu, warp_staged<Shape, decltype(taps)::value>,
           {grid_for(pass, Shape::width, Shape::height), dim3(threads)}, pass, fill,
           pass.from.alignment());
  });
}

}  // namespace

void run(const Gpu& gpu, const Pass& pass) {
  const int x = pass.to.width / 2;
  const int y = pass.to.height / 2;
  const Footprint middle(pass, Tile(pass, x, y), x, y);
  const bool stores_words = pass.channels < 4 || pass.to.alignment() >= 4;
  if (!pass.is_packed() || pass.from.pixel_stride > 4 || !stores_words ||
      !middle.is_plain(pass.taps)) {
    // Small outputs have large footprints, and need every thread that they can get.
    const int rows = pass.to.width * pass.to.height < 1 << 19 ? warps : 4 * warps;
    with_taps(pass, [&](auto taps) {
      constexpr int count = decltype(taps)::value;
      launch(gpu, pass.channels == 1 ? warp_any<count, 1> : warp_any<count, Image::max_channels>,
             {grid_for(pass, warp_size, rows), dim3(threads)}, pass, rows);
    });
  } else if (pass.sample.bytes == 2) {
    (pass.channels == 1 ? launch_staged<Shape<std::uint16_t, 1>>
                        : launch_staged<Shape<std::uint16_t, 2>>)(gpu, pass);
  } else {
    constexpr std::array by_channels{
        launch_staged<Shape<std::uint8_t, 1>>, launch_staged<Shape<std::uint8_t, 2>>,
        launch_staged<Shape<std::uint8_t, 3>>, launch_staged<Shape<std::uint8_t, 4>>};
    by_channels[pass.channels - 1](gpu, pass);
  }
}

}  // namespace cudavision::warp
