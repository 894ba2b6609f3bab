// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/large_frames.h"
#include "tests/check/support/png.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  const PngFile pattern(random_samples("GRAY8", 4, 3));
  frames.expect_patch_found("cudatemplatematch min-score=0.1 template=\"" + pattern.path() + "\"");
}

const ElementRegistration registration({
    .factory = "cudatemplatematch",
    .stage = Stage::picture_analysis,
    .usual = {"metric=ssd max-matches=3 template=DOT_PNG",
              "metric=sad color=true max-overlap=0.5 max-matches=2 template=DOT_PNG"},
    .light = "metric=ssd template=DOT_PNG max-items=0",
    .large = check_large,
    // The only template that fits every frame is flat, which zncc refuses. So a search for
    // poses is refused too, and template_match_poses.cpp changes its settings.
    .fuzz = {.ranges = {{"max-matches", {1, 20}}},
             .values = {{"metric", {"sad", "zsad", "lsad", "ssd", "zssd", "lssd", "ncc", "shd"}},
                        {"scale-range", {"1,1", "", "0.5,2", "2,1", "1"}}}},
});

}  // namespace
}  // namespace cudavision::test
