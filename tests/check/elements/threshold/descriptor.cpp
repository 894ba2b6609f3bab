// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  frames.expect_tiles("cudathreshold method=adaptive");
  frames.expect_tiles("cudathreshold method=otsu", dividing_tile);
  frames.expect_tiles("cudathreshold method=color hue=300,100 value=0.4,1");
}

const ElementRegistration registration({
    .factory = "cudathreshold",
    .stage = Stage::mask,
    .usual = {"method=adaptive", "method=otsu",
              "method=color hue=300,100 value=0.4,1 region=-9,-9,999,-9,-9,999;16,9,22,9,19,60"},
    .light = "method=otsu",
    .large = check_large,
    .fuzz = {.values = {{"hue", {"", "340,12", "60,180", "0,400"}},
                        {"saturation", {"", "0,0.5", "0.4,1", "1,0"}},
                        {"value", {"", "0.2,0.8", "0,255"}},
                        {"region",
                         {"", "-9,-9,999,-9,-9,999;16,9,22,9,19,60", "0,0,0,1,0,2", "1,2"}}}},
});

}  // namespace
}  // namespace cudavision::test
