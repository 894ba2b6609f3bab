// SPDX-License-Identifier: LGPL-2.1-or-later
// Finds the object in a window: the peak of the filters' response plus that of the colours.
//
//   whole cells, by an inverse transform -> quarters, from the spectrum -> a parabola
#pragma once

#include "kernels/tracker/dcf/filter.h"

namespace cudavision::tracker::dcf {

struct Response {
  float x;  ///< In cells from the window's middle.
  float y;
  float peak;             ///< Of the filters. They were taught 1.
  float colour_contrast;  ///< How much likelier the colours are in the box than round it.

  [[nodiscard]] CUDAVISION_HOST_DEVICE float evidence() const {
    return peak + colour_in_evidence * colour_contrast;
  }
};

/// The top of the parabola through three values, between the outer two.
struct Vertex {
  float offset = 0;
  float rise = 0;

  CUDAVISION_HOST_DEVICE Vertex(float before, float middle, float after) {
    if (const float slope = (after - before) / 2; slope != 0) {
      offset = slope / max_of(2 * middle - before - after, fabsf(slope));
      rise = slope * offset / 2;
    }
  }
};

/// In a group's scratch memory.
class PeakFinder {
 public:
  /// `sample` is a spectrum. The peak is sought within `radius` pixels, or a cell more.
  CUDAVISION_HOST_DEVICE Response find(const auto& group, const Tables& tables,
                                       const SearchWindow& window, Fixed radius,
                                       const Filters& filters, const Channels& sample,
                                       const Plane& likelihoods) {
    group.for_each(cells, cells, [&](int x, int y) {
      Complex sum{};
      CUDAVISION_UNROLL
      for (int pair = 0; pair < channel_pairs; ++pair) {
        sum = sum + filters.at(pair, x, y).conjugate() * sample.pairs[pair].at(x, y);
      }
      spectrum_.set(x, y, sum * (1.0F / (cells * cells)));
    });
    average_colours(group, window, likelihoods);
    Shift cell{0, 0, 0};
    if (radius > 0) {
      transform(group, Direction::inverse, &spectrum_, &spatial_, 1);
      cell = best_shift(group, window.x.reach(radius), window.y.reach(radius), [&](int x, int y) {
        return spatial_.parts[0][wrapped(y)][wrapped(x)] +
               colour_in_position * colours_[middle + y][middle + x];
      });
    }
    interpolate(group, tables, cell);
    const auto merged = [&](int x, int y) {
      return fine_[subdivisions + y][subdivisions + x] + colour_in_position * colour_at(cell, x, y);
    };
    const auto [x, y, top] = best_shift(group, subdivisions - 1, subdivisions - 1, merged);
    const Vertex across(merged(x - 1, y), top, merged(x + 1, y));
    const Vertex down(merged(x, y - 1), top, merged(x, y + 1));
    const auto position = [](int whole, int part, const Vertex& vertex) {
      return static_cast<float>(whole) + (static_cast<float>(part) + vertex.offset) / subdivisions;
    };
    const Response response{position(cell.x, x, across), position(cell.y, y, down),
                            fine_[subdivisions + y][subdivisions + x] + across.rise + down.rise,
                            colour_at(cell, x, y) - colour_around(window, colour_at(cell, 0, 0))};
    group.sync();
    return response;
  }

 private:
  static constexpr int middle = cells / 2;
  static constexpr int fine_side = 2 * subdivisions + 1;
  /// The side of the square whose colours a box is compared with.
  static constexpr int context = 20;

  struct Shift {
    int x;
    int y;
    float value;
  };

  CUDAVISION_HOST_DEVICE static int wrapped(int index) { return index & (cells - 1); }

  /// The mean likelihood in the box, at each shift.
  CUDAVISION_HOST_DEVICE void average_colours(const auto& group, const SearchWindow& window,
                                              const Plane& likelihoods) {
    const auto mean = [](const WindowAxis& axis, int centre, const auto& value) {
      const int half = static_cast<int>(axis.box / 2) + 1;
      float sum = 0;
      for (int i = max_of(centre - half, 0); i < min_of(centre + half, cells); ++i) {
        sum += value(i) * axis.cover(i, centre - middle);
      }
      return sum / axis.box;
    };
    group.for_each(cells, cells, [&](int x, int y) {
      row_means_[y][x] = mean(window.x, x, [&](int i) { return likelihoods[y][i]; });
    });
    group.for_each(cells, cells, [&](int x, int y) {
      colours_[y][x] = mean(window.y, y, [&](int i) { return row_means_[i][x]; });
      if (constexpr int first = middle - context / 2; y == 0 && x < context) {
        float sum = 0;
        for (int i = 0; i < context; ++i) {
          sum += likelihoods[first + i][first + x];
        }
        context_sums_[x] = sum;
      }
    });
  }

  /// At `x` and `y` subdivisions from a cell.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float colour_at(const Shift& cell, int x, int y) const {
    const int column = (middle + cell.x) * subdivisions + x;
    const int row = (middle + cell.y) * subdivisions + y;
    const auto between = [](float first, float second, int position) {
      return first + (second - first) * static_cast<float>(position % subdivisions) / subdivisions;
    };
    const auto along = [&](const float* line) {
      return between(line[column / subdivisions], line[column / subdivisions + 1], column);
    };
    return between(along(colours_[row / subdivisions]), along(colours_[row / subdivisions + 1]),
                   row);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE float colour_around(const SearchWindow& window,
                                                           float inside) const {
    float sum = 0;
    for (const float column : context_sums_) {
      sum += column;
    }
    const float area = window.x.box * window.y.box;
    return (sum - inside * area) / (context * context - area);
  }

  /// Of equals, no shift wins, and then the first.
  CUDAVISION_HOST_DEVICE Shift best_shift(const auto& group, int reach_x, int reach_y,
                                          const auto& value) {
    group.for_each(2 * reach_x + 1, 1, [&](int column, int /*y*/) {
      const int x = column - reach_x;
      Shift best{x, 0, value(x, 0)};
      for (int y = -reach_y; y <= reach_y; ++y) {
        const Shift other{x, y, value(x, y)};
        best = other.value > best.value ? other : best;
      }
      column_bests_[column] = best;
    });
    Shift best = column_bests_[reach_x];
    for (int column = 0; column <= 2 * reach_x; ++column) {
      best = column_bests_[column].value > best.value ? column_bests_[column] : best;
    }
    group.sync();
    return best;
  }

  /// Sums the Fourier series within a cell of `cell`. The spectrum is transposed.
  CUDAVISION_HOST_DEVICE void interpolate(const auto& group, const Tables& tables,
                                          const Shift& cell) {
    const auto series = [&](int whole, int index, const auto& coefficient) {
      const int position = (whole - 1) * subdivisions + index;
      Complex sum{};
      CUDAVISION_DEVICE_UNROLL
      for (int frequency = 1 - middle; frequency < middle; ++frequency) {
        sum = sum + coefficient(wrapped(frequency)) *
                        tables.unit_roots.roots[frequency * position & (Tables::period - 1)];
      }
      return sum;
    };
    group.for_each(cells, fine_side, [&](int down, int x) {
      half_way_[down][x] =
          series(cell.x, x, [&](int across) { return spectrum_.at(down, across); });
    });
    group.for_each(fine_side, fine_side, [&](int x, int y) {
      fine_[y][x] = series(cell.y, y, [&](int down) { return half_way_[down][x]; }).real;
    });
  }

  ComplexPlane spectrum_;
  ComplexPlane spatial_;
  Plane row_means_;
  Plane colours_;
  Complex half_way_[cells][fine_side];
  float fine_[fine_side][fine_side];
  float context_sums_[context];
  Shift column_bests_[2 * max_reach + 1];
};

}  // namespace cudavision::tracker::dcf
