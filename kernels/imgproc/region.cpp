// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/imgproc/region.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>

namespace cudavision::imgproc {

std::int64_t Region::pixel_count() const {
  if (!mask) {
    return std::int64_t{roi.width} * roi.height;
  }
  std::int64_t count = 0;
  for (int y = roi.y; y < roi.y + roi.height; ++y) {
    const auto first = mask->inside.begin() + std::ptrdiff_t{y} * mask->size.width + roi.x;
    count += std::count(first, first + roi.width, 1);
  }
  return count;
}

RegionView Region::host_view() const {
  return mask ? RegionView{roi, mask->inside.data(), mask->size.width} : RegionView{roi};
}

RegionMask fill_polygons(std::span<const Polygon> polygons, Size size) {
  const std::size_t width = size.width;
  RegionMask mask{size, std::vector<std::uint8_t>(width * size.height)};
  const auto first_from = [](double position, int length) {
    return static_cast<int>(std::clamp<double>(std::ceil(position), 0, length));
  };
  // An edge flips each row that it crosses, from there to the right.
  for (const Polygon& polygon : polygons) {
    for (std::size_t n = 0; n < polygon.size(); ++n) {
      const auto [top, bottom] =
          std::ranges::minmax(polygon[n], polygon[(n + 1) % polygon.size()], {}, &Point::y);
      const int end = first_from(bottom.y, size.height);
      for (int y = first_from(top.y, size.height); y < end; ++y) {
        const double x = top.x + (y - top.y) * (bottom.x - top.x) / (bottom.y - top.y);
        if (const int first = first_from(x, size.width); first < size.width) {
          mask.inside[y * width + first] ^= 1;
        }
      }
    }
  }
  for (auto row = mask.inside.begin(); row != mask.inside.end(); row += size.width) {
    std::partial_sum(row, row + size.width, row, std::bit_xor<std::uint8_t>());
  }
  return mask;
}

Region tightened(const Region& region) {
  const Rect& roi = region.roi;
  if (!region.mask) {
    return region;
  }
  int left = roi.width;
  int right = 0;
  int top = roi.height;
  int bottom = 0;
  for (int y = 0; y < roi.height; ++y) {
    const std::uint8_t* const row =
        region.mask->inside.data() + std::ptrdiff_t{roi.y + y} * region.mask->size.width + roi.x;
    if (const void* const first = std::memchr(row, 1, roi.width)) {
      left = std::min(left, static_cast<int>(static_cast<const std::uint8_t*>(first) - row));
      int end = roi.width;
      while (end > right && row[end - 1] == 0) {
        --end;
      }
      right = end;
      top = std::min(top, y);
      bottom = y + 1;
    }
  }
  return {bottom > 0 ? Rect{roi.x + left, roi.y + top, right - left, bottom - top} : Rect{},
          region.mask};
}

Region subsampled(const Region& region, int subsampling_x, int subsampling_y) {
  const Rect& roi = region.roi;
  const int left = roi.x / subsampling_x;
  const int top = roi.y / subsampling_y;
  const Rect samples{left, top, divide_up(roi.x + roi.width, subsampling_x) - left,
                     divide_up(roi.y + roi.height, subsampling_y) - top};
  if (!region.mask || subsampling_x * subsampling_y == 1) {
    return {samples, region.mask};
  }
  const Size pixels = region.mask->size;
  const Size size{divide_up(pixels.width, subsampling_x), divide_up(pixels.height, subsampling_y)};
  const std::size_t width = size.width;
  RegionMask mask{size, std::vector<std::uint8_t>(width * size.height)};
  for (int y = roi.y; y < roi.y + roi.height; ++y) {
    const std::uint8_t* const from = region.mask->inside.data() + std::ptrdiff_t{y} * pixels.width;
    std::uint8_t* const to = mask.inside.data() + y / subsampling_y * width;
    for (int x = roi.x; x < roi.x + roi.width; ++x) {
      to[x / subsampling_x] |= from[x];
    }
  }
  return {samples, std::make_shared<RegionMask>(std::move(mask))};
}

std::vector<std::uint8_t> clearances_of(const RegionMask& mask) {
  const int width = mask.size.width;
  std::vector<std::uint8_t> clearances(mask.inside.size());
  std::ranges::transform(mask.inside, clearances.begin(),
                         [](std::uint8_t inside) { return inside * UINT8_MAX; });
  for (int pass = 0; pass < 2; ++pass) {
    for (int y = 0; y < mask.size.height; ++y) {
      std::uint8_t* row = clearances.data() + std::ptrdiff_t{y} * width;
      const std::uint8_t* above = y > 0 ? row - width : row;
      for (int x = 0; x < width; ++x) {
        const int left = std::max(x - 1, 0);
        const int right = std::min(x + 1, width - 1);
        const int nearest = std::min({row[left], above[left], above[x], above[right]});
        row[x] = std::min<int>(row[x], nearest + 1);
      }
    }
    // The second pass is the first on the picture turned round.
    std::ranges::reverse(clearances);
  }
  return clearances;
}

}  // namespace cudavision::imgproc
