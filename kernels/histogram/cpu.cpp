// SPDX-License-Identifier: LGPL-2.1-or-later
// Counts on the CPU, with private counters for each task where they pay.
#include <algorithm>
#include <mutex>
#include <vector>

#include "kernels/core/parallel.h"
#include "kernels/core/rows.h"
#include "kernels/histogram/histogram.h"

namespace cudavision::histogram {
namespace {

/// Neighbours are often equal: with a copy each, one increment need not wait for the last.
constexpr std::size_t neighbours = 4;
constexpr std::size_t max_bins_in_copies = 4096;
/// From here on, private counters repay their clearing and merging.
constexpr int pixels_per_bin = 16;

template <std::size_t Copies, class Value>
void add_values(const Value* values, std::size_t count, std::uint32_t* counters,
                const auto weight_at) {
  std::size_t x = 0;
  for (; x + neighbours <= count; x += neighbours) {
    for (std::size_t i = 0; i < neighbours; ++i) {
      counters[values[x + i] * Copies + i % Copies] += weight_at(x + i);
    }
  }
  for (; x < count; ++x) {
    counters[values[x] * Copies] += weight_at(x);
  }
}

/// `mask` is as Tiling::inside.
template <std::size_t Copies>
void add_area(const Image& image, const Rect& area, const std::uint8_t* mask,
              std::uint32_t* counters) {
  const int inside = std::clamp(image.width() - area.x, 0, area.width);
  Image from_left = image;
  for (int c = 0; c < (image.is_rgb() ? 3 : 1) && inside > 0; ++c) {
    from_left.channels[c].data = image.channels[c].at(area.x, 0);
  }
  const bool in_plain_bytes = !image.is_rgb() && image.channels[0].pixel_stride == 1;
  std::vector<std::uint16_t> values(inside);
  for (int row = area.y; row < area.y + area.height; ++row) {
    const int y = reflect_101(row, image.height());
    const auto add = [&](const auto* from) {
      if (mask == nullptr) {
        add_values<Copies>(from, inside, counters, [](std::size_t) { return 1; });
      } else {
        const std::uint8_t* const weights = mask + std::ptrdiff_t{y} * image.width() + area.x;
        add_values<Copies>(from, inside, counters, [=](std::size_t x) { return weights[x]; });
      }
    };
    if (in_plain_bytes) {
      add(from_left.channels[0].row(y));
    } else {
      read_intensities(from_left, y, values);
      add(values.data());
    }
    for (int x = area.x + inside; x < area.x + area.width; ++x) {
      ++counters[image.intensity(reflect_101(x, image.width()), y) * Copies];
    }
  }
}

template <std::size_t Copies>
void add_privately(const Image& image, const Rect& area, const std::uint8_t* mask,
                   std::uint32_t* counts, std::mutex& mutex) {
  const std::size_t bins = bin_count(image);
  std::vector<std::uint32_t> own(bins * Copies);
  add_area<Copies>(image, area, mask, own.data());
  const std::lock_guard lock(mutex);
  for (std::size_t bin = 0; bin < bins; ++bin) {
    for (std::size_t copy = 0; copy < Copies; ++copy) {
      counts[bin] += own[bin * Copies + copy];
    }
  }
}

void count_tile(const Image& image, const Rect& tile, const std::uint8_t* mask,
                std::uint32_t* counts) {
  const std::size_t bins = bin_count(image);
  std::fill_n(counts, bins, 0);
  const int worthwhile_rows = divide_up(pixels_per_bin * bin_count(image), tile.width);
  if (tile.height <= worthwhile_rows) {
    add_area<1>(image, tile, mask, counts);
    return;
  }
  const auto add = bins <= max_bins_in_copies ? add_privately<neighbours> : add_privately<1>;
  const int grain = std::max(rows_per_task(image) * (image.width() / tile.width), worthwhile_rows);
  std::mutex mutex;
  parallel_for(tile.height, grain, [&](int begin, int end) {
    add(image, {tile.x, tile.y + begin, tile.width, end - begin}, mask, counts, mutex);
  });
}

}  // namespace

const std::uint32_t* Counter::count(const Cpu& cpu, const Image& image, const Tiling& tiling) {
  const std::size_t bins = bin_count(image);
  auto* const counts = counts_.reserve<std::uint32_t>(cpu, tiling.count() * bins);
  parallel_for(tiling.side, 1, [&](int begin, int end) {
    for (int index = begin * tiling.side; index < end * tiling.side; ++index) {
      Rect tile = tiling.first;
      tile.x += index % tiling.side * tile.width;
      tile.y += index / tiling.side * tile.height;
      count_tile(image, tile, tiling.inside, counts + index * bins);
    }
  });
  return counts;
}

}  // namespace cudavision::histogram
