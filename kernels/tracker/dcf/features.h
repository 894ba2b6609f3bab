// SPDX-License-Identifier: LGPL-2.1-or-later
// The channels of a window: brightness, chromaticity, and histograms of gradients that are
// normalised as in Felzenszwalb et al., "Object detection with discriminatively trained part-based
// models", PAMI 2010.
#pragma once

#include "kernels/tracker/dcf/colour.h"
#include "kernels/tracker/dcf/gradients.h"

namespace cudavision::tracker::dcf {

inline constexpr int channel_pairs = channels / 2;
static_assert(channels % 2 == 0);

struct Channels {
  static constexpr int unsigned_directions = directions;
  static constexpr int brightness = unsigned_directions + directions / 2;
  static constexpr int redness = brightness + 1;
  static constexpr int blueness = brightness + 2;
  static constexpr int energy = brightness + 3;

  ComplexPlane pairs[channel_pairs];

  CUDAVISION_HOST_DEVICE Plane& operator[](int channel) {
    return pairs[channel / 2].parts[channel % 2];
  }
};

struct Picture {
  View view;
  ColourReader colours;
};

/// In a group's scratch memory.
struct FeatureScratch {
  union {
    Taps taps;
    Votes votes;
  };
  Plane energies;
  Plane brightness;
  float column_sums[3][cells];
};

namespace features {

/// Of a whole window.
struct Statistics {
  float mean_energy;
  float mean_brightness;
  float deviation;
};

CUDAVISION_HOST_DEVICE inline void store_histogram(const Votes& votes, int member, int x, int y,
                                                   Channels& out, Plane& energies) {
  float energy = 0;
  CUDAVISION_UNROLL
  for (int direction = 0; direction < directions / 2; ++direction) {
    const float one = votes.of[direction][member];
    const float opposite = votes.of[direction + directions / 2][member];
    energy += (one + opposite) * (one + opposite);
    out[direction][y][x] = one;
    out[direction + directions / 2][y][x] = opposite;
  }
  energies[y][x] = energy;
}

/// Above the window's middle, so that faint texture on a bright ground keeps its digits.
CUDAVISION_HOST_DEVICE inline float brightness_of(const SampleBuffers& buffers, int x, int y) {
  const float middle = buffers.intensities[samples / 2][samples / 2];
  float sum = 0;
  CUDAVISION_UNROLL
  for (int n = 0; n < samples_per_cell * samples_per_cell; ++n) {
    sum += buffers.intensities[y * samples_per_cell + 1 + n / samples_per_cell]
                              [x * samples_per_cell + 1 + n % samples_per_cell] -
           middle;
  }
  return sum;
}

CUDAVISION_HOST_DEVICE inline void store_colour(const ColourReader& frame,
                                                const SearchWindow& window,
                                                const ColourModel& model, int x, int y,
                                                Channels& out, Plane& likelihoods) {
  constexpr int side = colour_samples_per_cell;
  float likelihood = 0;
  float redness = 0;
  float blueness = 0;
  CUDAVISION_UNROLL
  for (int n = 0; n < side * side; ++n) {
    const Rgb colour = frame.at(window, side * x + n % side, side * y + n / side);
    const float gain = chromaticity_gain / (side * side) /
                       (fabsf(colour.red + colour.green + colour.blue) + dark_sum);
    likelihood += model.likelihood(colour);
    redness += (colour.red - colour.green) * gain;
    blueness += (colour.blue - (colour.red + colour.green) / 2) * gain;
  }
  likelihoods[y][x] = likelihood / (side * side);
  out[Channels::redness][y][x] = redness;
  out[Channels::blueness][y][x] = blueness;
}

/// Adds in the same order on both processors.
CUDAVISION_HOST_DEVICE Statistics statistics_of(const auto& group, FeatureScratch& scratch) {
  group.for_each(cells, 3, [&](int x, int which) {
    float sum = 0;
    for (int y = 0; y < cells; ++y) {
      const float value = which == 0 ? scratch.energies[y][x] : scratch.brightness[y][x];
      sum += which == 2 ? value * value : value;
    }
    scratch.column_sums[which][x] = sum;
  });
  const auto mean = [&](int which) {
    float sum = 0;
    for (const float column : scratch.column_sums[which]) {
      sum += column;
    }
    return sum / (cells * cells);
  };
  const float brightness = mean(1);
  return {mean(0), brightness, sqrtf(max_of(mean(2) - brightness * brightness, 0.0F))};
}

/// Divides a cell's votes by the energy of each of the four 2x2 blocks that hold it.
CUDAVISION_HOST_DEVICE inline void normalise(const Plane& energies, float faint, int x, int y,
                                             Channels& out) {
  float gains[4];
  CUDAVISION_UNROLL
  for (int n = 0; n < 4; ++n) {
    const int beside = clamp_to(n % 2 == 0 ? x - 1 : x + 1, 0, cells - 1);
    const int above = clamp_to(n / 2 == 0 ? y - 1 : y + 1, 0, cells - 1);
    gains[n] = 1 / sqrtf(energies[y][x] + energies[y][beside] + energies[above][x] +
                         energies[above][beside] + faint);
  }
  const auto normalised = [&](float votes) {
    float sum = 0;
    for (const float gain : gains) {
      sum += min_of(votes * gain, float{max_vote});
    }
    return sum / 2;
  };
  float votes[directions];
  CUDAVISION_UNROLL
  for (int direction = 0; direction < directions; ++direction) {
    votes[direction] = out[direction][y][x];
  }
  float energy = 0;
  CUDAVISION_UNROLL
  for (int direction = 0; direction < directions / 2; ++direction) {
    const int opposite = direction + directions / 2;
    const float either = normalised(votes[direction] + votes[opposite]);
    out[direction][y][x] = normalised(votes[direction]);
    out[opposite][y][x] = normalised(votes[opposite]);
    out[Channels::unsigned_directions + direction][y][x] = either;
    energy += either;
  }
  out[Channels::energy][y][x] = energy / (directions / 4.0F);
}

}  // namespace features

/// Fills `out`, and `likelihoods` with how likely each cell's colours are to be the object's.
CUDAVISION_HOST_DEVICE void extract_features(const auto& group, const Picture& picture,
                                             const SearchWindow& window, const ColourModel& model,
                                             FeatureScratch& scratch, SampleBuffers& buffers,
                                             Channels& out, Plane& likelihoods) {
  using namespace features;
  if (const imgproc::Samples& frame = picture.view.samples; frame.bytes == 1) {
    resample<std::uint8_t>(group, frame, window, scratch.taps, buffers);
  } else {
    resample<std::uint16_t>(group, frame, window, scratch.taps, buffers);
  }
  find_gradients(group, buffers);
  group.for_each(cells, cells, [&](int x, int y) {
    scratch.brightness[y][x] = brightness_of(buffers, x, y);
    store_colour(picture.colours, window, model, x, y, out, likelihoods);
    count_votes(buffers, x, y, scratch.votes, group.rank());
    store_histogram(scratch.votes, group.rank(), x, y, out, scratch.energies);
  });
  const Statistics window_wide = statistics_of(group, scratch);
  // Far less than one level, against a flat window.
  constexpr float tiny = 1e-3F;
  const float gain = brightness_gain / (window_wide.deviation + tiny);
  group.for_each(cells, cells, [&](int x, int y) {
    normalise(scratch.energies, faint_energy * window_wide.mean_energy + tiny, x, y, out);
    out[Channels::brightness][y][x] =
        (scratch.brightness[y][x] - window_wide.mean_brightness) * gain;
  });
}

}  // namespace cudavision::tracker::dcf
