// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  frames.expect_patch_followed([](int x, int y) {
    const auto end = [&](int offset) {
      return std::to_string(x + offset) + "," + std::to_string(y + 20);
    };
    return "cudaextensometer subset=21 gauges=" + end(16) + "," + end(24);
  });
}

const ElementRegistration registration({
    .factory = "cudaextensometer",
    .stage = Stage::picture_analysis,
    .usual = {"subset=11 search-radius=2 gauges=\"48,24,48,32;36,24,56,40;8,8,24,24\""},
    .light = "gauges=5,6,10,6 subset=5 search-radius=1 max-items=0",
    .keeps_state = true,
    .table_tolerance = 0.001,
    .large = check_large,
    .fuzz = {.ranges = {{"subset", {5, 21}}, {"search-radius", {0, 6}}},
             .values = {{"gauges", {"", "12,12,30,20", "20.5,14,-4,3;70,50,9,9", "1,1,1,1"}}}},
});

}  // namespace
}  // namespace cudavision::test
