// SPDX-License-Identifier: LGPL-2.1-or-later
// A window's intensities at 4x4 samples a cell, and a histogram of their gradients for each cell.
#pragma once

#include "kernels/tracker/dcf/fourier.h"
#include "kernels/tracker/dcf/window.h"

namespace cudavision::tracker::dcf {

/// The threads of a GPU's group.
inline constexpr int group_size = 512;

inline constexpr int samples = cells * samples_per_cell;
/// With one more on each side, for the differences.
inline constexpr int padded_samples = samples + 2;

struct alignas(8) Gradient {
  float magnitude;
  float direction;  ///< From 0 to `directions`.

  /// Directions are evenly spaced round a diamond, not a circle, which needs no arc tangent.
  CUDAVISION_HOST_DEVICE static Gradient of(float dx, float dy) {
    const float rise = dy / (fabsf(dx) + fabsf(dy) + 1e-20F);
    const float quarters = dx < 0 ? 2 - rise : rise < 0 ? 4 + rise : rise;
    return {sqrtf(dx * dx + dy * dy), quarters * (directions / 4.0F)};
  }
};

/// In the processor's main memory.
struct SampleBuffers {
  float intensities[padded_samples][padded_samples];
  /// By row, place in the cell and cell, so that neighbouring threads read neighbours.
  Gradient gradients[samples][samples_per_cell][cells];
};

/// Two neighbouring pixels, and the weight of the second.
struct alignas(8) Tap {
  std::int16_t first;
  std::int16_t second;
  float weight;

  /// A sample is the sum of up to this many along each axis. Each stands for two pixels.
  static constexpr int max_count = 3;

  CUDAVISION_HOST_DEVICE static int count_for(const WindowAxis& axis) {
    return static_cast<int>(clamp_to(axis.cell / (2 * samples_per_cell) + 0.75F, 1, max_count));
  }

  CUDAVISION_HOST_DEVICE static Tap of(const WindowAxis& axis, int sample, int tap, int pixels) {
    const float within = (static_cast<float>(tap) + 0.5F) / static_cast<float>(count_for(axis));
    const float position =
        clamp_to(axis.pixel((static_cast<float>(sample - 1) + within) / samples_per_cell) - 0.5F,
                 0.0F, static_cast<float>(pixels - 1));
    const int first = static_cast<int>(position);
    return {static_cast<std::int16_t>(first),
            static_cast<std::int16_t>(min_of(first + 1, pixels - 1)),
            position - static_cast<float>(first)};
  }
};

struct Taps {
  Tap across[Tap::max_count][padded_samples];
  Tap down[Tap::max_count][padded_samples];
};

/// A histogram for each member of a group.
struct Votes {
  /// Padded, or one member's bins would share a set of a CPU's cache.
  float of[directions][group_size + 32];
};

template <class Sample>
CUDAVISION_HOST_DEVICE void resample(const auto& group, const imgproc::Samples& frame,
                                     const SearchWindow& window, Taps& taps,
                                     SampleBuffers& buffers) {
  group.for_each(padded_samples, Tap::max_count, [&](int sample, int tap) {
    taps.across[tap][sample] = Tap::of(window.x, sample, tap, frame.width);
    taps.down[tap][sample] = Tap::of(window.y, sample, tap, frame.height);
  });
  const int across = Tap::count_for(window.x);
  const int down = Tap::count_for(window.y);
  // Several rows at once, so that a GPU's loads overlap.
  constexpr int rows = 5;
  static_assert(padded_samples % rows == 0);
  group.for_each(padded_samples, padded_samples / rows, [&](int x, int band) {
    float sums[rows] = {};
    for (int n = 0; n < across * down; ++n) {
      const Tap column = taps.across[n % across][x];
      const auto along = [&](int y) {
        const auto* line = reinterpret_cast<const Sample*>(frame.row(y));
        const auto first = static_cast<float>(line[column.first]);
        return first + (static_cast<float>(line[column.second]) - first) * column.weight;
      };
      CUDAVISION_UNROLL
      for (int j = 0; j < rows; ++j) {
        const Tap row = taps.down[n / across][band * rows + j];
        const float upper = along(row.first);
        sums[j] += upper + (along(row.second) - upper) * row.weight;
      }
    }
    CUDAVISION_UNROLL
    for (int j = 0; j < rows; ++j) {
      buffers.intensities[band * rows + j][x] = sums[j];
    }
  });
}

CUDAVISION_HOST_DEVICE void find_gradients(const auto& group, SampleBuffers& buffers) {
  constexpr int rows = 8;
  const auto& intensities = buffers.intensities;
  group.for_each(samples, samples / rows, [&](int x, int band) {
    float dx[rows];
    float dy[rows];
    CUDAVISION_UNROLL
    for (int j = 0; j < rows; ++j) {
      const int y = band * rows + j;
      dx[j] = intensities[y + 1][x + 2] - intensities[y + 1][x];
      dy[j] = intensities[y + 2][x + 1] - intensities[y][x + 1];
    }
    CUDAVISION_UNROLL
    for (int j = 0; j < rows; ++j) {
      buffers.gradients[band * rows + j][x % samples_per_cell][x / samples_per_cell] =
          Gradient::of(dx[j], dy[j]);
    }
  });
}

/// Each gradient votes for the two nearest directions, in the four nearest cells.
CUDAVISION_HOST_DEVICE inline void count_votes(const SampleBuffers& buffers, int x, int y,
                                               Votes& votes, int member) {
  const auto vote = [&](unsigned direction) -> float& {
    return votes.of[direction % directions][member];
  };
  for (unsigned direction = 0; direction < directions; ++direction) {
    vote(direction) = 0;
  }
  constexpr int side = 2 * samples_per_cell;
  const auto weight = [](int index) {
    return static_cast<float>(min_of(2 * index + 1, 2 * (side - index) - 1));
  };
  const auto sample = [](int cell, int index) -> unsigned {
    return clamp_to(cell * samples_per_cell - samples_per_cell / 2 + index, 0, samples - 1);
  };
  for (int j = 0; j < side; ++j) {
    Gradient row[side];
    CUDAVISION_UNROLL
    for (int i = 0; i < side; ++i) {
      const unsigned column = sample(x, i);
      row[i] =
          buffers.gradients[sample(y, j)][column % samples_per_cell][column / samples_per_cell];
    }
    CUDAVISION_UNROLL
    for (int i = 0; i < side; ++i) {
      const float whole = row[i].magnitude * (weight(i) * weight(j));
      const int lower = static_cast<int>(row[i].direction);
      const float upper = whole * (row[i].direction - static_cast<float>(lower));
      vote(lower) += whole - upper;
      vote(lower + 1) += upper;
    }
  }
}

}  // namespace cudavision::tracker::dcf
