// SPDX-License-Identifier: LGPL-2.1-or-later
// Lets a pipeline stop in the middle of a frame that takes long. Algorithms check between the
// ranges of parallel_for() and between the bands of bands.cuh.
#pragma once

#include <atomic>
#include <chrono>

namespace cudavision {

/// Thrown out of an algorithm. Its output is undefined, and its state must be reset.
struct Cancelled {};

/// Any thread may call.
class Cancellation {
 public:
  /// Work that ends within a short grace is not cancelled, so an ordinary frame keeps its results.
  void request() { deadline_ = Clock::now() + std::chrono::milliseconds(250); }
  void withdraw() { deadline_ = never; }

  [[nodiscard]] bool is_due() const {
    const Clock::time_point deadline = deadline_;
    return deadline != never && Clock::now() > deadline;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::time_point never = Clock::time_point::max();

  std::atomic<Clock::time_point> deadline_ = never;
};

/// Puts this thread's work under a cancellation, which may be null, for as long as it lives.
class CancellationScope {
 public:
  explicit CancellationScope(const Cancellation* cancellation);
  ~CancellationScope();
  CancellationScope(const CancellationScope&) = delete;
  CancellationScope& operator=(const CancellationScope&) = delete;

  /// This thread's innermost, or null.
  static CancellationScope* current();

  [[nodiscard]] const Cancellation* cancellation() const { return cancellation_; }

  double queued_work = 0;  ///< On the GPU, since the last check.

 private:
  const Cancellation* cancellation_;
  CancellationScope* outer_;
};

void throw_if_cancelled();

}  // namespace cudavision
