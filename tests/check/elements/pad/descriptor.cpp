// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) { frames.expect_tiles("cudapad x=3 y=-5 factor=1.3"); }

const ElementRegistration registration({
    .factory = "cudapad",
    .usual = {"factor=1.3"},
    .light = "factor=0.9",
    .large = check_large,
    .fuzz = {.ranges = {{"width", {0, 200}},
                        {"height", {0, 150}},
                        {"depth", {0, 16}},
                        {"factor", {0, 3}}}},
});

}  // namespace
}  // namespace cudavision::test
