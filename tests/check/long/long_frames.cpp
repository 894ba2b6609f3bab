// SPDX-License-Identifier: LGPL-2.1-or-later
// A frame that takes very long does not hold up a stop or a seek.
#include <thread>

#include "tests/check/support/outputs.h"
#include "tests/check/support/png.h"
#include "tests/check/support/suite.h"
#include "tests/check/support/watchdog.h"

namespace cudavision::test {
namespace {

/// The frame would take many seconds on a GPU, and hours on the CPU.
GST_START_TEST(stops_or_flushes_in_the_middle_of_a_frame) {
  const Watchdog watchdog;
  const PngFile large(random_samples("GRAY8", 3000, 3000));
  const PngFile small(random_samples("GRAY8", 8, 8));
  const Samples frame = random_samples("GRAY8", 6000, 6000);
  const Harness harness("cudatemplatematch name=matcher metric=lsad template=" + large.path());
  GstElement* matcher = harness.element("matcher");
  const auto interrupt = [&](const auto& action) {
    harness.set_caps(frame.caps());
    GstFlowReturn flow = GST_FLOW_OK;
    std::thread streaming(
        [&, buffer = tight_buffer(frame)]() mutable { flow = harness.push(std::move(buffer)); });
    g_usleep(G_USEC_PER_SEC / 2);
    action();
    streaming.join();
    fail_unless_equals_int(flow, GST_FLOW_FLUSHING);
  };
  interrupt([&] { gst_harness_push_event(harness.gst(), gst_event_new_flush_start()); });
  gst_harness_push_event(harness.gst(), gst_event_new_flush_stop(TRUE));

  g_object_set(matcher, "template", small.path().c_str(), nullptr);
  const Samples little = random_samples("GRAY8", 8, 8);
  harness.set_caps(little.caps());
  fail_unless(rows_of(harness.transform(tight_buffer(little))) ==
              (std::vector<Row>{{0, 0, 8, 8, 0}}));

  g_object_set(matcher, "template", large.path().c_str(), nullptr);
  interrupt([&] { gst_element_set_state(matcher, GST_STATE_READY); });
  fail_unless(harness.messages(GST_MESSAGE_ERROR).empty());
}
GST_END_TEST

void add_tests(TCase* tests) { tcase_add_test(tests, stops_or_flushes_in_the_middle_of_a_frame); }

const SuiteRegistration registration("long-frames", add_tests);

}  // namespace
}  // namespace cudavision::test
