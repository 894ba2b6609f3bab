// SPDX-License-Identifier: LGPL-2.1-or-later
// Tells why a subset fits badly, by fitting each quarter of it alone. Noise and wear spoil all four
// alike. A crack, an edge or something in the way leaves one that fits far better than the whole.
#pragma once

#include "kernels/dic/fit.h"
#include "kernels/dic/point.h"

namespace cudavision::dic {

struct Examination {
  Diagnosis diagnosis = Diagnosis::even;
  bool has_clean_part = false;  ///< One that wear all over the subset would not leave.
  PatternFit quadratic = {};    ///< If it is curved.
};

struct QuarterFit {
  float residual_share = INFINITY;  ///< Against the whole's.
  float shift = 0;                  ///< Of the whole's centre, less what noise explains.
};

/// The number of a quarter that lies round the centre. Those in the corners come before it.
inline constexpr int central_quarter = 4;

template <class Group>
CUDAVISION_HOST_DEVICE QuarterFit fit_quarter(const Group& group, const Pattern& pattern,
                                              const PatternFit& whole, int number,
                                              const Spline& spline, const Bounds& allowed) {
  const Square quarter{pattern.square.size / 2};
  const auto centre = [&](bool is_second) {
    return number == central_quarter ? 0
           : is_second               ? pattern.square.last() - quarter.last()
                                     : pattern.square.first() - quarter.first();
  };
  const int x = centre(number % 2 == 1);
  const int y = centre(number / 2 == 1);
  const AffineWarp& warp = whole.fit.warp;
  const AffineWarp start{warp.x + x, warp.y + y,   warp.u(x, y), warp.ux,
                         warp.uy,    warp.v(x, y), warp.vx,      warp.vy};
  const PatternFit part = fit_pattern<AffineWarp>(group, pattern.part(x, y, quarter), spline,
                                                  start.recentred(), allowed, 0);
  if (!part.is_good(whole.fit.score)) {
    return {};
  }
  const AffineWarp& own = part.fit.warp;
  const Vector2 shift{static_cast<float>(own.x - x - warp.x) + own.u(-x, -y) - warp.u0,
                      static_cast<float>(own.y - y - warp.y) + own.v(-x, -y) - warp.v0};
  // The corner of an affine square has seven times the variance of its centre.
  const float sigma =
      sqrtf((number == central_quarter ? 1.0F : 7.0F) * part.texture.variance(part.fit.score));
  return {part.residual() / whole.residual(), shift.length() - sigma};
}

/// A fit that leaves more than `usual_residual` proves nothing right.
template <class Group>
CUDAVISION_HOST_DEVICE Examination examine_quadrants(const Group& group, const Pattern& pattern,
                                                     const PatternFit& whole, float usual_residual,
                                                     const Spline& spline, const Bounds& allowed) {
  // In pixels. The centre is about as far from the truth as from what the furthest part says.
  constexpr float tolerable_shift = 0.6F;
  // Shares of the whole's residual. A few coarse speckles often fit worn paint better by chance.
  constexpr float better = 0.4F;
  constexpr float clean = 0.1F;
  // A quarter of a smaller one would fit anything.
  constexpr int smallest_subset = 14;

  float least_share = INFINITY;
  float least_dissenting_share = INFINITY;
  for (int number = 0; number < central_quarter && pattern.square.size >= smallest_subset;
       ++number) {
    const QuarterFit part = fit_quarter(group, pattern, whole, number, spline, allowed);
    least_share = fminf(least_share, part.residual_share);
    if (part.shift > tolerable_shift) {
      least_dissenting_share = fminf(least_dissenting_share, part.residual_share);
    }
  }
  if (least_share > better) {
    return {};
  }

  const AffineWarp& warp = whole.fit.warp;
  const PatternFit quadratic = fit_pattern<QuadraticWarp>(group, pattern, spline, warp, allowed, 0);
  if (improves(quadratic, whole.fit.score) && quadratic.residual() < usual_residual &&
      quadratic.residual() < fminf(fmaxf(2 * least_share, 0.2F), better) * whole.residual()) {
    const AffineWarp& bent = quadratic.fit.warp;
    const float shift = Vector2{bent.u0 - warp.u0, bent.v0 - warp.v0}.length();
    return {shift > tolerable_shift ? Diagnosis::curved : Diagnosis::smooth, false, quadratic};
  }
  // A clean corner says nothing of a centre that lies beyond the crack.
  if (least_share < clean && least_dissenting_share >= better) {
    const QuarterFit middle = fit_quarter(group, pattern, whole, central_quarter, spline, allowed);
    if (middle.residual_share > better || middle.shift > tolerable_shift) {
      return {Diagnosis::disputed, true};
    }
  }
  return {least_dissenting_share < clean                    ? Diagnosis::torn
          : least_dissenting_share < better                 ? Diagnosis::disputed
          : least_share * whole.residual() < usual_residual ? Diagnosis::patchy
                                                            : Diagnosis::even,
          least_share < clean};
}

}  // namespace cudavision::dic
