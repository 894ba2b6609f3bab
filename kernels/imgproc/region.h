// SPDX-License-Identifier: LGPL-2.1-or-later
// The part of a frame that counts: polygons filled by the even-odd rule, and each pixel's
// chessboard distance from the outside, in the two passes of Rosenfeld and Pfaltz, "Sequential
// operations in digital picture processing", Journal of the ACM 13(4), 1966.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernels/core/border.h"
#include "kernels/core/geometry.h"
#include "kernels/core/minmax.h"

namespace cudavision::imgproc {

using Polygon = std::vector<Point>;

/// In host memory.
struct RegionMask {
  Size size;
  std::vector<std::uint8_t> inside;  ///< 0 or 1 for each pixel, in raster order.

  bool operator==(const RegionMask&) const = default;
};

/// A Region as either processor sees it.
struct RegionView {
  Rect roi;
  const std::uint8_t* inside = nullptr;  ///< Null if all of the roi is.
  int width = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool contains(int x, int y) const {
    return x >= roi.x && x < roi.x + roi.width && y >= roi.y && y < roi.y + roi.height &&
           (inside == nullptr || inside[std::ptrdiff_t{y} * width + x] != 0);
  }
};

/// The pixels that lie in both a rectangle within the frame and a mask of the frame's size.
struct Region {
  Rect roi;
  std::shared_ptr<const RegionMask> mask;  ///< May be null.

  bool operator==(const Region&) const = default;

  [[nodiscard]] std::int64_t pixel_count() const;
  [[nodiscard]] RegionView host_view() const;
};

/// The pixels whose centres lie in an odd number of the polygons. A centre on a left or top edge is
/// inside, and one on a right or bottom edge is not, so polygons that touch share no pixel.
RegionMask fill_polygons(std::span<const Polygon> polygons, Size size);

/// The same pixels, in the least roi that holds them. That is all zero if there are none.
Region tightened(const Region& region);

/// The samples of a subsampled channel that belong to some pixel of the region.
Region subsampled(const Region& region, int subsampling_x, int subsampling_y);

/// For each pixel, how far the nearest one outside is along the longer axis, up to 255.
std::vector<std::uint8_t> clearances_of(const RegionMask& mask);

/// A view of clearances. Beyond the frame they go on as at its edge.
struct ClearanceMap {
  const std::uint8_t* data = nullptr;  ///< Null if everything is inside.
  Size size;

  [[nodiscard]] CUDAVISION_HOST_DEVICE int at(float x, float y) const {
    const auto nearest = [](float position, int length) {
      return static_cast<int>(fminf(fmaxf(position + 0.5F, 0), static_cast<float>(length - 1)));
    };
    return data == nullptr ? UINT8_MAX
                           : data[nearest(y, size.height) * size.width + nearest(x, size.width)];
  }

  /// Whether the line from (x, y) to (x + dx, y + dy) is inside, but perhaps for its far end.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_clear(float x, float y, float dx, float dy) const {
    const float length = data == nullptr ? 0 : fmaxf(fabsf(dx), fabsf(dy));
    for (int done = 0; static_cast<float>(done) < length;) {
      const float share = static_cast<float>(done) / length;
      const int clearance = at(x + share * dx, y + share * dy);
      if (clearance == 0) {
        return false;
      }
      done += max_of(clearance - 1, 1);
    }
    return true;
  }
};

}  // namespace cudavision::imgproc
