// SPDX-License-Identifier: LGPL-2.1-or-later
// Every element gives on the GPU the pictures and tables that it gives on the CPU.
#include "tests/check/support/outputs.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

Outputs expect_as_on_cpu(const ElementUnderTest& element, const std::vector<Samples>& clip) {
  Outputs on_gpu = run_clip(Harness(element.description + " backend=cuda"), clip);
  const Outputs on_cpu = run_clip(Harness(element.description + " backend=cpu"), clip);
  const std::string text = difference(on_gpu, on_cpu, element.descriptor->tolerance,
                                      element.descriptor->table_tolerance);
  fail_unless(text.empty(), "%s: %s", element.description.c_str(), text.c_str());
  return on_gpu;
}

GST_START_TEST(matches_the_cpu_in_every_listed_format) {
  const ElementUnderTest& element = elements_under_test().at(__i__);
  for (const std::string& format : listed_formats()) {
    const Outputs outputs = expect_as_on_cpu(element, random_clip(element, format, 67, 35));
    fail_unless(has_findings(outputs) == element.descriptor->finds_rows(), "%s finds nothing in %s",
                element.description.c_str(), format.c_str());
  }
}
GST_END_TEST

GST_START_TEST(matches_the_cpu_at_odd_and_extreme_sizes) {
  const ElementUnderTest& element = elements_under_test().at(__i__);
  for_each_odd_and_extreme_clip(
      element, [&](const std::vector<Samples>& clip) { expect_as_on_cpu(element, clip); });
}
GST_END_TEST

void add_tests(TCase* tests) {
  ADD_TEST_FOR_EACH_ELEMENT(tests, matches_the_cpu_in_every_listed_format);
  ADD_TEST_FOR_EACH_ELEMENT(tests, matches_the_cpu_at_odd_and_extreme_sizes);
}

const SuiteRegistration registration("against-cpu", add_tests, {.cuda_only = true});

}  // namespace
}  // namespace cudavision::test
