// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) { frames.expect_tiles("cudacount"); }

const ElementRegistration registration({
    .factory = "cudacount",
    .stage = Stage::box_analysis,
    .usual = {"lines=30,0,30,200 zones=0,0,40,0,0,40"},
    .light = "lines=8,0,8,12 zones=0,0,9,0,0,9 min-age=1 max-items=1",
    .reads_picture = false,
    .large = check_large,
    .fuzz = {.values = {{"lines", {"", "30,0,30,200", "0,0,99,70;0,9,99,9", "1,1,1,1"}},
                        {"zones", {"", "0,0,99,0,0,70", "0,0,9,0,9,9;5,5,50,5,5,50", "1,2,3,4"}},
                        {"source", {"", "cudalabel", "face"}}}},
});

}  // namespace
}  // namespace cudavision::test
