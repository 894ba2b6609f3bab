// SPDX-License-Identifier: LGPL-2.1-or-later
// The tracker's constants.
#pragma once

#include <cstdint>

#include "kernels/core/image.h"

namespace cudavision::tracker {

/// Pixels, scores and shares are all in fixed point. Each frame builds on the last, so a difference
/// of one bit between the back ends would grow.
using Fixed = std::int64_t;
inline constexpr Fixed unit = 1 << 16;

CUDAVISION_HOST_DEVICE constexpr Fixed to_fixed(double number) {
  return static_cast<Fixed>(number * unit + (number < 0 ? -0.5 : 0.5));
}

/// A box of any size and shape is seen as a square of cells.
template <int Cells, int Surround>
struct Resolution {
  static constexpr int cells = Cells;
  /// A cell is compared with those up to this far away.
  static constexpr int surround = Surround;
};
using Fine = Resolution<32, 3>;
using Coarse = Resolution<16, 2>;

/// A thinner box takes in some of its surroundings.
inline constexpr Fixed min_extent = to_fixed(8);

/// Local contrast below this share of the box's mean is not amplified further: it is mostly noise.
inline constexpr Fixed faint_share = to_fixed(0.15);
/// The levels that local contrast is stretched to. Three times as much saturates.
inline constexpr int contrast_gain = 40;

/// In fine cells: around the predicted position, and around the best coarse one.
inline constexpr int near_radius = 6;
inline constexpr int far_radius = 3;

/// The share of the newest step in the velocity.
inline constexpr Fixed velocity_rate = to_fixed(0.5);
/// The share of the newest score in the usual score.
inline constexpr Fixed usual_rate = to_fixed(0.04);

/// Among thousands of positions some match by chance. So a jump of the box's own size must beat the
/// near position by a margin, and must get part of the way from the minimum score to the usual one.
inline constexpr Fixed jump_margin = to_fixed(0.1);
inline constexpr Fixed jump_cutoff = to_fixed(0.5);

/// Each frame without the box adds this share of the search radius.
inline constexpr Fixed widening = to_fixed(0.5);

/// A lost box is also sought one and two of these steps larger and smaller.
inline constexpr Fixed lost_scale_step = to_fixed(0.15);

/// How much larger and smaller the other two sizes are.
inline constexpr Fixed scale_step = to_fixed(0.04);

/// What the first frame keeps of a pattern for ever. Without it a box creeps over a noisy scene.
inline constexpr Fixed first_share = to_fixed(0.1);

/// A match this good has nothing to teach, and learning it would let rounding errors add up.
inline constexpr Fixed learnt_score = to_fixed(0.9);

}  // namespace cudavision::tracker
