// SPDX-License-Identifier: LGPL-2.1-or-later
// Counts how many pixels have each intensity, by privatised histograms: each block or task counts
// in memory of its own, and adds that to the whole at the end. There is a counter for every stored
// value, so bins and statistics follow from the counts with no second look at the picture.
//
//   count_strip     frame -> counts for each tile; it also clears those of the next frame
//   copy_count      8 bits: counts -> host memory
//   reduce_section  more bits: counts -> PartialStatistics in host memory
//   Binner          on the host: either of those -> bins and Statistics
//
// Counter, here, is the first step alone, which thresholding and equalisation use too. Histogrammer
// runs them all.
//
// Everything up to the mean and the deviation is an integer, so the order of threads does not
// matter. A frame has at most 2^28 pixels: counts fit 32 bits, and the sum of squares of 16-bit
// values fits 64.
#pragma once

#include <cstdlib>

#include "kernels/core/executor.h"
#include "kernels/core/image.h"
#include "kernels/core/scratch.h"

namespace cudavision::histogram {

/// One bin for each stored value.
inline int bin_count(const Image& image) { return 1 << image.channels[0].sample.depth; }

/// A square grid of equal tiles, each with a histogram of its own. Beyond its right and bottom
/// edges the picture is mirrored.
struct Tiling {
  Rect first;  ///< The top left tile. Not empty.
  int side = 1;
  /// If not null, a StagedRegion's mask: only its pixels count. No tile may then leave the picture.
  const std::uint8_t* inside = nullptr;

  static Tiling whole(const Image& image) { return {{0, 0, image.width(), image.height()}}; }

  [[nodiscard]] std::size_t count() const { return static_cast<std::size_t>(side) * side; }
};

/// A grey picture whose intensities are the samples of `channel`.
inline Image as_grey(const Channel& channel) {
  Image grey;
  grey.channels[0] = channel;
  grey.channels[0].role = Role::luma;
  grey.channel_count = 1;
  return grey;
}

/// Counts frame after frame. On a GPU that takes one launch, on one stream: there are two sets of
/// counts, and each frame clears that of the next.
class Counter {
 public:
  /// bin_count(image) numbers for each tile in raster order, in the processor's memory. They last
  /// until the next call.
  const std::uint32_t* count(const Cpu& cpu, const Image& image, const Tiling& tiling);
#ifdef CUDAVISION_HAVE_CUDA
  const std::uint32_t* count(const Gpu& gpu, const Image& image, const Tiling& tiling);
#endif

 private:
  Scratch counts_;
#ifdef CUDAVISION_HAVE_CUDA
  std::size_t clear_size_ = 0;  ///< Of the set that is ready for the next frame, or 0.
  std::size_t clear_set_ = 0;
#endif
};

}  // namespace cudavision::histogram
