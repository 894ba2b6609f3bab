// SPDX-License-Identifier: LGPL-2.1-or-later
// A thread sends a few quads, one above the other, through the tables. Those are read through the
// L1 cache, where neighbours find the same few entries.
#include "kernels/core/launch.cuh"
#include "kernels/core/quads.cuh"
#include "kernels/equalize/remap.h"

namespace cudavision::equalize {
namespace {

constexpr int block_width = 32;
constexpr int block_height = 4;

template <int Stride>
constexpr int rows_per_thread = Stride == 1 || Stride == 2 ? 8 / Stride : 2;

/// Writes a quad of the input with new intensities. Unless `Stride` is 0, that includes the
/// channels that are interleaved with them.
template <int Stride>
class QuadEditor {
 public:
  QuadEditor(const Image& input, const Image& output)
      : input_(input),
        output_(output),
        from_(plane_of(input, 0)),
        to_(plane_of(output, 0)),
        sample_(input.channels[0].sample) {
    for (int c = 0; c < changed_channels(input) && Stride > 1; ++c) {
      const int shift = 8 * static_cast<int>(input.channels[c].data - from_.data);
      changed_bits_ |= (sample_.bytes == 1 ? 0xFFU : 0xFFFFU) << shift;
      sample_.shift += Stride == 2 ? shift : 0;  // For UYVY.
    }
  }

  __device__ void write(int x, int y, const Quad& before, const Quad& after) const {
    if constexpr (Stride == 0) {
      write_samples(x, y, before, after);
    } else {
      unsigned words[Stride];
#pragma unroll
      for (int i = 0; i < Stride; ++i) {
        words[i] = edited_word(load_quad_word<Stride>(from_, x, y, i), i, before, after);
      }
      if (x + quad_size > output_.width()) {
        store_quad_part(to_, x, y, words);
      } else {
        store_quad(to_, x, y, words);
      }
    }
  }

 private:
  [[nodiscard]] __device__ unsigned edited_word(unsigned word, int index, const Quad& before,
                                                const Quad& after) const {
    if constexpr (Stride == 2) {
      const unsigned pair = (sample_.encode(after.values[2 * index]) & 0xFFFF) |
                            sample_.encode(after.values[2 * index + 1]) << 16;
      const unsigned changed = changed_bits_ * 0x10001;
      return (pair & changed) | (word & ~changed);
    } else {
      unsigned edited = 0;
#pragma unroll
      for (int byte = 0; byte < 4; ++byte) {
        const int pixel = (4 * index + byte) / Stride;
        const int change = after.values[pixel] - before.values[pixel];
        const unsigned value = Stride == 1
                                   ? after.values[pixel]
                                   : moved(word >> 8 * byte & 0xFF, change, input_.colorimetry);
        edited += value << 8 * byte;
      }
      return Stride == 4 ? (edited & changed_bits_) | (word & ~changed_bits_) : edited;
    }
  }

  __device__ void write_samples(int x, int y, const Quad& before, const Quad& after) const {
    const int last = input_.width() - 1;
#pragma unroll 1
    for (int c = 0; c < changed_channels(input_); ++c) {
      Quad samples = after;
      if (input_.is_rgb()) {
#pragma unroll
        for (int i = 0; i < quad_size; ++i) {
          samples.values[i] = moved(sample_.load(input_.channels[c].at(min(x + i, last), y)),
                                    after.values[i] - before.values[i], input_.colorimetry);
        }
      }
#pragma unroll
      for (int i = 0; i < quad_size; ++i) {
        if (x + i <= last) {
          sample_.store(output_.channels[c].at(x + i, y), samples.values[i]);
        }
      }
    }
  }

  Image input_;
  Image output_;
  Plane from_;
  Plane to_;
  SampleFormat sample_;
  unsigned changed_bits_ = 0;  ///< Of a pixel.
};

template <int Stride, bool Tiled>
__global__ void __launch_bounds__(block_width* block_height)
    remap_quads(const __grid_constant__ QuadReader<Stride> reader,
                const __grid_constant__ QuadEditor<Stride> editor,
                const __grid_constant__ Tables tables) {
  constexpr int rows = rows_per_thread<Stride>;
  const int x = (blockIdx.x * block_width + threadIdx.x) * quad_size;
  const int top = (blockIdx.y * block_height + threadIdx.y) * rows;
  if (x >= reader.width() || top >= reader.height()) {
    return;
  }
  // At the bottom the last row is simply done again.
  const auto y_of = [&](int row) { return min(top + row, reader.height() - 1); };
  // Step by step for all rows, so that their loads are in flight together.
  Quad before[rows];
#pragma unroll
  for (int row = 0; row < rows; ++row) {
    before[row] = reader.read(x, y_of(row));
  }
  Quad after[rows];
#pragma unroll
  for (int row = 0; row < rows; ++row) {
#pragma unroll
    for (int i = 0; i < quad_size; ++i) {
      const unsigned value = before[row].values[i];
      after[row].values[i] =
          Tiled ? tables.look_up(value, tables.column(x + i), tables.row(y_of(row)))
                : tables.look_up(value);
    }
  }
#pragma unroll
  for (int row = 0; row < rows; ++row) {
    editor.write(x, y_of(row), before[row], after[row]);
  }
}

}  // namespace

void remap(const Gpu& gpu, const Image& input, const Image& output, const Tables& tables) {
  const int stride = std::min(quad_stride(input), quad_stride(output));
  if (stride == 0 || !is_interleaved(input.channels[0])) {
    copy_other_channels(gpu, input, output);
  }
  with_quad_stride(stride, [&](auto constant) {
    constexpr int fixed = constant.value;
    const dim3 grid(divide_up(input.width(), block_width * quad_size),
                    divide_up(input.height(), block_height * rows_per_thread<fixed>));
    launch(gpu, tables.side > 1 ? remap_quads<fixed, true> : remap_quads<fixed, false>,
           {grid, dim3(block_width, block_height)}, QuadReader<fixed>(input),
           QuadEditor<fixed>(input, output), tables);
  });
}

}  // namespace cudavision::equalize
