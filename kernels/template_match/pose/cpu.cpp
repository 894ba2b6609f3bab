// SPDX-License-Identifier: LGPL-2.1-or-later
// Scores views on the CPU: products directly or by FFT, and moments by the runs of the mask.
#include <algorithm>

#include "kernels/core/vectorised.h"
#include "kernels/template_match/fft_correlation.h"
#include "kernels/template_match/pose/peaks.h"

namespace cudavision::template_match {
namespace {

struct Run {
  int y;
  int begin;
  int end;
};

std::vector<Run> runs_of(const Samples& mask) {
  std::vector<Run> runs;
  for (int y = 0; y < mask.height; ++y) {
    const std::uint8_t* const row = mask.row(y);
    const std::uint8_t* const last = row + mask.width;
    for (const std::uint8_t* begin = std::find(row, last, 1); begin != last;) {
      const std::uint8_t* const end = std::find(begin, last, 0);
      runs.push_back({y, static_cast<int>(begin - row), static_cast<int>(end - row)});
      begin = std::find(end, last, 1);
    }
  }
  return runs;
}

/// For each row, the sums of the samples or of their squares before each column. They may wrap.
template <class Sum>
class RowSums {
 public:
  RowSums(const Samples& samples, bool squared)
      : stride_(samples.width + 1), sums_(stride_ * samples.height) {
    for (int y = 0; y < samples.height; ++y) {
      Sum* const row = &sums_[y * stride_];
      for (int x = 0; x < samples.width; ++x) {
        const Sum value = samples.at(x, y);
        row[x + 1] = row[x] + (squared ? value * value : value);
      }
    }
  }

  /// Under a mask, for each of the positions along a row from (x, y).
  void sum_under(const std::vector<Run>& runs, int x, int y, std::vector<Sum>& totals) const {
    std::ranges::fill(totals, 0);
    const std::size_t count = totals.size();
    for (const Run& run : runs) {
      const Sum* const row = &sums_[(y + run.y) * stride_ + x];
      const Sum* const before = row + run.begin;
      const Sum* const through = row + run.end;
      CUDAVISION_INDEPENDENT_ITERATIONS
      for (std::size_t i = 0; i < count; ++i) {
        totals[i] += through[i] - before[i];
      }
    }
  }

 private:
  std::size_t stride_;
  std::vector<Sum> sums_;
};

/// `Sum` holds the squares under a view.
template <class Sum>
void score_with(const Planes& level, const Volume& volume) {
  const Size size{level.width(), level.height()};
  const auto covered_by = [&](const View& view) {
    const Rect cells = view.cells_within(volume.cells, size);
    return cells.width > 0 && cells.height > 0
               ? Rect{cells.x + view.window.x, cells.y + view.window.y,
                      cells.width + view.window.width - 1, cells.height + view.window.height - 1}
               : Rect{};
  };
  int left = size.width;
  int top = size.height;
  int right = 0;
  int bottom = 0;
  for (int index = 0; index < volume.view_count(); ++index) {
    if (const Rect area = covered_by(volume.views[index]); area.width > 0) {
      left = std::min(left, area.x);
      top = std::min(top, area.y);
      right = std::max(right, area.x + area.width);
      bottom = std::max(bottom, area.y + area.height);
    }
  }
  std::vector<RowSums<unsigned>> row_sums;
  std::vector<RowSums<Sum>> row_squares;
  for (int c = 0; c < level.count && right > 0; ++c) {
    const Samples part = level.channels[c].crop({left, top, right - left, bottom - top});
    row_sums.emplace_back(part, false);
    row_squares.emplace_back(part, true);
  }

  for_each_index(volume.view_count(), 1, [&](int index) {
    const View view = volume.views[index];
    const Rect area = covered_by(view);
    if (area.width == 0) {
      return;
    }
    std::vector<std::uint64_t> products[max_channels];
    for (int c = 0; c < level.count; ++c) {
      const Samples& scene = level.channels[c];
      products[c] = fastest_products(scene.crop(area), view.pattern(volume.planes, c, scene.bytes));
    }
    const Rect cells = view.cells_within(volume.cells, size);
    const std::vector<Run> runs = runs_of(view.mask(volume.planes));
    std::vector<unsigned> sums(cells.width);
    std::vector<Sum> squares(cells.width);
    std::vector<ViewScore> scores(cells.width);
    run_vectorised([&] {
      for (int y = 0; y < cells.height; ++y) {
        std::ranges::fill(scores, ViewScore{});
        for (int c = 0; c < level.count; ++c) {
          row_sums[c].sum_under(runs, area.x - left, area.y - top + y, sums);
          row_squares[c].sum_under(runs, area.x - left, area.y - top + y, squares);
          for (int x = 0; x < cells.width; ++x) {
            scores[x].add(view.count, view.sums[c],
                          static_cast<Sum>(products[c][y * cells.width + x]), sums[x], squares[x]);
          }
        }
        std::ranges::transform(scores, &volume.at(index, cells.x, cells.y + y),
                               [&](const ViewScore& score) { return score.stored(view.spread); });
      }
    });
  });
}

}  // namespace

void score_views(const Cpu& /*cpu*/, const Planes& level, const Volume& volume, Size /*largest*/) {
  if (level.channels[0].bytes == 1) {
    score_with<unsigned>(level, volume);
  } else {
    score_with<std::uint64_t>(level, volume);
  }
}

}  // namespace cudavision::template_match
