// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  frames.expect_tiles("cudabilateral radius=1", odd_tile, 1);
}

const ElementRegistration registration({
    .factory = "cudabilateral",
    .light = "radius=1",
    .tolerance = 1,
    .large = check_large,
    .fuzz = {.ranges = {{"radius", {0, 6}}, {"sigma-space", {0, 4}}}},
});

}  // namespace
}  // namespace cudavision::test
