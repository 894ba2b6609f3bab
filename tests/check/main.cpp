// SPDX-License-Identifier: LGPL-2.1-or-later
//   cudavision-tests cpu|cuda [except] [SUITE...]
//   cudavision-tests list          Prints each suite's name and traits.
#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include "tests/check/support/harness.h"
#include "tests/check/support/suite.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

// GLib and other plugins leak as they load, and the fast unwinder cannot tell those leaks from
// ours. So the check starts after gst_check_init(). This runs before any library's constructor.
[[gnu::section(".preinit_array"), gnu::used]] void (*const pause_leak_check)() = __lsan_disable;
#endif

namespace cudavision::test {
namespace {

constexpr int exit_skipped = 77;

std::map<std::string, std::vector<const SuiteRegistration*>> suites() {
  std::map<std::string, std::vector<const SuiteRegistration*>> by_name;
  for (const SuiteRegistration* part : SuiteRegistration::all()) {
    by_name[part->name].push_back(part);
  }
  return by_name;
}

void list_suites() {
  for (const auto& [name, parts] : suites()) {
    const SuiteTraits& traits = parts.front()->traits;
    std::printf("%s%s%s\n", name.c_str(), traits.cuda_only ? " cuda-only" : "",
                traits.runs_alone ? " alone" : "");
  }
}

/// Keeps one context for all tests, since making one takes longer than most of them.
bool find_gpu() {
  const auto element = adopt(
      GST_ELEMENT(gst_object_ref_sink(gst_parse_launch("cudabilateral backend=cuda", nullptr))));
  const bool started =
      gst_element_set_state(element.get(), GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE;
  target().context = adopt(gst_element_get_context(element.get(), "gst.cuda.context"));
  gst_element_set_state(element.get(), GST_STATE_NULL);
  return started;
}

int run(const std::string& backend, std::vector<std::string> names) {
  const bool except = std::erase(names, "except") > 0 || names.empty();
  target().backend = backend;
  if (target().is_cuda() && !find_gpu()) {
    std::puts("No usable GPU.");
    return g_strcmp0(g_getenv("CUDAVISION_REQUIRE_GPU"), "1") == 0 ? EXIT_FAILURE : exit_skipped;
  }
  Suite* suite = suite_create(backend.c_str());
  for (const auto& [name, parts] : suites()) {
    const SuiteTraits& traits = parts.front()->traits;
    if ((target().is_cuda() || !traits.cuda_only) && (std::erase(names, name) > 0) != except &&
        !(except && traits.breaks_context)) {
      TCase* tests = tcase_create(parts.front()->name);
      suite_add_tcase(suite, tests);
      for (const SuiteRegistration* part : parts) {
        part->add_tests(tests);
      }
    }
  }
  if (!names.empty()) {
    std::printf("There is no suite %s for this back end.\n", names[0].c_str());
    return EXIT_FAILURE;
  }
  const int failures = gst_check_run_suite(suite, backend.c_str(), __FILE__);
  target().context.reset();
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace cudavision::test

int main(int argc, char** argv) {
  if (argc == 2 && g_str_equal(argv[1], "list")) {
    cudavision::test::list_suites();
    return EXIT_SUCCESS;
  }
  // CUDA does not survive a fork.
  g_setenv("CK_FORK", "no", TRUE);
  gst_check_init(&argc, &argv);
#ifdef __SANITIZE_ADDRESS__
  __lsan_enable();
#endif
  if (argc < 2 || !(g_str_equal(argv[1], "cpu") || g_str_equal(argv[1], "cuda"))) {
    std::puts("Usage: cudavision-tests cpu|cuda [except] [SUITE...]\n       cudavision-tests list");
    return EXIT_FAILURE;
  }
  return cudavision::test::run(argv[1], {argv + 2, argv + argc});
}
