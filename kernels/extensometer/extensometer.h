// SPDX-License-Identifier: LGPL-2.1-or-later
// A video extensometer: the distance between two points of a specimen, against that in the first
// frame, as in ISO 9513. The ends are followed by digital image correlation.
//
//   Gauge -> two chosen points -> dic::DicSolver -> their Measurements -> Reading
#pragma once

#include <vector>

#include "kernels/dic/dic.h"

namespace cudavision::extensometer {

inline constexpr std::size_t max_gauges = 1024;

/// Its ends are apart.
struct Gauge {
  Point from;
  Point to;

  [[nodiscard]] double length() const { return std::hypot(to.x - from.x, to.y - from.y); }
};

/// In pixels. What depends on an end that was not found is NaN.
struct Reading {
  Gauge now;
  double extension = 0;
  double strain = 0;  ///< Engineering strain.
  /// False if an end has nothing to hold on to in the first frame, and so will never be found.
  bool is_usable = false;
};

class Extensometer {
 public:
  /// The picture becomes the reference if there is none of its size, gauges and subset.
  std::vector<Reading> measure(const Executor& executor, const Image& image,
                               std::span<const Gauge> gauges, int subset,
                               const dic::Method& method);

  void reset() { solver_.reset(); }

 private:
  dic::DicSolver solver_;
};

}  // namespace cudavision::extensometer
