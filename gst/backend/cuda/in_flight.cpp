// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/backend/cuda/in_flight.h"

namespace cudavision {

InFlight::InFlight(GstCudaContext* context) : thread_(&InFlight::release_finished, this, context) {}

InFlight::~InFlight() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void InFlight::wait_until_at_most(unsigned count) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return held_ <= count; });
  check(failure_, "process a frame on the GPU");
}

void InFlight::hold(Ref<GstBuffer> input, cudaStream_t stream) {
  {
    const std::lock_guard lock(mutex_);
    Slot& slot = slots_[(oldest_ + held_) % capacity];
    record(slot.done, stream);
    slot.input = std::move(input);
    ++held_;
  }
  changed_.notify_all();
}

void InFlight::release_finished(GstCudaContext* context) {
  const ContextScope scope(context);
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return held_ > 0 || stopping_; });
    if (held_ == 0) {
      return;
    }
    Slot& slot = slots_[oldest_];
    lock.unlock();
    const cudaError_t status = cudaEventSynchronize(slot.done.get());
    slot.input.reset();
    lock.lock();
    if (failure_ == cudaSuccess) {
      failure_ = status;
    }
    oldest_ = (oldest_ + 1) % capacity;
    --held_;
    changed_.notify_all();
  }
}

}  // namespace cudavision
