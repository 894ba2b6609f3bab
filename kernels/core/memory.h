// SPDX-License-Identifier: LGPL-2.1-or-later
// Transfers and waits with one spelling for both processors, so that host code need not ask which
// it has. An `action` completes "Could not ..." in the error that a GPU may throw.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>

#include "kernels/core/scratch.h"

namespace cudavision {

/// From host memory to the processor's. A GPU has read pageable memory when this returns.
template <class T>
void upload(const Cpu& /*cpu*/, T* to, const T* from, std::size_t count, const char* /*action*/) {
  std::copy_n(from, count, to);
}

template <class T>
void fill_zero(const Cpu& /*cpu*/, T* to, std::size_t count, const char* /*action*/) {
  std::fill_n(to, count, T{});
}

/// From the processor's memory to that of reserve_result().
template <class T>
void download(const Cpu& /*cpu*/, T* to, const T* from, std::size_t count, const char* /*action*/) {
  std::copy_n(from, count, to);
}

/// Returns when all work so far is done.
inline void wait(const Cpu& /*cpu*/, const char* /*action*/) {}

/// Memory that the processor writes, and that the host may read after wait().
template <class T>
T* reserve_result(const Cpu& cpu, Scratch& scratch, std::size_t count) {
  return scratch.reserve<T>(cpu, count);
}

#ifdef CUDAVISION_HAVE_CUDA
template <class T>
void upload(const Gpu& gpu, T* to, const T* from, std::size_t count, const char* action) {
  check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyHostToDevice, gpu.stream), action);
}

template <class T>
void fill_zero(const Gpu& gpu, T* to, std::size_t count, const char* action) {
  check(cudaMemsetAsync(to, 0, count * sizeof(T), gpu.stream), action);
}

template <class T>
void download(const Gpu& gpu, T* to, const T* from, std::size_t count, const char* action) {
  check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDeviceToHost, gpu.stream), action);
}

/// What the host can do without the GPU's results. The next wait() does it first.
struct IdleWork {
  std::function<void()> pending;
};

inline void wait(const Gpu& gpu, const char* action) {
  if (gpu.idle_work != nullptr && gpu.idle_work->pending) {
    std::exchange(gpu.idle_work->pending, nullptr)();
  }
  check(cudaStreamSynchronize(gpu.stream), action);
}

template <class T>
T* reserve_result(const Gpu& /*gpu*/, Scratch& scratch, std::size_t count) {
  return scratch.reserve_pinned<T>(count);
}
#endif

}  // namespace cudavision
