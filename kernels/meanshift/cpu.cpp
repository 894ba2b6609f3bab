// SPDX-License-Identifier: LGPL-2.1-or-later
// Follows each pixel's path on the CPU, with vectorised sums of its windows.
#include <algorithm>

#include "kernels/core/cancellation.h"
#include "kernels/core/parallel.h"
#include "kernels/core/rows.h"
#include "kernels/core/vectorised.h"
#include "kernels/meanshift/job.h"

namespace cudavision::meanshift {
namespace {

using imgproc::UpsampledPlanes;

/// How many columns of a window are summed side by side.
constexpr int lanes = 16;
/// A single row can take seconds.
constexpr int pixels_between_checks = 256;

template <int Channels, class Distance>
Sums sum_window(const UpsampledPlanes& planes, const Rect& window, const Color& color,
                Distance limit) {
  Sums sums;
  for (int first = 0; first < window.width; first += lanes) {
    unsigned counts[lanes] = {};
    unsigned rows[lanes] = {};
    unsigned parts[Channels][lanes] = {};
    for (int y = 0; y < window.height; ++y) {
      const auto value = [&](int c, int lane) -> unsigned {
        return (planes.row(c, window.y + y) + window.x + first)[lane];
      };
#pragma GCC unroll 1  // Unrolled first, it would not be vectorised.
      for (int lane = 0; lane < lanes; ++lane) {
        Distance distance = 0;
        for (int c = 0; c < Channels; ++c) {
          const unsigned difference = value(c, lane) - color.parts[c];
          distance += difference * difference;
        }
        const unsigned selected = distance <= limit ? ~0U : 0;
        counts[lane] += selected & 1;
        rows[lane] += selected & y;
        for (int c = 0; c < Channels; ++c) {
          parts[c][lane] += selected & value(c, lane);
        }
      }
    }
#pragma GCC unroll 1
    for (int lane = 0; lane < lanes; ++lane) {
      const unsigned inside = first + lane < window.width ? ~0U : 0;
      sums.count += inside & counts[lane];
      sums.x += inside & counts[lane] * (first + lane);
      sums.y += inside & rows[lane];
      for (int c = 0; c < Channels; ++c) {
        sums.color.parts[c] += inside & parts[c][lane];
      }
    }
  }
  return sums;
}

/// The part of the square around a path that lies in the frame.
Rect window_of(const Job& job, const Path& path) {
  const int left = std::max(path.x - job.radius, 0);
  const int top = std::max(path.y - job.radius, 0);
  return {left, top, std::min(path.x + job.radius + 1, job.input.width()) - left,
          std::min(path.y + job.radius + 1, job.input.height()) - top};
}

template <int Channels, class Distance>
void filter_row(const Job& job, const UpsampledPlanes& planes, int y) {
  run_vectorised([&] {
    for (int x = 0; x < job.input.width(); ++x) {
      if (x % pixels_between_checks == 0) {
        throw_if_cancelled();
      }
      Path path{x, y, {}};
      for (int c = 0; c < Channels; ++c) {
        path.color.parts[c] = planes.row(c, y)[x];
      }
      for (int iteration = 0; iteration < job.iterations; ++iteration) {
        const Rect window = window_of(job, path);
        const Sums sums = sum_window<Channels, Distance>(planes, window, path.color, job.limit);
        if (!path.advance(sums, window.x, window.y)) {
          break;
        }
      }
      store_color(job.output, x, y, path.color);
    }
  });
}

}  // namespace

void run(const Cpu& cpu, const Job& job, Scratch& scratch) {
  const UpsampledPlanes planes(cpu, job.input, lanes, scratch);
  // Only three squares of 16 bits overflow 32.
  const auto filter = color_channels(job.input) == 1 ? filter_row<1, std::uint32_t>
                      : job.input.channels[0].sample.depth < 16
                          ? filter_row<Color::size, std::uint32_t>
                          : filter_row<Color::size, std::uint64_t>;
  constexpr int pixels_per_task = 1 << 11;
  parallel_for(job.input.height(), divide_up(pixels_per_task, job.input.width()),
               [&](int begin, int end) {
                 for (int y = begin; y < end; ++y) {
                   filter(job, planes, y);
                 }
               });
}

}  // namespace cudavision::meanshift
