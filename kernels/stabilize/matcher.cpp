// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/stabilize/matcher.h"

#include "kernels/core/memory.h"

namespace cudavision::stabilize {
namespace {

/// Nothing unless the score is high, and falls away in some direction.
std::optional<Match> match_at(const correlation::Peak& peak, const Grid& grid, Patch patch) {
  constexpr float least_score = 0.5F;
  constexpr double least_curvature = 0.001;
  constexpr double least_roundness = 0.03;
  const auto& s = peak.scores;
  if (peak.score() < least_score || std::min(s[0][0], s[2][2]) == correlation::no_score) {
    return std::nullopt;
  }
  // The principal curvatures.
  const double across = 2 * s[1][1] - s[1][0] - s[1][2];
  const double down = 2 * s[1][1] - s[0][1] - s[2][1];
  const double twist = (s[2][0] + s[0][2] - s[2][2] - s[0][0]) / 4;
  const double spread = std::sqrt((across - down) * (across - down) / 4 + twist * twist);
  const double most = (across + down) / 2 + spread;
  const double least = (across + down) / 2 - spread;
  if (most < least_curvature) {
    return std::nullopt;
  }
  const double squared_cosine =
      spread > 0 ? std::clamp((across - least) / (2 * spread), 0.0, 1.0) : 1;
  const bool is_corner =
      least > std::max(least_curvature, least_roundness * most) && peak.is_local_maximum();
  const correlation::PeakFit top = fit_peak(peak);
  // What noise does to the place, across an edge.
  constexpr double least_variance = 0.001;
  const double samples = grid.patch_side() * grid.patch_side();
  const double variance = 8 * (1 - top.score) / (samples * most);
  const Point centre = grid.centre_of({peak.x, peak.y});
  return Match{
      .from = grid.centre_of(patch),
      .to = {centre.x + top.dx, centre.y + top.dy},
      .precision = least_variance / (least_variance + variance),
      .normal = {std::sqrt(squared_cosine), std::copysign(std::sqrt(1 - squared_cosine), twist)},
      .roundness = is_corner ? std::sqrt(least / most) : 0};
}

}  // namespace

const correlation::Peak* Matcher::search(const Executor& executor,
                                         std::span<const correlation::Query> queries, int room) {
  const correlation::Query& first = queries.front();
  const correlation::Batch batch{static_cast<int>(queries.size()), first.pattern.width,
                                 first.pattern.height, first.radius, first.pattern.bytes};
  return std::visit(
      [&](const auto& processor) {
        // So few are read and written in host memory sooner than they are copied.
        auto* staged = reserve_result<correlation::Query>(processor, queries_, room);
        auto* peaks = reserve_result<correlation::Peak>(processor, peaks_, room);
        std::ranges::copy(queries, staged);
        correlation::search(processor, batch, staged, peaks, search_);
        wait(processor, "measure the motion");
        return peaks;
      },
      executor);
}

std::vector<Match> Matcher::match(const Executor& executor, const imgproc::Samples& from,
                                  const imgproc::Samples& to, const Grid& grid,
                                  std::span<const Patch> patches, int radius) {
  const int side = grid.patch_side();
  const auto count = static_cast<int>(patches.size());
  std::vector<correlation::Query> queries(count);
  std::ranges::transform(patches, queries.begin(), [&](Patch patch) {
    return correlation::Query{from.crop({patch.x, patch.y, side, side}), to, patch.x, patch.y,
                              radius};
  });
  const correlation::Peak* const peaks = search(executor, queries, grid.count());
  std::vector<Match> matches;
  matches.reserve(count);
  for (int n = 0; n < count; ++n) {
    if (const std::optional<Match> match = match_at(peaks[n], grid, patches[n])) {
      matches.emplace_back(*match).patch = n;
    }
  }
  return matches;
}

float Matcher::likeness(const Executor& executor, const imgproc::Samples& from,
                        const imgproc::Samples& to, const Rect& area) {
  const int width = std::min(area.width * 3 / 4 + 1, correlation::largest_pattern);
  const int height = std::min(area.height * 3 / 4 + 1, correlation::largest_pattern);
  const Rect middle{area.x + (area.width - width) / 2, area.y + (area.height - height) / 2, width,
                    height};
  const correlation::Query query{from.crop(middle), to, middle.x, middle.y, largest_radius};
  return search(executor, {&query, 1}, 1)->score();
}

}  // namespace cudavision::stabilize
