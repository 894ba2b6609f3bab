// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  frames.expect_tiles("cudathreshold method=adaptive");
  frames.expect_tiles("cudathreshold method=otsu", dividing_tile);
}

const ElementRegistration registration({
    .factory = "cudathreshold",
    .stage = Stage::mask,
    .usual = {"method=adaptive", "method=otsu"},
    .light = "method=otsu",
    .large = check_large,
});

}  // namespace
}  // namespace cudavision::test
