// SPDX-License-Identifier: LGPL-2.1-or-later
// Brings the counts, or their partial statistics, to the host.
#include "kernels/histogram/histogrammer.h"

#include "kernels/core/memory.h"

namespace cudavision::histogram {

void Histogrammer::start(const Executor& executor, const Image& image, const Rect& roi,
                         const Binning& binning,
                         const std::shared_ptr<const imgproc::RegionMask>& mask) {
  binning_ = binning;
  values_ = bin_count(image);
  partial_ = nullptr;
  counts_ = std::visit(
      [&](const auto& processor) {
        const imgproc::RegionView region = region_.view(processor, {roi, mask});
        return counter_.count(processor, image, {.first = roi, .inside = region.inside});
      },
      executor);
#ifdef CUDAVISION_HAVE_CUDA
  const Gpu* gpu = std::get_if<Gpu>(&executor);
  if (gpu != nullptr && values_ >= PartialStatistics::section_values) {
    auto* const partial = download_.reserve_pinned<PartialStatistics>(1);
    reduce_counts(*gpu, counts_, bin_count(image), binning, partial);
    partial_ = partial;
  } else if (gpu != nullptr) {
    auto* const counts = download_.reserve_pinned<std::uint32_t>(values_);
    copy_counts(*gpu, counts_, bin_count(image), counts);
    counts_ = counts;
  }
#endif
}

Statistics Histogrammer::finish(const Executor& executor, std::span<double> bins) {
  std::visit([](const auto& processor) { wait(processor, "count a histogram"); }, executor);
  return partial_ != nullptr ? binner_.fill(binning_, *partial_, values_, bins)
                             : binner_.fill(binning_, {counts_, values_}, bins);
}

}  // namespace cudavision::histogram
