// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  frames.expect_tiles("cudamorphology operation=open shape=disc size=5");
}

const ElementRegistration registration({
    .factory = "cudamorphology",
    .stage = Stage::mask,
    .usual = {"operation=close shape=disc size=7"},
    .light = "frames=3",
    .large = check_large,
    .fuzz = {.ranges = {{"iterations", {0, 3}},
                        {"size", {1, 40}},
                        {"size-y", {0, 40}},
                        {"frames", {1, 5}}},
             .values = {{"mask", {"", "010,111,010", "1001", "10,01/01,10/11,00", "12"}}}},
});

}  // namespace
}  // namespace cudavision::test
