// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  frames.expect_tiles("cudameanshift radius=1 iterations=1");
}

const ElementRegistration registration({
    .factory = "cudameanshift",
    .usual = {"radius=3"},
    .light = "radius=1 iterations=1",
    .large = check_large,
    .fuzz = {.ranges = {{"radius", {0, 6}}, {"iterations", {0, 3}}}},
});

}  // namespace
}  // namespace cudavision::test
