// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/harness.h"
#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  frames.expect_tiles("cudagaussian", odd_tile, 1);
  // Only a GPU keeps the filtered rows of a wide window.
  if (target().is_cuda()) {
    frames.expect_tiles("cudagaussian sigma=11 sharpen=1", odd_tile, 1);
  }
}

const ElementRegistration registration({
    .factory = "cudagaussian",
    .usual = {"", "sigma=11 sharpen=0.5"},
    .tolerance = 1,
    .large = check_large,
    .fuzz = {.ranges = {{"sigma", {0, 14}}, {"sharpen", {0, 2}}}},
});

}  // namespace
}  // namespace cudavision::test
