// SPDX-License-Identifier: LGPL-2.1-or-later
// From a sample's size at run time to its type at compile time.
#pragma once

#include <cstdint>

namespace cudavision {

/// Calls `use` with a std::uint8_t if `bytes` is 1, or else with a std::uint16_t. Both calls must
/// return the same type.
template <class Use>
auto with_sample_type(int bytes, const Use& use) {
  return bytes == 1 ? use(std::uint8_t{}) : use(std::uint16_t{});
}

}  // namespace cudavision
