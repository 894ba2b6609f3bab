// SPDX-License-Identifier: LGPL-2.1-or-later
// Three ways to hold a pixel in a cell that one instruction loads. Each has a cell for the outside
// of the frame that is too far from every colour to be selected, so windows need no clipping.
// The last part of a cell is summed by the window, the others by add() and finish().
#pragma once

#include <cmath>

#include "kernels/meanshift/job.h"

namespace cudavision::meanshift {

/// Three parts of 8 bits, in bytes 0, 2 and 3. Byte 1 marks the outside.
class ByteCells {
 public:
  using Cell = unsigned;
  static constexpr int last_part = 2;

  static bool serves(const Job& job) {
    return job.input.channels[0].sample.depth == 8 && job.limit < 255 * 255;
  }

  explicit ByteCells(std::uint64_t limit) : limit_(limit) {}

  __device__ static Cell outside() { return 0xFF00; }
  __device__ static Cell pack(const Color& color) {
    return color.parts[0] | color.parts[1] << 16 | color.parts[2] << 24;
  }
  __device__ static Color unpack(Cell cell) {
    return {{cell & 0xFF, cell >> 16 & 0xFF, cell >> 24}};
  }

  /// Masking costs more than adding the higher bytes too, which finish() takes off again.
  __device__ static void add(Cell cell, Color& total) {
    total.parts[0] += cell;
    total.parts[1] += cell >> 16;
  }
  __device__ static void finish(Color& total) {
    total.parts[0] -= total.parts[1] << 16;
    total.parts[1] -= total.parts[2] << 8;
  }

  [[nodiscard]] __device__ bool are_alike(Cell cell, Cell centre) const {
    const unsigned differences = __vabsdiffu4(cell, centre);
    return __dp4a(differences, differences, 0U) <= limit_;
  }

 private:
  unsigned limit_;
};

/// One part of any depth.
class GreyCells {
 public:
  using Cell = unsigned;
  static constexpr int last_part = 0;

  explicit GreyCells(std::uint64_t limit)
      : color_radius_(static_cast<unsigned>(std::sqrt(static_cast<double>(limit)))) {}

  __device__ static Cell outside() { return 1U << 20; }
  __device__ static Cell pack(const Color& color) { return color.parts[0]; }
  __device__ static Color unpack(Cell cell) { return {{cell, 0, 0}}; }
  __device__ static void add(Cell /*cell*/, Color& /*total*/) {}
  __device__ static void finish(Color& /*total*/) {}

  [[nodiscard]] __device__ bool are_alike(Cell cell, Cell centre) const {
    return cell - (centre - color_radius_) <= 2 * color_radius_;  // Darker cells wrap round.
  }

 private:
  unsigned color_radius_;
};

/// Three parts of any depth: two in `x`, and one in `y`.
class WideCells {
 public:
  using Cell = uint2;
  static constexpr int last_part = 2;

  explicit WideCells(std::uint64_t limit)
      : bias_(~limit & 0xFFFFFFFF), high_limit_(static_cast<int>(limit >> 32)) {}

  __device__ static Cell outside() { return {0, 1U << 20}; }
  __device__ static Cell pack(const Color& color) {
    return {color.parts[0] | color.parts[1] << 16, color.parts[2]};
  }
  __device__ static Color unpack(Cell cell) { return {{cell.x & 0xFFFF, cell.x >> 16, cell.y}}; }

  __device__ static void add(Cell cell, Color& total) {
    total.parts[0] += cell.x;
    total.parts[1] += cell.x >> 16;
  }
  __device__ static void finish(Color& total) { total.parts[0] -= total.parts[1] << 16; }

  [[nodiscard]] __device__ bool are_alike(Cell cell, Cell centre) const {
    std::int64_t biased = bias_;
    for (int c = 0; c < Color::size; ++c) {
      const auto difference = static_cast<int>(unpack(cell).parts[c] - unpack(centre).parts[c]);
      biased += std::int64_t{difference} * difference;
    }
    return static_cast<int>(biased >> 32) <= high_limit_;
  }

 private:
  std::int64_t bias_;  ///< Fills the low word of the limit, so that the high words alone decide.
  int high_limit_;
};

}  // namespace cudavision::meanshift
