// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <iterator>
#include <random>

namespace cudavision::test {

/// Random choices that a seed repeats with any standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  unsigned seed() { return random_(); }
  /// Both ends count.
  int between(int least, int most) { return least + static_cast<int>(seed() % (most - least + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }
  const auto& pick(const auto& choices) { return choices[seed() % std::size(choices)]; }

 private:
  std::mt19937 random_;
};

}  // namespace cudavision::test
