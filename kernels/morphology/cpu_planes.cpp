// SPDX-License-Identifier: LGPL-2.1-or-later
// The CPU's work on whole planes, sample by sample.
#include <algorithm>

#include "kernels/core/dispatch.h"
#include "kernels/core/rows.h"
#include "kernels/morphology/planes.h"

namespace cudavision::morphology {
namespace {

/// Calls `work` with a function that gives the current row of any planes, as samples.
void for_each_row(const Planes& like, const auto& work) {
  with_sample_type(like.sample_bytes, [&]<class Sample>(Sample) {
    cudavision::for_each_row(like.count * like.height, like.row_bytes(), [&](int row) {
      work([&](const Planes& planes) {
        return std::span(
            reinterpret_cast<Sample*>(planes.row(row / like.height, row % like.height)),
            like.width);
      });
    });
  });
}

/// The ranges form of transform tests two ends, which keeps it from being vectorised.
template <class Sample>
void combine(std::span<Sample> a, std::span<Sample> b, std::span<Sample> to, auto function) {
  std::transform(a.begin(), a.end(), b.begin(), to.begin(), function);
}

}  // namespace

void transfer_planes(const Cpu& cpu, const Transfers& transfers) {
  imgproc::transfer(cpu, transfers);
}

void merge(const Cpu& /*cpu*/, Extreme extreme, std::span<const Planes> from, const Planes& to) {
  for_each_row(to, [&](const auto& row_of) {
    const auto target = row_of(to);
    using Sample = decltype(target)::value_type;
    const auto flip = static_cast<Sample>(flip_for(extreme, to));
    const auto bits = static_cast<Sample>(to.value_bits);
    if (from.empty() || from[0].data[0] != to.data[0]) {
      std::ranges::fill(target, flip);
    }
    for (const Planes& planes : from) {
      combine(target, row_of(planes), target, [=](Sample a, Sample b) {
        return static_cast<Sample>(std::max<Sample>(a ^ flip, (b ^ flip) & bits) ^ flip);
      });
    }
  });
}

void subtract(const Cpu& /*cpu*/, const Planes& high, const Planes& low, unsigned black,
              const Planes& to) {
  for_each_row(to, [&](const auto& row_of) {
    const auto target = row_of(to);
    using Sample = decltype(target)::value_type;
    const auto bits = static_cast<Sample>(to.value_bits);
    const auto base = static_cast<Sample>(black);
    combine(row_of(high), row_of(low), target, [=](Sample a, Sample b) {
      const Sample rise = std::max<Sample>(a & bits, b & bits) - (b & bits);
      return static_cast<Sample>(base + std::min<Sample>(rise, bits - base));
    });
  });
}

}  // namespace cudavision::morphology
