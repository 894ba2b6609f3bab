// SPDX-License-Identifier: LGPL-2.1-or-later
// What is measured of a region, as the integers that cross from the GPU, and the numbers that the
// host makes of them. So both back ends give the same bits.
#pragma once

namespace cudavision::label {

struct Region;

struct ShapeSums {
  unsigned long long sum_xx;
  unsigned long long sum_xy;
  unsigned long long sum_yy;
  unsigned straight_entries;  ///< How often rows and columns enter the region.
  unsigned diagonal_entries;
  unsigned euler;  ///< 1 less the number of holes, modulo 2^32.
};

/// Of the convex hull of the pixels' corners.
struct alignas(8) Hull {
  unsigned twice_area;
  unsigned diameter_squared;
  // The least rectangle lies along an edge. Its sides are these over that edge's length.
  unsigned long_side;
  unsigned short_side;
  unsigned edge_squared;
};

struct IntensitySums {
  unsigned long long sum;
  unsigned long long sum_of_squares;
  unsigned not_min;  ///< The complement, so that all starts as zeros.
  unsigned max;
};

/// In pixels and degrees.
struct Shape {
  double perimeter;
  double circularity;
  double major;
  double minor;
  double angle;
  double length;
  double breadth;
  double feret;
  double solidity;
  int holes;

  bool operator==(const Shape&) const = default;
};

struct Intensity {
  double mean;
  unsigned min;
  unsigned max;
  double stddev;

  bool operator==(const Intensity&) const = default;
};

Shape shape_of(const Region& region, const ShapeSums& sums, const Hull& hull);
Intensity intensity_of(const Region& region, const IntensitySums& sums);

}  // namespace cudavision::label
