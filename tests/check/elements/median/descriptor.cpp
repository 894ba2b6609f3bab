// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/harness.h"
#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  frames.expect_tiles("cudamedian");
  // The other method, which would take the CPU many seconds.
  if (target().is_cuda()) {
    frames.expect_tiles("cudamedian size=7");
  }
}

const ElementRegistration registration({
    .factory = "cudamedian",
    .usual = {"", "size=9 threshold=10"},
    .large = check_large,
    .fuzz = {.ranges = {{"size", {1, 11}}, {"threshold", {0, 40}}}},
});

}  // namespace
}  // namespace cudavision::test
