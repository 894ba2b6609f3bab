// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include <cmath>

#include "tests/check/support/gstcheck.h"
#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

/// The histogram keeps its proportions.
void check_large(LargeFrames& frames) {
  const LargeFrames::Tables tables = frames.tables_of_tiles("cudahistogram", dividing_tile);
  const std::vector<std::string>& columns = tables.columns;
  const Row& small = tables.small.at(0);
  const Row& large = tables.large.at(0);
  const double times = 1.0 * frames.size.width * frames.size.height / small[0];
  for (std::size_t c = 0; c < columns.size(); ++c) {
    const bool counts =
        columns[c] == "pixels" || columns[c] == "sum" || columns[c].starts_with("bin_");
    fail_unless(counts ? large[c] == small[c] * times : std::abs(large[c] - small[c]) < 1e-6, "%s",
                columns[c].c_str());
  }
}

const ElementRegistration registration({
    .factory = "cudahistogram",
    .stage = Stage::picture_analysis,
    .light = "bins=4 max-items=0",
    .large = check_large,
    // A channel that the format lacks ends the stream.
    .fuzz = {.ranges = {{"bins", {1, 1100}}, {"min", {0, 1}}},
             .values = {{"channel", {"intensity"}},
                        {"region",
                         {"", "-9,-9,999,-9,-9,999;16,9,22,9,19,60", "0,0,0,1,0,2", "1,2"}}}},
});

}  // namespace
}  // namespace cudavision::test
