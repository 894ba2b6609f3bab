// SPDX-License-Identifier: LGPL-2.1-or-later
// Makes regions of the parts that are within the area limits and, if asked, off the border.
//
//   PartSummer   the plane -> each part's sums, box and first pixel
//   MarkFirst    a bit for the first pixel of each part that is kept, and counts for its row
//   CountBefore  how many such bits come before each word
//   NumberPart   a kept part's id is that count, so ids are in raster order
//   Renumber     the plane's numbers -> ids, if a picture or measurements need them
#pragma once

#include "kernels/label/label.h"
#include "kernels/label/tile_sums.h"
#include "kernels/label/watershed.h"

namespace cudavision::label {

/// Starts as zeros, so each minimum is kept as the maximum of its complement.
struct PartSums {
  enum Maximum { not_first, not_left, right, bottom, on_border, maximum_count };

  Wide sum_x;
  Wide sum_y;
  unsigned area;
  unsigned maxima[maximum_count];  ///< The first pixel is y << 16 | x.

  [[nodiscard]] CUDAVISION_HOST_DEVICE int top() const { return ~maxima[not_first] >> 16; }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int first_x() const { return ~maxima[not_first] & 0xFFFF; }
};

struct PartSummer {
  enum Sum { area, sum_x, sum_y, sum_count };
  using Tally = BasicTally<sum_count, PartSums::maximum_count>;

  struct Pixel {
    unsigned id;
  };

  Parts parts;
  imgproc::RegionView region;
  PartSums* totals;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Pixel read(int x, int y) const {
    return {parts.plane.or_zero(x, y)};
  }

  CUDAVISION_HOST_DEVICE void add(Tally& tally, Pixel /*pixel*/, Pixel /*above*/, int x,
                                  int y) const {
    tally.sums[sum_y] += y;
    tally.maxima[PartSums::on_border] |= is_on_border(region, x, y) ? 1 : 0;
  }

  CUDAVISION_HOST_DEVICE void finish(ColumnRun<Tally>& run, int x, int end,
                                     const Rect& /*tile*/) const {
    auto& [sums, maxima] = run.tally;
    run.id = parts.part_of(run.id);
    sums[area] = end - run.top;
    sums[sum_x] = sums[area] * x;
    maxima[PartSums::not_first] = ~(run.top << 16 | x);
    maxima[PartSums::not_left] = ~x;
    maxima[PartSums::right] = x;
    maxima[PartSums::bottom] = end - 1;
  }

  CUDAVISION_HOST_DEVICE void commit(unsigned id, const Tally& tally, const Rect& /*tile*/) const {
    PartSums& total = totals[id - 1];
    atomic_add(total.area, tally.sums[area]);
    atomic_add(total.sum_x, tally.sums[sum_x]);
    atomic_add(total.sum_y, tally.sums[sum_y]);
    CUDAVISION_UNROLL
    for (int n = 0; n < PartSums::maximum_count; ++n) {
      atomic_max(total.maxima[n], tally.maxima[n]);
    }
  }
};

/// The first pixels of the parts that are kept, in the frame's coordinates.
struct FirstPixels {
  static constexpr int band_rows = 64;

  const PartSums* parts;
  AreaLimits area;
  bool excludes_border;
  int words_per_row;
  unsigned* bits;
  unsigned* in_row;
  unsigned* in_band;
  unsigned* total;
  unsigned* before_word;

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool keeps(const PartSums& part) const {
    return part.area > 0 && area.admit(part.area) &&
           !(excludes_border && part.maxima[PartSums::on_border] != 0);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE int word_of(const PartSums& part) const {
    return part.top() * words_per_row + part.first_x() / imgproc::word_bits;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE static unsigned bit_of(const PartSums& part) {
    return 1U << part.first_x() % imgproc::word_bits;
  }
};

struct MarkFirst {
  FirstPixels firsts;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    if (const PartSums& part = firsts.parts[index]; firsts.keeps(part)) {
      atomic_or(firsts.bits[firsts.word_of(part)], FirstPixels::bit_of(part));
      atomic_add(firsts.in_row[part.top()], 1);
      atomic_add(firsts.in_band[part.top() / FirstPixels::band_rows], 1);
    }
  }
};

struct CountBefore {
  FirstPixels firsts;

  CUDAVISION_HOST_DEVICE void operator()(int y) const {
    if (firsts.in_row[y] == 0) {
      return;
    }
    unsigned count = 0;
    for (int band = 0; band < y / FirstPixels::band_rows; ++band) {
      count += firsts.in_band[band];
    }
    for (int row = y - y % FirstPixels::band_rows; row < y; ++row) {
      count += firsts.in_row[row];
    }
    const unsigned* __restrict__ const bits = firsts.bits + y * firsts.words_per_row;
    unsigned* __restrict__ const before = firsts.before_word + y * firsts.words_per_row;
    for (int word = 0; word < firsts.words_per_row; ++word) {
      before[word] = count;
      count += imgproc::count_bits(bits[word]);
    }
    atomic_max(*firsts.total, count);
  }
};

/// In the processor's memory.
struct Selection {
  Region* regions = nullptr;
  std::uint8_t* on_border = nullptr;
  unsigned* ids = nullptr;  ///< For each part, or 0.
  unsigned count = 0;
};

struct NumberPart {
  FirstPixels firsts;
  Selection selection;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const PartSums& part = firsts.parts[index];
    unsigned id = 0;
    if (firsts.keeps(part)) {
      const int word = firsts.word_of(part);
      id = 1 + firsts.before_word[word] +
           imgproc::count_bits(firsts.bits[word] & (FirstPixels::bit_of(part) - 1));
      selection.regions[id - 1] = {part.sum_x,
                                   ~part.maxima[PartSums::not_left],
                                   part.sum_y,
                                   static_cast<unsigned>(part.top()),
                                   part.area,
                                   static_cast<std::uint16_t>(part.maxima[PartSums::right]),
                                   static_cast<std::uint16_t>(part.maxima[PartSums::bottom])};
      selection.on_border[id - 1] = part.maxima[PartSums::on_border];
    }
    selection.ids[index] = id;
  }
};

struct Renumber {
  Parts parts;
  const unsigned* ids;

  CUDAVISION_HOST_DEVICE void operator()(int x, int y) const {
    if (unsigned& number = parts.plane(x, y); number != 0) {
      number = ids[parts.part_of(number) - 1];
    }
  }
};

class Selector {
 public:
  /// With `renumbers`, the parts' plane then has the regions' ids.
  Selection select(const auto& processor, const Parts& parts, const imgproc::RegionView& region,
                   const AreaLimits& area, bool excludes_border, bool renumbers) {
    if (parts.count == 0) {
      return {};
    }
    const Rect& roi = region.roi;
    auto* const sums = reserve_zeroed<PartSums>(processor, sums_, parts.count);
    sum_tiles(processor, roi, PartSummer{parts, region, sums});

    const int rows = roi.y + roi.height;
    const int bands = divide_up(rows, FirstPixels::band_rows);
    const int per_row = divide_up(roi.x + roi.width, imgproc::word_bits);
    const int words = rows * per_row;
    auto* const bits = reserve_zeroed<unsigned>(processor, marks_, words + rows + bands + 1);
    const FirstPixels firsts{.parts = sums,
                             .area = area,
                             .excludes_border = excludes_border,
                             .words_per_row = per_row,
                             .bits = bits,
                             .in_row = bits + words,
                             .in_band = bits + words + rows,
                             .total = bits + words + rows + bands,
                             .before_word = before_word_.reserve<unsigned>(processor, words)};
    const std::size_t room = with_headroom(parts.count);
    Selection selection{regions_.reserve<Region>(processor, room),
                        on_border_.reserve<std::uint8_t>(processor, room),
                        ids_.reserve<unsigned>(processor, room)};
    run_step(processor, parts.count, light_work, MarkFirst{firsts});
    run_step(processor, rows, light_work * per_row, CountBefore{firsts});
    run_step(processor, parts.count, light_work, NumberPart{firsts, selection});
    if (renumbers) {
      run_grid_step(processor, roi, light_work, Renumber{parts, selection.ids});
    }
    selection.count = read_count(processor, firsts.total, marks_);
    return selection;
  }

 private:
  Scratch sums_;
  Scratch marks_;
  Scratch before_word_;
  Scratch regions_;
  Scratch on_border_;
  Scratch ids_;
};

}  // namespace cudavision::label
