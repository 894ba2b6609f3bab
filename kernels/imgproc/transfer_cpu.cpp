// SPDX-License-Identifier: LGPL-2.1-or-later
// Carries transfers out on the CPU.
#include <algorithm>
#include <cstring>
#include <type_traits>

#include "kernels/core/rows.h"
#include "kernels/imgproc/transfer.h"

namespace cudavision::imgproc {

namespace {

/// Calls `work` with `number`, as a constant if it is one of `Common`, so that loops vectorise.
template <int... Common>
void with_constant(int number, const auto& work) {
  if (!((number == Common && (work(std::integral_constant<int, Common>()), true)) || ...)) {
    work(number);
  }
}

/// Gathers each byte of the pattern into a row of its own, and then interleaves those. Unlike the
/// direct way, both loops vectorise.
void gather_row(const Transfer& plane, int y) {
  constexpr int batch = 1024;
  std::uint8_t gathered[Transfer::max_period][batch];
  const std::uint8_t* rows[Transfer::max_period] = {};
  const int repeats = plane.row_bytes / plane.period;
  const auto source_of = [&](int byte, std::ptrdiff_t repeat) {
    const Transfer::Source& source = plane.sources[byte];
    return source.data + y * source.row_stride + repeat * source.step;
  };
  std::uint8_t* to = plane.data + y * plane.row_stride;
  for (int first = 0; first < repeats; first += batch) {
    const int count = std::min(batch, repeats - first);
    for (int byte = 0; byte < plane.period; ++byte) {
      const std::uint8_t* from = rows[byte] = source_of(byte, first);
      if (plane.sources[byte].step > 1) {
        std::uint8_t* __restrict row = gathered[byte];
        with_constant<2, 3, 4, 8>(plane.sources[byte].step, [=](auto step) {
          for (std::ptrdiff_t i = 0; i < count; ++i) {
            row[i] = from[i * step];
          }
        });
        rows[byte] = row;
      }
    }
    with_constant<1, 2, 3, 4, 8>(plane.period, [&](auto period) {
      for (std::ptrdiff_t i = 0; i < count; ++i) {
        for (int byte = 0; byte < period; ++byte) {
          to[i * period + byte] = rows[byte][i];
        }
      }
    });
    to += std::ptrdiff_t{count} * plane.period;
  }
  for (int byte = 0; byte < plane.row_bytes % plane.period; ++byte) {
    to[byte] = *source_of(byte, repeats);
  }
}

}  // namespace

void transfer(const Cpu& /*cpu*/, const Transfers& transfers) {
  for (const Transfer& plane : std::span(transfers.planes, transfers.count)) {
    for_each_row(plane.rows, plane.row_bytes, [&](int y) {
      if (plane.verbatim) {
        const Transfer::Source& source = plane.sources[0];
        std::memcpy(plane.data + y * plane.row_stride, source.data + y * source.row_stride,
                    plane.row_bytes);
      } else {
        gather_row(plane, y);
      }
    });
  }
}

}  // namespace cudavision::imgproc
