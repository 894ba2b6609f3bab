// SPDX-License-Identifier: LGPL-2.1-or-later
// Finds corners on the CPU, in bands of rows.
#include <algorithm>
#include <mutex>

#include "kernels/core/parallel.h"
#include "kernels/core/rows.h"
#include "kernels/core/vectorised.h"
#include "kernels/susan/workspace.h"

namespace cudavision::susan {
namespace {

constexpr int band_rows = 64;

/// Sets `passes` to 1 for each pixel from `centres` on whose square lets it score, and to 0 for
/// the others.
void early_reject_row(const EarlyReject reject, const std::uint16_t* centres, int pitch,
                      std::span<std::uint8_t> passes) {
  // Sixteen bits throughout, for the most lanes in a vector.
  const auto difference = static_cast<std::uint16_t>(reject.difference);
  const auto enough = static_cast<std::uint16_t>(reject.enough);
  std::uint8_t* __restrict const out = passes.data();
  for (std::size_t i = 0; i < passes.size(); ++i) {
    const std::uint16_t* const centre = centres + i;
    const std::uint16_t own = *centre;
    const std::uint16_t low = std::max(own, difference) - difference;
    const std::uint16_t span = own - low + std::min<std::uint16_t>(~own, difference);
    std::uint16_t near = 0;
#pragma GCC unroll 5
    for (int y = -square_half_side; y <= square_half_side; ++y) {
#pragma GCC unroll 5
      for (int x = -square_half_side; x <= square_half_side; ++x) {
        near += static_cast<std::uint16_t>(centre[y * pitch + x] - low) <= span ? 1 : 0;
      }
    }
    // The centre has counted itself.
    out[i] = near <= enough ? 1 : 0;
  }
}

/// The USAN areas of a row of the area and of one more pixel at each end.
class RowScorer {
 public:
  explicit RowScorer(const Job& job) : job_(job), passes_(job.area.width + 2, 1) {}

  /// Lists the columns that score in `scoring`.
  void score(const std::uint16_t* centres, int pitch, unsigned* usan_areas,
             std::vector<int>& scoring) {
    if (job_.disc.half_side >= square_half_side && job_.reject.enough <= square_neighbours) {
      run_vectorised([&] { early_reject_row(job_.reject, centres, pitch, passes_); });
    }
    std::fill_n(usan_areas, passes_.size(), no_score);
    scoring.clear();
    const std::uint8_t* const first = passes_.data();
    const std::uint8_t* const end = first + passes_.size();
    for (const std::uint8_t* next = first;
         (next = static_cast<const std::uint8_t*>(std::memchr(next, 1, end - next))) != nullptr;
         ++next) {
      const auto x = static_cast<int>(next - first);
      usan_areas[x] = job_.disc.half_side == square_half_side
                          ? usan_area_in_square(centres + x, pitch, job_.weights)
                          : job_.disc.usan_area(centres + x, pitch, job_.weights);
      if (usan_areas[x] < job_.limit) {
        scoring.push_back(x);
      }
    }
  }

 private:
  Job job_;
  std::vector<std::uint8_t> passes_;
};

std::vector<Corner> corners_in_band(const Image& input, const Job& job, int top, int rows) {
  const int pitch = input.width();
  const int halo = job.disc.half_side + 1;
  std::vector<std::uint16_t> values((rows + 2 * halo) * pitch);
  for (int row = 0; row < rows + 2 * halo; ++row) {
    read_intensities(input, top - halo + row, std::span(values).subspan(row * pitch, pitch));
  }

  const int left = job.area.x - 1;
  const int width = job.area.width + 2;
  std::vector<unsigned> usan_areas((rows + 2) * width);
  RowScorer scorer(job);
  std::vector<int> scoring;
  std::vector<int> scoring_above;
  std::vector<Corner> corners;
  for (int row = 0; row < rows + 2; ++row) {
    std::swap(scoring, scoring_above);
    scorer.score(&values[(row + job.disc.half_side) * pitch + left], pitch,
                 &usan_areas[row * width], scoring);
    for (const int x : scoring_above) {
      const unsigned* const above = &usan_areas[(row - 1) * width + x];
      if (row >= 2 && x >= 1 && x < width - 1 && job.is_corner(above, width)) {
        corners.push_back(Corner::at(left + x, top + row - 2, *above));
      }
    }
  }
  return corners;
}

void keep_strongest(std::vector<Corner>& corners, std::size_t count) {
  if (corners.size() > count) {
    std::ranges::nth_element(corners, corners.begin() + count);
    corners.resize(count);
  }
}

}  // namespace

std::span<const Corner> find_corners(const Cpu& /*cpu*/, const Image& input, const Job& job,
                                     Workspace& workspace) {
  std::vector<Corner>& all = workspace.host_corners;
  all.clear();
  std::mutex mutex;
  parallel_for(job.area.height, band_rows, [&](int begin, int end) {
    std::vector<Corner> own = corners_in_band(input, job, job.area.y + begin, end - begin);
    keep_strongest(own, job.max_corners);
    const std::scoped_lock lock(mutex);
    all.insert(all.end(), own.begin(), own.end());
  });
  keep_strongest(all, job.max_corners);
  std::ranges::sort(all);
  return all;
}

}  // namespace cudavision::susan
