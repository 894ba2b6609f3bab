// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/harness.h"
#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

/// Lines and letters grow with the frame, so a small frame does not say how they look.
void check_large(LargeFrames& frames) {
  const Tiling tiling(frames.format, frames.size, odd_tile);
  const int left = frames.size.width - 800;
  const int top = frames.size.height - 800;
  const Harness harness("cudadraw ! cudapad width=800 height=800 x=" + std::to_string(-left) +
                        " y=" + std::to_string(-top));
  harness.set_caps(tiling.caps());
  Ref<GstBuffer> input = tiling.allocate(nullptr);
  tiling.write(flat_samples(frames.format, tiling.small().width, tiling.small().height, 3),
               input.get());
  gst_buffer_add_video_region_of_interest_meta(input.get(), "a", left + 100, top + 100, 690, 690);
  const Samples corner = harness.read(harness.transform(std::move(input)));
  const auto is_drawn = [&](int x, int y) { return corner.components[0].at(x, y) != 3; };
  fail_unless(is_drawn(100, 600) && is_drawn(789, 600) && is_drawn(600, 100) && is_drawn(600, 789));
  fail_if(is_drawn(600, 600) || is_drawn(0, 799));
}

const ElementRegistration registration({
    .factory = "cudadraw",
    .stage = Stage::overlay,
    .large = check_large,
    .fuzz = {.values = {{"field-range", {"", "-1,1", "2,1"}}}},
});

}  // namespace
}  // namespace cudavision::test
