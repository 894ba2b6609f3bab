// SPDX-License-Identifier: LGPL-2.1-or-later
// Turned rectangles, measurements and verdicts.
#include <cmath>
#include <numbers>

#include "tests/check/elements/draw/draw_metas.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

Samples belt(const char* format = "GRAY8") { return flat_samples(format, 320, 240, 100); }

bool is_ink(const Samples& picture, double x, double y) {
  return picture.components[0].at(std::lround(x), std::lround(y)) > 200;
}

bool look_alike(const Table& one, const Table& other) {
  return largest_difference(drawn(belt(), {{one}}), drawn(belt(), {{other}})) == 0;
}

/// Of a template of 100x40.
Table match(double angle, double scale = 1) {
  return {{60, 20, 200, 200, 0.9, 160, 120, angle, scale},
          ",template-width=100,template-height=40,frame-width=320,frame-height=240",
          "x,y,width,height,score,cx,cy,angle,scale"};
}

/// One box with further columns.
Table part(const std::string& columns, const std::vector<double>& values,
           const std::string& fields = "") {
  Table table{{7, 50, 60, 120, 80}, fields, "id,x,y,width,height" + columns};
  table.cells.insert(table.cells.end(), values.begin(), values.end());
  return table;
}

GST_START_TEST(turns_a_match_clockwise_and_shows_its_direction) {
  for (const double angle : {0.0, 30.0, 90.0, -125.0, 180.0}) {
    const double scale = angle == 30 ? 1.5 : 1;
    const Samples picture = drawn(belt(), {{match(angle, scale)}});
    const double cosine = scale * std::cos(angle * std::numbers::pi / 180);
    const double sine = scale * std::sin(angle * std::numbers::pi / 180);
    const auto at = [&](double x, double y) {
      return is_ink(picture, 160 + cosine * x - sine * y, 120 + sine * x + cosine * y);
    };
    fail_unless(at(0, 20) && at(0, -20) && at(50, 10) && at(-50, 10), "%g", angle);
    fail_unless(at(25, 0) && !at(-25, 0) && !at(0, 10), "%g", angle);
    fail_if(is_ink(picture, 60, 200));
  }
  expect_as_on_cpu(belt("NV12"), {{match(30)}});
}
GST_END_TEST

GST_START_TEST(an_upright_match_lies_where_its_box_would) {
  Table upright = match(0);
  upright.cells[5] = 160.5;
  upright.cells[6] = 120.5;
  const Samples turned = drawn(belt(), {{upright}});
  const Samples box =
      drawn(belt(), {{{.cells = {111, 101, 100, 40}, .columns = "x,y,width,height"}}});
  for (int n = 0; n < 9; ++n) {
    fail_unless_equals_int(turned.components[0].at(106 + n, 130),
                           box.components[0].at(106 + n, 130));
    fail_unless_equals_int(turned.components[0].at(150, 136 + n),
                           box.components[0].at(150, 136 + n));
  }
}
GST_END_TEST

GST_START_TEST(a_match_follows_the_picture) {
  const Samples moved =
      drawn(belt(), {{match(90)}}, "cudapad x=30 y=10 width=320 height=240 ! cudadraw");
  fail_unless(is_ink(moved, 210, 140) && is_ink(moved, 180, 180) && !is_ink(moved, 140, 140));
  const Samples stretched = drawn(flat_samples("GRAY8", 640, 240, 100), {{match(90)}});
  fail_unless(is_ink(stretched, 360, 130) && is_ink(stretched, 280, 130) &&
              is_ink(stretched, 300, 170));
}
GST_END_TEST

GST_START_TEST(keeps_the_box_without_a_whole_pose) {
  fail_unless(look_alike(part(",cx,cy,angle", {110, 100, 30}), part("", {})));
  Table no_template = match(30);
  no_template.fields = "";
  for (const Table& table : {no_template, match(NAN), match(30, INFINITY)}) {
    fail_unless(is_ink(drawn(belt(), {{table}}), 60, 200));
  }
  fail_if(is_ink(drawn(belt(), {{match(1e300, 1e300)}}), 60, 200));
}
GST_END_TEST

GST_START_TEST(words_the_measurements) {
  const auto top_left = [](const Metas& metas) {
    const std::vector<int> values = drawn(belt(), metas).components[0].values;
    return std::vector(values.begin(), values.begin() + 57L * 320);
  };
  // A region's tag is its type.
  const auto says = [&](const Table& table, const char* text) {
    return top_left({{table}}) == top_left({.regions = {{text, 50, 60, 120, 80}}});
  };
  fail_unless(says(part(",length,breadth", {223.04, 27.96}), "7: 223.0 x 28.0 px"));
  fail_unless(says(part(",length,breadth,mean", {22.304, 2.8, 9}, ",units-per-pixel=0.1"),
                   "7: 22.30 x 2.80"));
  fail_unless(says(part(",length,breadth", {2e-6, 1e-6}, ",units-per-pixel=1e-8"),
                   "7: 2.000e-06 x 1.000e-06"));
  fail_unless(says(part(",mean,ok", {40123.46, 1}), "7: mean 40123.5"));
  fail_unless(says(part(",length,breadth,ok", {NAN, NAN, 0}), "7 fail"));
  fail_unless(look_alike(match(-0.0), match(0)));
  // Only the tag tells these apart.
  fail_if(look_alike(match(180), match(-180)));
}
GST_END_TEST

GST_START_TEST(only_a_part_that_fails_is_red) {
  for (int id = 1; id <= 8; ++id) {
    for (const double ok : {0, 1}) {
      Table table = part(",ok", {ok});
      table.cells[0] = id;
      const Samples picture = drawn(belt("RGB"), {{table}});
      const auto at = [&](int c) { return picture.components[c].at(50, 100); };
      fail_unless(ok == 0 ? at(0) == 255 && at(1) + at(2) == 0 : at(1) > 2 * at(0));
      fail_unless_equals_int(picture.components[0].at(110, 100), 100);
    }
  }
  // Grey has a cross instead.
  fail_unless(is_ink(drawn(belt(), {{part(",ok", {0})}}), 110, 100));
  fail_if(is_ink(drawn(belt(), {{part(",ok", {1})}}), 110, 100));
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, turns_a_match_clockwise_and_shows_its_direction);
  tcase_add_test(tests, an_upright_match_lies_where_its_box_would);
  tcase_add_test(tests, a_match_follows_the_picture);
  tcase_add_test(tests, keeps_the_box_without_a_whole_pose);
  tcase_add_test(tests, words_the_measurements);
  tcase_add_test(tests, only_a_part_that_fails_is_red);
}

const SuiteRegistration registration("draw", add_tests);

}  // namespace
}  // namespace cudavision::test
