// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) { frames.expect_patch_found("cudasusan"); }

const ElementRegistration registration({
    .factory = "cudasusan",
    .stage = Stage::picture_analysis,
    .light = "max-corners=2 max-items=0",
    .large = check_large,
    .fuzz = {.ranges = {{"radius", {0, 6}}}},
});

}  // namespace
}  // namespace cudavision::test
