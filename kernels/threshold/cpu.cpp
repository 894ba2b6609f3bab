// SPDX-License-Identifier: LGPL-2.1-or-later
// The three methods on the CPU.
#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/core/parallel.h"
#include "kernels/core/rows.h"
#include "kernels/threshold/methods.h"

namespace cudavision::threshold {
namespace {

int otsu_level(std::span<const std::uint32_t> counts) {
  Moments all;
  for (std::size_t level = 0; level < counts.size(); ++level) {
    all = {all.count + counts[level], all.sum + level * counts[level]};
  }
  Moments dark;
  Split best;
  for (std::size_t level = 0; level < counts.size(); ++level) {
    if (counts[level] > 0) {
      dark = {dark.count + counts[level], dark.sum + level * counts[level]};
      const Split split = split_at(static_cast<int>(level), dark, all);
      best = split.beats(best) ? split : best;
    }
  }
  return best.level;
}

/// Slides the sums of the window's columns down the rows, and the window along each row.
void mask_rows_above_mean(const MaskWriter& mask, const LocalMean mean, int begin, int end) {
  const int width = mask.input.width();
  std::vector<std::uint16_t> row(width);
  std::vector<std::uint8_t> on_row(width);
  std::vector<std::uint32_t> padded_columns(width + mean.window);
  const std::uint16_t* const values = row.data();
  std::uint8_t* const on = on_row.data();
  std::uint32_t* const columns = padded_columns.data() + mean.before;
  const auto read = [&](int y) {
    read_intensities(mask.input, replicate(y, mask.input.height()), row);
  };
  const auto combine = [&](int y, const auto operation) {
    read(y);
    std::transform(columns, columns + width, values, columns, operation);
  };

  for (int y = begin - mean.before; y < begin + mean.after; ++y) {
    combine(y, std::plus<std::uint32_t>());
  }
  for (int y = begin; y < end; ++y) {
    combine(y + mean.after, std::plus<std::uint32_t>());
    std::fill_n(columns - mean.before, mean.before, columns[0]);
    std::fill_n(columns + width, mean.after, columns[width - 1]);
    read(y);
    std::uint32_t sum = std::accumulate(columns - mean.before, columns + mean.after, 0U);
    for (int x = 0; x < width; ++x) {
      sum += columns[x + mean.after];
      on[x] = mean.is_exceeded(values[x], sum);
      sum -= columns[x - mean.before];
    }
    mask.write_row(y, on_row);
    combine(y - mean.before, std::minus<std::uint32_t>());
  }
}

}  // namespace

void mask_above(const Cpu& /*cpu*/, const MaskWriter& mask, int level) {
  const Channel& first = mask.input.channels[0];
  const bool in_plain_bytes = first.role == Role::luma && first.pixel_stride == 1;
  parallel_for(first.height, rows_per_task(mask.input), [&](int begin, int end) {
    std::vector<std::uint16_t> values(first.width);
    std::vector<std::uint8_t> on(first.width);
    const auto compare = [&]<class Value>(const Value* row) {
      std::transform(row, row + first.width, on.begin(),
                     [limit = static_cast<Value>(level)](Value value) { return value > limit; });
    };
    for (int y = begin; y < end; ++y) {
      if (in_plain_bytes) {
        compare(first.row(y));
      } else {
        read_intensities(mask.input, y, values);
        compare(values.data());
      }
      mask.write_row(y, on);
    }
  });
}

void mask_above_otsu(const Cpu& cpu, const MaskWriter& mask, Workspace& workspace) {
  const std::size_t bins = histogram::bin_count(mask.input);
  const std::uint32_t* const counts =
      workspace.counter.count(cpu, mask.input, histogram::Tiling::whole(mask.input));
  const int level = otsu_level({counts, bins});
  mask_above(cpu, mask, level != no_level ? level : mask.input.colorimetry.black);
}

void mask_above_mean(const Cpu& /*cpu*/, const MaskWriter& mask, const LocalMean& mean,
                     Scratch& /*scratch*/) {
  // Each task first sums a whole window of rows.
  parallel_for(mask.input.height(), std::max(rows_per_task(mask.input), mean.window),
               [&](int begin, int end) { mask_rows_above_mean(mask, mean, begin, end); });
}

}  // namespace cudavision::threshold
