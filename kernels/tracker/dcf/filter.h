// SPDX-License-Identifier: LGPL-2.1-or-later
// Learns a correlation filter f that is zero outside the box, and that minimises
//
//   |label - f * features|^2 + mu |f - the last filter|^2
//
// by ADMM, as in Li et al., "Learning spatial-temporal regularized correlation filters for visual
// tracking" (STRCF), CVPR 2018. Each iteration solves every frequency by the Sherman-Morrison
// formula, and then cuts the filter to the box.
#pragma once

#include <numbers>

#include "kernels/tracker/dcf/features.h"

namespace cudavision::tracker::dcf {

/// A response is interpolated at this many places in a cell.
inline constexpr int subdivisions = 4;

/// What the host works out once, for both processors.
struct Tables {
  static constexpr int period = cells * subdivisions;

  UnitRoots<period> unit_roots;
  Weights hann{};
  float label[cells] = {};  ///< The spectrum of a Gaussian, along one axis.

  Tables() {
    constexpr double turn = 2 * std::numbers::pi;
    for (int i = 0; i < cells; ++i) {
      hann.across[i] = hann.down[i] =
          static_cast<float>(1 - std::cos(turn * (i + 0.5) / cells)) / 2;
      double sum = 0;
      for (int n = -cells / 2; n < cells / 2; ++n) {
        sum += std::exp(-std::pow(n / double{label_sigma}, 2) / 2) * std::cos(turn * i * n / cells);
      }
      label[i] = static_cast<float>(sum);
    }
  }
};

/// Spectra, in the processor's main memory.
struct AdmmBuffers {
  Channels unconstrained;  ///< With the scaled dual variable added.
  Channels constrained;
};

/// In a group's scratch memory.
struct AdmmScratch {
  ComplexPlane predicted;
  Plane energies;
  Weights support;
};

struct AdmmSettings {
  float mu;
  float penalty;
  int iterations;
};

/// `sample` and `filter` are spectra.
CUDAVISION_HOST_DEVICE void fit_filter(const auto& group, const Tables& tables,
                                       const SearchWindow& window, const AdmmSettings& settings,
                                       const Channels& sample, AdmmScratch& scratch,
                                       AdmmBuffers& buffers, Channels& filter) {
  group.for_each(cells, 1, [&](int i, int /*y*/) {
    scratch.support.across[i] = window.x.cover(i) / (cells * cells);
    scratch.support.down[i] = window.y.cover(i);
  });
  const float damping = settings.mu + settings.penalty;
  const float penalty_share = settings.penalty / damping;
  for (int iteration = 0; iteration < settings.iterations; ++iteration) {
    const Channels& unconstrained = iteration == 0 ? filter : buffers.unconstrained;
    const Channels& constrained = iteration == 0 ? filter : buffers.constrained;
    const auto dual = [&](int pair, int x, int y) {
      return unconstrained.pairs[pair].at(x, y) - constrained.pairs[pair].at(x, y);
    };
    // Where the two penalties alone would put the filter.
    const auto prior = [&](int pair, int x, int y) {
      const Complex last = filter.pairs[pair].at(x, y);
      return last + (constrained.pairs[pair].at(x, y) - dual(pair, x, y) - last) * penalty_share;
    };
    group.for_each(cells, cells, [&](int x, int y) {
      Complex predicted{};
      float energy = 0;
      CUDAVISION_UNROLL
      for (int pair = 0; pair < channel_pairs; ++pair) {
        const Complex feature = sample.pairs[pair].at(x, y);
        predicted = predicted + prior(pair, x, y).conjugate() * feature;
        energy += feature.norm();
      }
      scratch.predicted.set(x, y, predicted);
      scratch.energies[y][x] = energy;
    });
    group.for_each(cells, cells, [&](int x, int y) {
      // The mean with the opposite frequency takes the pairs apart into real channels.
      const int back_x = (cells - x) % cells;
      const int back_y = (cells - y) % cells;
      const Complex predicted =
          (scratch.predicted.at(x, y) + scratch.predicted.at(back_x, back_y).conjugate()) * 0.5F;
      const float energy = (scratch.energies[y][x] + scratch.energies[back_y][back_x]) / 2;
      const Complex error = Complex{tables.label[x] * tables.label[y], 0} - predicted;
      const Complex step = error.conjugate() * (1 / (energy + damping));
      // All loads come before the first store, so that a GPU's overlap.
      Complex next[channel_pairs];
      CUDAVISION_UNROLL
      for (int pair = 0; pair < channel_pairs; ++pair) {
        next[pair] = prior(pair, x, y) + sample.pairs[pair].at(x, y) * step + dual(pair, x, y);
      }
      CUDAVISION_UNROLL
      for (int pair = 0; pair < channel_pairs; ++pair) {
        buffers.unconstrained.pairs[pair].set(x, y, next[pair]);
      }
    });
    ComplexPlane* const spatial = buffers.constrained.pairs;
    transform(group, Direction::inverse, buffers.unconstrained.pairs, spatial, channel_pairs);
    transform(group, Direction::forward, spatial,
              iteration + 1 == settings.iterations ? filter.pairs : spatial, channel_pairs,
              &scratch.support);
  }
}

/// Sets each value of `out` to `value(pair, x, y)`, which may read the old one.
CUDAVISION_HOST_DEVICE void assign(const auto& group, Channels& out, const auto& value) {
  group.for_each(cells, cells, [&](int x, int y) {
    Complex next[channel_pairs];
    CUDAVISION_UNROLL
    for (int pair = 0; pair < channel_pairs; ++pair) {
      next[pair] = value(pair, x, y);
    }
    CUDAVISION_UNROLL
    for (int pair = 0; pair < channel_pairs; ++pair) {
      out.pairs[pair].set(x, y, next[pair]);
    }
  });
}

/// The filter that follows each change of look would also learn an occluder within a few frames.
/// So its slow running mean has half of the say, much as in Ma et al., "Long-term correlation
/// tracking", CVPR 2015.
struct Filters {
  Channels short_term;
  Channels long_term;

  CUDAVISION_HOST_DEVICE Complex at(int pair, int x, int y) const {
    return (short_term.pairs[pair].at(x, y) + long_term.pairs[pair].at(x, y)) * 0.5F;
  }
};

}  // namespace cudavision::tracker::dcf
