// SPDX-License-Identifier: LGPL-2.1-or-later
// What the two back ends share, and what each provides.
#pragma once

#include <cmath>

#include "kernels/core/mask_writer.h"
#include "kernels/threshold/threshold.h"

namespace cudavision::threshold {

class ColorTest;

/// What makes a mask black outside a region.
struct Clipping {
  imgproc::RegionView region;
  bool is_needed = false;    ///< False for the whole frame.
  bool black_is_on = false;  ///< As it is for a writer that inverts.
};

/// Where a method's results go.
struct Mask {
  MaskWriter writer;
  Clipping clipping;

  /// As MaskWriter's, but it first changes `on` outside the region.
  void write_row(int y, std::span<std::uint8_t> on) const;

  /// The pixels that count in Otsu's histogram.
  [[nodiscard]] histogram::Tiling counted() const {
    return {clipping.region.roi, 1, clipping.region.inside};
  }
};

/// The values above `low`, up to and including `high`. A sample can hold both.
struct Band {
  int low = 0;
  int high = 0;
};

/// A class of pixels.
struct Moments {
  std::uint64_t count = 0;
  std::uint64_t sum = 0;
};

/// Where Otsu's method finds no two classes. The stream's black level then serves.
inline constexpr int no_level = -1;

/// One of Otsu's candidates: the dark class runs up to and includes `level`.
struct Split {
  double score = 0;
  int level = no_level;

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool beats(const Split& other) const {
    return score > other.score || (score == other.score && level < other.level);
  }
};

/// The score is proportional to the variance between the classes.
CUDAVISION_HOST_DEVICE inline Split split_at(int level, const Moments& dark, const Moments& all) {
  const Moments light{all.count - dark.count, all.sum - dark.sum};
  // As in OpenCV, a class needs a share of 2^-23 of the pixels.
  if (dark.count << 23 < all.count || light.count << 23 < all.count) {
    return {};
  }
  const auto dark_count = static_cast<double>(dark.count);
  const auto light_count = static_cast<double>(light.count);
  // Fused by hand, so that no compiler has a choice.
  const double gap = fma(static_cast<double>(light.sum), dark_count,
                         -(static_cast<double>(dark.sum) * light_count));
  return {gap * gap / (dark_count * light_count), level};
}

/// The adaptive test in integers. The window reaches `before` pixels left and up.
struct LocalMean {
  int window = 1;
  int before = 0;
  int after = 0;
  std::int64_t margin = 0;  ///< The offset times the window's area, rounded up.

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_exceeded(std::uint32_t value,
                                                        std::uint32_t sum) const {
    const std::uint32_t scaled = value * static_cast<std::uint32_t>(window * window);
    return scaled + margin > sum;
  }
};

void mask_above(const Cpu& cpu, const Mask& mask, int level);
void mask_in_band(const Cpu& cpu, const Mask& mask, const Band& band);
void mask_in_color(const Cpu& cpu, const Mask& mask, const ColorTest& test);
void mask_above_otsu(const Cpu& cpu, const Mask& mask, Workspace& workspace);
void mask_above_mean(const Cpu& cpu, const Mask& mask, const LocalMean& mean, Scratch& scratch);

#ifdef CUDAVISION_HAVE_CUDA
/// `device_level`, if given, is read on the GPU, and replaces `level` unless it is no_level.
void mask_above(const Gpu& gpu, const Mask& mask, int level, const int* device_level = nullptr);
void mask_in_band(const Gpu& gpu, const Mask& mask, const Band& band);
void mask_in_color(const Gpu& gpu, const Mask& mask, const ColorTest& test);
void mask_above_otsu(const Gpu& gpu, const Mask& mask, Workspace& workspace);
void mask_above_mean(const Gpu& gpu, const Mask& mask, const LocalMean& mean, Scratch& scratch);
#endif

}  // namespace cudavision::threshold
