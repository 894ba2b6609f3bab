// SPDX-License-Identifier: LGPL-2.1-or-later
// Greedy non-maximum suppression of turned rectangles.
#pragma once

#include <vector>

#include "kernels/template_match/pose/pose.h"

namespace cudavision::template_match {

/// Best first and at most `most`: each the best of which no earlier one covers more than
/// `max_overlap`. The order that they come in does not matter. `size` is the template's.
std::vector<Hypothesis> suppress_overlaps(std::vector<Hypothesis> matches, Size size,
                                          double max_overlap, std::size_t most);

}  // namespace cudavision::template_match
