// SPDX-License-Identifier: LGPL-2.1-or-later
// Small squares on the GPU. Their rows go from memory straight into registers, and with no barrier
// and no program to read they cost little more than a copy.
#pragma once

#include <optional>

#include "kernels/morphology/planes.h"

namespace cudavision::morphology {

struct Square {
  int radius = 1;
  Extreme extreme = Extreme::maximum;
  bool twice = false;  ///< The opposite extreme follows.

  /// Nothing, unless `steps` erode, dilate, open or close with a square of 3 or 5.
  static std::optional<Square> of(std::span<const Step> steps) {
    const Step& first = steps.front();
    const Step& last = steps.back();
    const int radius = first.stencil.right();
    const int size = 2 * radius + 1;
    const bool twice = steps.size() == 2 && first.extreme != last.extreme;
    if ((steps.size() == 1 || twice) && first.count == 1 && last.count == 1 &&
        (radius == 1 || radius == 2) && first.stencil == last.stencil &&
        first.stencil == stencil_of(Shape::rect, size, size)) {
      return Square{radius, first.extreme, twice};
    }
    return std::nullopt;
  }
};

#ifdef CUDAVISION_HAVE_CUDA
/// Takes packed frames too.
void filter_square(const Gpu& gpu, const Square& square, const Planes& from, const Planes& to,
                   Transfers& pending);
#endif

}  // namespace cudavision::morphology
