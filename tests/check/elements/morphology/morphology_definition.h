// SPDX-License-Identifier: LGPL-2.1-or-later
// Morphology straight from its definition, and the comparison of cudamorphology with it.
#pragma once

#include <string>
#include <vector>

#include "tests/check/support/harness.h"

namespace cudavision::test::morphology {

using Clip = std::vector<Samples>;

inline constexpr const char* operations[] = {"erode",    "dilate", "open",    "close",
                                             "gradient", "tophat", "blackhat"};

struct Settings {
  std::string operation = "dilate";
  std::string shape = "rect";
  int size = 3;
  int size_y = 0;
  int iterations = 1;
  int frames = 1;
  std::string mask{};

  [[nodiscard]] std::string element() const;
};

Clip defined_result(const Clip& input, const Settings& settings);

/// Noise, in most of which the rare extremes are far apart, so that large shapes do not level it.
Clip speckled_clip(const std::string& format, int width, int height, int length, int rarity,
                   unsigned seed = 1);

void expect_equal(const Clip& actual, const Clip& expected, const Settings& settings);

/// Takes every frame that has come out.
Clip pull_all(const Harness& harness);

/// Sends a whole stream through a fresh element.
void expect_as_defined(const Clip& input, const Settings& settings);

}  // namespace cudavision::test::morphology
