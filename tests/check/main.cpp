// SPDX-License-Identifier: LGPL-2.1-or-later
// cudavision-tests cpu|cuda [except] [SUITE...]
#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "tests/check/suites.h"
#include "tests/check/support/harness.h"

namespace cudavision::test {
namespace {

constexpr int exit_skipped = 77;

struct NamedSuite {
  const char* name;
  void (*add)(TCase*);
  bool cuda_only;
  bool only_by_name = false;  ///< No other suite can run after it.
};

constexpr NamedSuite suites[] = {
    {"common", add_common_tests, false},
    {"negotiation", add_negotiation_tests, false},
    {"results", add_results_tests, false},
    {"result-files", add_result_file_tests, false},
    {"background", add_background_tests, false},
    {"bilateral", add_bilateral_tests, false},
    {"draw", add_draw_tests, false},
    {"equalize", add_equalize_tests, false},
    {"histogram", add_histogram_tests, false},
    {"label", add_label_tests, false},
    {"meanshift", add_meanshift_tests, false},
    {"morphology", add_morphology_tests, false},
    {"dic", add_dic_tests, false},
    {"pad", add_pad_tests, false},
    {"susan", add_susan_tests, false},
    {"template-match", add_template_match_tests, false},
    {"threshold", add_threshold_tests, false},
    {"tracker", add_tracker_tests, false},
#ifdef CUDAVISION_HAVE_ANALYTICS
    {"analytics", add_analytics_tests, false},
#endif
    {"live", add_live_tests, false},
    {"stress", add_stress_tests, false},
    {"endurance", add_endurance_tests, false},
    {"large-frames", add_large_frame_tests, false},
#ifdef CUDAVISION_HAVE_CUDA
    {"cuda-memory", add_cuda_memory_tests, true},
    {"transfers", add_transfer_tests, true},
    {"resources", add_resource_tests, true},
    {"cuda-failure", add_cuda_failure_tests, true, true},
#endif
};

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
  for (const NamedSuite& named : suites) {
    if ((target().is_cuda() || !named.cuda_only) && (std::erase(names, named.name) > 0) != except &&
        !(except && named.only_by_name)) {
      TCase* tests = tcase_create(named.name);
      suite_add_tcase(suite, tests);
      named.add(tests);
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
  // CUDA does not survive a fork.
  g_setenv("CK_FORK", "no", TRUE);
  gst_check_init(&argc, &argv);
  if (argc < 2 || !(g_str_equal(argv[1], "cpu") || g_str_equal(argv[1], "cuda"))) {
    std::puts("Usage: cudavision-tests cpu|cuda [except] [SUITE...]");
    return EXIT_FAILURE;
  }
  return cudavision::test::run(argv[1], {argv + 2, argv + argc});
}
