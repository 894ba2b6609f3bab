// SPDX-License-Identifier: LGPL-2.1-or-later
// Which points cudanormxcorr has, when it finds them, and what it refuses.
#include <functional>

#include "tests/check/elements/dic/dic_scene.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

using namespace dic;

constexpr std::array refinements{"refine=none ", "refine=peak ", "refine=icgn "};

GST_START_TEST(describes_its_table) {
  const Samples picture = Camera{}.shoot(Speckle());
  for (const auto& [settings, step] : {std::pair{"grid-step=20", 20}, {"points=30,30", 0}}) {
    const Gauge gauge(std::string("subset=21 units-per-pixel=0.5 ") + settings);
    gauge.set_caps(picture.caps());
    const Ref<GstBuffer> output = gauge.transform(tight_buffer(picture));
    const GstStructure* result = first_result(output);
    fail_unless(columns_of(result) == std::vector<std::string>({"id", "x", "y", "u", "v", "score",
                                                                "found", "exx", "eyy", "exy"}));
    int grid_step = -1;
    int subset = 0;
    double units = 0;
    fail_unless(gst_structure_get(result, "grid-step", G_TYPE_INT, &grid_step, "subset", G_TYPE_INT,
                                  &subset, "units-per-pixel", G_TYPE_DOUBLE, &units, nullptr));
    fail_unless(grid_step == step && subset == 21 && units == 0.5);
  }
}
GST_END_TEST

GST_START_TEST(lays_its_grid_where_subsets_fit) {
  struct Case {
    const char* settings;
    std::size_t count;
    Vector first;
    Vector last;
  };
  const Samples picture = Camera{}.shoot(Speckle());
  for (const Case& one : {Case{"", 35, {16, 16}, {112, 80}},
                          {"subset=32", 35, {16, 16}, {112, 80}},
                          {"subset=33", 24, {16, 16}, {96, 64}},
                          {"roi=17,18,47,900", 6, {32, 48}, {48, 80}},
                          {"roi=-50,-50,81,81 grid-step=1", 1, {15, 15}, {15, 15}}}) {
    const Readings readings = Gauge(one.settings).measure(picture);
    fail_unless_equals_int(readings.size(), one.count);
    fail_unless(readings.front().x == one.first.x && readings.front().y == one.first.y);
    fail_unless(readings.back().x == one.last.x && readings.back().y == one.last.y);
    expect_motion(readings, {}, 0);
  }
  for (const char* settings : {"roi=500,0,40,40", "subset=97", "grid-step=200"}) {
    fail_unless(Gauge(settings).measure(picture).empty());
  }
}
GST_END_TEST

GST_START_TEST(finds_a_hidden_patch_again) {
  const Speckle speckle;
  const auto patch = [&](double x, double y) {
    return x >= 10 && x < 34 && y >= 20 && y < 44 ? speckle(x, y) : 0;
  };
  for (const char* reference : {"reference=first ", "reference=previous "}) {
    const Gauge gauge(std::string(refinements.at(__i__)) + reference + "points=22,32");
    for (int n = 0; n <= 24; ++n) {
      const Motion motion{{3.0 * n, 2.0 * n}};
      if (n >= 20 && n <= 23) {
        expect_lost(gauge.measure(flat_samples("GRAY8", 128, 112, 128)));
      } else {
        // In frame 24 its corner is at (82, 68).
        expect_motion(gauge.measure(Camera{.height = 112}.shoot(patch, motion)), motion, 0.001);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(finds_nothing_that_has_no_place) {
  const Camera camera{.width = 64, .height = 64};
  std::mt19937 random(1);
  const auto noise = [&] { return (static_cast<double>(random() % 9) - 4) / 127; };
  const std::function<double(double, double)> surfaces[] = {
      [](double, double) { return 0.7; },
      [&](double, double) { return noise(); },
      [](double x, double) { return std::sin(x * x / 90); },
      [&](double x, double y) { return 0.6 * std::tanh((x - 0.4 * y - 20) / 2) + noise(); },
  };
  for (const auto& surface : surfaces) {
    const Gauge gauge(std::string(refinements.at(__i__)) + "points=32,32");
    gauge.measure(camera.shoot(surface));
    expect_lost(gauge.measure(camera.shoot(surface, {{1.5, 3}})));
  }
}
GST_END_TEST

GST_START_TEST(finds_nothing_in_another_picture_or_beyond_its_radius) {
  const Gauge gauge(std::string(refinements.at(__i__)) +
                    "search-radius=4 roi=16,16,96,64 recover=false");
  gauge.measure(Camera{}.shoot(Speckle()));
  expect_lost(gauge.measure(Camera{}.shoot(Speckle(2))));
  expect_lost(gauge.measure(Camera{}.shoot(Speckle(), {{12, 0}})));
  expect_motion(gauge.measure(Camera{}.shoot(Speckle(), {{4, -4}})), {{4, -4}}, 0.001);
  // Just beyond the radius, the scores are high but still rising.
  for (const Reading& point : gauge.measure(Camera{}.shoot(Speckle(), {{8.8, -4}}))) {
    fail_unless(point.found == 0 || std::abs(point.u - 8.8) < 0.01);
  }
}
GST_END_TEST

GST_START_TEST(loses_a_subset_that_leaves_the_frame) {
  const Gauge gauge(std::string(refinements.at(__i__)) +
                    "points=\"15,15; 112,80; 14,40; -3,5000; 1e6,-1e6\"");
  for (const int shift : {0, 0, 1, 0, -1, -3, 0}) {
    const Motion motion{{1.0 * shift, 1.0 * shift}};
    const Readings readings = gauge.measure(Camera{}.shoot(Speckle(), motion));
    for (const Reading& point : readings) {
      if ((point.id == 1 && shift >= 0) || (point.id == 2 && shift <= 0)) {
        expect_motion({point}, motion, 0.001);
      } else {
        expect_lost({point});
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(follows_a_disc_and_a_corner) {
  const Camera camera{.width = 64, .height = 64, .contrast = 0.4};
  const std::function<double(double, double)> markers[] = {
      [](double x, double y) { return std::tanh(std::hypot(x - 32, y - 32) - 6); },
      [](double x, double y) { return std::tanh(x - 32) * std::tanh(y - 32); },
      [](double x, double y) { return (std::tanh(x - 32) + 1) * (std::tanh(y - 32) + 1) / 4; },
  };
  for (const auto& marker : markers) {
    const Gauge gauge("points=32,32");
    for (int n = 0; n < 30; ++n) {
      const Motion motion{{0.37 * n, -0.21 * n}};
      expect_motion(gauge.measure(camera.shoot(marker, motion)), motion, 0.03);
    }
  }
}
GST_END_TEST

GST_START_TEST(tests_the_score_after_refinement) {
  const Motion motion = Motion::turn(6, {64, 48});
  const Gauge gauge("points=64,48 min-score=0.99 refine=peak recover=false");
  gauge.measure(Camera{}.shoot(Speckle()));
  const Samples turned = Camera{}.shoot(Speckle(), motion);
  const Readings unrefined = gauge.measure(turned);
  expect_lost(unrefined);
  fail_unless(unrefined[0].score > 0.5);
  gauge.set("refine", "icgn");
  expect_motion(gauge.measure(turned), motion, 0.005);
}
GST_END_TEST

GST_START_TEST(takes_a_new_reference_when_it_should) {
  const Gauge gauge("roi=16,16,96,64 search-radius=3");
  const Speckle speckle;
  double position = 0;
  const auto expect_next = [&](double displacement) {
    expect_motion(gauge.measure(Camera{}.shoot(speckle, {{++position, 0}})), {{displacement, 0}},
                  0.001);
  };
  expect_next(0);
  expect_next(1);
  gauge.set("search-radius", "2");
  gauge.set("min-score", "0.9");
  gauge.set("strain-window", "3");
  expect_next(2);

  g_signal_emit_by_name(gauge.element("gauge"), "reset");
  expect_next(0);
  expect_next(1);
  fail_unless(gst_harness_push_event(gauge.gst(), gst_event_new_flush_start()));
  fail_unless(gst_harness_push_event(gauge.gst(), gst_event_new_flush_stop(FALSE)));
  expect_next(0);
  for (const auto& [name, value] : {std::pair{"subset", "21"},
                                    {"grid-step", "10"},
                                    {"roi", "40,16,60,64"},
                                    {"reference", "previous"},
                                    {"points", " 40 , 40 ; 60.5,50 ; "}}) {
    expect_next(1);
    gauge.set(name, value);
    expect_next(0);
  }
  fail_unless(gauge.messages(GST_MESSAGE_WARNING).empty());
}
GST_END_TEST

GST_START_TEST(warns_that_a_new_size_is_a_new_reference) {
  const Gauge gauge("points=32,32");
  gauge.measure(Camera{}.shoot(Speckle()));
  const Camera smaller{.width = 90, .height = 70};
  expect_motion(gauge.measure(smaller.shoot(Speckle(), {{2, 1}})), {}, 0);
  expect_motion(gauge.measure(smaller.shoot(Speckle(), {{5, 1}})), {{3, 0}}, 0.001);
  const std::vector<std::string> warnings = gauge.messages(GST_MESSAGE_WARNING);
  fail_unless_equals_int(warnings.size(), 1);
  fail_unless(warnings[0].find("from 128x96 to 90x70: this frame is the new reference") !=
              std::string::npos);
}
GST_END_TEST

GST_START_TEST(refuses_bad_points_and_too_many) {
  std::string many = "subset=255 search-radius=128 points=";
  for (int n = 0; n < 1025; ++n) {
    many += "9,9;";
  }
  for (const auto& [setting, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"points=\"1,2;3\"",
            "points must have the form \"x,y;x,y;...\": \"3\" is not 2 numbers"},
           {"points=1,nan", "\"nan\" is not a number"},
           {"points=1,1e7", "beyond 1000000"},
           {many, "1025 points are too many"}}) {
    const Pipeline pipeline("cudanormxcorr " + setting);
    fail_unless_equals_int(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED),
                           GST_STATE_CHANGE_FAILURE);
    pipeline.expect_error(cause);
  }

  const Gauge gauge("grid-step=1");
  const Samples large("GRAY8", 1920, 1080);
  gauge.set_caps(large.caps());
  fail_unless_equals_int(gauge.push(tight_buffer(large)), GST_FLOW_ERROR);
  gauge.expect_error("the limit is 1048576");
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, describes_its_table);
  tcase_add_test(tests, lays_its_grid_where_subsets_fit);
  tcase_add_loop_test(tests, finds_a_hidden_patch_again, 0, refinements.size());
  tcase_add_loop_test(tests, finds_nothing_that_has_no_place, 0, refinements.size());
  tcase_add_loop_test(tests, finds_nothing_in_another_picture_or_beyond_its_radius, 0,
                      refinements.size());
  tcase_add_loop_test(tests, loses_a_subset_that_leaves_the_frame, 0, refinements.size());
  tcase_add_test(tests, follows_a_disc_and_a_corner);
  tcase_add_test(tests, tests_the_score_after_refinement);
  tcase_add_test(tests, takes_a_new_reference_when_it_should);
  tcase_add_test(tests, warns_that_a_new_size_is_a_new_reference);
  tcase_add_test(tests, refuses_bad_points_and_too_many);
}

const SuiteRegistration registration("dic", add_tests);

}  // namespace
}  // namespace cudavision::test
