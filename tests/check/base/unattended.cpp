// SPDX-License-Identifier: LGPL-2.1-or-later
// Result files through restarts, rotation and a writer's death.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "tests/check/support/result_file.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

void send_parts(const Harness& harness) {
  harness.set_caps(two_parts().caps());
  fail_unless(harness.transform(timed(two_parts(), 0)) != nullptr);
}

const std::string json_line =
    R"({"frame":0,"time":0.0,"items":[)"
    R"({"id":1,"x":2,"y":1,"width":4,"height":3,"area":12,"cx":3.5,"cy":2.0,"border":0},)"
    R"({"id":2,"x":10,"y":6,"width":6,"height":2,"area":12,"cx":12.5,"cy":6.5,"border":1}]})";

GST_START_TEST(keeps_every_row_through_a_hundred_restarts) {
  const TemporaryFile file("parts.csv");
  const Pipeline pipeline(
      "videotestsrc num-buffers=3 pattern=white ! "
      "video/x-raw,format=GRAY8,width=8,height=4,framerate=2/1 ! " +
      file.analyser() + " append=true ! fakesink");
  std::string expected = csv_header;
  for (int run = 0; run <= 100; ++run) {
    pipeline.play_to_end();
    gst_element_set_state(pipeline.get(), run % 2 == 0 ? GST_STATE_READY : GST_STATE_NULL);
    for (const char* start : {"0,0.0", "1,0.5", "2,1.0"}) {
      expected.append(start).append(",1,0,0,8,4,32,3.5,1.5,1\n");
    }
  }
  fail_unless(file.text() == expected);
}
GST_END_TEST

GST_START_TEST(appends_after_the_last_whole_row_wherever_the_file_ends) {
  for (const auto& [name, start, rows] : {std::tuple{"parts.csv", csv_header, csv_rows("0,0.0")},
                                          {"parts.jsonl", "", json_line + '\n'}}) {
    const TemporaryFile file(name);
    const std::string whole = (start + rows).append(rows);
    for (std::size_t size = 0; size <= whole.size();
         size += size < start.size() + rows.size() ? 7 : 1) {
      std::ofstream(file.path()) << whole.substr(0, size);
      const Harness harness(file.analyser() + " append=true");
      send_parts(harness);
      // Only JSON shows that a line without its break is whole.
      const std::size_t end = start.empty() && size > 0 && whole[size] == '\n' ? size + 1 : size;
      const std::size_t kept = whole.substr(0, end).rfind('\n') + 1;
      file.expect((kept > 0 ? whole.substr(0, kept) : start) + rows);
      fail_unless_equals_int(harness.messages(GST_MESSAGE_WARNING).size(), kept < size);
    }
  }
}
GST_END_TEST

GST_START_TEST(continues_a_file_that_a_spreadsheet_has_saved) {
  const TemporaryFile file("parts.csv");
  const std::string old =
      "\xEF\xBB\xBF\"frame\",\"time\",id,x,y,width,height,area,cx,cy,border\r\n";
  std::ofstream(file.path()) << old;
  send_parts(Harness(file.analyser() + " append=true roi=0,0,8,8"));
  file.expect(old + "0,0.0,1,2,1,4,3,12,3.5,2.0,0\r\n");
}
GST_END_TEST

GST_START_TEST(refuses_to_append_other_columns) {
  for (const auto& [name, old] :
       {std::pair{"parts.csv", csv_header + csv_rows("0,0.0") + "1,0."},
        {"parts.jsonl", json_line + "\n{\"frame\":1,\"time\":0.0,\"items\":[]}\n{"}}) {
    const TemporaryFile file(name);
    std::ofstream(file.path()) << old;
    expect_no_start(file.analyser() + " append=true track=true",
                    "cy,border\", and the results have");
    expect_no_start(file.analyser() + " append=true utc=true", "border,utc\"");
    file.expect(old);
    std::ofstream(file.path()) << "Notes with no line break";
    expect_no_start(file.analyser() + " append=true", "nothing can be appended");
    file.expect("Notes with no line break");
  }
}
GST_END_TEST

GST_START_TEST(changes_location_between_two_frames) {
  const TemporaryFile first("parts.csv");
  const TemporaryFile second("parts.jsonl");
  std::ofstream(second.path()) << "old";
  const Harness harness(first.analyser());
  for (const char* path :
       {first.path(), second.path(), first.path(), first.path(), "/absent/parts.csv", ""}) {
    g_object_set(harness.element("parts"), "location", path, nullptr);
    send_parts(harness);
  }
  first.expect(csv_header + csv_rows("0,0.0") + csv_rows("2,0.0") + csv_rows("3,0.0") +
               csv_rows("4,0.0"));
  second.expect("{\"frame\":1" + json_line.substr(json_line.find(',')) + '\n');
  const std::vector<std::string> warnings = harness.messages(GST_MESSAGE_WARNING);
  fail_unless(warnings.size() == 1 && warnings[0].find("They go on to") != std::string::npos);
}
GST_END_TEST

GST_START_TEST(starts_a_new_file_when_another_program_rotates_it) {
  const TemporaryFile file("parts.csv");
  const TemporaryFile archive("parts.1.csv");
  const Harness harness(file.analyser());
  send_parts(harness);
  std::filesystem::resize_file(file.path(), 0);
  send_parts(harness);
  std::filesystem::rename(file.path(), archive.path());
  send_parts(harness);
  archive.expect(csv_header + csv_rows("1,0.0"));
  file.expect(csv_header + csv_rows("2,0.0"));
  std::filesystem::remove(file.path());
  send_parts(harness);
  file.expect(csv_header + csv_rows("3,0.0"));
}
GST_END_TEST

GST_START_TEST(a_full_disk_after_a_rotation_leaves_a_header) {
  const TemporaryFile file("parts.csv");
  const Harness harness(file.analyser());
  for (int n = 0; n < 5; ++n) {
    send_parts(harness);
  }
  std::filesystem::resize_file(file.path(), 0);
  fail_unless_equals_int(push_with_room_for(csv_header.size() + 10, harness), GST_FLOW_ERROR);
  file.expect(csv_header);
}
GST_END_TEST

GST_START_TEST(a_forked_child_does_not_keep_the_lock) {
  const TemporaryFile file("parts.csv");
  pid_t child = 0;
  {
    const Harness harness(file.analyser());
    send_parts(harness);
    child = fork();
    if (child == 0) {
      pause();
      _exit(0);
    }
  }
  fail_unless(child > 0);
  const Pipeline again("videotestsrc ! " + file.analyser() + " append=true ! fakesink");
  const GstStateChangeReturn started = gst_element_set_state(again.get(), GST_STATE_PAUSED);
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  fail_if(started == GST_STATE_CHANGE_FAILURE);
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, keeps_every_row_through_a_hundred_restarts);
  tcase_add_test(tests, appends_after_the_last_whole_row_wherever_the_file_ends);
  tcase_add_test(tests, continues_a_file_that_a_spreadsheet_has_saved);
  tcase_add_test(tests, refuses_to_append_other_columns);
  tcase_add_test(tests, changes_location_between_two_frames);
  tcase_add_test(tests, starts_a_new_file_when_another_program_rotates_it);
  tcase_add_test(tests, a_full_disk_after_a_rotation_leaves_a_header);
  tcase_add_test(tests, a_forked_child_does_not_keep_the_lock);
}

const SuiteRegistration registration("unattended", add_tests);

}  // namespace
}  // namespace cudavision::test
