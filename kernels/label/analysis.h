// SPDX-License-Identifier: LGPL-2.1-or-later
// Labelling with all that can come before and after it. With no option set it is label.h alone.
//
//   masks.h       the picture -> a mask within the region, with its holes filled
//   label.h       a mask -> connected regions; or else
//   watershed.h   a mask -> its distance transform (distance.h) -> parts
//   selection.h   parts -> regions, where the area limits of label.h are not enough
//   measuring.h   a plane of ids -> shapes (hull.h) and intensities
//
// These are written once, as steps for either processor (grid_step.h, tile_sums.h), on the planes
// of planes.h. Only counts and the table reach the host.
#pragma once

#include <optional>

#include "kernels/imgproc/region.h"
#include "kernels/label/label.h"
#include "kernels/label/measures.h"

namespace cudavision::label {

struct Options {
  std::shared_ptr<const imgproc::RegionMask> region_mask = {};  ///< Narrows the roi, if not null.
  bool fills_holes = false;
  std::optional<float> split_depth = {};  ///< None leaves touching regions together.
  bool excludes_border = false;
  bool measures_shape = false;
  const Image* intensities = nullptr;  ///< A picture of the input's size to measure, if any.
};

/// In host memory. The arrays that the options ask for have an entry for each region.
struct Findings {
  std::span<const Region> regions = {};
  Rect roi = {};
  const std::uint8_t* on_border = nullptr;  ///< Null if the boxes tell.
  const ShapeSums* shapes = nullptr;
  const Hull* hulls = nullptr;
  const IntensitySums* intensities = nullptr;

  [[nodiscard]] bool touches_border(std::size_t n) const {
    return on_border != nullptr ? on_border[n] != 0 : regions[n].touches_edge_of(roi);
  }
  [[nodiscard]] Shape shape(std::size_t n) const {
    return shape_of(regions[n], shapes[n], hulls[n]);
  }
  [[nodiscard]] Intensity intensity(std::size_t n) const {
    return intensity_of(regions[n], intensities[n]);
  }
};

/// Keeps its working memory between frames. Once used on a GPU, it must be destroyed with that
/// context current.
class Labeller {
 public:
  Labeller();
  ~Labeller();
  Labeller(const Labeller&) = delete;
  Labeller& operator=(const Labeller&) = delete;

  /// The regions that are kept, by their first pixel in raster order; a region's id is its index
  /// plus one. They are valid until the next call. On a GPU the call waits for them, but may only
  /// queue the writing of `output`.
  Findings label(const Executor& executor, const Image& input, const Image& output,
                 const Parameters& parameters, const Options& options = {});

 private:
  std::unique_ptr<class Analysis> analysis_;
};

}  // namespace cudavision::label
