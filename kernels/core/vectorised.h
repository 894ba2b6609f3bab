// SPDX-License-Identifier: LGPL-2.1-or-later
// Chooses the CPU's instruction set at run time.
#pragma once

namespace cudavision {

// The sanitizer's checks prevent vectors, and take minutes to compile once flattened.
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)
#define CUDAVISION_CHOOSES_AVX2
[[gnu::target("avx2"), gnu::flatten]] void run_with_avx2(const auto& work) { work(); }
#endif

/// Calls `work`, compiled for the widest vectors that this processor has.
void run_vectorised(const auto& work) {
#ifdef CUDAVISION_CHOOSES_AVX2
  if (__builtin_cpu_supports("avx2")) {
    run_with_avx2(work);
    return;
  }
#endif
  work();
}

}  // namespace cudavision
