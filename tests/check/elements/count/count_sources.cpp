// SPDX-License-Identifier: LGPL-2.1-or-later
// Where cudacount finds its boxes, and what it makes of their confidence.
#include <cmath>

#include "tests/check/elements/count/count_scene.h"
#include "tests/check/elements/draw/draw_metas.h"
#include "tests/check/support/parts.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

using Values = std::vector<double>;

Values values_of(const std::vector<Row>& rows, std::size_t column) {
  Values values;
  for (const Row& row : rows) {
    values.push_back(row.at(column));
  }
  return values;
}

GST_START_TEST(takes_the_last_table_or_what_source_names) {
  for (const auto& [source, widths] : {std::pair{"", Values{4}},
                                       {"source=cudalabel", {4}},
                                       {"source=all", {4, 6}},
                                       {"source=face", {3}},
                                       {"source=car", {}}}) {
    const Harness harness(std::string("cudalabel name=all ! cudalabel roi=0,0,8,8 ! cudasusan ! "
                                      "cudacount min-age=1 ") +
                          source);
    harness.set_caps(two_parts().caps());
    Ref<GstBuffer> input = tight_buffer(two_parts());
    add_regions(input.get(), {{{1, 1, 3, 3}, -1, "face"}, {{9, 1, 5, 5}, -1, "hand"}});
    const Ref<GstBuffer> output = harness.transform(std::move(input));
    fail_unless(values_of(rows_of(all_results(output).back()), column::width) == widths, "%s",
                source);
  }
}
GST_END_TEST

std::vector<Row> rows_for(CountScene& scene, const Table& table) {
  Ref<GstBuffer> input = scene.next_frame();
  add_tables(input.get(), {table});
  const Ref<GstBuffer> output = scene.transform(std::move(input));
  return rows_of(all_results(output).back());
}

GST_START_TEST(leaves_out_lost_doubtful_and_malformed_rows) {
  CountScene scene("min-age=1");
  const Table table{{-5,  9, 20, 20, 1, 0.7, 50,  9, 20, 20, 0, 0.9, 90,  9, 20,   20, 1, 0.3,
                     NAN, 9, 20, 20, 1, 1,   130, 9, -2, 20, 1, 1,   170, 9, 1e30, 9,  1, 1},
                    "",
                    "x,y,width,height,found,confidence"};
  for (int n = 0; n < 3; ++n) {
    fail_unless(values_of(rows_for(scene, table), column::x) == Values{-5});
  }
  scene.expect_warning("a negative size");
}
GST_END_TEST

GST_START_TEST(a_doubtful_box_continues_a_track_and_starts_none) {
  CountScene scene("lines=200,0,200,240");
  for (int x = 100; x < 300; x += 5) {
    const double confidence = x < 150 ? 0.9 : 0.3;
    const std::vector<Row> rows =
        scene.show({{{x, 150, 30, 60}, 0.3}, {{x, 20, 30, 60}, confidence}});
    fail_unless(x < 110 || values_of(rows, column::y) == Values{20});
  }
  scene.expect("totals", "1,0");
  scene.expect_warning();
}
GST_END_TEST

GST_START_TEST(warns_once_if_no_box_is_confident_enough) {
  CountScene scene("min-age=1");
  for (int n = 0; n < 250; ++n) {
    fail_unless(scene.show({{{50, 50, 30, 60}, 0.45}}).empty());
  }
  scene.expect_warning("min-confidence (0.7), so nothing is counted. The best had 0.45");
  g_object_set(scene.element("count"), "min-confidence", 0.45, nullptr);
  fail_unless_equals_int(scene.show({{{50, 50, 30, 60}, 0.45}}).size(), 1);
}
GST_END_TEST

GST_START_TEST(warns_once_of_a_source_that_never_appears) {
  for (const int frames : {3, 250}) {
    CountScene named("source=persn");
    CountScene any("");
    CountScene quiet("", "cudalabel ! ");
    for (int n = 0; n < frames; ++n) {
      named.show({{{9, 9, 9, 9}, -1, n == 1 ? "person" : "dog"}});
      any.show({});
      quiet.show({});
    }
    for (const CountScene* scene : {&named, &any, &quiet}) {
      fail_unless(frames > 100 || gst_harness_push_event(scene->gst(), gst_event_new_eos()));
    }
    named.expect_warning(frames > 100 ? "\"persn\" has not appeared in 100 frames"
                                      : "They have boxes of: dog, person");
    any.expect_warning("Put cudalabel or a detector before");
    quiet.expect_warning();
  }
}
GST_END_TEST

GST_START_TEST(counts_in_its_own_frame_or_says_that_it_cannot) {
  for (const auto& [between, lefts] : {std::pair{"cudapad width=40 x=20", Values{22, 30}},
                                       {"videoflip video-direction=horiz", {}}}) {
    const Harness harness(std::string("cudalabel ! ") + between + " ! cudacount min-age=1");
    harness.set_caps(two_parts().caps());
    const Ref<GstBuffer> output = harness.transform(tight_buffer(two_parts()));
    fail_unless(values_of(rows_of(all_results(output).back()), column::x) == lefts);
    fail_unless_equals_int(harness.messages(GST_MESSAGE_WARNING).size(), lefts.empty());
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, takes_the_last_table_or_what_source_names);
  tcase_add_test(tests, leaves_out_lost_doubtful_and_malformed_rows);
  tcase_add_test(tests, a_doubtful_box_continues_a_track_and_starts_none);
  tcase_add_test(tests, warns_once_if_no_box_is_confident_enough);
  tcase_add_test(tests, warns_once_of_a_source_that_never_appears);
  tcase_add_test(tests, counts_in_its_own_frame_or_says_that_it_cannot);
}

const SuiteRegistration registration("count", add_tests);

}  // namespace
}  // namespace cudavision::test
