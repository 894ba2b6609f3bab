// SPDX-License-Identifier: LGPL-2.1-or-later
// Every element on the largest frames, with the check that its descriptor names.
#include "tests/check/support/large_frames.h"

#include <array>

#include "tests/check/support/descriptor.h"
#include "tests/check/support/harness.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

struct Shape {
  const char* format;
  Size size;
};
constexpr std::array shapes = {Shape{"NV12", {7680, 4320}}, Shape{"GRAY8", {16384, 16384}},
                               Shape{"ARGB64", {16384, 16384}}};

GST_START_TEST(every_element_is_right_on_large_frames) {
  LargeFrames frames(shapes.at(__i__).format, shapes.at(__i__).size);
  for (const ElementDescriptor& element : descriptors()) {
    // Ahead of the check, for one that crashes.
    g_print("%s on %dx%d %s\n", element.factory.c_str(), frames.size.width, frames.size.height,
            frames.format);
    element.large(frames);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  // The last shape takes a CPU minutes.
  const bool all = target().is_cuda() || g_strcmp0(g_getenv("CUDAVISION_ALL_SHAPES"), "1") == 0;
  const int count = static_cast<int>(shapes.size()) - (all ? 0 : 1);
  tcase_add_loop_test(tests, every_element_is_right_on_large_frames, 0, count);
}

const SuiteRegistration registration("large-frames", add_tests);

}  // namespace
}  // namespace cudavision::test
