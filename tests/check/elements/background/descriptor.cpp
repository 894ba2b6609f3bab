// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/harness.h"
#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  // On a CPU the whole model would take 16 GB of the host's memory. This much is still past 4 GiB.
  LargeFrames lower(frames.format, {frames.size.width, std::min(frames.size.height, 4400)});
  (target().is_cuda() ? frames : lower).expect_tiles("cudabackground", odd_tile, 0, 2);
}

const ElementRegistration registration({
    .factory = "cudabackground",
    .stage = Stage::mask,
    .usual = {"", "lighting=adapt keep-still=600 region=-9,-9,99999,-9,99999,99999,3,99999"},
    .light = "history=4 keep-still=0.1",
    .keeps_state = true,
    .large = check_large,
    .fuzz = {.ranges = {{"keep-still", {0, 1}}},
             .values = {{"region",
                         {"", "-9,-9,999,-9,999,999,-9,999;16,9,22,9,19,60", "0,0,0,1,0,2",
                          "1,2"}}}},
});

}  // namespace
}  // namespace cudavision::test
