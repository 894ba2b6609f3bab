// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/elements/dic/dic_scene.h"
#include "tests/check/support/suite.h"

namespace cudavision::test::dic {
namespace {

enum { id, from_x, from_y, to_x, to_y, length, extension, strain, found };

std::vector<Row> measure(const Harness& harness, const Samples& picture) {
  harness.set_caps(picture.caps());
  return rows_of(harness.transform(tight_buffer(picture)));
}

GST_START_TEST(matches_the_definition_of_a_gauge) {
  const Harness harness(
      "cudaextensometer gauges=\"34,48,94,48; 64,28.5,64,68.5\" units-per-pixel=0.5");
  const Samples first = Camera{}.shoot(Speckle());
  harness.set_caps(first.caps());
  const Ref<GstBuffer> output = harness.transform(tight_buffer(first));
  fail_unless_equals_string(gst_structure_get_string(first_result(output), "kind"), "gauges");
  fail_unless(columns_of(first_result(output)) ==
              std::vector<std::string>(
                  {"id", "x1", "y1", "x2", "y2", "length", "extension", "strain", "found"}));
  fail_unless(rows_of(output) == (std::vector<Row>{{1, 34, 48, 94, 48, 30, 0, 0, 1},
                                                   {2, 64, 28.5, 64, 68.5, 20, 0, 0, 1}}));

  const std::vector<Row> rows =
      measure(harness, Camera{}.shoot(Speckle(), {{1.5, -2}, 0.05, 0, 0, -0.02, {64, 48}}));
  const std::vector<Row> expected{{1, 34, 46, 97, 46, 31.5, 1.5, 0.05, 1},
                                  {2, 65.5, 26.89, 65.5, 66.09, 19.6, -0.4, -0.02, 1}};
  for (std::size_t n = 0; n < expected.size(); ++n) {
    for (int column = id; column <= found; ++column) {
      fail_unless(std::abs(rows[n][column] - expected[n][column]) <
                  (column == strain ? 2e-4 : 0.005));
    }
  }
  fail_unless(harness.messages(GST_MESSAGE_WARNING).empty());
}
GST_END_TEST

GST_START_TEST(reads_nothing_while_an_end_is_hidden) {
  const Harness harness("cudaextensometer name=gauge gauges=30,48,98,48");
  const Speckle speckle;
  const Motion pull{.ux = 0.03, .centre = {64, 48}};
  measure(harness, Camera{}.shoot(speckle));
  const auto half = [&](double x, double y) { return x < 64 ? speckle(x, y) : 0; };
  const Row row = measure(harness, Camera{}.shoot(half, pull))[0];
  fail_unless(row[found] == 0 && std::abs(row[from_x] - 28.98) < 0.01);
  for (const int column : {to_x, to_y, length, extension, strain}) {
    fail_unless(std::isnan(row[column]));
  }
  fail_unless(std::abs(measure(harness, Camera{}.shoot(speckle, pull))[0][strain] - 0.03) < 2e-4);

  g_signal_emit_by_name(harness.element("gauge"), "reset");
  fail_unless(measure(harness, Camera{}.shoot(speckle, pull))[0][strain] == 0);
}
GST_END_TEST

GST_START_TEST(warns_once_of_what_it_cannot_measure) {
  for (const auto& [gauges, cause] :
       {std::pair{"", "gauges is not set"},
        {"gauges=\"30,48,98,48;30,48,120,48\"", "An end of gauge 2 cannot be followed"}}) {
    const Harness harness(std::string("cudaextensometer ") + gauges);
    for (int n = 0; n < 3; ++n) {
      measure(harness, Camera{}.shoot(Speckle()));
    }
    const std::vector<std::string> warnings = harness.messages(GST_MESSAGE_WARNING);
    fail_unless(warnings.size() == 1 && warnings[0].find(cause) != std::string::npos);
  }
}
GST_END_TEST

GST_START_TEST(refuses_bad_gauges) {
  for (const auto& [gauges, cause] : {std::pair{"1,2,3", "is not 4 numbers"},
                                      {"\"0,0,9,9;5,5,5,5\"", "gauge 2 is shorter than a pixel"}}) {
    const Pipeline pipeline(std::string("cudaextensometer gauges=") + gauges);
    fail_unless_equals_int(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED),
                           GST_STATE_CHANGE_FAILURE);
    pipeline.expect_error(cause);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_of_a_gauge);
  tcase_add_test(tests, reads_nothing_while_an_end_is_hidden);
  tcase_add_test(tests, warns_once_of_what_it_cannot_measure);
  tcase_add_test(tests, refuses_bad_gauges);
}

const SuiteRegistration registration("extensometer", add_tests);

}  // namespace
}  // namespace cudavision::test::dic
