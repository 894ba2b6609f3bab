// SPDX-License-Identifier: LGPL-2.1-or-later
// The plugin keeps the interface that interface.txt records. That file explains its format.
#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include "tests/check/interface_record.h"
#include "tests/check/support/descriptor.h"
#include "tests/check/support/interface_facts.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr std::string_view results_mark = "results of ";

/// The facts of each subject: an element, or the results of a chain.
using Record = std::map<std::string, Facts>;

Record read_record() {
  Record record;
  std::vector<std::string> subjects;
  std::istringstream text(interface_record);
  for (std::string line; std::getline(text, line);) {
    if (line.empty()) {
      subjects.clear();
    } else if (line.starts_with("  ")) {
      const std::size_t colon = line.find(": ");
      fail_if(subjects.empty() || colon == std::string::npos, "malformed line: %s", line.c_str());
      for (const std::string& subject : subjects) {
        record[subject][line.substr(2, colon - 2)] = line.substr(colon + 2);
      }
    } else if (!line.starts_with('#')) {
      record.try_emplace(subjects.emplace_back(line));
    }
  }
  return record;
}

Facts facts_of(const std::string& subject) {
  return subject.starts_with(results_mark) ? facts_of_results(subject.substr(results_mark.size()))
                                           : facts_of_element(subject);
}

/// What of a recorded value is gone or changed. Empty if `now` only adds to it.
std::string loss(const std::string& name, const std::string& recorded, const std::string& now) {
  if (name.starts_with("choices ") || name.starts_with("formats ")) {
    std::string lost;
    std::istringstream words(recorded);
    for (std::string word; words >> word;) {
      if ((" " + now + " ").find(" " + word + " ") == std::string::npos) {
        lost += " " + word;
      }
    }
    return lost.empty() ? lost : "lacks" + lost;
  }
  const bool may_grow = name == "columns" || name.starts_with("csv-") || name == "jsonl-start";
  const bool is_freer =
      recorded.ends_with(" ready") && now == recorded.substr(0, recorded.rfind(' ')) + " playing";
  const bool kept =
      now == recorded || is_freer ||
      (may_grow && (now.starts_with(recorded + " ") || now.starts_with(recorded + ",")));
  return kept ? "" : "is '" + now + "', not '" + recorded + "'";
}

bool applies_to_this_build([[maybe_unused]] const std::string& name) {
#ifdef CUDAVISION_HAVE_CUDA
  return true;
#else
  return !name.ends_with("memory:CUDAMemory");
#endif
}

GST_START_TEST(keeps_all_that_is_recorded) {
  const Record record = read_record();
  fail_if(record.empty());
  int losses = 0;
  for (const auto& [subject, recorded] : record) {
    fail_if(recorded.empty(), "nothing is recorded of %s", subject.c_str());
    Facts now = facts_of(subject);
    for (const auto& [name, value] : recorded) {
      const std::string text = loss(name, value, now[name]);
      if (!text.empty() && applies_to_this_build(name)) {
        g_print("%s: %s %s\n", subject.c_str(), name.c_str(), text.c_str());
        ++losses;
      }
    }
  }
  fail_unless(losses == 0, "%d parts of the interface are gone or changed", losses);
}
GST_END_TEST

GST_START_TEST(tells_additions_from_changes) {
  fail_unless(loss("choices on", "a=0 b=1", "c=2 a=0 b=1").empty());
  fail_unless(loss("columns", "x:gint", "x:gint y:gint").empty());
  fail_unless(loss("csv-header", "frame,x", "frame,x,y").empty());
  fail_unless(loss("property x", "gint read ready", "gint read playing").empty());
  fail_if(loss("property x", "gint read playing", "gint read ready").empty());
  fail_if(loss("choices on", "a=0 b=1", "a=0 b=10").empty());
  fail_if(loss("columns", "x:gint y:gint", "x:gint w:gint y:gint").empty());
  fail_if(loss("csv-row", "0,0", "0,0.0").empty());
  fail_if(loss("property x", "gint read", "gint read ready").empty());
  fail_if(loss("signal reset", "action", "").empty());
}
GST_END_TEST

/// Of every element, and of the results that the present record names. Subjects that share facts
/// share a paragraph.
GST_START_TEST(writes_a_new_record) {
  std::set<std::string> subjects;
  for (const auto& entry : read_record()) {
    subjects.insert(entry.first);
  }
  std::ranges::copy(factories_of_the_plugin(), std::inserter(subjects, subjects.end()));
  std::map<std::string, std::string> subjects_by_line;
  for (const std::string& subject : subjects) {
    for (const auto& [name, value] : facts_of(subject)) {
      subjects_by_line[std::string("  ").append(name).append(": ").append(value)] += subject + "\n";
    }
  }
  std::map<std::string, std::string> paragraphs;
  for (const auto& [line, heading] : subjects_by_line) {
    paragraphs[heading] += line + "\n";
  }
  std::ofstream file(g_getenv("CUDAVISION_NEW_INTERFACE"));
  const std::string_view old = interface_record;
  file << old.substr(0, old.find("\n\n") + 1);
  for (const auto& [heading, lines] : paragraphs) {
    file << "\n" << heading << lines;
  }
  fail_unless(file.flush().good());
}
GST_END_TEST

void add_tests(TCase* tests) {
  if (g_getenv("CUDAVISION_NEW_INTERFACE") != nullptr) {
    tcase_add_test(tests, writes_a_new_record);
    return;
  }
  tcase_add_test(tests, keeps_all_that_is_recorded);
  tcase_add_test(tests, tells_additions_from_changes);
}

const SuiteRegistration registration("interface", add_tests);

}  // namespace
}  // namespace cudavision::test
