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
    .usual = {"", "output=colors", "split=true measure=shape+intensity accept=holes=0"},
    .light = "count-line=8,0,8,12 max-items=1",
    .large = check_large,
    .fuzz = {.values = {{"count-line", {"", "30,0,30,200", "0,0,99,70", "1,1,1,1"}},
                        {"accept", {"", "area>9;border=0", "area", "x<20"}},
                        {"region",
                         {"", "-9,-9,999,-9,999,999,-9,999;16,9,22,9,19,60", "0,0,0,1,0,2",
                          "1,2"}}}},
});

}  // namespace
}  // namespace cudavision::test
