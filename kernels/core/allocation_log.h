// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <cstddef>

namespace cudavision {

/// Hears of each allocation of "device" or "pinned" memory. Set it before any is made.
inline void (*allocation_logger)(const char* memory, std::size_t bytes) = nullptr;

inline void log_allocation(const char* memory, std::size_t bytes) {
  if (allocation_logger != nullptr) {
    allocation_logger(memory, bytes);
  }
}

}  // namespace cudavision
