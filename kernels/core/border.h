// SPDX-License-Identifier: LGPL-2.1-or-later
// Border rules: which sample of a row of `size` stands for a position outside it.
#pragma once

#include "kernels/core/host_device.h"

namespace cudavision {

/// aaa|abcd|ddd
CUDAVISION_HOST_DEVICE inline int replicate(int position, int size) {
  const int inside = position < size ? position : size - 1;
  return inside > 0 ? inside : 0;
}

/// dcb|abcd|cba, for a position at any distance.
CUDAVISION_HOST_DEVICE inline int reflect_101(int position, int size) {
  if (position >= 0 && position < size) {
    return position;
  }
  const int period = size > 1 ? 2 * (size - 1) : 1;
  const int folded = (position < 0 ? -position : position) % period;
  return folded < size ? folded : period - folded;
}

/// ddd|dcb|abcd|cba|aaa: one reflection, whose ends are replicated. It needs no division.
CUDAVISION_HOST_DEVICE inline int reflect_101_once(int position, int size) {
  return replicate(position < 0      ? -position
                   : position < size ? position
                                     : 2 * size - 2 - position,
                   size);
}

}  // namespace cudavision
