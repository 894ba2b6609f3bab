// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include <cmath>

#include "tests/check/support/harness.h"
#include "tests/check/support/large_frames.h"

namespace cudavision::test {
namespace {

/// Large squares of many greys in the first plane, from that place on.
Ref<GstBuffer> squares(const GstVideoInfo& info, int left, int top) {
  const int side = info.width / 67;
  auto buffer = adopt(gst_buffer_new_and_alloc(info.size));
  std::vector<guint8> row(info.stride[0]);
  for (int y = 0; y < info.height; ++y) {
    for (int n = 0; n < info.stride[0] && (y == 0 || (y + top) % side == 0); ++n) {
      const unsigned square =
          (n / info.finfo->pixel_stride[0] + left) / side * 99 + (y + top) / side;
      row[n] = square * square * 2654435761U >> 24;
    }
    gst_buffer_fill(buffer.get(), static_cast<gsize>(y) * row.size(), row.data(), row.size());
  }
  return buffer;
}

void check_large(LargeFrames& frames) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, gst_video_format_from_string(frames.format), frames.size.width,
                            frames.size.height);
  const Harness harness("cudastabilize mode=measure");
  harness.set_caps(adopt(gst_video_info_to_caps(&info)));
  std::ignore = harness.transform(squares(info, 0, 0));
  const Row row = rows_of(harness.transform(squares(info, 150, 70))).at(0);
  fail_unless(std::hypot(row[0] + 150, row[1] + 70) < info.width / 8000.0, "%g,%g", row[0], row[1]);
}

const ElementRegistration registration({
    .factory = "cudastabilize",
    .usual = {"mode=lock"},
    .light = "lookahead=0 max-items=0",
    .keeps_state = true,
    .moves_picture = true,
    .tolerance = 1,
    .large = check_large,
    .fuzz = {.ranges = {{"lookahead", {0, 4}}}},
});

}  // namespace
}  // namespace cudavision::test
