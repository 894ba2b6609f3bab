// SPDX-License-Identifier: LGPL-2.1-or-later
// How a template's samples change with its pose.
#pragma once

#include <functional>

#include "kernels/template_match/pose/box_means.h"
#include "kernels/template_match/pose/compare.h"

namespace cudavision::template_match {

/// What a change of offset, of gain or, if asked for, of sharpness could also do is taken out of
/// the slopes, so that none of those passes for a change of the pose.
class SteepestDescent {
 public:
  struct Unknowns {
    bool angle = false;
    bool scale = false;
    bool sharpness = false;
  };

  SteepestDescent(const Lattice& lattice, int channels, const std::function<Color(Point)>& color_at,
                  Unknowns unknowns);

  /// The point about which a turn changes the template least.
  [[nodiscard]] Point pivot() const;

  Sampling append_to(std::vector<FitSample>& samples) const;

 private:
  enum Term { x, y, angle, scale, laplacian, value, term_count };
  using Terms = std::array<double, term_count>;

  [[nodiscard]] double product(int first, int second) const;
  /// Makes the earlier terms orthogonal to this one.
  void take_out(Term nuisance);

  Lattice lattice_;
  Unknowns unknowns_;
  double radius_ = 1;         ///< Angle and scale are in pixels at this distance.
  std::vector<Terms> terms_;  ///< Of each channel and node, less the channel's means.
};

}  // namespace cudavision::template_match
