// SPDX-License-Identifier: LGPL-2.1-or-later
// Updates that many threads of either processor make at once. Nothing else is ordered by them.
#pragma once

#include <atomic>
#include <type_traits>

#include "kernels/core/host_device.h"

namespace cudavision {

/// Gives the value from before.
template <class Sum>
CUDAVISION_HOST_DEVICE Sum atomic_add(Sum& sum, std::type_identity_t<Sum> value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&sum, value);
#else
  return std::atomic_ref(sum).fetch_add(value, std::memory_order_relaxed);
#endif
}

CUDAVISION_HOST_DEVICE inline void atomic_or(unsigned& bits, unsigned more) {
#ifdef __CUDA_ARCH__
  atomicOr(&bits, more);
#else
  std::atomic_ref(bits).fetch_or(more, std::memory_order_relaxed);
#endif
}

template <class Value>
CUDAVISION_HOST_DEVICE Value atomic_load(Value& shared) {
#ifdef __CUDA_ARCH__
  return static_cast<volatile Value&>(shared);
#else
  return std::atomic_ref(shared).load(std::memory_order_relaxed);
#endif
}

CUDAVISION_HOST_DEVICE inline void atomic_store(unsigned& shared, unsigned value) {
#ifdef __CUDA_ARCH__
  static_cast<volatile unsigned&>(shared) = value;
#else
  std::atomic_ref(shared).store(value, std::memory_order_relaxed);
#endif
}

CUDAVISION_HOST_DEVICE inline void atomic_set(unsigned& flag) {
#ifdef __CUDA_ARCH__
  flag = 1;
#else
  std::atomic_ref(flag).store(1, std::memory_order_relaxed);
#endif
}

template <class Value>
CUDAVISION_HOST_DEVICE void atomic_max(Value& highest, std::type_identity_t<Value> value) {
#ifdef __CUDA_ARCH__
  atomicMax(&highest, value);
#else
  const std::atomic_ref shared(highest);
  for (auto seen = shared.load(std::memory_order_relaxed);
       seen < value && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed);) {
  }
#endif
}

}  // namespace cudavision
