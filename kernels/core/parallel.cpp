// SPDX-License-Identifier: LGPL-2.1-or-later
// The thread pool behind parallel_for.
#include "kernels/core/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>

#include "kernels/core/cancellation.h"

namespace cudavision {
namespace {

struct Loop {
  /// Runs ranges until none is left.
  void help() {
    const CancellationScope scope(cancellation);
    for (std::int64_t begin = 0; !failed && (begin = next.fetch_add(grain)) < count;) {
      try {
        throw_if_cancelled();
        body(static_cast<int>(begin),
             static_cast<int>(std::min<std::int64_t>(begin + grain, count)));
      } catch (...) {
        if (!failed.exchange(true)) {
          failure = std::current_exception();
        }
      }
    }
  }

  int count;
  int grain;
  const std::function<void(int, int)>& body;
  const Cancellation* cancellation;
  std::atomic<std::int64_t> next = 0;
  /// Workers that hold a pointer to this.
  std::atomic<int> helpers = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure = nullptr;
};

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

class Workers {
 public:
  Workers() {
    try {
      for (const int wanted = usable_cores() - 1; count_ < wanted; ++count_) {
        std::thread([this] { serve(); }).detach();
      }
    } catch (const std::system_error&) {
      return;  // Under a limit on threads, fewer do the same work.
    }
  }

  void run(Loop& loop) {
    std::unique_lock lock(mutex_);
    open_.push_back(&loop);
    // A worker that woke while this is held would fall asleep again.
    lock.unlock();
    // All at once: a worker takes longer to wake than many a range takes to run.
    for (int i = std::min((loop.count - 1) / loop.grain, count_); i > 0; --i) {
      work_waiting_.notify_one();
    }
    loop.help();
    lock.lock();
    open_.remove(&loop);
    lock.unlock();

    // The last ranges of a short loop end sooner than this thread would wake.
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
    while (loop.helpers > 0 && std::chrono::steady_clock::now() < deadline) {
    }
    if (loop.helpers > 0) {
      lock.lock();
      helper_done_.wait(lock, [&] { return loop.helpers == 0; });
    }
  }

 private:
  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      work_waiting_.wait(lock, [this] { return !open_.empty(); });
      Loop& loop = *open_.front();
      if (loop.failed || loop.next >= loop.count) {
        open_.pop_front();
        continue;
      }
      ++loop.helpers;
      lock.unlock();
      loop.help();
      const bool last = --loop.helpers == 0;
      lock.lock();
      if (last) {
        helper_done_.notify_all();
      }
    }
  }

  int count_ = 0;
  std::mutex mutex_;
  std::condition_variable work_waiting_;
  std::condition_variable helper_done_;
  std::list<Loop*> open_;
};

}  // namespace

void parallel_for(int count, int grain, const std::function<void(int, int)>& body) {
  if (count <= grain) {
    throw_if_cancelled();
    body(0, count);
    return;
  }
  // Never destroyed: a pipeline may still be running when the process exits.
  static Workers& workers = *new Workers;
  const CancellationScope* scope = CancellationScope::current();
  Loop loop{count, grain, body, scope != nullptr ? scope->cancellation() : nullptr};
  workers.run(loop);
  if (loop.failure) {
    std::rethrow_exception(loop.failure);
  }
}

}  // namespace cudavision
