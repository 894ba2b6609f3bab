// SPDX-License-Identifier: LGPL-2.1-or-later
// What each back end provides.
#pragma once

#include "kernels/template_match/planes.h"
#include "kernels/template_match/scorer.h"

namespace cudavision::template_match {

struct Job {
  Samples scene;    ///< At least as large as the pattern.
  Samples pattern;  ///< 0 where it takes no part. Rows are padded with zeros to whole words.
  Samples mask;     ///< A byte of 1 for each sample that takes part, padded in the same way.
  Scorer scorer;
  int max_matches = 1;
  int max_shared_pixels = 0;  ///< Of two matches. Less than the pattern's area.

  [[nodiscard]] CUDAVISION_HOST_DEVICE int across() const {
    return scene.width - pattern.width + 1;
  }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int down() const {
    return scene.height - pattern.height + 1;
  }
  [[nodiscard]] CUDAVISION_HOST_DEVICE std::size_t positions() const {
    return static_cast<std::size_t>(across()) * down();
  }
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_masked() const {
    return scorer.count != static_cast<unsigned>(pattern.width * pattern.height);
  }

  /// The positions whose windows overlap that of `position`.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Rect overlapping(unsigned position) const {
    const int x = static_cast<int>(position % across());
    const int y = static_cast<int>(position / across());
    const int left = replicate(x - pattern.width + 1, across());
    const int top = replicate(y - pattern.height + 1, down());
    return {left, top, replicate(x + pattern.width - 1, across()) - left + 1,
            replicate(y + pattern.height - 1, down()) - top + 1};
  }

  /// Whether `match` rules out a position that it overlaps.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool suppresses(unsigned match, int x, int y) const {
    const int dx = x - static_cast<int>(match % across());
    const int dy = y - static_cast<int>(match / across());
    return (pattern.width - max_of(dx, -dx)) * (pattern.height - max_of(dy, -dy)) >
           max_shared_pixels;
  }
};

/// A channel of the template.
struct Pattern {
  Job job;  ///< What the template decides of it.
  Scratch storage;
};

struct Workspace {
  int channels = 1;
  Pattern patterns[max_channels];
  Pattern black;  ///< For colour: its difference from a window is that window's own spread.
  Scratch mask;
  Scratch scene;
  Scratch costs;
  Scratch channel_costs;
  Scratch spreads;
  Scratch candidates;
};

/// The matches, best first.
std::vector<Candidate> find_candidates(const Cpu& cpu, const Job& job, Workspace& workspace);

/// Its two halves. The first writes every cost only if the scorer has no limit and no estimate.
void score_positions(const Cpu& cpu, const Job& job, double* costs, Workspace& workspace);
std::vector<Candidate> pick_candidates(const Cpu& cpu, const Job& job, double* costs,
                                       Workspace& workspace);

#ifdef CUDAVISION_HAVE_CUDA
std::vector<Candidate> find_candidates(const Gpu& gpu, const Job& job, Workspace& workspace);
void score_positions(const Gpu& gpu, const Job& job, double* costs, Workspace& workspace);
std::vector<Candidate> pick_candidates(const Gpu& gpu, const Job& job, double* costs,
                                       Workspace& workspace);
#endif

}  // namespace cudavision::template_match
