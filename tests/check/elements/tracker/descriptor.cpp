// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  frames.expect_patch_followed([](int x, int y) {
    return "cudatracker boxes=" + std::to_string(x + 4) + "," + std::to_string(y + 4) + ",32,32";
  });
}

const ElementRegistration registration({
    .factory = "cudatracker",
    .stage = Stage::picture_analysis,
    .usual = {"boxes=2,3,20,14", "boxes=2,3,20,14 method=zncc"},
    .light = "method=zncc boxes=4,2,8,8 search-radius=1 adapt-scale=false max-items=0",
    .keeps_state = true,
    .large = check_large,
    .fuzz = {.ranges = {{"search-radius", {0, 6}}},
             .values = {{"boxes",
                         {"", "2,3,20,14", "10,10,30,30;-8,40,24,24;900,0,16,16", "1,1,0,0"}}}},
});

}  // namespace
}  // namespace cudavision::test
