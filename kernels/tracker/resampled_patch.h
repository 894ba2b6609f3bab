// SPDX-License-Identifier: LGPL-2.1-or-later
// What is correlated: a part of the frame, resampled to cells, with its local brightness and
// contrast taken out. So a shadow across the box, or one strong edge behind it, counts for little.
// The work is shared by a group (core/group.h) that has scratch memory.
#pragma once

#include "kernels/tracker/sweep.h"

namespace cudavision::tracker {

/// The normalised value of a flat area, and of all that lies outside the frame.
inline constexpr int plain = 128;

// Cells along each side of the largest windows.
inline constexpr int coarse_window_side = Coarse::cells + tile_positions - 1;
inline constexpr int fine_window_side = Fine::cells + 2 * (near_radius + 1);

/// Working memory of a group.
struct GroupScratch {
  static constexpr int side =
      1 + max_of(coarse_window_side + 4 * Coarse::surround, fine_window_side + 4 * Fine::surround);

  int values[side][side];
  int sums[side][side];
};

template <class Group>
struct WithScratch : Group {
  GroupScratch& scratch;
};

/// A row or a column of cells, and the pixels that each one covers.
class ResampleAxis {
 public:
  /// Pixels are weighted in 256ths.
  static constexpr int bits = 8;
  static constexpr int whole = 1 << bits;

  struct Footprint {
    int first;
    int last;  ///< Beyond `first`, though its weight may be 0.
    int first_weight;
    int last_weight;
  };

  /// Cell 0 is the first of the span's pattern.
  template <class Level>
  CUDAVISION_HOST_DEVICE ResampleAxis(Level /*level*/, const Span& span, int pixels)
      : cell_(span.cell<Level>()),
        origin_(span.centre - cell_ * Level::cells / 2),
        pixels_(pixels),
        thinning_(thinning_for(span.extent())),
        length_(static_cast<int>(max_of((cell_ >> thinning_) * whole / unit, whole))) {}

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_in_frame(int cell) const {
    const Fixed middle = origin_ + cell * cell_ + cell_ / 2;
    return middle >= 0 && middle < pixels_ * unit;
  }

  /// The sum of a footprint's weights.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int length() const { return length_; }

  /// As wide as a cell or a pixel, whichever is more, around the position where `cell` begins.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Footprint around_edge(int cell) const {
    const Fixed edge = (origin_ + cell * cell_) >> thinning_;
    const int from = static_cast<int>((edge * whole + unit / 2) >> 16) - length_ / 2;
    const int to = from + length_;
    return {from >> bits, to >> bits, whole - (from & (whole - 1)), to & (whole - 1)};
  }

  /// Of an index in a footprint.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int pixel(int index) const {
    return replicate((index << thinning_) + (1 << thinning_ >> 1), pixels_);
  }

 private:
  /// A huge box reads every second pixel, or every fourth, and so on, which bounds its cost.
  CUDAVISION_HOST_DEVICE static int thinning_for(Fixed extent) {
    int halvings = 0;
    while (extent >> halvings > 1024 * unit) {
      ++halvings;
    }
    return halvings;
  }

  Fixed cell_;
  Fixed origin_;
  int pixels_;
  int thinning_;
  int length_;
};

/// A window of cells at one resolution. Each member of the group has its own copy.
template <class Level, class Group>
class ResampledPatch {
 public:
  /// Resamples `area`, in cells from the top left of the pose's pattern, and takes out the local
  /// brightness.
  CUDAVISION_HOST_DEVICE ResampledPatch(const Group& group, const View& view, const Pose& pose,
                                        const Rect& area)
      : group_(group),
        scratch_(group.scratch),
        across_(Level{}, pose.x, view.samples.width),
        down_(Level{}, pose.y, view.samples.height),
        area_(area) {
    if (view.samples.bytes == 1) {
      resample<std::uint8_t>(view);
    } else {
      resample<std::uint16_t>(view);
    }
    const int columns = area.width + 2 * margin;
    const int rows = area.height + 2 * margin;
    auto& values = scratch_.values;
    auto& sums = scratch_.sums;
    // The mean of its four corners is a cell, blurred enough to match at any fraction of a cell.
    group.for_each(columns, rows, [&](int x, int y) {
      values[y][x] = sums[y][x] + sums[y][x + 1] + sums[y + 1][x] + sums[y + 1][x + 1];
    });
    group.for_each(columns - margin, rows, [&](int x, int y) {
      sums[y][x] = sum_of([&](int i) { return values[y][x + i]; });
    });
    group.for_each(columns - margin, rows - margin,
                   [&](int x, int y) { values[y + surround][x + surround] -= mean_below(x, y); });
  }

  /// How far the cells are from their surroundings, on average, rounded up.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int contrast() const {
    group_.for_each(area_.width, 1, [&](int x, int /*y*/) {
      int sum = 0;
      for (int y = 0; y < area_.height; ++y) {
        sum += is_in_frame(x, y) ? absolute(scratch_.values[y + margin][x + margin]) : 0;
      }
      scratch_.sums[0][x] = sum;
    });
    group_.for_each(1, 1, [&](int /*x*/, int /*y*/) {
      const int count = area_.width * area_.height;
      std::int64_t sum = count - 1;
      for (int x = 0; x < area_.width; ++x) {
        sum += scratch_.sums[0][x];
      }
      // The top left cell belongs to the margin that is no longer read.
      scratch_.values[0][0] = static_cast<int>(sum / count);
    });
    return scratch_.values[0][0];
  }

  /// Takes out the local contrast, and calls `take(x, y, value)` for each cell. `contrast` is
  /// that of the box, at the fine resolution.
  CUDAVISION_HOST_DEVICE void finish(int contrast, const auto& take) const {
    const auto& values = scratch_.values;
    group_.for_each(area_.width, area_.height + margin, [&](int x, int y) {
      scratch_.sums[y][x] =
          sum_of([&](int i) { return absolute(values[y + surround][x + surround + i]); });
    });
    const int faint = static_cast<int>(times(contrast, faint_share)) + 1;
    group_.for_each(area_.width, area_.height, [&](int x, int y) {
      // A product and a quotient round alike everywhere; only a sum could be fused.
      const auto level =
          static_cast<int>(static_cast<float>(values[y + margin][x + margin]) * contrast_gain /
                           static_cast<float>(mean_below(x, y) + faint));
      take(x, y, is_in_frame(x, y) ? replicate(plain + level, 256) : plain);
    });
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_in_frame(int x, int y) const {
    return across_.is_in_frame(area_.x + x) && down_.is_in_frame(area_.y + y);
  }

 private:
  static constexpr int surround = Level::surround;
  static constexpr int margin = 2 * surround;
  static constexpr int taps = 2 * surround + 1;
  /// Of a resampled value, at any depth. Sums of four, over a cell's surround, must fit an int.
  static constexpr int value_bits = 20;
  static_assert(std::int64_t{4} * taps * taps << value_bits < std::int64_t{1} << 31);

  CUDAVISION_HOST_DEVICE static int absolute(int value) { return value < 0 ? -value : value; }

  CUDAVISION_HOST_DEVICE static int sum_of(const auto& term) {
    int sum = 0;
    for (int i = 0; i < taps; ++i) {
      sum += term(i);
    }
    return sum;
  }

  /// Completes the sums along rows to a mean over a square.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int mean_below(int x, int y) const {
    return sum_of([&](int i) { return scratch_.sums[y + i][x]; }) / (taps * taps);
  }

  template <class Sum>
  CUDAVISION_HOST_DEVICE static Sum weighted(const ResampleAxis::Footprint& footprint,
                                             const auto& term) {
    Sum inner = 0;
    for (int i = footprint.first + 1; i < footprint.last; ++i) {
      inner += term(i);
    }
    return inner * ResampleAxis::whole + Sum{term(footprint.first)} * footprint.first_weight +
           Sum{term(footprint.last)} * footprint.last_weight;
  }

  /// Fills `sums` with the mean intensity around each corner of a cell.
  template <class Sample>
  CUDAVISION_HOST_DEVICE void resample(const View& view) const {
    const float scale = static_cast<float>(1 << (value_bits - view.depth)) /
                        static_cast<float>(across_.length() * down_.length());
    group_.for_each(area_.width + 2 * margin + 1, area_.height + 2 * margin + 1, [&](int x, int y) {
      const ResampleAxis::Footprint columns = across_.around_edge(area_.x - margin + x);
      const ResampleAxis::Footprint rows = down_.around_edge(area_.y - margin + y);
      const auto sum = weighted<std::int64_t>(rows, [&](int j) {
        const auto* row = reinterpret_cast<const Sample*>(view.samples.row(down_.pixel(j)));
        return weighted<int>(columns, [&](int i) { return row[across_.pixel(i)]; });
      });
      scratch_.sums[y][x] = static_cast<int>(static_cast<float>(sum) * scale);
    });
  }

  const Group& group_;
  GroupScratch& scratch_;
  ResampleAxis across_;
  ResampleAxis down_;
  Rect area_;
};

}  // namespace cudavision::tracker
