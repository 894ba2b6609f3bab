// SPDX-License-Identifier: LGPL-2.1-or-later
// Finds how two pictures have moved against each other, with a vector for each 8x8 block.
//
// Blocks are matched from coarse to fine, down to half size, and also try the last frame's motion.
// A median removes stray vectors, and two steps of Lucas and Kanade's method, at half and at full
// size, give fractions of a pixel. Every choice is weighed against the noise, so that a flat or
// still part keeps the vector 0.
#pragma once

#include <vector>

#include "kernels/denoise/motion_steps.h"
#include "kernels/denoise/picture_steps.h"

namespace cudavision::denoise {

class MotionSearch {
 public:
  MotionSearch() = default;

  /// Takes the memory of what outlasts a search.
  MotionSearch(Arena& arena, Size size) : levels_(1) {
    while (levels_.size() <= cell_level ||
           (levels_.size() <= top_level && max_of(size.width, size.height) > top_side)) {
      size = halved(size);
      levels_.emplace_back().other.size = size;
    }
    levels_[cell_level].target = FloatPlane::take(arena, levels_[cell_level].other.size);
    levels_[0].field = arena.take_grid<Vector>(cells_in(levels_[1].other.size));
    from_history_ = arena.take_grid<Vector>(levels_[0].field.size);
  }

  /// Memory that others may use between a search and the next build_pyramids().
  void take_scratch(Arena& arena) {
    for (std::size_t n = 1; n < levels_.size(); ++n) {
      Level& level = levels_[n];
      const Size size = level.other.size;
      if (n != cell_level) {
        level.target = FloatPlane::take(arena, size);
      }
      level.other = FloatPlane::take(arena, size);
      level.field = arena.take_grid<Vector>(cells_in(size));
    }
    equations_ = arena.take_grid<Equations>(levels_[1].field.size);
  }

  void build_pyramids(const auto& processor, const FloatPlane& target, const FloatPlane& other) {
    levels_[0].target = target;
    levels_[0].other = other;
    for (std::size_t n = 1; n < levels_.size(); ++n) {
      run_grid(processor, 2,
               Halve{{levels_[n - 1].target, levels_[n - 1].other},
                     {levels_[n].target, levels_[n].other}});
    }
  }

  /// `noise` is a standard deviation, in the processor's memory. The other picture is `frames`
  /// later than the target, or -1 for the history.
  Field search(const auto& processor, const float* noise, int frames) {
    const Prediction prediction{has_history_ ? from_history_ : Field{},
                                static_cast<float>(-frames)};
    has_history_ |= frames < 0;
    const auto planes = [&](std::size_t n) {
      return PlanePair{levels_[n].target, levels_[n].other, noise, 1.0F / (1 << n)};
    };
    Field coarser;
    for (std::size_t n = levels_.size() - 1; n > 0; --n) {
      run_grid(
          processor, 1,
          SearchVectors{planes(n), static_cast<int>(n), prediction, coarser, levels_[n].field});
      coarser = levels_[n].field;
    }
    const Field field = frames < 0 ? from_history_ : levels_[0].field;
    run_grid(processor, 1, MedianVectors{coarser, field});
    run_grid(processor, 1, LineariseBlocks<cell_side>{planes(1), field, equations_});
    run_grid(processor, 1, SolveVectors{equations_, field, false});
    run_grid(processor, 1, LineariseBlocks<patch_side>{planes(0), field, equations_});
    run_grid(processor, 1, SolveVectors{equations_, field, true});
    return field;
  }

  /// The mean of each cell of the target, after build_pyramids().
  [[nodiscard]] const FloatPlane& cell_means() const { return levels_[cell_level].target; }

 private:
  static constexpr std::size_t cell_level = 2;
  // The pyramid ends at either of these. Six levels reach 126 pixels.
  static constexpr std::size_t top_level = 6;
  static constexpr int top_side = 12;

  struct Level {
    FloatPlane target;
    FloatPlane other;
    Field field;
  };

  std::vector<Level> levels_;
  Grid<Equations> equations_;
  Field from_history_;
  bool has_history_ = false;
};

}  // namespace cudavision::denoise
