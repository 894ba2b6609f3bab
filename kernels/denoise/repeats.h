// SPDX-License-Identifier: LGPL-2.1-or-later
// Finds frames that repeat the one before, as when a slow camera is stored at a higher rate. Their
// noise is not new, so they must be neither measured nor averaged.
//
// A few cells of each input are kept. In a repeat nearly all differ from the last by much less than
// noise would make them. What the probes miss is still noticed by the merge, as a change.
#pragma once

#include "kernels/core/memory.h"
#include "kernels/denoise/noise_model.h"

namespace cudavision::denoise {

/// Enough for 8 frames a second in 60. A longer run is a still picture without noise.
inline constexpr int most_repeats = 7;

struct RepeatCounts {
  int fresh_probes;  ///< Those with new noise, in the frame in hand.
  int repeats;       ///< In a row, up to that frame.
};

struct Probe {
  Cell samples;
};

struct ProbeCells {
  FloatPlane plane;
  Grid<Probe> probes;
  const NoiseModel* noise = nullptr;  ///< Null while there is none.
  RepeatCounts* counts = nullptr;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size(int /*layer*/) const { return probes.size; }

  CUDAVISION_HOST_DEVICE void operator()(int column, int row, int /*layer*/) const {
    const Size cells = cells_in(plane.size);
    const int x = cell_side * (column * cells.width / probes.size.width);
    const int y = cell_side * (row * cells.height / probes.size.height);
    Cell& kept = probes.at(column, row).samples;
    Float4 energy{};
    CUDAVISION_DEVICE_UNROLL
    for (int j = 0; j < cell_side; ++j) {
      const Float4 samples = load_aligned(plane.at(x, y + j));
      if (noise != nullptr) {
        energy = energy + (samples - kept[j]) * (samples - kept[j]);
      }
      kept[j] = samples;
    }
    // An eighth of what two frames' own noise gives.
    constexpr float least_energy = 2.0F * cell_side * cell_side / 8;
    if (noise == nullptr || sum_of(energy) > least_energy * noise->measured) {
      atomic_add(counts->fresh_probes, 1);
    }
  }
};

struct DecideRepeat {
  RepeatCounts* counts = nullptr;
  int probes = 0;
  bool* is_repeat = nullptr;

  [[nodiscard]] CUDAVISION_HOST_DEVICE static Size size(int /*layer*/) { return {1, 1}; }

  CUDAVISION_HOST_DEVICE void operator()(int /*x*/, int /*y*/, int /*layer*/) const {
    const bool is_alike = 10 * counts->fresh_probes < probes;
    *is_repeat = is_alike && counts->repeats < most_repeats;
    *counts = {0, is_alike ? min_of(counts->repeats + 1, most_repeats) : 0};
  }
};

class RepeatFinder {
 public:
  RepeatFinder() = default;

  RepeatFinder(Arena& arena, Size size)
      : probes_(arena.take_grid<Probe>({min_of(cells_in(size).width, most_probes_along),
                                        min_of(cells_in(size).height, most_probes_along)})),
        counts_(arena.take<RepeatCounts>(1)) {}

  /// Sets the picture's `is_repeat`. `noise` is null until it has been measured over time.
  void examine(const auto& processor, const Picture& picture, const NoiseModel* noise) const {
    if (noise == nullptr) {
      fill_zero(processor, counts_, 1, "clear a count");
    }
    run_grid(processor, 1, ProbeCells{picture.planes[0], probes_, noise, counts_});
    run_grid(processor, 1,
             DecideRepeat{counts_, probes_.size.width * probes_.size.height, picture.is_repeat});
  }

 private:
  static constexpr int most_probes_along = 32;

  Grid<Probe> probes_;
  RepeatCounts* counts_ = nullptr;
};

}  // namespace cudavision::denoise
