// SPDX-License-Identifier: LGPL-2.1-or-later
// The exhaustive search on the top level: every view at every position, and the peaks among them.
#pragma once

#include "kernels/correlation/score.h"
#include "kernels/template_match/planes.h"
#include "kernels/template_match/pose/pose.h"

namespace cudavision::template_match {

/// With no more pixels than these, a view's sums fit 32 bits and its spreads 64.
inline constexpr int max_view_pixels = 1 << 16;

/// The template at one angle and scale, as the top level would show it. A *cell* is the pixel of
/// that level on which the template's centre falls.
struct View {
  Pose pose;               ///< In the cell (0, 0).
  Rect window;             ///< The pixels that it covers then. Empty for a view of no use.
  std::size_t offset = 0;  ///< Of its planes in the model: the mask, and then each channel.
  int stride = 0;
  unsigned count = 0;  ///< Of the pixels that take part.
  unsigned sums[max_channels] = {};
  float spread = 0;  ///< The sum of the channels' correlation::variance().

  /// Those of `area` from which it lies inside the level. The sides may be negative.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Rect cells_within(const Rect& area, Size level) const {
    const int left = max_of(area.x, -window.x);
    const int top = max_of(area.y, -window.y);
    const int right = min_of(area.x + area.width, level.width - window.x - window.width + 1);
    const int bottom = min_of(area.y + area.height, level.height - window.y - window.height + 1);
    return {left, top, count > 0 ? right - left : 0, bottom - top};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Samples mask(const std::uint8_t* planes) const {
    return {planes + offset, stride, window.width, window.height, 1};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Samples pattern(const std::uint8_t* planes, int channel,
                                                       int bytes) const {
    return {planes + offset + std::size_t{1} * (channel + 1) * stride * window.height, stride,
            window.width, window.height, bytes};
  }
};

/// Adds up a window's comparison with a view, a channel at a time.
struct ViewScore {
  static constexpr float unit = 32000;
  static constexpr float zero = 32768;

  float cross = 0;
  float spread = 0;

  template <class Sum>
  CUDAVISION_HOST_DEVICE void add(unsigned count, unsigned own_sum, Sum products, unsigned sum,
                                  Sum squares) {
    const correlation::Spread<> exact(count, products, sum, squares, own_sum);
    cross += static_cast<float>(exact.cross);
    spread += static_cast<float>(exact.own);
  }

  /// As the volume holds it. 0 is for no score, as of a flat window.
  [[nodiscard]] CUDAVISION_HOST_DEVICE std::uint16_t stored(float own_spread) const {
    // Two roots, since the product of the spreads can pass the largest float.
    return spread > 0 ? static_cast<std::uint16_t>(zero + unit * cross /
                                                              (sqrtf(spread) * sqrtf(own_spread)))
                      : 0;
  }
};

/// The scores of some cells, for each of a set of views: all angles of a scale, then the next.
struct Volume {
  const View* views = nullptr;
  const std::uint8_t* planes = nullptr;
  int angles = 1;
  int scales = 1;
  bool wraps = false;  ///< Whether the last angle is next to the first.
  Rect cells = {};
  std::uint16_t* scores = nullptr;

  [[nodiscard]] CUDAVISION_HOST_DEVICE int view_count() const { return angles * scales; }
  [[nodiscard]] std::size_t size() const {
    return std::size_t{1} * view_count() * cells.width * cells.height;
  }
  [[nodiscard]] CUDAVISION_HOST_DEVICE std::uint16_t& at(int view, int x, int y) const {
    return scores[(std::ptrdiff_t{view} * cells.height + y - cells.y) * cells.width + x - cells.x];
  }
};

/// Writes the scores of the cells from which a view lies inside `level`. `largest` is no smaller
/// than any view's window.
void score_views(const Cpu& cpu, const Planes& level, const Volume& volume, Size largest);
#ifdef CUDAVISION_HAVE_CUDA
void score_views(const Gpu& gpu, const Planes& level, const Volume& volume, Size largest);
#endif

/// How many candidates there are, in all and by their prospects.
struct Census {
  static constexpr int bins = 384;
  static constexpr float bins_per_unit = 128;

  int count = 0;
  int histogram[bins] = {};

  CUDAVISION_HOST_DEVICE static int bin_of(float prospect) {
    return static_cast<int>(clamp_to((prospect + 1) * bins_per_unit, 0.0F, bins - 1.0F));
  }

  /// The lowest prospect of the fewest top bins that hold `wanted` candidates, or all.
  [[nodiscard]] float lowest_of_best(int wanted) const {
    int bin = bins;
    for (int held = 0; bin > 0 && held < wanted;) {
      held += histogram[--bin];
    }
    return bin / bins_per_unit - 1;
  }
};

/// A step for each cell of `area` and each few views. A peak is above its neighbours in position,
/// angle and scale, which the volume holds if they exist. Along a ridge of scores the top says
/// little of where the match is, so the volume is cut into blocks, and a neighbour from another
/// block must be higher by `tolerance`.
struct FindPeaks {
  static constexpr int views_per_index = 8;
  static constexpr unsigned block_side = 3;

  Volume volume;
  Rect area;
  int factor;  ///< Of the level.
  int stage;
  Survival survival;
  float tolerance;
  float lowest_prospect;
  Census* census;
  Hypothesis* candidates;  ///< In any order. Those past the capacity are only counted.
  int capacity;

  [[nodiscard]] int count() const {
    return area.width * area.height * divide_up(volume.view_count(), views_per_index);
  }

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const int x = area.x + index % area.width;
    const int y = area.y + index / area.width % area.height;
    const int first = index / area.width / area.height * views_per_index;
    unsigned high_enough = 0;
    CUDAVISION_UNROLL
    for (int i = 0; i < views_per_index; ++i) {
      const int view = min_of(first + i, volume.view_count() - 1);
      high_enough |= view == first + i && volume.at(view, x, y) >= lowest_stored ? 1U << i : 0;
    }
    for (int view = first; high_enough != 0; high_enough >>= 1, ++view) {
      if ((high_enough & 1) != 0 && is_peak(view, x, y)) {
        add(view, x, y);
      }
    }
  }

  int lowest_stored =
      static_cast<int>(ViewScore::zero + ViewScore::unit * survival.lowest(lowest_prospect));

 private:
  /// Whether a cell stands against those round it in a view. Of equal scores, the first in memory
  /// does.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool stands(const std::uint16_t& own, int x, int y, int view,
                                                   bool is_view_of_block) const {
    const Rect& cells = volume.cells;
    const auto doubt = static_cast<int>(ViewScore::unit * tolerance);
    bool holds = true;
    CUDAVISION_UNROLL
    for (int i = 0; i < 9; ++i) {
      const int column = clamp_to(x + i % 3 - 1, cells.x, cells.x + cells.width - 1);
      const int row = clamp_to(y + i / 3 - 1, cells.y, cells.y + cells.height - 1);
      const std::uint16_t& other = volume.at(view, column, row);
      const bool is_of_block = is_view_of_block && share_block(x, column) && share_block(y, row);
      holds &= own + (is_of_block ? 0 : doubt) + (&own <= &other ? 1 : 0) > other;
    }
    return holds;
  }

  CUDAVISION_HOST_DEVICE static bool share_block(unsigned one, unsigned other) {
    return one / block_side == other / block_side;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_peak(int view, int x, int y) const {
    const std::uint16_t& own = volume.at(view, x, y);
    if (!stands(own, x, y, view, true)) {
      return false;
    }
    const int own_scale = view / volume.angles;
    const int own_angle = view % volume.angles;
    for (int i = 0; i < 9; ++i) {
      const int scale = own_scale + i / 3 - 1;
      int angle = own_angle + i % 3 - 1;
      angle = volume.wraps ? (angle + volume.angles) % volume.angles : angle;
      if (i != 4 && scale >= 0 && scale < volume.scales && angle >= 0 && angle < volume.angles &&
          !stands(own, x, y, scale * volume.angles + angle,
                  share_block(scale, own_scale) && share_block(angle, own_angle))) {
        return false;
      }
    }
    return true;
  }

  CUDAVISION_HOST_DEVICE void add(int view, int x, int y) const {
    Hypothesis found{volume.views[view].pose,
                     survival.prospect((volume.at(view, x, y) - ViewScore::zero) / ViewScore::unit),
                     stage, stage};
    found.pose.x += static_cast<float>(x * factor);
    found.pose.y += static_cast<float>(y * factor);
    atomic_add(census->histogram[Census::bin_of(found.score)], 1);
    if (const int slot = atomic_add(census->count, 1); slot < capacity) {
      candidates[slot] = found;
    }
  }
};

}  // namespace cudavision::template_match
