// SPDX-License-Identifier: LGPL-2.1-or-later
// The thread pool behind parallel_for.
#include "kernels/core/parallel.h"

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>

namespace cudavision {
namespace {

struct Loop {
  int count;
  int grain;
  const std::function<void(int, int)>& body;
  int next = 0;
  int running = 0;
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
    // All at once: a worker takes longer to wake than many a range takes to run.
    for (int i = std::min((loop.count - 1) / loop.grain, count_); i > 0; --i) {
      work_waiting_.notify_one();
    }
    while (loop.next < loop.count) {
      run_range(loop, lock);
    }
    range_done_.wait(lock, [&] { return loop.running == 0; });
  }

 private:
  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      work_waiting_.wait(lock, [this] { return !open_.empty(); });
      run_range(*open_.front(), lock);
    }
  }

  void run_range(Loop& loop, std::unique_lock<std::mutex>& lock) {
    const int begin = loop.next;
    const int end = loop.next = std::min(begin + loop.grain, loop.count);
    ++loop.running;
    if (end == loop.count) {
      open_.remove(&loop);
    }
    lock.unlock();

    std::exception_ptr failure;
    try {
      loop.body(begin, end);
    } catch (...) {
      failure = std::current_exception();
    }

    lock.lock();
    if (failure) {
      loop.failure = failure;
    }
    if (--loop.running == 0) {
      range_done_.notify_all();
    }
  }

  int count_ = 0;
  std::mutex mutex_;
  std::condition_variable work_waiting_;
  std::condition_variable range_done_;
  std::list<Loop*> open_;
};

}  // namespace

void parallel_for(int count, int grain, const std::function<void(int, int)>& body) {
  if (count <= grain) {
    body(0, count);
    return;
  }
  // Never destroyed: a pipeline may still be running when the process exits.
  static Workers& workers = *new Workers;
  Loop loop{count, grain, body};
  workers.run(loop);
  if (loop.failure) {
    std::rethrow_exception(loop.failure);
  }
}

}  // namespace cudavision
