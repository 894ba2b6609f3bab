// SPDX-License-Identifier: LGPL-2.1-or-later
// Makes and applies the tables on the CPU.
#include <vector>

#include "kernels/core/parallel.h"
#include "kernels/core/rows.h"
#include "kernels/core/vectorised.h"
#include "kernels/equalize/remap.h"

namespace cudavision::equalize {
namespace {

/// `weight(value, count)` is what a value adds to the running count.
void fill_table(const TableJob& job, const std::uint32_t* counts, float* table, const auto curve,
                const auto& weight) {
  // The running counts are set apart so that the rest is vectorised.
  constexpr unsigned chunk = 256;
  unsigned sum = 0;
  for (std::size_t first = 0; first < job.bins; first += chunk) {
    unsigned through[chunk];
    for (unsigned i = 0; i < chunk; ++i) {
      through[i] = weight(first + i, counts[first + i]);
    }
    for (unsigned& count : through) {
      count = sum += count;
    }
    float levels[chunk];
    for (unsigned i = 0; i < chunk; ++i) {
      levels[i] = curve.at(first + i, through[i]);
    }
    float* const kept = table + first;
    if (job.smooths()) {
      std::transform(
          kept, kept + chunk, levels, kept,
          [share = job.new_share](float old, float own) { return mix(old, own, share); });
    } else {
      std::ranges::copy(levels, kept);
    }
  }
}

void make_frame_table(const TableJob& job) {
  Ends ends{};
  unsigned before = 0;
  for (unsigned value = 0; value < job.bins; before += job.counts[value++]) {
    ends.note(job, value, before, before + job.counts[value]);
  }
  fill_table(job, job.counts, job.tables, FrameCurve(job, ends),
             [](unsigned /*value*/, unsigned count) { return count; });
}

void make_tile_table(const TableJob job, std::size_t tile) {
  const std::uint32_t* const counts = job.counts + tile * job.bins;
  TileSums sums;
  for (unsigned value = 0; value < job.bins; ++value) {
    sums.add(job, value, counts[value]);
  }
  fill_table(job, counts, job.tables + tile * job.bins, TileCurve(job, sums),
             [&](unsigned value, unsigned count) { return inner_count(job, value, count); });
}

/// A `Stride` of 0 stands for any.
template <int Bytes, int Stride>
void write_row(const Image& input, const Image& output, int y,
               std::span<const std::uint16_t> before, std::span<const std::uint16_t> after) {
  const Channel& first = input.channels[0];
  const SampleFormat sample =
      Bytes == 1 ? SampleFormat{}
                 : SampleFormat{2, first.sample.depth, first.sample.shift, first.sample.swapped};
  const std::size_t stride = Stride > 0 ? Stride : first.pixel_stride;
  const Colorimetry range = input.colorimetry;
  const bool is_rgb = input.is_rgb();
  for (int c = 0; c < changed_channels(input); ++c) {
    const std::uint8_t* const from = input.channels[c].row(y);
    std::uint8_t* const to = output.channels[c].row(y);
    for (std::size_t x = 0; x < after.size(); ++x) {
      sample.store(
          to + x * stride,
          is_rgb ? moved(sample.load(from + x * stride), after[x] - before[x], range) : after[x]);
    }
  }
}

/// `look_up_row(y, before, after)` finds a row's new intensities.
void remap_rows(const Image& input, const Image& output, const auto& look_up_row) {
  const Channel& first = input.channels[0];
  const bool planar = !is_interleaved(first);
  const auto write = first.sample.bytes == 1 ? (planar ? write_row<1, 1> : write_row<1, 0>)
                                             : (planar ? write_row<2, 2> : write_row<2, 0>);
  parallel_for(input.height(), rows_per_task(input), [&](int begin, int end) {
    std::vector<std::uint16_t> before(input.width());
    std::vector<std::uint16_t> after(input.width());
    for (int y = begin; y < end; ++y) {
      read_intensities(input, y, before);
      look_up_row(y, std::span(before), std::span(after));
      write(input, output, y, before, after);
    }
  });
}

}  // namespace

void make_tables(const Cpu& /*cpu*/, const TableJob& job) {
  if (job.method != Method::clahe) {
    make_frame_table(job);
    return;
  }
  constexpr int bins_per_task = 1 << 16;
  parallel_for(job.tiles, divide_up(bins_per_task, job.bins), [&](int begin, int end) {
    for (int tile = begin; tile < end; ++tile) {
      run_vectorised([&] { make_tile_table(job, tile); });
    }
  });
}

void remap(const Cpu& cpu, const Image& input, const Image& output, const Tables& tables) {
  copy_other_channels(cpu, input, output);
  if (tables.side == 1) {
    std::vector<std::uint16_t> levels(tables.bins);
    for (int value = 0; value < tables.bins; ++value) {
      levels[value] = tables.look_up(value);
    }
    remap_rows(input, output, [&](int /*y*/, auto before, auto after) {
      std::ranges::transform(before, after.begin(), [&](unsigned value) { return levels[value]; });
    });
    return;
  }
  std::vector<Between> columns(input.width());
  for (int x = 0; x < input.width(); ++x) {
    columns[x] = tables.column(x);
  }
  remap_rows(input, output, [&](int y, auto before, auto after) {
    const Between row = tables.row(y);
    for (std::size_t x = 0; x < after.size(); ++x) {
      after[x] = tables.look_up(before[x], columns[x], row);
    }
  });
}

}  // namespace cudavision::equalize
