// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <mutex>
#include <thread>
#include <vector>

#include "tests/check/support/descriptor.h"
#include "tests/check/support/harness.h"
#include "tests/check/support/random.h"

namespace cudavision::test {

/// A thread that keeps setting and reading the properties of a pipeline's elements, and querying
/// their pads, as an application may in any state.
class PropertyFuzzer {
 public:
  PropertyFuzzer(const Pipeline& pipeline, unsigned seed);

  /// Puts back the first values, and keeps them while `action` runs.
  void with_first_values(const auto& action) {
    const std::lock_guard lock(mutex_);
    restore();
    action();
  }

 private:
  struct Property {
    GstElement* element;
    GParamSpec* spec;
    const FuzzLimits* limits;
    std::string first_value;
  };

  void restore() const;
  void step();

  Random random_;
  std::map<std::string, FuzzLimits> limits_;  ///< By factory.
  std::vector<Property> properties_;
  std::mutex mutex_;
  std::jthread thread_;
};

}  // namespace cudavision::test
