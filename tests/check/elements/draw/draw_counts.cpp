// SPDX-License-Identifier: LGPL-2.1-or-later
// cudacount's tracks, lines, zones and totals.
#include "tests/check/elements/draw/draw_metas.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

Samples road() { return flat_samples("GRAY8", 320, 240, 100); }

bool is_ink(const Samples& picture, int x, int y) { return picture.components[0].at(x, y) > 200; }

Metas counts(const std::string& fields) { return {{{.fields = "," + fields}}}; }

GST_START_TEST(draws_lines_with_an_arrow_to_the_positive_side_and_closed_zones) {
  const std::string count = "cudacount zones=40,60,120,60,120,200,40,200 lines=";
  for (const bool downwards : {true, false}) {
    const Samples picture =
        drawn(road(), {}, count + (downwards ? "200,0,200,240" : "200,240,200,0") + " ! cudadraw");
    fail_unless(is_ink(picture, 200, 70) && is_ink(picture, 200, 180));
    fail_unless(is_ink(picture, 210, 120) == downwards && is_ink(picture, 190, 120) != downwards);
    fail_unless(is_ink(picture, 120, 130) && is_ink(picture, 80, 200) && is_ink(picture, 40, 130));
    fail_unless_equals_int(picture.components[0].at(80, 130), 100);
  }
  const Samples moved =
      drawn(road(), {}, count + "200,0,200,240 ! cudapad x=30 width=320 height=240 ! cudadraw");
  fail_unless(is_ink(moved, 230, 70) && is_ink(moved, 150, 130) && !is_ink(moved, 200, 70));
}
GST_END_TEST

GST_START_TEST(shows_each_total_and_occupancy) {
  const auto with = [](int positive, int negative, int occupancy) {
    return counts(
        "lines=<<200.0,0.0,200.0,240.0>>,zones=<<40.0,60.0,120.0,60.0,80.0,200.0>>,"
        "totals=<(structure)[total,positive=(guint64)" +
        std::to_string(positive) + ",negative=(guint64)" + std::to_string(negative) +
        ";]>,occupancy=(uint)<" + std::to_string(occupancy) + ">");
  };
  const Samples first = drawn(road(), with(1, 2, 3));
  for (const Metas& other : {with(7, 2, 3), with(1, 7, 3), with(1, 2, 7)}) {
    fail_if(largest_difference(drawn(road(), other), first) == 0);
  }
  expect_as_on_cpu(flat_samples("NV12", 320, 240, 100), with(1, 2, 3));
}
GST_END_TEST

GST_START_TEST(leaves_out_malformed_lines_and_zones) {
  for (const char* fields :
       {"lines=5,zones=<1.0,2.0>", "lines=<<1.0,2.0>>,zones=<<a,b,c,d,e,f>>"}) {
    fail_unless_equals_int(largest_difference(drawn(road(), counts(fields)), road()), 0);
  }
}
GST_END_TEST

GST_START_TEST(tracks_take_the_place_of_the_boxes_that_they_came_from) {
  Samples part = road();
  for (int n = 0; n < 900; ++n) {
    part.components[0].at(100 + n % 30, 100 + n / 30) = 150;
  }
  const Metas face{.regions = {{"face", 200, 50, 30, 30}}};
  for (const char* count : {"cudalabel ! cudacount", "cudacount", "cudacount source=face"}) {
    const Metas metas = g_str_has_prefix(count, "cudalabel") ? Metas{} : face;
    const auto with = [&](const char* rest) {
      return drawn(part, metas, count + std::string(rest));
    };
    // No track is old enough.
    fail_unless_equals_int(largest_difference(with(" ! cudadraw"), part), 0);
    fail_if(largest_difference(with(" min-age=1 ! cudadraw"), part) == 0);
  }
  fail_if(largest_difference(drawn(part, face, "cudacount ! cudadraw source=face"), part) == 0);
  fail_if(largest_difference(drawn(part, face, "cudalabel ! cudacount ! cudadraw"), part) == 0);
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, draws_lines_with_an_arrow_to_the_positive_side_and_closed_zones);
  tcase_add_test(tests, shows_each_total_and_occupancy);
  tcase_add_test(tests, leaves_out_malformed_lines_and_zones);
  tcase_add_test(tests, tracks_take_the_place_of_the_boxes_that_they_came_from);
}

const SuiteRegistration registration("draw", add_tests);

}  // namespace
}  // namespace cudavision::test
