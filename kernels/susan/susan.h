// SPDX-License-Identifier: LGPL-2.1-or-later
// SUSAN corners, after Smith and Brady, "SUSAN - a new approach to low level image processing",
// IJCV 23(1), 1997.
//
// A pixel's USAN area (univalue segment assimilating nucleus) is the sum, over a disc around it, of
// the weights exp(-(difference / threshold)^6). Non-maximum suppression keeps the pixels whose area
// is below a limit and below that of all eight neighbours.
//
//   search_tiles  a block for each tile: pixels -> early rejection -> USAN areas -> Corners,
//                 which go into Bins by strength
//   rank_corners  Bins -> the strongest Corners in order, in host memory if they are few
//   sort_corners  instead, a radix sort of all, if there are too many or a bin overflows
//
// When only the strongest are wanted, CutoffPredictor lowers the limit to what the last frame
// suggests. A search that then finds too few is repeated in full.
//
// Weights are integers of up to 2^24, and a disc has at most 249 pixels, so areas fit 32 bits.
// Early rejection drops only pixels that cannot score. So neither shortcut changes the table, and
// both back ends give the same one.
#pragma once

#include <compare>
#include <memory>
#include <span>

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision::susan {

/// Its disc has 249 pixels, whose weights sum within 32 bits.
inline constexpr int max_radius = 9;

/// The weight of an equal pixel. Weights are whole numbers, so their sum is the same in any order.
inline constexpr unsigned full_weight = 1U << 24;

/// One number, so that stronger corners are less, and ties are in raster order.
struct Corner {
  std::uint64_t key;

  CUDAVISION_HOST_DEVICE static Corner at(unsigned x, unsigned y, unsigned usan_area) {
    return {std::uint64_t{usan_area} << 32 | y << 16 | x};
  }

  [[nodiscard]] int x() const { return static_cast<std::uint16_t>(key); }
  [[nodiscard]] int y() const { return static_cast<std::uint16_t>(key >> 16); }
  [[nodiscard]] unsigned usan_area() const { return static_cast<unsigned>(key >> 32); }
  /// How many pixels of its disc resemble it. Its score is the geometric threshold less this.
  [[nodiscard]] double usan_pixels() const {
    return static_cast<double>(usan_area()) / full_weight;
  }

  auto operator<=>(const Corner&) const = default;
};

/// None is negative.
struct Parameters {
  Rect roi;  ///< Inside the picture, whose place it takes. It may be empty.
  int radius = 3;
  double diff_threshold = 0;  ///< In stored values.
  double geom_threshold = 0;
  int edge = 0;
  int max_corners = 0;  ///< 0 for all.
};

/// Keeps its working memory between frames. Once used on a GPU, it must be destroyed with that
/// context current.
class Detector {
 public:
  Detector();
  ~Detector();
  Detector(const Detector&) = delete;
  Detector& operator=(const Detector&) = delete;

  /// The strongest corners, in order. They are in host memory, valid until the next call. On a GPU
  /// the call waits for them.
  std::span<const Corner> detect(const Executor& executor, const Image& input,
                                 const Parameters& parameters);

 private:
  std::unique_ptr<struct Workspace> workspace_;
};

}  // namespace cudavision::susan
