// SPDX-License-Identifier: LGPL-2.1-or-later
// The steps that make a position's cost from those of its colour channels.
#pragma once

#include "kernels/template_match/scorer.h"

namespace cudavision::template_match {

struct AddCosts {
  const double* costs;
  double* totals;

  CUDAVISION_HOST_DEVICE void operator()(int position) const {
    totals[position] += costs[position];
  }
};

/// A similarity follows from sums of squares, since 2 s t = s^2 + t^2 - (s - t)^2.
struct FinishCosts {
  double* costs;          ///< Come as the sums of the channels' costs, or of (s - t)^2.
  const double* spreads;  ///< The sums of s^2. Null unless the metric is a similarity.
  double own_spread;      ///< The sum of t^2.
  double highest_cost;

  CUDAVISION_HOST_DEVICE void operator()(int position) const {
    double cost = costs[position];
    if (spreads != nullptr) {
      const double spread = spreads[position];
      cost = -correlation::normalise((spread + own_spread - cost) / 2, spread, own_spread);
    }
    costs[position] = cost <= highest_cost ? cost : no_match;
  }
};

}  // namespace cudavision::template_match
