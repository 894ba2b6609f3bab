// SPDX-License-Identifier: LGPL-2.1-or-later
// What the CPU and CUDA paths are asked to do. The threshold is one that a sample can hold.
#pragma once

#include <span>

#include "kernels/imgproc/sample_rows.h"
#include "kernels/median/median.h"

namespace cudavision::median {

using imgproc::SampleRows;

inline constexpr int max_network_size = 5;

struct Route {
  Channel input;
  Channel output;
};

template <class Value>
CUDAVISION_HOST_DEVICE Value unless_near(Value median, Value own, Value threshold) {
  const Value distance = (median > own ? median : own) - (median > own ? own : median);
  return distance > threshold ? median : own;
}

/// By the network.
void filter_planes(const Cpu& cpu, std::span<const SampleRows> planes,
                   const Parameters& parameters);
/// For larger sizes. The first route has the largest channel.
void filter_channels(const Cpu& cpu, std::span<const Route> routes, const Parameters& parameters);

#ifdef CUDAVISION_HAVE_CUDA
void filter_planes(const Gpu& gpu, std::span<const SampleRows> planes,
                   const Parameters& parameters);
void filter_channels(const Gpu& gpu, std::span<const Route> routes, const Parameters& parameters);
#endif

}  // namespace cudavision::median
