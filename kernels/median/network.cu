// SPDX-License-Identifier: LGPL-2.1-or-later
// The sorting network on the GPU. A block stages a tile, and each thread walks down one word of it.
#include "kernels/median/network.h"

#include "kernels/imgproc/sample_rows.cuh"
#include "kernels/median/methods.h"

namespace cudavision::median {
namespace {

using imgproc::vector_bytes;
using imgproc::word_bytes;

constexpr int tile_words = 64;
constexpr int tile_bytes = tile_words * word_bytes;
constexpr int rows_per_thread = 16;
constexpr int threads_down = 2;
constexpr int tile_rows = threads_down * rows_per_thread;
/// Two pixels of the widest format.
constexpr int margin = vector_bytes;
constexpr int pitch = tile_bytes + 2 * margin;

/// A word's samples, in the halves of registers. A byte is the upper one of its half, above one
/// that does not matter: a 16-bit minimum is one instruction, where a byte's is six.
template <int Bytes>
struct Halves {
  unsigned words[2 / Bytes];
};

template <int Bytes>
struct HalvesOrder {
  using Value = Halves<Bytes>;

  /// 1 and -1, which the compiler must not know.
  unsigned plus = 1;
  unsigned minus = ~0U;

  [[nodiscard]] __device__ static Value min(const Value& a, const Value& b) {
    return each([&](int i) { return __vminu2(a.words[i], b.words[i]); });
  }

  [[nodiscard]] __device__ static Value max(const Value& a, const Value& b) {
    return each([&](int i) { return __vmaxu2(a.words[i], b.words[i]); });
  }

  /// a + b - one, on the multipliers. They are idle, while the unit that compares and adds is full.
  [[nodiscard]] __device__ Value other(const Value& a, const Value& b, const Value& one) const {
    return each([&](int i) { return one.words[i] * minus + (a.words[i] * plus + b.words[i]); });
  }

  /// Likewise, the sum less the extremes.
  [[nodiscard]] __device__ Value middle(const Value& a, const Value& b, const Value& c) const {
    const Value least = min(min(a, b), c);
    const Value most = max(max(a, b), c);
    return other(other(a, b, least), c, most);
  }

  [[nodiscard]] __device__ static Value each(const auto& word) {
    Value value;
#pragma unroll
    for (int i = 0; i < 2 / Bytes; ++i) {
      value.words[i] = word(i);
    }
    return value;
  }
};

/// Where the neighbours of a word's samples lie, at one distance: in two words of the row.
struct Neighbours {
  int offset = 0;         ///< In bytes.
  unsigned selector = 0;  ///< For __byte_perm(). It also puts the bytes in the machine's order.
};

struct Job {
  SampleRows rows;
  Neighbours neighbours[max_network_size];
};

struct Jobs {
  Job planes[Image::max_channels];
};

Neighbours neighbours_at(const SampleRows& rows, int distance) {
  int sources[word_bytes];
  for (int byte = 0; byte < word_bytes; ++byte) {
    const int stride = rows.slot_at(byte / rows.sample.bytes).step * rows.sample.bytes;
    sources[byte] = (byte ^ (rows.sample.swapped ? 1 : 0)) + distance * stride;
  }
  Neighbours neighbours{std::ranges::min(sources) & -word_bytes};
  for (int byte = 0; byte < word_bytes; ++byte) {
    neighbours.selector |= (sources[byte] - neighbours.offset) << 4 * byte;
  }
  return neighbours;
}

/// Samples of `medians`, but for those within `threshold` of `own`. All three are words of samples.
template <int Bytes>
__device__ unsigned unless_near(unsigned medians, unsigned own, unsigned threshold) {
  const unsigned far = Bytes == 1 ? __vcmpgtu4(__vabsdiffu4(medians, own), threshold)
                                  : __vcmpgtu2(__vabsdiffu2(medians, own), threshold);
  return (medians & far) | (own & ~far);
}

template <int Bytes, int Size>
__global__ void __launch_bounds__(tile_words* threads_down, Size == 3 ? 8 : 4)
    network_kernel(const __grid_constant__ Jobs jobs, const HalvesOrder<Bytes> order,
                   unsigned threshold) {
  constexpr int radius = Size / 2;
  // The second word of the last neighbours may lie past the tile, and is then not used.
  __shared__ __align__(vector_bytes) std::uint8_t staged[(tile_rows + 2 * radius) * pitch + margin];
  const Job& job = jobs.planes[blockIdx.z];
  const SampleRows& rows = job.rows;
  const int left = blockIdx.x * tile_bytes;
  const int top = blockIdx.y * tile_rows;
  if (left >= rows.input.row_bytes || top >= rows.height()) {
    return;
  }
  const imgproc::Tile tile{staged,       pitch, left - margin,
                           top - radius, pitch, tile_rows + 2 * radius};
  imgproc::start_staging(rows, tile);
  imgproc::finish_staging(rows, tile, radius * rows.period * Bytes);

  const int x = threadIdx.x % tile_words * word_bytes;
  const int first_row = threadIdx.x / tile_words * rows_per_thread;
  const int row_count = rows.height() - top - first_row;
  if (left + x >= rows.input.row_bytes || row_count <= 0) {
    return;
  }
  const std::uint8_t* const origin = staged + first_row * pitch + margin + x;
  const unsigned value_bits = rows.value_bits() * 0x10001;
  const auto word_at = [&](int i, int y) {
    const Neighbours neighbours = job.neighbours[i];
    const auto* const words = reinterpret_cast<const unsigned*>(
        origin + y * pitch + (i == radius ? 0 : neighbours.offset));
    if (Bytes == 1 && i == radius) {
      return words[0];
    }
    const unsigned word = __byte_perm(words[0], i == radius ? 0 : words[1], neighbours.selector);
    return Bytes == 1 ? word : word & value_bits;
  };
  const auto row = [&](int y) {
    Run<Halves<Bytes>, Size> run;
#pragma unroll
    for (int i = 0; i < Size; ++i) {
      const unsigned word = word_at(i, y);
      run.values[i] = order.each([&](int half) { return word << 8 * half; });
    }
    return run;
  };
  unsigned results[rows_per_thread];
  find_medians<Halves<Bytes>, Size, rows_per_thread>(
      order, row, [&](int y, const Halves<Bytes>& median) {
        results[y] = Bytes == 1 ? __byte_perm(median.words[2 / Bytes - 1], median.words[0], 0x7351)
                                : median.words[0];
      });

  // No sample is further than the largest threshold from its median, so that keeps alpha.
  threshold |= rows.copied_bits[threadIdx.x % 2];
  if (threshold != 0) {
#pragma unroll
    for (int y = 0; y < rows_per_thread; ++y) {
      results[y] = unless_near<Bytes>(results[y], word_at(radius, y + radius), threshold);
    }
  }
  if (Bytes == 2 && rows.sample.swapped) {
#pragma unroll
    for (unsigned& result : results) {
      result = __byte_perm(result, 0, 0x2301);
    }
  }
  imgproc::Column(rows.output, left + x, top + first_row, word_bytes).store(row_count, results);
}

template <int Bytes>
void launch_network(const Gpu& gpu, const dim3& grid, const Jobs& jobs,
                    const Parameters& parameters) {
  const unsigned threshold = parameters.threshold << jobs.planes[0].rows.sample.shift;
  launch(gpu, parameters.size == 3 ? network_kernel<Bytes, 3> : network_kernel<Bytes, 5>,
         {grid, tile_words * threads_down}, jobs, HalvesOrder<Bytes>{},
         threshold * (Bytes == 1 ? 0x01010101U : 0x00010001U));
}

}  // namespace

void filter_planes(const Gpu& gpu, std::span<const SampleRows> planes,
                   const Parameters& parameters) {
  Jobs jobs;
  dim3 grid(0, divide_up(planes[0].height(), tile_rows), 0);
  for (const SampleRows& rows : planes) {
    Job& job = jobs.planes[grid.z++] = {rows, {}};
    for (int i = 0; i < parameters.size; ++i) {
      job.neighbours[i] = neighbours_at(rows, i - parameters.size / 2);
    }
    grid.x = std::max<unsigned>(grid.x, divide_up(rows.input.row_bytes, tile_bytes));
  }
  (planes[0].sample.bytes == 1 ? launch_network<1> : launch_network<2>)(gpu, grid, jobs,
                                                                        parameters);
}

}  // namespace cudavision::median
