// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  frames.expect_patch_followed([](int x, int y) {
    return "cudanormxcorr subset=21 points=" + std::to_string(x + 20) + "," +
           std::to_string(y + 20);
  });
}

const ElementRegistration registration({
    .factory = "cudanormxcorr",
    .stage = Stage::picture_analysis,
    .usual = {"subset=11 search-radius=2 grid-step=24"},
    .light = "points=8,6 subset=5 refine=peak search-radius=1 max-items=0",
    .keeps_state = true,
    .table_tolerance = 0.001,
    .large = check_large,
    .fuzz = {.ranges = {{"subset", {5, 21}}, {"grid-step", {12, 60}}, {"search-radius", {0, 6}}},
             .values = {{"points", {"", "12,12", "20.5,14;-4,3;70,50", "x"}},
                        {"region", {"", "-9,-9,999,-9,999,999,-9,999;4,15,11,15,8,60", "1,2"}}}},
});

}  // namespace
}  // namespace cudavision::test
