// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <iterator>
#include <random>

namespace cudavision::test {

/// Random choices that a seed repeats with any standard library.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  unsigned seed() { return engine_(); }
  /// Both ends count.
  int between(int min, int max) { return min + static_cast<int>(seed() % (max - min + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }
  const auto& pick(const auto& choices) { return choices[seed() % std::size(choices)]; }

 private:
  std::mt19937 engine_;
};

}  // namespace cudavision::test
