// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "gst/properties/lists.h"
#include "kernels/draw/range.h"

namespace cudavision {

inline std::optional<draw::Range> parse_field_range(std::string_view text) {
  const std::vector<double> ends = parse_numbers(text, 2);
  const draw::Range range{ends[0], ends[1]};
  if (range.max_magnitude() > draw::Range::largest) {
    throw Error(Error::Kind::settings, "an end is beyond 1e30");
  }
  if (range.span() < draw::Range::narrowest) {
    throw Error(Error::Kind::settings, "max is not above min");
  }
  return range;
}

}  // namespace cudavision
