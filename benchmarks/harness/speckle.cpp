// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/harness/speckle.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "kernels/core/parallel.h"
#include "kernels/imgproc/bspline.h"

namespace cudavision::bench {

Point Placement::apply(const Video& video, const Point& point) const {
  const Point middle{video.width / 2.0, video.height / 2.0};
  const double x = point.x - middle.x;
  const double y = point.y - middle.y;
  return {middle.x + shift.x + x * std::cos(radians) - y * std::sin(radians),
          middle.y + shift.y + x * std::sin(radians) + y * std::cos(radians)};
}

HostFrame speckle(const Video& video, const Placement& placement, unsigned seed) {
  // A B-spline with random coefficients, this many pixels apart, large enough for any turn.
  constexpr double spacing = 2.5;
  constexpr double furthest_shift = 256;
  const double margin = std::hypot(video.width, video.height) / 2 + furthest_shift;
  const auto side = static_cast<int>(2 * margin / spacing) + 2;
  imgproc::Spline spline = imgproc::Spline::for_frame(side, side);
  std::vector<float> coefficients(spline.coefficient_count());
  std::ranges::generate(coefficients, [random = std::mt19937(seed)]() mutable {
    return (random() % 2 == 0 ? 20 : 235) / (imgproc::weight_total * imgproc::weight_total);
  });
  spline.coefficients = coefficients.data();

  HostFrame frame(video.info());
  const Placement back{{margin - video.width / 2.0, margin - video.height / 2.0},
                       -placement.radians};
  for_each_index(video.height, 16, [&](int y) {
    for (int x = 0; x < video.width; ++x) {
      const Point from = back.apply(video, {x - placement.shift.x, y - placement.shift.y});
      frame.bytes[y * frame.info.stride[0] + x] =
          static_cast<std::uint8_t>(std::lround(spline.value_at<imgproc::cubic_basis.taps>(
              0, 0, static_cast<float>(from.x / spacing), static_cast<float>(from.y / spacing))));
    }
  });
  return frame;
}

}  // namespace cudavision::bench
