// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <cstdint>

namespace cudavision::test {

/// In KiB.
struct MemoryUse {
  std::int64_t heap = 0;      ///< What malloc has handed out.
  std::int64_t resident = 0;  ///< The whole process, with what the driver maps for itself.
  std::int64_t pinned = 0;    ///< Shared mappings, which is how the driver makes pinned memory.
  std::int64_t device = 0;    ///< On the whole GPU, from an arbitrary zero.

  /// Call ahead of the work, or memory that it has freed may count as resident.
  static void keep_nothing_spare();
  static MemoryUse now();
  [[nodiscard]] MemoryUse growth_since(const MemoryUse& before) const;
};

}  // namespace cudavision::test
