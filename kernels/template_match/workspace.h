// SPDX-License-Identifier: LGPL-2.1-or-later
// What each back end provides.
#pragma once

#include "kernels/imgproc/samples.h"
#include "kernels/template_match/scorer.h"

namespace cudavision::template_match {

using imgproc::Samples;

struct Job {
  Samples scene;    ///< At least as large as the pattern.
  Samples pattern;  ///< 0 where it takes no part. Rows are padded with zeros to whole words.
  Samples mask;     ///< A byte of 1 for each sample that takes part, padded in the same way.
  Scorer scorer;
  int max_matches = 1;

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
};

struct Workspace {
  Job job;  ///< What the template decides of it.
  Scratch pattern;
  Scratch mask;
  Scratch intensities;
  Scratch costs;
  Scratch candidates;
};

/// The matches, best first.
std::vector<Candidate> find_candidates(const Cpu& cpu, const Job& job, Workspace& workspace);

#ifdef CUDAVISION_HAVE_CUDA
std::vector<Candidate> find_candidates(const Gpu& gpu, const Job& job, Workspace& workspace);
#endif

}  // namespace cudavision::template_match
