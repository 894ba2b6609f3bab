// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/morphology/program.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace cudavision::morphology {
namespace {

class Compiler {
 public:
  explicit Compiler(const Stencil& stencil) : stencil_(stencil), loaded_(stencil.left() - 1) {}

  Program compile() && {
    program_.top = stencil_.top();
    program_.height = stencil_.height();
    if (is_nested()) {
      walk_inwards();
    } else {
      walk_leftwards();
    }
    return std::move(program_);
  }

 private:
  /// The rows of column `x` that column `other` lacks.
  [[nodiscard]] std::vector<Run> rows_beyond(int x, int other) const {
    return find_runs(0, stencil_.height() - 1, [&](int row) {
      return stencil_.has(x, stencil_.top() + row) && !stencil_.has(other, stencil_.top() + row);
    });
  }

  [[nodiscard]] std::vector<Run> rows_of(int x) const {
    return rows_beyond(x, stencil_.left() - 1);
  }

  [[nodiscard]] bool holds(int x, int other) const { return rows_beyond(other, x).empty(); }
  [[nodiscard]] bool same(int x, int other) const { return holds(x, other) && holds(other, x); }

  /// How far the stencil reaches on both sides.
  [[nodiscard]] int radius() const { return std::min(-stencil_.left(), stencil_.right()); }

  /// Whether it is symmetric, and its columns grow for `radius()` steps inwards and then stay.
  [[nodiscard]] bool is_nested() const {
    bool nested = radius() >= 0;
    for (int i = 0; nested && 2 * i < stencil_.width(); ++i) {
      const int x = stencil_.left() + i;
      nested = same(x, stencil_.right() - i) && holds(x, x - 1) && (i <= radius() || same(x, x - 1));
    }
    return nested;
  }

  void emit(Opcode opcode, int count = 1, Run rows = {0, 1}) {
    if (count > 0) {
      program_.code.push_back({opcode, static_cast<std::uint8_t>(count),
                               static_cast<std::uint8_t>(rows.first),
                               static_cast<std::uint8_t>(rows.last())});
    }
  }

  /// Joins the last instruction if that is the same move.
  void emit_move(Opcode opcode) {
    if (program_.code.back().opcode == opcode && program_.code.back().count < UINT8_MAX) {
      ++program_.code.back().count;
    } else {
      emit(opcode);
    }
  }

  void load_column(int x) {
    // Beyond this, reading both new runs is cheaper than growing row by row.
    constexpr int most_growth = 6;
    const int previous = std::exchange(loaded_, x);
    const bool keep = holds(x, previous);
    if (!keep) {
      emit(Opcode::clear);
    }
    const std::vector<Run> added = keep ? rows_beyond(x, previous) : rows_of(x);
    if (keep && added.size() == 2 && added[0].length == added[1].length &&
        added[0].length <= most_growth) {
      const Run between{added[0].last() + 1, added[1].first - added[0].last() - 1};
      if (rows_of(previous) == std::vector{between}) {
        emit(Opcode::grow, added[0].length, between);
        return;
      }
    }
    for (const Run& run : added) {
      emit(Opcode::add_rows, 1, run);
    }
  }

  /// Moves over `distance` more columns like the one just taken in, in ever longer jumps.
  void cross_plateau(int distance) {
    for (int done = 0; done < distance;) {
      // A longer jump would leave a gap beside the 2 done + 1 columns that are covered.
      const int longest = std::min(distance - done, 2 * done + 1);
      if (longest >= lane_samples) {
        emit(Opcode::widen_lanes, longest / lane_samples);
        done += longest / lane_samples * lane_samples;
      } else if (longest >= 8) {
        emit_move(Opcode::widen_8);
        done += 8;
      } else if (longest >= 3) {
        emit_move(Opcode::widen_3);
        done += 3;
      } else {
        emit_move(Opcode::spread);
        ++done;
      }
    }
  }

  void walk_inwards() {
    const int innermost = stencil_.left() + radius();
    for (int x = stencil_.left(); x <= innermost; ++x) {
      load_column(x);
      emit_move(x == stencil_.left() ? Opcode::take : Opcode::spread);
      while (x < innermost && same(x + 1, loaded_)) {
        ++x;
      }
      cross_plateau(x - loaded_);
    }
    const int lopsidedness = stencil_.left() + stencil_.right();
    emit(lopsidedness < 0 ? Opcode::widen_left : Opcode::widen_right, std::abs(lopsidedness));
    program_.reach_left = -stencil_.left();
    program_.reach_right = stencil_.right();
  }

  /// Ends at the nearest whole lane, since loads can make up for those.
  void walk_leftwards() {
    const int nudged = stencil_.left() + lane_samples / 2;
    const int end = nudged - (nudged % lane_samples + lane_samples) % lane_samples;
    for (int x = stencil_.right(); x >= std::min(end, stencil_.left()); --x) {
      load_column(x);
      emit_move(x == stencil_.right() ? Opcode::take : Opcode::advance);
    }
    emit(Opcode::retreat, end - stencil_.left());
    program_.source_shift = end;
    program_.reach_left = std::max(end - stencil_.left(), 0);
    program_.reach_right = std::max(stencil_.right() - end, 0);
  }

  const Stencil& stencil_;
  int loaded_;  ///< The column whose maximum the kernel holds. Those outside are empty.
  Program program_;
};

}  // namespace

std::vector<Program> compile(const Stencil& stencil, int max_height) {
  std::vector<Program> programs;
  std::vector<Stencil> parts = {stencil};
  while (!parts.empty()) {
    const Stencil part = std::move(parts.back());
    parts.pop_back();
    const bool too_tall = part.height() > max_height;
    if (!too_tall) {
      Program program = Compiler(part).compile();
      if (program.code.size() <= Program::max_length) {
        programs.push_back(std::move(program));
        continue;
      }
    }
    // Neither half is empty, since a stencil touches every side of its box.
    Rect first{part.left(), part.top(), part.width(), part.height()};
    Rect second = first;
    if (too_tall || part.height() >= part.width()) {
      first.height /= 2;
      second.y += first.height;
      second.height -= first.height;
    } else {
      first.width /= 2;
      second.x += first.width;
      second.width -= first.width;
    }
    parts.push_back(part.cropped(first));
    parts.push_back(part.cropped(second));
  }
  return programs;
}

}  // namespace cudavision::morphology
