// SPDX-License-Identifier: LGPL-2.1-or-later
// From a picture to its bins and statistics in host memory.
#pragma once

#include "kernels/histogram/histogram.h"
#include "kernels/histogram/summary.h"
#include "kernels/imgproc/staged_region.h"

namespace cudavision::histogram {

class Histogrammer {
 public:
  /// Counts the pixels of `roi` that are in `mask`, if there is one. Some must be. On a GPU this
  /// only queues the work.
  void start(const Executor& executor, const Image& image, const Rect& roi, const Binning& binning,
             const std::shared_ptr<const imgproc::RegionMask>& mask = nullptr);

  /// Waits for the work that was last started, on the same executor.
  Statistics finish(const Executor& executor, std::span<double> bins);

 private:
  imgproc::StagedRegion region_;
  Counter counter_;
  Binner binner_;
  Scratch download_;
  Binning binning_;
  std::uint32_t values_ = 0;
  const std::uint32_t* counts_ = nullptr;
  const PartialStatistics* partial_ = nullptr;  ///< If not null, it stands for the counts.
};

}  // namespace cudavision::histogram
