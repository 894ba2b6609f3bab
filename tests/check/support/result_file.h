// SPDX-License-Identifier: LGPL-2.1-or-later
// The file that cudalabel writes of two_parts().
#pragma once

#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "tests/check/support/parts.h"

namespace cudavision::test {

inline const std::string csv_header = "frame,time,id,x,y,width,height,area,cx,cy,border\n";

inline std::string csv_rows(const std::string& start) {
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
  [[nodiscard]] std::string analyser(const std::string& name = "parts") const {
    return "cudalabel name=" + name + " location=\"" + path_.string() + '"';
  }

  [[nodiscard]] std::string text() const {
    std::ifstream file(path_);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  void expect(const std::string& expected) const {
    const std::string found = text();
    fail_unless_equals_string(found.c_str(), expected.c_str());
  }

 private:
  std::filesystem::path folder_;
  std::filesystem::path path_;
};

inline void expect_no_start(const std::string& analyser, const std::string& cause) {
  const Pipeline pipeline("videotestsrc ! " + analyser + " ! fakesink");
  fail_unless_equals_int(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED),
                         GST_STATE_CHANGE_FAILURE);
  pipeline.expect_error(cause);
}

/// Sends two_parts() while no file can grow beyond that size.
inline GstFlowReturn push_with_room_for(std::size_t bytes, const Harness& harness) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{bytes, usual.rlim_max};
  Ref<GstBuffer> input = timed(two_parts(), 0);
  // The test's own macros write to a file too, so none runs under the limit.
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const GstFlowReturn flow = harness.push(std::move(input));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  return flow;
}

}  // namespace cudavision::test
