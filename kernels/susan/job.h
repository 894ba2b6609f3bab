// SPDX-License-Identifier: LGPL-2.1-or-later
// The arithmetic that the back ends share. A pixel's USAN area is the sum of the weights of its
// disc, so a corner is a strict minimum of USAN area that lies below a limit.
#pragma once

#include "kernels/susan/susan.h"

namespace cudavision::susan {

/// The default, whose disc is a whole square of 5x5.
inline constexpr int square_radius = 3;
inline constexpr int square_half_side = square_radius - 1;
inline constexpr int square_neighbours = 24;

/// Stands for the USAN area of a pixel that is known not to score.
inline constexpr unsigned no_score = ~0U;

struct Weights {
  const unsigned* by_difference;
  unsigned last;  ///< Larger differences weigh as this one does.

  CUDAVISION_HOST_DEVICE unsigned operator()(int one, int other) const {
#ifdef __CUDA_ARCH__
    return by_difference[min(__sad(one, other, 0), last)];
#else
    const unsigned difference = std::abs(one - other);
    return by_difference[difference < last ? difference : last];
#endif
  }
};

struct Disc {
  int half_side;
  int pixels;
  int half_widths[max_radius];  ///< By a row's distance from the centre.

  template <class Sample>
  CUDAVISION_HOST_DEVICE unsigned usan_area(const Sample* centre, int pitch,
                                            const auto& weights) const {
    unsigned sum = 0;
    for (int y = -half_side; y <= half_side; ++y) {
      const int half_width = half_widths[y < 0 ? -y : y];
      for (int x = -half_width; x <= half_width; ++x) {
        sum += weights(centre[y * pitch + x], *centre);
      }
    }
    return sum;
  }
};

/// The same at `square_radius`, in loops that compilers unroll.
template <class Sample>
CUDAVISION_HOST_DEVICE unsigned usan_area_in_square(const Sample* centre, int pitch,
                                                    const auto& weights) {
  unsigned sum = full_weight;
  for (int y = -square_half_side; y <= square_half_side; ++y) {
    for (int x = -square_half_side; x <= square_half_side; ++x) {
      sum += x != 0 || y != 0 ? weights(centre[y * pitch + x], *centre) : 0;
    }
  }
  return sum;
}

/// A pixel cannot score if `enough` of the others in its disc are within `difference` of it.
/// That rules out most of a picture without any weights.
struct EarlyReject {
  int difference;
  int enough;
};

struct Job {
  Rect area;  ///< Where corners may lie. Not empty.
  Disc disc;
  Weights weights;
  unsigned limit;  ///< Above `full_weight`. A pixel scores if its USAN area is less.
  EarlyReject reject;
  unsigned max_corners;  ///< Not 0.

  /// No two are neighbours.
  [[nodiscard]] unsigned possible_corners() const {
    return divide_up(area.width, 2) * divide_up(area.height, 2);
  }

  /// `centre` points into a plane of USAN areas.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_corner(const unsigned* centre, int pitch) const {
    const unsigned own = *centre;
    if (own >= limit) {
      return false;
    }
    unsigned lowest = no_score;
    for (int y = -1; y <= 1; ++y) {
      for (int x = -1; x <= 1; ++x) {
        const unsigned other = x != 0 || y != 0 ? centre[y * pitch + x] : no_score;
        lowest = other < lowest ? other : lowest;
      }
    }
    return own < lowest;
  }
};

}  // namespace cudavision::susan
