// SPDX-License-Identifier: LGPL-2.1-or-later
// Reads pictures on the CPU a row at a time, in loops that compilers vectorise.
#pragma once

#include <span>

#include "kernels/core/image.h"
#include "kernels/core/parallel.h"
#include "kernels/core/vectorised.h"

namespace cudavision {

/// Fills `values`, which is as long as the picture is wide, with the intensities of row `y`.
void read_intensities(const Image& image, int y, std::span<std::uint16_t> values);

/// How many rows are worth a task of parallel_for when each pixel takes little work.
inline int rows_per_task(const Image& image) { return divide_up(1 << 17, image.width()); }

/// Calls `work(y)` for each row, in parallel and vectorised.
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

}  // namespace cudavision
