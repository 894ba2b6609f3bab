// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/properties/region.h"

#include <algorithm>
#include <functional>

#include "gst/util/read_file.h"
#include "gst/video/image_file.h"
#include "gst/video/size.h"

namespace cudavision {

std::vector<imgproc::Polygon> parse_polygons(std::string_view text) {
  constexpr std::size_t most_corners = 1 << 15;
  constexpr double furthest = 1e6;
  const std::string separated = separate_lines(text, ';');
  std::vector<imgproc::Polygon> polygons;
  std::size_t corners = 0;
  for (const std::string_view item : split(separated, ';')) {
    const std::size_t count = split(item, ',').size();
    corners += count / 2;
    if (corners > most_corners) {
      throw Error(Error::Kind::settings,
                  "it has more than " + std::to_string(most_corners) + " corners");
    }
    if (count < 6 || count % 2 != 0) {
      throw Error(Error::Kind::settings,
                  excerpt(item) + " is not x and y for three corners or more, with commas between");
    }
    const std::vector<double> numbers = parse_numbers(item, count);
    check_coordinates(numbers, furthest);
    imgproc::Polygon& polygon = polygons.emplace_back();
    for (std::size_t n = 0; n < count; n += 2) {
      polygon.push_back({numbers[n], numbers[n + 1]});
    }
  }
  return polygons;
}

SharedRegionMask read_region_image(std::string_view path) {
  const ImageFile picture{std::string(path)};
  auto mask = std::make_shared<imgproc::RegionMask>();
  mask->size = {picture.width(), picture.height()};
  for (int y = 0; y < picture.height(); ++y) {
    for (int x = 0; x < picture.width(); ++x) {
      mask->inside.push_back(picture.is_opaque(x, y) && picture.is_bright(x, y) ? 1 : 0);
    }
  }
  if (std::ranges::count(mask->inside, 1) == 0) {
    throw Error(Error::Kind::settings,
                "no pixel of \"" + std::string(path) + "\" is brighter than half");
  }
  return mask;
}

SharedRegionMask RegionCache::mask(const RegionPolygons& polygons, const RegionImage& image,
                                   Size size) {
  if (polygons.revision == polygons_revision_ && image.revision == image_revision_ &&
      size == size_) {
    return mask_;
  }
  if (image.value && image.value->size != size) {
    throw Error(Error::Kind::settings, "The region-image \"" + image.text + "\" is " +
                                           text_of(image.value->size) + ", but the frame is " +
                                           text_of(size));
  }
  SharedRegionMask made = image.value;
  if (!polygons.value.empty()) {
    auto both = std::make_shared<imgproc::RegionMask>(imgproc::fill_polygons(polygons.value, size));
    if (image.value) {
      std::ranges::transform(both->inside, image.value->inside, both->inside.begin(),
                             std::bit_and<std::uint8_t>());
    }
    made = both;
  }
  if (!made || !mask_ || *made != *mask_) {
    mask_ = made;
  }
  polygons_revision_ = polygons.revision;
  image_revision_ = image.revision;
  size_ = size;
  return mask_;
}

const imgproc::Region& RegionCache::tight_region(const Rect& roi, const RegionPolygons& polygons,
                                                 const RegionImage& image, Size size) {
  if (const imgproc::Region loose{roi, mask(polygons, image, size)}; loose != loose_) {
    tight_ = imgproc::tightened(loose);
    loose_ = loose;
  }
  return tight_;
}

}  // namespace cudavision
