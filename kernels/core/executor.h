// SPDX-License-Identifier: LGPL-2.1-or-later
// The processors that an algorithm can run on.
#pragma once

#include <cstddef>
#include <variant>

struct CUstream_st;

namespace cudavision {

/// Runs on host memory, and has finished when the call returns.
struct Cpu {};

#ifdef CUDAVISION_HAVE_CUDA

struct IdleWork;

/// Runs on device memory: the call only queues work. The stream's context must be current.
struct Gpu {
  CUstream_st* stream = nullptr;
  int multiprocessors = 0;
  std::size_t shared_bytes_per_block = 0;
  double work_per_launch = 0;  ///< See bands.cuh.
  bool can_chain = false;      ///< See launch_chained().
  IdleWork* idle_work = nullptr;
};

/// Describes the current device, within CUDAVISION_GPU_LIMITS (docs/testing.md). Throws
/// Error::Kind::no_gpu if it cannot run this build's kernels.
Gpu current_gpu(CUstream_st* stream);

/// Where an algorithm runs. Each has one overload for each alternative.
using Executor = std::variant<Cpu, Gpu>;

#else

using Executor = std::variant<Cpu>;

#endif

}  // namespace cudavision
