// SPDX-License-Identifier: LGPL-2.1-or-later
// Works out where each byte of a transfer comes from.
#include "kernels/imgproc/transfer.h"

#include <algorithm>
#include <vector>

namespace cudavision::imgproc {
namespace {

struct Route {
  Channel from;
  Channel to;
};

/// `routes` end in one plane of memory.
Transfer transfer_of(const std::vector<Route>& routes) {
  const Channel& leader = routes[0].to;
  Transfer plane;
  plane.data = leader.data;
  plane.row_stride = leader.row_stride;
  plane.rows = leader.height;
  for (const Route& route : routes) {
    plane.data = std::min(plane.data, route.to.data);
    plane.period = std::max(plane.period, route.to.pixel_stride);
  }
  for (const auto& [from, to] : routes) {
    const auto offset = static_cast<int>(to.data - plane.data);
    const int repeats = plane.period / to.pixel_stride;
    const int swap = from.sample.swapped != to.sample.swapped ? 1 : 0;
    plane.row_bytes =
        std::max(plane.row_bytes, offset + (to.width - 1) * to.pixel_stride + to.sample.bytes);
    for (int x = 0; x < repeats; ++x) {
      for (int byte = 0; byte < to.sample.bytes; ++byte) {
        plane.sources[offset + x * to.pixel_stride + byte] = {
            from.at(x, 0) + (byte ^ swap), from.row_stride, repeats * from.pixel_stride};
      }
    }
  }

  const Transfer::Source& first = plane.sources[0];
  plane.verbatim = true;
  for (int byte = 0; byte < plane.period; ++byte) {
    const Transfer::Source& source = plane.sources[byte];
    plane.verbatim = plane.verbatim && source.data == first.data + byte &&
                     source.row_stride == first.row_stride && source.step == plane.period;
  }
  const auto both_aligned = [&](int alignment) {
    return is_aligned(plane.data, plane.row_stride, alignment) &&
           is_aligned(first.data, first.row_stride, alignment);
  };
  plane.words = plane.verbatim && both_aligned(word_bytes);
  plane.vectors = plane.words && both_aligned(vector_bytes) && plane.row_bytes % vector_bytes == 0;
  return plane;
}

}  // namespace

Transfers plan_transfers(std::span<const Channel> from, std::span<const Channel> to) {
  Transfers transfers;
  // No format has more than one interleaved plane.
  std::vector<Route> interleaved;
  for (std::size_t c = 0; c < to.size(); ++c) {
    if (to[c].pixel_stride == to[c].sample.bytes) {
      transfers.planes[transfers.count++] = transfer_of({{from[c], to[c]}});
    } else {
      interleaved.push_back({from[c], to[c]});
    }
  }
  if (!interleaved.empty()) {
    transfers.planes[transfers.count++] = transfer_of(interleaved);
  }
  return transfers;
}

bool is_aligned(const std::uint8_t* data, std::ptrdiff_t row_stride, int alignment) {
  return reinterpret_cast<std::uintptr_t>(data) % alignment == 0 && row_stride % alignment == 0;
}

}  // namespace cudavision::imgproc
