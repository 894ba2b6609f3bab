// SPDX-License-Identifier: LGPL-2.1-or-later
// Writes ids on the GPU. A thread finds those of a quad in a few rows, and writes whole words.
#include "kernels/core/launch.cuh"
#include "kernels/core/quads.cuh"
#include "kernels/label/workspace.h"

namespace cudavision::label {
namespace {

constexpr int write_threads = 128;
constexpr int tile_width = write_threads * quad_size;
constexpr int tile_rows = 8;
constexpr int word_bytes = 4;

__device__ int own_x() { return blockIdx.x * tile_width + threadIdx.x * quad_size; }
__device__ int tile_top() { return blockIdx.y * tile_rows; }

/// Four pixels hold parts of two runs at most.
template <class Ids>
struct QuadIds {
  unsigned bits[2] = {};
  unsigned ids[2] = {};

  [[nodiscard]] __device__ unsigned operator[](int pixel) const {
    return (bits[0] >> pixel & 1) != 0 ? ids[0] : (bits[1] >> pixel & 1) != 0 ? ids[1] : 0;
  }

  /// A byte for each pixel.
  [[nodiscard]] __device__ unsigned colors() const {
    const auto colored = [&](int run) {
      // The product moves bit n to byte n.
      return (bits[run] * 0x00204081 & 0x01010101) * ColorWriter::color_of(ids[run]);
    };
    return colored(0) + colored(1);
  }
};

/// Unless regions touch.
template <>
struct QuadIds<IdPlane> {
  uint4 ids;

  [[nodiscard]] __device__ unsigned operator[](int pixel) const {
    return pixel == 0 ? ids.x : pixel == 1 ? ids.y : pixel == 2 ? ids.z : ids.w;
  }

  [[nodiscard]] __device__ unsigned colors() const {
    return ColorWriter::color_of(ids.x) | ColorWriter::color_of(ids.y) << 8 |
           ColorWriter::color_of(ids.z) << 16 | ColorWriter::color_of(ids.w) << 24;
  }
};

__device__ void find_ids(const IdPlane& plane, QuadIds<IdPlane> (&quads)[tile_rows]) {
  const int x = own_x();
#pragma unroll
  for (int i = 0; i < tile_rows; ++i) {
    const int y = tile_top() + i;
    quads[i].ids = {plane.or_zero(x, y), plane.or_zero(x + 1, y), plane.or_zero(x + 2, y),
                    plane.or_zero(x + 3, y)};
  }
}

/// Step by step for all rows, so that their loads are in flight together.
__device__ void find_ids(const LabelMap& map, QuadIds<LabelMap> (&quads)[tile_rows]) {
  const Strips& strips = map.strips;
  const int x = own_x();
  const int first_row = tile_top() - strips.roi.y;
  const bool in_roi = x + quad_size > strips.roi.x && x < strips.roi.x + strips.roi.width;
  Word words[tile_rows];
#pragma unroll
  for (int i = 0; i < tile_rows; ++i) {
    const int row = first_row + i;
    words[i] = in_roi && row >= 0 && row < strips.roi.height
                   ? map.words_of(0, row)[(x - strips.left()) / word_bits]
                   : Word{};
  }
  unsigned first_pieces[tile_rows];
  int strip = max(first_row, 0) / strips.rows;
#pragma unroll
  for (int i = 0; i < tile_rows; ++i) {
    strip += first_row + i == (strip + 1) * strips.rows ? 1 : 0;
    first_pieces[i] = map.first_piece(strip);
    auto& quad = quads[i];
    quad.bits[1] = words[i].bits >> x % word_bits & 0xF;
    quad.bits[0] = take_run(quad.bits[1]);
    const std::uint16_t* pieces =
        map.run_pieces_of(strip) + words[i].run_at(lowest_bit(quad.bits[0]) << x % word_bits);
#pragma unroll
    for (int run = 0; run < 2; ++run) {
      quad.ids[run] = quad.bits[run] != 0 ? pieces[run] : 0;
    }
  }
  const auto look_up = [&](const auto& next) {
#pragma unroll
    for (int i = 0; i < tile_rows; ++i) {
#pragma unroll
      for (int run = 0; run < 2; ++run) {
        if (quads[i].bits[run] != 0) {
          quads[i].ids[run] = next(i, quads[i].ids[run]);
        }
      }
    }
  };
  look_up([&](int i, unsigned piece) { return map.parents[first_pieces[i] + piece]; });
  look_up([&](int /*i*/, unsigned root) { return map.ids[root]; });
}

template <class Ids>
__global__ void __launch_bounds__(write_threads) write_labels(const Ids ids, const Plane plane) {
  QuadIds<Ids> quads[tile_rows];
  find_ids(ids, quads);
  const int offset = own_x() * word_bytes;
  const int bytes = min(plane.row_bytes - offset, static_cast<int>(sizeof(uint4)));
#pragma unroll
  for (int i = 0; i < tile_rows; ++i) {
    if (tile_top() + i >= plane.rows) {
      return;
    }
    const auto& quad = quads[i];
    std::uint8_t* const to = plane.row(tile_top() + i) + offset;
    const auto address = reinterpret_cast<std::uintptr_t>(to);
    if (bytes == sizeof(uint4) && address % sizeof(uint4) == 0) {
      *reinterpret_cast<uint4*>(to) = {quad[0], quad[1], quad[2], quad[3]};
    } else if (address % word_bytes == 0) {
#pragma unroll 1
      for (int pixel = 0; pixel * word_bytes < bytes; ++pixel) {
        reinterpret_cast<unsigned*>(to)[pixel] = quad[pixel];
      }
    } else {
#pragma unroll 1
      for (int byte = 0; byte < bytes; ++byte) {
        to[byte] = quad[byte / word_bytes] >> byte % word_bytes * 8;
      }
    }
  }
}

/// A plane of the output, whose rows repeat a pattern of `period` bytes for `pixels` pixels.
struct OutputPlane {
  static constexpr int max_period = 8;

  struct Byte {
    std::uint8_t pixel = 0;  ///< Whose colour it shows.
    bool is_alpha = false;
    std::uint16_t black = 0;  ///< Where the palette has it for colour 0.
  };

  Plane from;
  Plane to;
  int period = 0;
  int pixels = 0;
  int shift_y = 0;
  Byte bytes[max_period];
};

struct ColorJob {
  static constexpr int palette_words = sizeof(ColorWriter::words) / word_bytes;

  OutputPlane planes[Image::max_channels];
  int count = 0;
  unsigned palette[palette_words] = {};
};

OutputPlane output_plane_of(const ColorWriter& writer, int leader) {
  const Image& image = writer.output;
  const auto is_in_plane = [&](int c) {
    return c == leader ||
           (is_interleaved(image.channels[leader]) && is_interleaved(image.channels[c]));
  };
  OutputPlane plane;
  plane.from = plane_of(writer.input, leader);
  plane.to = plane_of(image, leader);
  plane.shift_y = image.channels[leader].subsampling_y - 1;
  for (int c = leader; c < image.channel_count; ++c) {
    if (is_in_plane(c)) {
      plane.period = std::max(plane.period, image.channels[c].pixel_stride);
      plane.pixels = std::max(plane.pixels, image.channels[c].subsampling_x);
    }
  }
  for (int c = leader; c < image.channel_count; ++c) {
    const Channel& channel = image.channels[c];
    for (int x = 0; is_in_plane(c) && x * channel.pixel_stride < plane.period; ++x) {
      for (int byte = 0; byte < channel.sample.bytes; ++byte) {
        plane.bytes[channel.at(x, 0) + byte - plane.to.data] = {
            static_cast<std::uint8_t>(x), channel.role == Role::alpha,
            static_cast<std::uint16_t>(c * sizeof writer.words[0] + byte)};
      }
    }
  }
  return plane;
}

using TileColors = std::uint8_t[tile_rows][tile_width];

/// Writes the word that lies `position` bytes into each row of the tile.
template <int ShiftY>
__device__ void write_words(const OutputPlane& plane, int position, int offset,
                            const TileColors& colors, const std::uint8_t* palette) {
  constexpr int rows = tile_rows >> ShiftY;
  const int top = blockIdx.y * rows;
  const int bytes = min(plane.to.row_bytes - offset, word_bytes);
  unsigned words[rows] = {};
  int repeat = position / plane.period;
  int phase = position - repeat * plane.period;
#pragma unroll
  for (int n = 0; n < word_bytes; ++n) {
    const OutputPlane::Byte byte = plane.bytes[phase];
    const int x = repeat * plane.pixels + byte.pixel;
    if (!byte.is_alpha) {
#pragma unroll
      for (int i = 0; i < rows; ++i) {
        words[i] += palette[byte.black + sizeof(std::uint16_t) * colors[i << ShiftY][x]] << 8 * n;
      }
    } else if (n < bytes) {
#pragma unroll
      for (int i = 0; i < rows; ++i) {
        words[i] += plane.from.row(min(top + i, plane.to.rows - 1))[offset + n] << 8 * n;
      }
    }
    if (++phase == plane.period) {
      phase = 0;
      ++repeat;
    }
  }
  const bool whole = bytes == word_bytes && plane.to.is_aligned(word_bytes);
#pragma unroll
  for (int i = 0; i < rows; ++i) {
    std::uint8_t* const to = plane.to.row(top + i) + offset;
    if (top + i < plane.to.rows && whole) {
      *reinterpret_cast<unsigned*>(to) = words[i];
    } else if (top + i < plane.to.rows) {
#pragma unroll 1
      for (int n = 0; n < bytes; ++n) {
        to[n] = words[i] >> 8 * n;
      }
    }
  }
}

template <class Ids>
__global__ void __launch_bounds__(write_threads)
    write_colors(const Ids ids, const __grid_constant__ ColorJob job) {
  __shared__ unsigned palette[ColorJob::palette_words];
  __shared__ unsigned quad_colors[tile_rows][write_threads];
  if (threadIdx.x < ColorJob::palette_words) {
    palette[threadIdx.x] = job.palette[threadIdx.x];
  }
  QuadIds<Ids> quads[tile_rows];
  find_ids(ids, quads);
#pragma unroll
  for (int i = 0; i < tile_rows; ++i) {
    quad_colors[i][threadIdx.x] = quads[i].colors();
  }
  __syncthreads();

  const auto& colors = reinterpret_cast<const TileColors&>(quad_colors);
  const auto* const palette_bytes = reinterpret_cast<const std::uint8_t*>(palette);
  for (int c = 0; c < job.count; ++c) {
    const OutputPlane& plane = job.planes[c];
    const int tile_bytes = tile_width * plane.period >> (plane.pixels - 1);
    const int start = blockIdx.x * tile_bytes;
    const int end = min(tile_bytes, plane.to.row_bytes - start);
#pragma unroll 1
    for (int position = threadIdx.x * word_bytes; position < end;
         position += write_threads * word_bytes) {
      if (plane.shift_y == 0) {
        write_words<0>(plane, position, start + position, colors, palette_bytes);
      } else {
        write_words<1>(plane, position, start + position, colors, palette_bytes);
      }
    }
  }
}

LaunchShape shape_over(const Image& image) {
  return {dim3(divide_up(image.width(), tile_width), divide_up(image.height(), tile_rows)),
          write_threads};
}

}  // namespace

template <class Ids>
void write_output(const Gpu& gpu, const Ids& ids, const ColorWriter& writer) {
  ColorJob job;
  for (int c = 0; c < writer.output.channel_count; ++c) {
    if (leads_plane(writer.output, c)) {
      job.planes[job.count++] = output_plane_of(writer, c);
    }
  }
  std::memcpy(job.palette, writer.words, sizeof job.palette);
  launch(gpu, write_colors<Ids>, shape_over(writer.output), ids, job);
}

template <class Ids>
void write_output(const Gpu& gpu, const Ids& ids, const LabelWriter& writer) {
  launch(gpu, write_labels<Ids>, shape_over(writer.output), ids, plane_of(writer.output, 0));
}

template void write_output(const Gpu&, const LabelMap&, const ColorWriter&);
template void write_output(const Gpu&, const LabelMap&, const LabelWriter&);
template void write_output(const Gpu&, const IdPlane&, const ColorWriter&);
template void write_output(const Gpu&, const IdPlane&, const LabelWriter&);

}  // namespace cudavision::label
