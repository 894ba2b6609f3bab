// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <glib.h>

#include <chrono>
#include <cstdlib>
#include <future>

namespace cudavision::test {

/// Turns a hang into a core dump, unless it is destroyed within minutes.
class Watchdog {
 public:
  Watchdog()
      : thread_(std::async(std::launch::async, [ended = ended_.get_future()] {
          if (ended.wait_for(std::chrono::minutes(2)) == std::future_status::timeout) {
            g_printerr("The test hangs.\n");
            std::abort();
          }
        })) {}
  ~Watchdog() { ended_.set_value(); }
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

 private:
  std::promise<void> ended_;
  std::future<void> thread_;
};

}  // namespace cudavision::test
