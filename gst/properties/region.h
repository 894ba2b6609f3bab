// SPDX-License-Identifier: LGPL-2.1-or-later
// The properties `region` and `region-image`, and the mask that they come to.
#pragma once

#include <memory>
#include <vector>

#include "gst/properties/lists.h"
#include "kernels/imgproc/region.h"

namespace cudavision {

using SharedRegionMask = std::shared_ptr<const imgproc::RegionMask>;
using RegionPolygons = Parsed<std::vector<imgproc::Polygon>>;
using RegionImage = Parsed<SharedRegionMask>;

std::vector<imgproc::Polygon> parse_polygons(std::string_view text);
SharedRegionMask read_region_image(std::string_view path);

template <class Settings>
Property region_property(RegionPolygons Settings::* member) {
  return list(member, parse_polygons, {"\"x,y,x,y,x,y,...;...\"", ListForm::polygons},
              {"region", "Region",
               "Polygons round what counts, as \"x,y,x,y,x,y,...;...\"; one within another is a "
               "hole (empty = the whole frame)"});
}

template <class Settings>
Property region_image_property(RegionImage Settings::* member) {
  return repeatable(list(member, read_region_image, nullptr,
                         {"region-image", "Region image",
                          "A PNG, JPEG, BMP or TIFF file of the frame's size, brighter than half "
                          "where the frame counts"}));
}

class RegionCache {
 public:
  /// Null if neither property is set. It stays the same object while it has the same pixels. Throws
  /// if the picture is of another size.
  SharedRegionMask mask(const RegionPolygons& polygons, const RegionImage& image, Size size);

  /// What lies in `roi` too, which is within the frame: see imgproc::tightened(). So its own roi
  /// has no width if it has no pixel. It lasts until the next call.
  const imgproc::Region& tight_region(const Rect& roi, const RegionPolygons& polygons,
                                      const RegionImage& image, Size size);

 private:
  imgproc::Region loose_;
  imgproc::Region tight_;
  SharedRegionMask mask_;
  unsigned polygons_revision_ = 0;
  unsigned image_revision_ = 0;
  Size size_;
};

}  // namespace cudavision
