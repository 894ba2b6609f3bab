// SPDX-License-Identifier: LGPL-2.1-or-later
// What is known of a run of frames, and how far that lets an alignment be believed.
#pragma once

#include <vector>

#include "kernels/stabilize/fit.h"
#include "kernels/stabilize/grid.h"
#include "kernels/stabilize/pyramid.h"

namespace cudavision::stabilize {

/// How a frame lies on the key frame, in the samples of the fine plane.
struct Alignment {
  Transform2d pose;
  std::vector<Match> inliers;
  int matches = 0;
  int close = 0;  ///< Inliers within half the tolerance.

  [[nodiscard]] int count() const { return static_cast<int>(inliers.size()); }
  [[nodiscard]] bool has_clear_majority() const { return count() > 0.6 * matches; }
};

/// By default, whether they are more than a caption, a logo or one small thing on a plain
/// background. `share` is their RMS radius over the diagonal, which is 0.29 for a whole plane.
bool are_spread_over(Size plane, std::span<const Match> matches, double share = 0.1);

struct Shot {
  Shot(const Pyramid* first, int cells) : key(first), last(first), trust(cells, 1) {}

  /// Makes it the last frame too.
  void take_as_key(const Pyramid* frame);

  /// Whether it is more than chance.
  [[nodiscard]] bool is_convinced_by(const Alignment& alignment) const;
  /// Whether the inliers are the scene, and not just one piece of something that bends.
  [[nodiscard]] bool is_rigid_in(const Alignment& alignment) const;
  /// Whether less than that share of the key frame's patches still agree.
  [[nodiscard]] bool has_worn(const Alignment& alignment, double share) const;

  void update_calm(const Alignment& alignment);
  void update_trust(const Alignment& alignment, const Grid& grid);

  const Pyramid* key;
  const Pyramid* last;
  std::vector<Patch> patches;  ///< Of the key frame. Empty until they are needed.
  Transform2d pose;            ///< From the key frame to the last.
  int key_inliers = 0;         ///< Of the key frame's first match.
  int last_inliers = 0;
  /// For each cell, how far it has moved with the camera lately. It is the weight of its match.
  std::vector<double> trust;
  /// Rises with each frame in which a clear majority agrees, and falls with each loose fit. A scene
  /// that has been calm has a background, which is followed even where it is outnumbered.
  int calm = 0;
  bool is_loose = false;  ///< Whether the last step was a loose fit.
};

}  // namespace cudavision::stabilize
