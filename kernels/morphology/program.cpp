// SPDX-License-Identifier: LGPL-2.1-or-later
// Picks a stencil's walk, and splits one that is too large for a single program.
#include "kernels/morphology/program.h"

#include <algorithm>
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
      program_.walk = stencil_.is_box() ? Walk::box : is_small_disc() ? Walk::disc : Walk::inwards;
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
      nested =
          same(x, stencil_.right() - i) && holds(x, x - 1) && (i <= radius() || same(x, x - 1));
    }
    return nested;
  }

  [[nodiscard]] bool is_small_disc() const {
    const int size = 2 * radius() + 1;
    return radius() <= max_unrolled_radius && stencil_ == stencil_of(Shape::disc, size, size);
  }

  /// Makes `column` that of `x`, and moves the result on by one.
  void visit(int x) {
    // Beyond this, reading both new runs is cheaper than growing row by row.
    constexpr int max_growth = 6;
    std::vector<Instruction>& code = program_.code;
    const auto emit = [&](const Run& rows, int growth) {
      code.push_back({.top = static_cast<std::uint8_t>(rows.first),
                      .length = static_cast<std::uint8_t>(rows.length),
                      .growth = static_cast<std::uint8_t>(growth)});
    };
    const int previous = std::exchange(loaded_, x);
    const bool keep = holds(x, previous);
    const std::vector<Run> added = keep ? rows_beyond(x, previous) : rows_of(x);
    const std::vector<Run> held = rows_of(previous);
    const std::size_t first = code.size();
    if (program_.walk != Walk::leftwards && held.size() == 1 && added.size() == 2 &&
        added[0].length <= max_growth && added[0].last() + 1 == held[0].first &&
        added[1] == Run{held[0].last() + 1, added[0].length}) {
      emit(held[0], added[0].length);
    } else {
      for (const Run& run : added) {
        emit(run, 0);
      }
    }
    if (added.empty() && (!keep || code.back().moves == UINT8_MAX)) {
      emit({}, 0);
    }
    if (!keep) {
      code[first].clear = true;
    }
    ++code.back().moves;
  }

  /// Moves over `distance` more columns like the one just visited, in ever longer jumps.
  void cross_plateau(int distance) {
    Instruction& instruction = program_.code.back();
    // Jumps of a lane need half a lane covered on each side.
    instruction.lanes = std::max(distance - lane_samples / 2, 0) / lane_samples;
    distance -= instruction.lanes * lane_samples;
    for (int done = 0; done < distance;) {
      // A longer jump would leave a gap beside the 2 done + 1 columns that are covered.
      const int longest = std::min(distance - done, 2 * done + 1);
      if (longest >= 8) {
        ++instruction.eights;
        done += 8;
      } else if (longest >= 3) {
        ++instruction.threes;
        done += 3;
      } else {
        ++instruction.moves;
        ++done;
      }
    }
  }

  void walk_inwards() {
    const int innermost = stencil_.left() + radius();
    for (int x = stencil_.left(); x <= innermost; ++x) {
      visit(x);
      while (x < innermost && same(x + 1, loaded_)) {
        ++x;
      }
      cross_plateau(x - loaded_);
    }
    program_.skew = stencil_.left() + stencil_.right();
    program_.radius_left = -stencil_.left();
    program_.radius_right = stencil_.right();
  }

  /// Ends at the nearest whole lane, since loads can make up for those.
  void walk_leftwards() {
    const int nudged = stencil_.left() + lane_samples / 2;
    const int end = nudged - (nudged % lane_samples + lane_samples) % lane_samples;
    for (int x = stencil_.right(); x >= std::min(end, stencil_.left()); --x) {
      visit(x);
    }
    program_.skew = std::max(end - stencil_.left(), 0);
    program_.source_shift = end;
    program_.radius_left = program_.skew;
    program_.radius_right = std::max(stencil_.right() - end, 0);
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
