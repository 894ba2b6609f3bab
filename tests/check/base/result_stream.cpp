// SPDX-License-Identifier: LGPL-2.1-or-later
// cudaresults.
#include "tests/check/support/result_file.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr const char* first_part =
    R"({"id":1,"x":2,"y":1,"width":4,"height":3,"area":12,"cx":3.5,"cy":2.0,"border":0})";
constexpr const char* second_part =
    R"({"id":2,"x":10,"y":6,"width":6,"height":2,"area":12,"cx":12.5,"cy":6.5,"border":1})";

std::string text_in(const Ref<GstBuffer>& buffer) {
  std::string text(gst_buffer_get_size(buffer.get()), ' ');
  gst_buffer_extract(buffer.get(), 0, text.data(), text.size());
  return text;
}

std::string line_for(const Harness& harness, const Samples& frame) {
  harness.set_caps(frame.caps());
  return text_in(harness.transform(timed(frame, 0)));
}

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

GST_START_TEST(gives_one_line_with_all_rows_and_the_times_of_the_frame) {
  const Harness harness("cudalabel name=parts max-items=0 ! cudaresults");
  harness.set_caps(two_parts().caps());
  Ref<GstBuffer> input = timed(two_parts(), GST_SECOND / 2);
  gst_buffer_add_reference_timestamp_meta(
      input.get(), adopt(gst_caps_new_empty_simple("timestamp/x-unix")).get(),
      1'798'520'400 * GST_SECOND, GST_CLOCK_TIME_NONE);
  const Ref<GstBuffer> output = harness.transform(std::move(input));
  const std::string expected =
      std::string(
          R"({"frame":0,"time":0.5,"utc":1798520400.0,"results":{"parts":{"factory":"cudalabel","kind":"boxes","items":[)") +
      first_part + ',' + second_part + "]}}}\n";
  const std::string line = text_in(output);
  fail_unless_equals_string(line.c_str(), expected.c_str());
  fail_unless_equals_uint64(GST_BUFFER_PTS(output.get()), GST_SECOND / 2);
  fail_unless_equals_uint64(GST_BUFFER_DURATION(output.get()), 40 * GST_MSECOND);
  fail_unless(gst_caps_is_equal(harness.output_caps().get(),
                                adopt(gst_caps_from_string("text/x-raw,format=utf8")).get()));
}
GST_END_TEST

GST_START_TEST(picks_rows_by_each_operator) {
  const Harness harness("cudalabel ! cudahistogram ! cudaresults name=text");
  for (const auto& [where, first, second] : {std::tuple{"x<10", true, false},
                                             {"x<=10", true, true},
                                             {" x > 2 ", false, true},
                                             {"x>=2;", true, true},
                                             {"cx=3.5", true, false},
                                             {"border!=0", false, true},
                                             {"x>0\nheight=2", false, true},
                                             {"x>2;x<10", false, false},
                                             {"mean<0", true, true},
                                             {"", true, true}}) {
    g_object_set(harness.element("text"), "where", where, nullptr);
    const std::string line = line_for(harness, two_parts());
    fail_unless(has(line, first_part) == first && has(line, second_part) == second, "%s", where);
    fail_unless(has(line, "\"bin_0\"") != has(where, "mean"), "%s", where);
  }
}
GST_END_TEST

GST_START_TEST(a_missing_value_fails_every_condition) {
  const Harness harness("cudanormxcorr points=8,4 ! cudaresults name=text");
  fail_unless(has(line_for(harness, no_parts()), "\"u\":null"));
  g_object_set(harness.element("text"), "where", "u!=1", nullptr);
  fail_unless(has(line_for(harness, no_parts()), "\"items\":[]"));
}
GST_END_TEST

GST_START_TEST(skips_empty_frames_and_still_counts_them) {
  const Harness harness("cudalabel ! cudaresults skip-empty=true");
  harness.set_caps(no_parts().caps());
  fail_unless_equals_int(harness.push(timed(no_parts(), 0)), GST_FLOW_OK);
  fail_unless_equals_int(gst_harness_buffers_received(harness.gst()), 0);
  fail_unless(line_for(harness, two_parts()).starts_with("{\"frame\":1,"));

  const Pipeline quiet(
      "videotestsrc pattern=black ! cudalabel ! cudaresults skip-empty=true ! fakesink");
  gst_element_set_state(quiet.get(), GST_STATE_PAUSED);
  fail_unless_equals_int(gst_element_get_state(quiet.get(), nullptr, nullptr, 60 * GST_SECOND),
                         GST_STATE_CHANGE_SUCCESS);
}
GST_END_TEST

GST_START_TEST(names_what_is_wrong_with_a_condition) {
  expect_no_start("cudaresults where=area", "\"area\" does not compare a column");
  expect_no_start("cudaresults where=\"area=>5\"", "does not compare a column");
  expect_no_start("cudaresults where=\"area>1,5\"", "decimal comma");
  const Harness harness("cudalabel ! cudaresults where=\"size>5\"");
  harness.set_caps(no_parts().caps());
  fail_unless_equals_int(harness.push(timed(no_parts(), 0)), GST_FLOW_ERROR);
  harness.expect_error(
      "\"size\", but the columns are \"id, x, y, width, height, area, cx, cy, border\"");
}
GST_END_TEST

GST_START_TEST(needs_no_picture_and_warns_if_nothing_was_analysed) {
  const Harness harness("cudaresults");
  harness.set_caps(no_parts().caps());
  for (int n = 0; n < 2; ++n) {
    const std::string line = text_in(harness.transform(adopt(gst_buffer_new())));
    fail_unless(has(line, "\"time\":null") && line.ends_with("\"results\":{}}\n"));
  }
  fail_unless_equals_int(harness.messages(GST_MESSAGE_WARNING).size(), 1);
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, gives_one_line_with_all_rows_and_the_times_of_the_frame);
  tcase_add_test(tests, picks_rows_by_each_operator);
  tcase_add_test(tests, a_missing_value_fails_every_condition);
  tcase_add_test(tests, skips_empty_frames_and_still_counts_them);
  tcase_add_test(tests, names_what_is_wrong_with_a_condition);
  tcase_add_test(tests, needs_no_picture_and_warns_if_nothing_was_analysed);
}

const SuiteRegistration registration("result-stream", add_tests);

}  // namespace
}  // namespace cudavision::test
