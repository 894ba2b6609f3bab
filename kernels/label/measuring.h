// SPDX-License-Identifier: LGPL-2.1-or-later
// Measures the regions of a plane of ids.
//
//   StartMeasures    clears each region's sums, and finds room for its columns
//   MeasureSummer    the plane -> sums, and the top and the bottom of each region's columns
//   finish_measures  columns -> hulls (hull.h); and all -> host memory
//
// The perimeter follows from how often lines in four directions enter a region, by Crofton's
// formula. The Euler number is the count of its runs less that of their contacts. A frame whose
// regions have more columns than there is room for is measured again with more.
#pragma once

#include "kernels/label/hull.h"
#include "kernels/label/label.h"
#include "kernels/label/planes.h"
#include "kernels/label/tile_sums.h"

namespace cudavision::label {

/// An entry for each region. What was not asked for is null.
struct MeasureArrays {
  ShapeSums* shapes = nullptr;
  IntensitySums* intensities = nullptr;
};

struct MeasureJob {
  /// A GPU gives the hull of a wider region to a block, and that of any other to a thread.
  static constexpr int widest_narrow = 15;

  const Region* regions = nullptr;
  unsigned count = 0;
  MeasureArrays sums;

  // Only for shapes. A region has one column more than its width.
  unsigned column_capacity = 0;
  unsigned* column_count = nullptr;
  unsigned* wide_count = nullptr;
  unsigned* wide_regions = nullptr;
  int* column_origins = nullptr;  ///< For each region, where the frame's column 0 would be.
  unsigned* extents = nullptr;
  Corner* corners = nullptr;
  std::uint16_t* chain_sizes = nullptr;

  [[nodiscard]] CUDAVISION_HOST_DEVICE int width_of(unsigned index) const {
    return regions[index].right - static_cast<int>(regions[index].left) + 1;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool has_outlines() const {
    return sums.shapes != nullptr && *column_count <= column_capacity;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Outline outline_of(unsigned index) const {
    const int first = 2 * (column_origins[index] + static_cast<int>(regions[index].left));
    return {width_of(index), extents + first, corners + first, chain_sizes + first};
  }
};

struct StartMeasures {
  MeasureJob job;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    if (job.sums.intensities != nullptr) {
      job.sums.intensities[index] = {};
    }
    if (job.sums.shapes != nullptr) {
      job.sums.shapes[index] = {};
      const int width = job.width_of(index);
      const bool is_wide = width > MeasureJob::widest_narrow;
      const unsigned first = take_places(*job.column_count, width + 1);
      const unsigned place = take_places(*job.wide_count, is_wide ? 1 : 0);
      // Without room, any place within the arrays will do.
      job.column_origins[index] =
          static_cast<int>(first + width < job.column_capacity ? first : 0) -
          static_cast<int>(job.regions[index].left);
      if (is_wide) {
        job.wide_regions[place] = index;
      }
    }
  }
};

/// Moments are about the tile's corner, and squares of values are in two halves, to fit 32 bits.
struct MeasureSummer {
  enum Sum {
    area,
    sum_x,
    sum_y,
    sum_xx,
    sum_xy,
    sum_yy,
    straight_entries,
    diagonal_entries,
    euler,
    values,
    low_squares,
    high_squares,
    sum_count
  };
  enum Maximum { not_darkest, brightest, maximum_count };
  using Tally = BasicTally<sum_count, maximum_count>;

  struct Pixel {
    unsigned id;
    unsigned left_id;
    unsigned right_id;
    unsigned value;
  };

  MeasureJob job;
  IdPlane plane;
  imgproc::Samples samples;
  bool diagonals;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Pixel read(int x, int y) const {
    const Rect& roi = plane.roi;
    if (y < roi.y || y >= roi.y + roi.height) {
      return {};
    }
    const unsigned* const own = &plane(x, y);
    return {*own, x > roi.x ? own[-1] : 0, x + 1 < roi.x + roi.width ? own[1] : 0,
            job.sums.intensities != nullptr ? samples.at(x, y) : 0};
  }

  CUDAVISION_HOST_DEVICE void add(Tally& tally, const Pixel& pixel, const Pixel& above, int /*x*/,
                                  int /*y*/) const {
    auto& [sums, maxima] = tally;
    const unsigned left = pixel.left_id == pixel.id ? 1 : 0;
    const unsigned up = above.id == pixel.id ? 1 : 0;
    const unsigned up_left = above.left_id == pixel.id ? 1 : 0;
    const unsigned up_right = above.right_id == pixel.id ? 1 : 0;
    sums[straight_entries] += 2 - left - up;
    sums[diagonal_entries] += 2 - up_left - up_right;
    sums[euler] += diagonals ? 1 - (left | up | up_left) - (up_right & ~up)
                             : 1 - left - up + (left & up & up_left);
    const unsigned square = pixel.value * pixel.value;
    sums[values] += pixel.value;
    sums[low_squares] += square & 0xFFFF;
    sums[high_squares] += square >> 16;
    maxima[not_darkest] = max_of(maxima[not_darkest], ~pixel.value);
    maxima[brightest] = max_of(maxima[brightest], pixel.value);
  }

  CUDAVISION_HOST_DEVICE void finish(ColumnRun<Tally>& run, int x, int end,
                                     const Rect& tile) const {
    if (job.sums.shapes == nullptr) {
      return;
    }
    unsigned* const extents = job.extents + 2 * (job.column_origins[run.id - 1] + x);
    atomic_max(extents[0], Outline::bias - run.top);
    atomic_max(extents[1], Outline::bias + end);

    const unsigned column = x - tile.x;
    const unsigned first = run.top - tile.y;
    const unsigned length = end - run.top;
    const unsigned last = first + length - 1;
    auto& sums = run.tally.sums;
    sums[area] = length;
    sums[sum_x] = length * column;
    sums[sum_y] = length * (first + last) / 2;
    sums[sum_xx] = sums[sum_x] * column;
    sums[sum_xy] = sums[sum_y] * column;
    sums[sum_yy] = length * first * last + length * (length - 1) * (2 * length - 1) / 6;
  }

  CUDAVISION_HOST_DEVICE void commit(unsigned id, const Tally& tally, const Rect& tile) const {
    const auto& [sums, maxima] = tally;
    if (job.sums.shapes != nullptr) {
      ShapeSums& total = job.sums.shapes[id - 1];
      const Wide x = static_cast<unsigned>(tile.x);
      const Wide y = static_cast<unsigned>(tile.y);
      const Wide all_x = sums[sum_x] + x * sums[area];
      const Wide all_y = sums[sum_y] + y * sums[area];
      atomic_add(total.sum_xx, sums[sum_xx] + x * (sums[sum_x] + all_x));
      atomic_add(total.sum_xy, sums[sum_xy] + x * sums[sum_y] + y * all_x);
      atomic_add(total.sum_yy, sums[sum_yy] + y * (sums[sum_y] + all_y));
      atomic_add(total.straight_entries, sums[straight_entries]);
      atomic_add(total.diagonal_entries, sums[diagonal_entries]);
      atomic_add(total.euler, sums[euler]);
    }
    if (job.sums.intensities != nullptr) {
      IntensitySums& total = job.sums.intensities[id - 1];
      atomic_add(total.sum, sums[values]);
      atomic_add(total.sum_of_squares, (Wide{sums[high_squares]} << 16) + sums[low_squares]);
      atomic_max(total.not_min, maxima[not_darkest]);
      atomic_max(total.max, maxima[brightest]);
    }
  }
};

/// In host memory.
struct MeasureTable {
  const Region* regions = nullptr;
  MeasureArrays sums;
  Hull* hulls = nullptr;
  unsigned column_count = 0;  ///< If it is above the job's capacity, there are no hulls.
};

/// Waits for the table, whatever of which must be copied or made lies in `storage`.
MeasureTable finish_measures(const Cpu& cpu, const MeasureJob& job, Scratch& storage);
#ifdef CUDAVISION_HAVE_CUDA
MeasureTable finish_measures(const Gpu& gpu, const MeasureJob& job, Scratch& storage);
#endif

class Measurer {
 public:
  /// `regions` are in the processor's memory, and there is at least one. Without `samples` that
  /// have data, intensities are not measured.
  MeasureTable measure(const auto& processor, const IdPlane& plane, std::span<const Region> regions,
                       bool diagonals, bool shapes, const imgproc::Samples& samples) {
    const std::size_t room = with_headroom(regions.size());
    MeasureJob job;
    job.regions = regions.data();
    job.count = regions.size();
    if (samples.data != nullptr) {
      job.sums.intensities = intensities_.reserve<IntensitySums>(processor, room);
    }
    for (;;) {
      if (shapes) {
        reserve_for_shapes(processor, room, job);
      }
      run_step(processor, job.count, light_work, StartMeasures{job});
      sum_tiles(processor, plane.roi, MeasureSummer{job, plane, samples, diagonals});
      const MeasureTable table = finish_measures(processor, job, table_);
      if (table.column_count <= job.column_capacity) {
        return table;
      }
      column_capacity_ = table.column_count + table.column_count / 4;
    }
  }

 private:
  void reserve_for_shapes(const auto& processor, std::size_t room, MeasureJob& job) {
    const std::size_t entries = std::size_t{2} * column_capacity_;
    job.sums.shapes = shapes_.reserve<ShapeSums>(processor, room);
    job.column_capacity = column_capacity_;
    job.extents = reserve_zeroed<unsigned>(processor, extents_, entries + 2);
    job.column_count = job.extents + entries;
    job.wide_count = job.extents + entries + 1;
    job.wide_regions = wide_regions_.reserve<unsigned>(processor, room);
    job.column_origins = column_origins_.reserve<int>(processor, room);
    job.corners = corners_.reserve<Corner>(processor, entries);
    job.chain_sizes = chain_sizes_.reserve<std::uint16_t>(processor, entries);
  }

  unsigned column_capacity_ = 1 << 15;  ///< Enough for any one region.
  Scratch shapes_;
  Scratch intensities_;
  Scratch extents_;
  Scratch wide_regions_;
  Scratch column_origins_;
  Scratch corners_;
  Scratch chain_sizes_;
  Scratch table_;
};

}  // namespace cudavision::label
