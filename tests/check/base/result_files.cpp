// SPDX-License-Identifier: LGPL-2.1-or-later
// The CSV and JSON Lines files of every analyser, shown on cudalabel.
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "tests/check/support/parts.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

const std::string header = "frame,time,id,x,y,width,height,area,cx,cy,border\n";

std::string csv_rows(const std::string& start) {
  return start + ",1,2,1,4,3,12,3.5,2.0,0\n" + start + ",2,10,6,6,2,12,12.5,6.5,1\n";
}

/// A name in a new folder, which goes with it.
class TemporaryFile {
 public:
  explicit TemporaryFile(const char* name)
      : folder_(adopt(g_dir_make_tmp(nullptr, nullptr)).get()), path_(folder_ / name) {}
  ~TemporaryFile() { std::filesystem::remove_all(folder_); }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  [[nodiscard]] const char* path() const { return path_.c_str(); }
  [[nodiscard]] std::string analyser() const {
    return "cudalabel location=\"" + path_.string() + '"';
  }

  void expect(const std::string& expected) const {
    std::ifstream file(path_);
    const std::string text(std::istreambuf_iterator<char>(file), {});
    fail_unless_equals_string(text.c_str(), expected.c_str());
  }

 private:
  std::filesystem::path folder_;
  std::filesystem::path path_;
};

void expect_no_start(const std::string& analyser, const std::string& cause) {
  const Pipeline pipeline("videotestsrc ! " + analyser + " ! fakesink");
  fail_unless_equals_int(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED),
                         GST_STATE_CHANGE_FAILURE);
  pipeline.expect_error(cause);
}

GST_START_TEST(csv_replaces_the_file_and_holds_each_frame_at_once) {
  const TemporaryFile file("pièces 1.CSV");
  std::ofstream(file.path()) << std::string(1000, 'x');
  const Harness harness(file.analyser());
  file.expect(header);
  harness.set_caps(two_parts().caps());
  fail_unless(harness.transform(timed(two_parts(), 0)) != nullptr);
  file.expect(header + csv_rows("0,0.0"));
  fail_unless(harness.transform(timed(no_parts(), GST_SECOND)) != nullptr);
  fail_unless(harness.transform(timed(two_parts(), 1'033'333'333)) != nullptr);
  fail_unless(harness.transform(timed(two_parts(), GST_CLOCK_TIME_NONE)) != nullptr);
  file.expect(header + csv_rows("0,0.0") + csv_rows("2,1.033333333") + csv_rows("3,"));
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
  const Harness harness(file.analyser() + " name=parts roi=0,0,8,8 track=true");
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
  expect_no_start(shared.analyser() + " ! " + shared.analyser(), "another element is writing it");
}
GST_END_TEST

GST_START_TEST(a_start_that_fails_keeps_the_old_results) {
  const TemporaryFile file("parts.csv");
  std::ofstream(file.path()) << "precious";
  expect_no_start(file.analyser() + " roi=1,2", "roi must have the form");
  file.expect("precious");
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

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{std::filesystem::file_size(file.path()) + 10, usual.rlim_max};
  Ref<GstBuffer> input = timed(two_parts(), 0);
  // The test's own macros write to a file too, so none runs under the limit.
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const GstFlowReturn flow = harness.push(std::move(input));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  fail_unless_equals_int(flow, GST_FLOW_ERROR);
  harness.expect_error("File too large");
  file.expect(header + csv_rows("0,0.0"));
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, csv_replaces_the_file_and_holds_each_frame_at_once);
  tcase_add_test(tests, json_lines_has_an_object_for_every_frame);
  tcase_add_test(tests, csv_keeps_its_columns_when_the_settings_change_them);
  tcase_add_test(tests, names_why_a_location_is_of_no_use);
  tcase_add_test(tests, a_start_that_fails_keeps_the_old_results);
  tcase_add_test(tests, names_a_full_disk);
  tcase_add_test(tests, a_write_that_fails_halfway_leaves_whole_rows);
}

const SuiteRegistration registration("result-files", add_tests);

}  // namespace
}  // namespace cudavision::test
