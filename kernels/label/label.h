// SPDX-License-Identifier: LGPL-2.1-or-later
// Connected-component labelling and analysis of a thresholded picture, by union-find over runs of
// foreground. For run-based labelling in strips on GPUs, see Hennequin, Lacassagne, Cabaret and
// Meunier, "A new direct connected component labeling and analysis algorithm for GPUs", DASIP,
// 2018. Here a strip is as tall as shared memory allows, and no picture of labels exists unless one
// is asked for.
//
//   label_strips    a block for each strip: pixels -> bits -> runs -> pieces, with their sums
//   join_seams      unites the pieces that touch across two strips
//   gather_pieces   adds each piece's sums to those of its root
//   number_regions  roots within the area limits -> ids, and Regions in host memory
//   write_colors    LabelMap -> the output picture, if any; or write_labels
//
// The LabelMap (label_map.h) leads from a pixel to its run, piece, root and id. A frame with more
// pieces or regions than there is room for is done again with more. analysis.h is the way in, and
// tracking.h follows regions over frames.
//
// All sums are integers. A strip has at most 2^16 runs, so that a run's number fits 16 bits and a
// piece's sums 32; a region's have 64. A set's root is its lowest member, so ids are in raster
// order on both back ends, whatever the order of threads.
#pragma once

#include <span>

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision::label {

/// Packed tightly, since it is what crosses from the GPU. The box includes `right` and `bottom`.
struct Region {
  std::uint64_t sum_x : 48;
  std::uint64_t left : 16;
  std::uint64_t sum_y : 48;
  std::uint64_t top : 16;
  std::uint32_t area;
  std::uint16_t right;
  std::uint16_t bottom;

  bool operator==(const Region&) const = default;

  [[nodiscard]] Rect box() const {
    const auto x = static_cast<int>(left);
    const auto y = static_cast<int>(top);
    return {x, y, right - x + 1, bottom - y + 1};
  }

  [[nodiscard]] Point centroid() const {
    return {static_cast<double>(sum_x) / area, static_cast<double>(sum_y) / area};
  }

  [[nodiscard]] bool touches_edge_of(const Rect& roi) const {
    const Rect own = box();
    return own.x == roi.x || own.y == roi.y || right == roi.x + roi.width - 1 ||
           bottom == roi.y + roi.height - 1;
  }
};

struct AreaLimits {
  unsigned min = 1;
  unsigned max = ~0U;

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool admit(unsigned area) const {
    return area >= min && area <= max;
  }
};

enum class LabelOutput {
  none,    ///< No picture.
  colors,  ///< A colour for each id on black, in the input's format and with its alpha.
  labels,  ///< Four interleaved bytes a pixel, which are the little-endian id.
};

struct Parameters {
  Rect roi;                ///< Inside the picture. It may be empty.
  unsigned threshold = 0;  ///< Foreground is a stored intensity above it.
  bool diagonals = true;   ///< Whether pixels that share only a corner are connected.
  AreaLimits area;
  LabelOutput output = LabelOutput::none;
};

}  // namespace cudavision::label
