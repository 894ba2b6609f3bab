// SPDX-License-Identifier: LGPL-2.1-or-later
// The methods that look at intensities, on the CPU.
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
void mask_rows_above_mean(const Mask& mask, const LocalMean mean, int begin, int end) {
  const int width = mask.writer.input.width();
  std::vector<std::uint16_t> row(width);
  std::vector<std::uint8_t> on_row(width);
  std::vector<std::uint32_t> padded_columns(width + mean.window);
  const std::uint16_t* const values = row.data();
  std::uint8_t* const on = on_row.data();
  std::uint32_t* const columns = padded_columns.data() + mean.before;
  const auto read = [&](int y) {
    read_intensities(mask.writer.input, replicate(y, mask.writer.input.height()), row);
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

/// `test_for(Value{})` gives the test for intensities of that type.
void mask_by_intensity(const Mask& mask, const auto test_for) {
  const Image& input = mask.writer.input;
  const Channel& first = input.channels[0];
  const bool in_plain_bytes = first.role == Role::luma && first.pixel_stride == 1;
  parallel_for(first.height, rows_per_task(input), [&](int begin, int end) {
    std::vector<std::uint16_t> values(first.width);
    std::vector<std::uint8_t> on(first.width);
    const auto compare = [&]<class Value>(const Value* row) {
      std::transform(row, row + first.width, on.begin(), test_for(Value{}));
    };
    for (int y = begin; y < end; ++y) {
      if (in_plain_bytes) {
        compare(first.row(y));
      } else {
        read_intensities(input, y, values);
        compare(values.data());
      }
      mask.write_row(y, on);
    }
  });
}

}  // namespace

void Mask::write_row(int y, std::span<std::uint8_t> on) const {
  const auto& [roi, inside, width] = clipping.region;
  const std::uint8_t black = clipping.black_is_on ? 1 : 0;
  if (y < roi.y || y >= roi.y + roi.height) {
    std::ranges::fill(on, black);
  } else if (clipping.is_needed) {
    std::ranges::fill(on.first(roi.x), black);
    std::ranges::fill(on.subspan(roi.x + roi.width), black);
    if (inside != nullptr) {
      std::transform(on.begin(), on.end(), inside + std::ptrdiff_t{y} * width, on.begin(),
                     [black](std::uint8_t own, std::uint8_t is_inside) {
                       return ((own ^ black) & is_inside) ^ black;
                     });
    }
  }
  writer.write_row(y, on);
}

void mask_above(const Cpu& /*cpu*/, const Mask& mask, int level) {
  mask_by_intensity(mask, [level]<class Value>(Value) {
    return [limit = static_cast<Value>(level)](Value value) { return value > limit; };
  });
}

void mask_in_band(const Cpu& /*cpu*/, const Mask& mask, const Band& band) {
  mask_by_intensity(mask, [band]<class Value>(Value) {
    return [low = static_cast<Value>(band.low), high = static_cast<Value>(band.high)](Value value) {
      return value > low && value <= high;
    };
  });
}

void mask_above_otsu(const Cpu& cpu, const Mask& mask, Workspace& workspace) {
  const std::size_t bins = histogram::bin_count(mask.writer.input);
  const std::uint32_t* const counts =
      workspace.counter.count(cpu, mask.writer.input, mask.counted());
  const int level = otsu_level({counts, bins});
  mask_above(cpu, mask, level != no_level ? level : mask.writer.input.colorimetry.black);
}

void mask_above_mean(const Cpu& /*cpu*/, const Mask& mask, const LocalMean& mean,
                     Scratch& /*scratch*/) {
  // Each task first sums a whole window of rows.
  parallel_for(mask.writer.input.height(), std::max(rows_per_task(mask.writer.input), mean.window),
               [&](int begin, int end) { mask_rows_above_mean(mask, mean, begin, end); });
}

}  // namespace cudavision::threshold
