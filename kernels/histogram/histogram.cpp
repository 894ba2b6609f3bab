// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/histogram/histogram.h"

namespace cudavision::histogram {

std::span<const std::uint32_t> Counter::fetch(const Executor& executor, const Image& image,
                                              const Rect& region) {
  const std::size_t bins = bin_count(image);
#ifdef CUDAVISION_HAVE_CUDA
  if (const Gpu* gpu = std::get_if<Gpu>(&executor)) {
    auto* const counts = counts_.reserve_pinned<std::uint32_t>(bins);
    check(cudaMemcpyAsync(counts, count(*gpu, image, {region}), bins * sizeof *counts,
                          cudaMemcpyDeviceToHost, gpu->stream),
          "download a histogram");
    check(cudaStreamSynchronize(gpu->stream), "count a histogram");
    return {counts, bins};
  }
#endif
  return {count(std::get<Cpu>(executor), image, {region}), bins};
}

}  // namespace cudavision::histogram
