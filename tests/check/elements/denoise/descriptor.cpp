// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include "tests/check/support/harness.h"
#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

void check_large(LargeFrames& frames) {
  // Whole cells of chroma at half size, so that the patches fall alike on every tile.
  constexpr Size tile{112, 80};
  if (target().is_cuda()) {
    frames.expect_tiles("cudadenoise noise=10", tile);
    // The search for motion sees more of a large frame, so only this gives the same picture.
    frames.expect_tiles("cudadenoise strength=0", tile, 0, 2);
  } else {
    // A whole frame would take 10 GB of the host's memory.
    LargeFrames(frames.format, {frames.size.width, std::min(frames.size.height, 1024)})
        .expect_tiles("cudadenoise noise=10", tile);
  }
}

const ElementRegistration registration({
    .factory = "cudadenoise",
    .keeps_state = true,
    .large = check_large,
});

}  // namespace
}  // namespace cudavision::test
