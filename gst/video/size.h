// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <string>

namespace cudavision {

/// In pixels. Where it is a wish, a side of 0 stands for the input's.
struct Size {
  int width = 0;
  int height = 0;

  /// The size that this wish gives to the output of such an input.
  [[nodiscard]] Size or_else(Size input) const {
    return {width > 0 ? width : input.width, height > 0 ? height : input.height};
  }

  [[nodiscard]] std::string text() const {
    return std::to_string(width) + "x" + std::to_string(height);
  }

  bool operator==(const Size&) const = default;
};

}  // namespace cudavision
