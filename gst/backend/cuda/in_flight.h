// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "gst/backend/cuda/compat.h"
#include "gst/util/ref.h"
#include "kernels/core/cuda.h"

namespace cudavision {

/// Holds each input until the GPU has read it, since pools recycle without waiting, and keeps the
/// streaming thread from running far ahead. A thread lets go of them: waiting for the next frame to
/// do so would starve a pool that has no other buffer.
class InFlight {
 public:
  static constexpr unsigned capacity = 3;

  /// `context` must be current here and in every call.
  explicit InFlight(GstCudaContext* context);
  /// Waits for what is held.
  ~InFlight();
  InFlight(const InFlight&) = delete;
  InFlight& operator=(const InFlight&) = delete;

  /// Waits until at most `count` inputs are held. Throws if the GPU failed on an earlier frame.
  void wait_until_at_most(unsigned count);

  /// Holds `input` until the work now queued on `stream` is done. There must be room.
  void hold(Ref<GstBuffer> input, cudaStream_t stream);

 private:
  struct Slot {
    Event done = make_event(cudaEventDisableTiming | cudaEventBlockingSync);
    Ref<GstBuffer> input;
  };

  void release_finished(GstCudaContext* context);

  std::array<Slot, capacity> slots_;
  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned oldest_ = 0;
  unsigned held_ = 0;
  bool stopping_ = false;
  cudaError_t failure_ = cudaSuccess;
  std::thread thread_;
};

}  // namespace cudavision
