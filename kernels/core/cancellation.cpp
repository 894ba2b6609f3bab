// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/core/cancellation.h"

#include <utility>

namespace cudavision {
namespace {

thread_local CancellationScope* innermost = nullptr;

}  // namespace

CancellationScope::CancellationScope(const Cancellation* cancellation)
    : cancellation_(cancellation), outer_(std::exchange(innermost, this)) {}

CancellationScope::~CancellationScope() { innermost = outer_; }

CancellationScope* CancellationScope::current() { return innermost; }

void throw_if_cancelled() {
  const Cancellation* cancellation = innermost != nullptr ? innermost->cancellation() : nullptr;
  if (cancellation != nullptr && cancellation->is_due()) {
    throw Cancelled{};
  }
}

}  // namespace cudavision
