// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  frames.expect_tiles("cudaequalize clip-limit=0", dividing_tile, 1);
}

const ElementRegistration registration({
    .factory = "cudaequalize",
    .usual = {"tiles=3", "tiles=2 bins=100"},
    .light = "method=histogram smoothing=0.5",
    .tolerance = 1,
    .large = check_large,
    .fuzz = {.ranges = {{"tiles", {1, 4}}}},
});

}  // namespace
}  // namespace cudavision::test
