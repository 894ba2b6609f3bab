// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <string>

#include "kernels/core/geometry.h"

namespace cudavision {

/// The size that an element asks for.
struct OutputSize {
  Size wanted;              ///< A side of 0 is the input's.
  bool transposes = false;  ///< Whether the input is put on its side first.

  [[nodiscard]] Size for_input(Size input) const {
    const Size upright = transposes ? Size{input.height, input.width} : input;
    return {wanted.width > 0 ? wanted.width : upright.width,
            wanted.height > 0 ? wanted.height : upright.height};
  }
};

inline std::string text_of(Size size) {
  return std::to_string(size.width) + "x" + std::to_string(size.height);
}

}  // namespace cudavision
