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

#include "kernels/morphology/mask.h"

namespace cudavision::morphology {

/// How many neighbouring samples of a row one thread holds.
inline constexpr int lane_samples = 16;

enum class Opcode : std::uint8_t {
  clear,        ///< column = 0
  add_rows,     ///< column takes in the rows from `top` to `bottom`.
  grow,         ///< column, which spans `top` to `bottom`, gains a row at both ends.
  take,         ///< result = column
  spread,       ///< result(x) = max(result(x - 1), result(x + 1), column(x))
  widen_3,      ///< result(x) = max(result(x - 3), result(x), result(x + 3))
  widen_8,      ///< The same by 8.
  widen_lanes,  ///< The same by `count` lanes, once.
  widen_left,   ///< result(x) = max(result(x - 1), result(x))
  widen_right,  ///< result(x) = max(result(x), result(x + 1))
  advance,      ///< result(x) = max(result(x + 1), column(x))
  retreat,      ///< result(x) = result(x - 1)
};

/// Done `count` times. Rows count from the stencil's top.
struct alignas(4) Instruction {
  Opcode opcode = Opcode::clear;
  std::uint8_t count = 1;
  std::uint8_t top = 0;
  std::uint8_t bottom = 0;
};

struct Program {
  /// Instructions travel as kernel parameters.
  static constexpr int max_length = 400;

  std::vector<Instruction> code;
  int top = 0;
  int height = 0;
  int source_shift = 0;  ///< The result at x comes from around x plus this, in whole lanes' samples.
  int reach_left = 0;    ///< How far around.
  int reach_right = 0;
};

/// Programs no taller than `max_height`, the maximum of whose results is the stencil's.
std::vector<Program> compile(const Stencil& stencil, int max_height);

}  // namespace cudavision::morphology
