// SPDX-License-Identifier: LGPL-2.1-or-later
// The search on the CPU, which scores every position of a query.
#include "kernels/correlation/search.h"

#include "kernels/core/cancellation.h"
#include "kernels/core/error.h"
#include "kernels/core/parallel.h"
#include "kernels/correlation/positions.h"
#include "kernels/correlation/sums.h"

namespace cudavision::correlation {
namespace {

std::vector<float> scores_at(const Query& query, const Rect& positions) {
  const Samples& pattern = query.pattern;
  const Samples covered =
      query.scene.crop({positions.x, positions.y, positions.width + pattern.width - 1,
                        positions.height + pattern.height - 1});
  const Moments own = moments_of(pattern);
  const std::vector<Moments> windows = window_moments(covered, pattern.width, pattern.height);
  const std::vector<std::uint64_t> products = window_products(covered, pattern);
  std::vector<float> scores(products.size());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    scores[i] = zncc(pattern.width * pattern.height, products[i], windows[i], own);
  }
  return scores;
}

Peak find_peak(const Query& query) {
  const Rect scored = positions_within(query, query.radius + 1);
  const std::vector<float> scores = scores_at(query, scored);
  const auto score_at = [&](int x, int y) {
    x -= scored.x;
    y -= scored.y;
    const bool inside = x >= 0 && y >= 0 && x < scored.width && y < scored.height;
    return inside ? scores[y * scored.width + x] : no_score;
  };
  const auto rank = [&](int x, int y) { return tie_rank(x - query.x, y - query.y); };

  const Rect tried = positions_within(query, query.radius);
  Peak peak;
  float best = no_score;
  for (int y = tried.y; y < tried.y + tried.height; ++y) {
    for (int x = tried.x; x < tried.x + tried.width; ++x) {
      const float score = score_at(x, y);
      if (score > best || (score == best && rank(x, y) < rank(peak.x, peak.y))) {
        best = score;
        peak.x = x;
        peak.y = y;
      }
    }
  }
  for (int i = 0; i < 9; ++i) {
    peak.scores[i / 3][i % 3] = score_at(peak.x + i % 3 - 1, peak.y + i / 3 - 1);
  }
  return peak;
}

}  // namespace

void check_limits(const Batch& batch) {
  if (batch.pattern_width > largest_pattern || batch.pattern_height > largest_pattern) {
    throw Error(Error::Kind::settings, "A pattern to search for is larger than " +
                                           std::to_string(largest_pattern) + " pixels on a side");
  }
  if (batch.radius > largest_radius) {
    throw Error(Error::Kind::settings,
                "A search radius is above " + std::to_string(largest_radius) + " pixels");
  }
}

void search(const Cpu& /*cpu*/, const Batch& batch, const Query* queries, Peak* peaks,
            Scratch& /*scratch*/) {
  check_limits(batch);
  parallel_for(batch.count, divide_up(batch.count + 1, 256), [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      throw_if_cancelled();
      peaks[i] = has_positions(batch, queries[i]) ? find_peak(queries[i]) : Peak{};
    }
  });
}

}  // namespace cudavision::correlation
