// SPDX-License-Identifier: LGPL-2.1-or-later
// The CSV and JSON Lines files of every analyser, shown on cudalabel.
#include <sys/stat.h>

#include "tests/check/support/result_file.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

GST_START_TEST(csv_replaces_the_file_and_holds_each_frame_at_once) {
  const TemporaryFile file("pièces 1.CSV");
  std::ofstream(file.path()) << std::string(1000, 'x');
  const Harness harness(file.analyser());
  harness.set_caps(two_parts().caps());
  file.expect(std::string(1000, 'x'));
  fail_unless(harness.transform(timed(two_parts(), 0)) != nullptr);
  file.expect(csv_header + csv_rows("0,0.0"));
  fail_unless(harness.transform(timed(no_parts(), GST_SECOND)) != nullptr);
  fail_unless(harness.transform(timed(two_parts(), 1'033'333'333)) != nullptr);
  fail_unless(harness.transform(timed(two_parts(), GST_CLOCK_TIME_NONE)) != nullptr);
  file.expect(csv_header + csv_rows("0,0.0") + csv_rows("2,1.033333333") + csv_rows("3,"));
}
GST_END_TEST

GST_START_TEST(json_lines_has_an_object_for_every_frame) {
  const TemporaryFile file("parts.jsonl");
  const Harness harness(file.analyser());
  harness.set_caps(two_parts().caps());
  fail_unless(harness.transform(timed(no_parts(), 0)) != nullptr);
  fail_unless(harness.transform(timed(two_parts(), GST_CLOCK_TIME_NONE)) != nullptr);
  file.expect(
      R"({"frame":0,"time":0.0,"items":[]}
{"frame":1,"time":null,"items":[)"
      R"({"id":1,"x":2,"y":1,"width":4,"height":3,"area":12,"cx":3.5,"cy":2.0,"border":0},)"
      R"({"id":2,"x":10,"y":6,"width":6,"height":2,"area":12,"cx":12.5,"cy":6.5,"border":1}]}
)");
}
GST_END_TEST

GST_START_TEST(csv_keeps_its_columns_when_the_settings_change_them) {
  const TemporaryFile file("parts.csv");
  const Harness harness(file.analyser() + " roi=0,0,8,8 track=true");
  harness.set_caps(two_parts().caps());
  g_object_set(harness.element("parts"), "track", FALSE, nullptr);
  fail_unless(harness.transform(timed(two_parts(), 0)) != nullptr);
  fail_unless(harness.messages(GST_MESSAGE_WARNING).empty());
  g_object_set(harness.element("parts"), "count-line", "9,0,9,8", nullptr);
  fail_unless(harness.transform(timed(two_parts(), 0)) != nullptr);
  fail_unless_equals_int(harness.messages(GST_MESSAGE_WARNING).size(), 1);
  file.expect(
      "frame,time,id,x,y,width,height,area,cx,cy,border,track_id\n"
      "0,0.0,1,2,1,4,3,12,3.5,2.0,0,\n1,0.0,1,2,1,4,3,12,3.5,2.0,0,1\n");
}
GST_END_TEST

GST_START_TEST(names_why_a_location_is_of_no_use) {
  expect_no_start(TemporaryFile("parts.txt").analyser(), "does not end in .csv or .jsonl");
  expect_no_start(TemporaryFile("missing/parts.csv").analyser(),
                  "missing/parts.csv\": No such file or directory");
  const TemporaryFile folder("parts.csv");
  std::filesystem::create_directory(folder.path());
  expect_no_start(folder.analyser(), "Is a directory");
  const TemporaryFile pipe("parts.csv");
  fail_unless_equals_int(mkfifo(pipe.path(), 0600), 0);
  expect_no_start(pipe.analyser(), "it is a pipe");
  const TemporaryFile shared("parts.csv");
  expect_no_start(shared.analyser("first") + " ! " + shared.analyser(),
                  "another element is writing it");
}
GST_END_TEST

GST_START_TEST(a_start_that_fails_keeps_the_old_results) {
  const TemporaryFile file("parts.csv");
  std::ofstream(file.path()) << "precious";
  expect_no_start(file.analyser() + " roi=1,2", "roi must have the form");
  file.expect("precious");
  {
    const Pipeline mistyped("filesrc location=absent.mp4 ! " + file.analyser() + " ! fakesink");
    fail_unless_equals_int(gst_element_set_state(mistyped.get(), GST_STATE_PLAYING),
                           GST_STATE_CHANGE_FAILURE);
  }
  file.expect("precious");
}
GST_END_TEST

GST_START_TEST(a_stream_with_no_frame_leaves_a_header) {
  const TemporaryFile file("parts.csv");
  std::ofstream(file.path()) << "old";
  Pipeline("videotestsrc num-buffers=0 ! " + file.analyser() + " ! fakesink").play_to_end();
  file.expect(csv_header);
}
GST_END_TEST

Ref<GstBuffer> stamped(const Samples& frame, const char* clock, GstClockTime time) {
  Ref<GstBuffer> buffer = timed(frame, 0);
  gst_buffer_add_reference_timestamp_meta(buffer.get(), adopt(gst_caps_from_string(clock)).get(),
                                          time, GST_CLOCK_TIME_NONE);
  return buffer;
}

GST_START_TEST(utc_comes_from_a_reference_timestamp_or_the_system_clock) {
  const TemporaryFile csv("parts.csv");
  const TemporaryFile json("parts.jsonl");
  const Harness harness(json.analyser("first") + " utc=true min-area=99 ! " + csv.analyser() +
                        " roi=0,0,8,8 utc=true");
  harness.set_caps(two_parts().caps());
  constexpr GstClockTime then = 1'800'000'000 * GST_SECOND;
  for (const auto& [clock, time] :
       {std::pair{"timestamp/x-unix", then},
        {"timestamp/x-ntp,host=camera", then + 2'208'988'800'250 * GST_MSECOND},
        {"timestamp/x-ptp,domain=0", then + 38 * GST_SECOND}}) {
    fail_unless(harness.transform(stamped(two_parts(), clock, time)) != nullptr);
  }
  const std::string row = ",0.0,1,2,1,4,3,12,3.5,2.0,0,";
  csv.expect("frame,time,id,x,y,width,height,area,cx,cy,border,utc\n0" + row + "1800000000.0\n1" +
             row + "1800000000.25\n2" + row + "1800000001.0\n");
  fail_unless(
      json.text().starts_with("{\"frame\":0,\"time\":0.0,\"utc\":1800000000.0,\"items\":[]}\n"));

  const gint64 before = g_get_real_time();
  fail_unless(harness.transform(stamped(two_parts(), "timestamp/x-since-power-on", 5)) != nullptr);
  const std::string text = csv.text();
  const double utc = g_ascii_strtod(&text[text.rfind(',') + 1], nullptr);
  fail_unless(utc * 1e6 >= before - 1 && utc * 1e6 <= g_get_real_time() + 1);
}
GST_END_TEST

GST_START_TEST(names_a_full_disk) {
  const TemporaryFile file("parts.jsonl");
  std::filesystem::create_symlink("/dev/full", file.path());
  const Harness harness(file.analyser());
  harness.set_caps(two_parts().caps());
  fail_unless_equals_int(harness.push(timed(two_parts(), 0)), GST_FLOW_ERROR);
  harness.expect_error("parts.jsonl\": No space left on device");
}
GST_END_TEST

GST_START_TEST(a_write_that_fails_halfway_leaves_whole_rows) {
  const TemporaryFile file("parts.csv");
  const Harness harness(file.analyser());
  harness.set_caps(two_parts().caps());
  fail_unless(harness.transform(timed(two_parts(), 0)) != nullptr);

  fail_unless_equals_int(push_with_room_for(file.text().size() + 10, harness), GST_FLOW_ERROR);
  harness.expect_error("File too large");
  file.expect(csv_header + csv_rows("0,0.0"));
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, csv_replaces_the_file_and_holds_each_frame_at_once);
  tcase_add_test(tests, json_lines_has_an_object_for_every_frame);
  tcase_add_test(tests, csv_keeps_its_columns_when_the_settings_change_them);
  tcase_add_test(tests, names_why_a_location_is_of_no_use);
  tcase_add_test(tests, a_start_that_fails_keeps_the_old_results);
  tcase_add_test(tests, a_stream_with_no_frame_leaves_a_header);
  tcase_add_test(tests, utc_comes_from_a_reference_timestamp_or_the_system_clock);
  tcase_add_test(tests, names_a_full_disk);
  tcase_add_test(tests, a_write_that_fails_halfway_leaves_whole_rows);
}

const SuiteRegistration registration("result-files", add_tests);

}  // namespace
}  // namespace cudavision::test
