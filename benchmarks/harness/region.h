// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/imgproc/region.h"

namespace cudavision::bench {

/// A road that runs away from the camera: 60% of the frame, with some of every row and column.
inline imgproc::Region road_in(Size size) {
  const double width = size.width;
  const double height = size.height;
  const imgproc::Polygon road[] = {
      {{0.4 * width, 0}, {0.6 * width, 0}, {width, height}, {0, height}}};
  return {{0, 0, size.width, size.height},
          std::make_shared<imgproc::RegionMask>(imgproc::fill_polygons(road, size))};
}

}  // namespace cudavision::bench
