// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <string>

#include "kernels/core/geometry.h"

namespace cudavision {

/// `wanted`, with the sides of `input` where it has 0.
inline Size resolved(Size wanted, Size input) {
  return {wanted.width > 0 ? wanted.width : input.width,
          wanted.height > 0 ? wanted.height : input.height};
}

inline std::string text_of(Size size) {
  return std::to_string(size.width) + "x" + std::to_string(size.height);
}

}  // namespace cudavision
