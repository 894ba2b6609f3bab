// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  frames.expect_patch_found("cudalabel");
  frames.expect_patch_painted("cudalabel output=colors");
}

const ElementRegistration registration({
    .factory = "cudalabel",
    .stage = Stage::mask_analysis,
    .usual = {"", "output=colors"},
    .light = "count-line=8,0,8,12 max-items=1",
    .large = check_large,
    .fuzz = {.values = {{"count-line", {"", "30,0,30,200", "0,0,99,70", "1,1,1,1"}}}},
});

}  // namespace
}  // namespace cudavision::test
