// SPDX-License-Identifier: LGPL-2.1-or-later
// The CPU's work on whole planes, sample by sample.
#include <algorithm>
#include <cstring>

#include "kernels/core/dispatch.h"
#include "kernels/core/parallel.h"
#include "kernels/core/vectorised.h"
#include "kernels/morphology/planes.h"

namespace cudavision::morphology {
namespace {

void for_each_row(int rows, int row_bytes, const auto& work) {
  constexpr int bytes_per_task = 1 << 18;
  parallel_for(rows, divide_up(bytes_per_task, row_bytes), [&](int begin, int end) {
    run_vectorised([&] {
      for (int y = begin; y < end; ++y) {
        work(y);
      }
    });
  });
}

/// Calls `work` with a function that gives the current row of any planes, as samples.
void for_each_row(const Planes& like, const auto& work) {
  with_sample_type(like.sample_bytes, [&]<class Sample>(Sample) {
    for_each_row(like.count * like.height, like.row_bytes(), [&](int row) {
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

void merge(const Cpu& /*cpu*/, Extreme extreme, std::span<const Planes> from, const Planes& to) {
  for_each_row(to, [&](const auto& row_of) {
    const auto target = row_of(to);
    using Sample = typename decltype(target)::value_type;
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
    using Sample = typename decltype(target)::value_type;
    const auto bits = static_cast<Sample>(to.value_bits);
    const auto base = static_cast<Sample>(black);
    combine(row_of(high), row_of(low), target, [=](Sample a, Sample b) {
      const Sample rise = std::max<Sample>(a & bits, b & bits) - (b & bits);
      return static_cast<Sample>(base + std::min<Sample>(rise, bits - base));
    });
  });
}

}  // namespace cudavision::morphology
