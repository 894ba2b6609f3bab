// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  frames.expect_tiles("cudawarp matrix=1,0,3.25,0,1,-5.5,0,0,1");
}

const ElementRegistration registration({
    .factory = "cudawarp",
    .usual = {"rotate=3"},
    .light = "rotate=0.5",
    .moves_picture = true,
    .tolerance = 1,
    .large = check_large,
    .fuzz = {.ranges = {{"width", {0, 200}}, {"height", {0, 150}}},
             .values = {{"camera", {"", "60,60,30,20", "0,1,2,3"}},
                        {"distortion", {"", "-0.3,0.1,0,0", "90,-900,5,5,1e6", "1"}},
                        {"quad", {"", "3,4,60,1,70,50,-5,40", "0,0,9,9,9,0,0,9"}},
                        {"matrix", {"", "1,0,0,0,1,0,0,-0.05,1", "1,2,3,2,4,6,0,0,1"}}}},
});

}  // namespace
}  // namespace cudavision::test
