// SPDX-License-Identifier: LGPL-2.1-or-later
// Turns a stencil into instructions for the strip kernel.
//
// The kernel walks over the stencil's columns with two values for each sample. `column` is the
// maximum over the current column's cells, and `result` gathers those while it slides sideways.
// Where each column holds the one before, `column` only takes in the new cells, and where the
// stencil is also symmetric one move serves both sides: a disc of radius r costs about 2r maxima.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/morphology/structuring_element.h"

namespace cudavision::morphology {

/// How many neighbouring samples of a row one thread holds.
inline constexpr int lane_samples = 16;

inline constexpr int max_unrolled_radius = 7;

enum class Walk {
  leftwards,  ///< Serves any stencil.
  inwards,    ///< From both sides at once.
  box,        ///< Inwards, with a single instruction.
  disc,       ///< Inwards over a round disc up to `max_unrolled_radius`, which can be unrolled.
};

/// One stage of the walk. Its parts are done in this order. Rows count from the stencil's top.
struct alignas(8) Instruction {
  bool clear = false;    ///< column = 0
  std::uint8_t top = 0;  ///< column takes in `length` rows from `top` on, unless it grows.
  std::uint8_t length = 0;
  std::uint8_t growth = 0;  ///< column, which spans those rows, gains so many at both ends.
  /// So often, result(x) = max(column(x), result(x + 1)), and inwards result(x - 1) too.
  std::uint8_t moves = 0;
  // Equal columns of an inward walk are crossed in jumps.
  std::uint8_t threes = 0;  ///< So often, result(x) = max(result(x - 3), result(x), result(x + 3)).
  std::uint8_t eights = 0;  ///< The same by 8.
  std::uint8_t lanes = 0;   ///< The same by so many lanes in all.
};

struct Program {
  /// Instructions travel as kernel parameters.
  static constexpr int max_length = 192;

  std::vector<Instruction> code;
  Walk walk = Walk::leftwards;
  /// At the end, an inward walk's result also takes in so many samples to the right, or to the left
  /// if this is negative. A leftward walk's result moves so many samples to the right.
  int skew = 0;
  int top = 0;
  int height = 0;
  int source_shift =
      0;                ///< The result at x comes from around x plus this, a number of whole lanes.
  int radius_left = 0;  ///< How far around.
  int radius_right = 0;
};

/// Programs no taller than `max_height`, the maximum of whose results is the stencil's.
std::vector<Program> compile(const Stencil& stencil, int max_height);

}  // namespace cudavision::morphology
