// SPDX-License-Identifier: LGPL-2.1-or-later
// Every step of recovery, regions and the quadratic shape, on small frames. The pipeline tests have
// whole specimens.
#include "tests/check/elements/dic/dic_scene.h"
#include "tests/check/support/png.h"
#include "tests/check/support/suite.h"

namespace cudavision::test::dic {
namespace {

GST_START_TEST(matches_the_definition_after_a_jump_and_a_turn) {
  Motion motion = Motion::turn(115, {60, 60});
  motion.shift = {20, 4};
  for (const char* format : {"GRAY8", "I420_10LE"}) {
    const Camera camera{format, 140, 128};
    const Gauge gauge("roi=32,32,64,64 search-radius=2");
    gauge.measure(camera.shoot(Speckle()));
    expect_motion(gauge.measure(camera.shoot(Speckle(), motion)), motion, 0.01);
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_of_a_cut_and_bent_subset) {
  const Camera camera{"GRAY16_LE", 64, 48};
  const Speckle speckle;
  const Speckle background(2);
  const auto bent = [&](double bend) {
    return camera.shoot([&](double x, double y) {
      return x > 35 ? background(x, y) : speckle(x, y - bend * (1 + 0.004 * (x - 30) * (x - 30)));
    });
  };
  const Gauge gauge(
      "points=\"30,24;44,24\" search-radius=2 shape=quadratic region=0,0,34,0,34,48,0,48");
  gauge.measure(bent(0));
  const Readings readings = gauge.measure(bent(1));
  expect_motion({readings[0]}, {{0, 1}}, 0.002);
  expect_lost({readings[1]});
}
GST_END_TEST

GST_START_TEST(matches_the_definition_while_the_pattern_changes_wholly) {
  const Camera camera{.width = 72, .height = 48};
  const Speckle before;
  const Speckle after(7);
  for (const char* region : {"", "region=0,0,34,0,34,48,0,48 "}) {
    const Gauge renewing(std::string(region) + "points=24,24 search-radius=2");
    const Gauge fixed(std::string(region) + "points=24,24 search-radius=2 reference=first");
    bool is_decayed = false;
    const auto expect_frame = [&](int n, double tolerance) {
      const double angle = std::numbers::pi / 24 * n;
      const Motion motion{{0.7 * n, 0}};
      const Samples picture = camera.shoot(
          [&](double x, double y) {
            return std::cos(angle) * before(x, y) + std::sin(angle) * after(1.9 * x, 1.9 * y);
          },
          motion);
      const Readings readings = renewing.measure(picture);
      expect_motion(readings, motion, tolerance);
      const Reading first = fixed.measure(picture)[0];
      is_decayed = is_decayed || first.score < 0.97;
      fail_unless(is_decayed || (first.u == readings[0].u && first.v == readings[0].v));
      return first.found;
    };
    for (int n = 0; n < 9; ++n) {
      expect_frame(n, 0.5);
    }
    fail_unless(expect_frame(9, 0.5) == 0);
    for (int n = 8; n > 0; --n) {
      expect_frame(n, 0.5);
    }
    // Back at the first frame's look, nothing of the way is left.
    expect_frame(0, 0.002);
  }
}
GST_END_TEST

GST_START_TEST(keeps_the_sides_of_a_slit_apart) {
  const Speckle speckle;
  const auto sheared = [&](double x, double y) { return speckle(x, y + (x < 61 ? -1.5 : 2)); };
  for (const char* settings : {"", "recover=false reference=first", "reference=previous"}) {
    const Gauge gauge(std::string("roi=8,8,112,80 grid-step=8 region=\"-9,-9,200,-9,200,200,-9,200;"
                                  "60,-9,62,-9,62,200,60,200\" ") +
                      settings);
    gauge.measure(Camera{}.shoot(speckle));
    for (int n = 0; n < 2; ++n) {
      for (const Reading& point : gauge.measure(Camera{}.shoot(sheared))) {
        expect_motion({point}, {{0, point.x < 61 ? 1.5 : -2}}, 0.05);
        fail_unless(std::abs(point.exx) < 0.002 && std::abs(point.exy) < 0.002);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(takes_what_is_inside_both_polygons_and_picture) {
  Samples upper("GRAY8", 128, 96);
  for (int y = 0; y < 96; ++y) {
    for (int x = 0; x < 128; ++x) {
      upper.components[0].at(x, y) = y <= 48 ? 128 : 127;
    }
  }
  const PngFile file(upper);
  const Gauge gauge("region=32,0,96,0,96,96,32,96 region-image=" + file.path());
  for (const Reading& point : gauge.measure(Camera{}.shoot(Speckle()))) {
    fail_unless(point.found == (point.x >= 32 && point.x < 96 && point.y <= 48 ? 1 : 0));
  }
  // The same region keeps the reference, and another takes a new one.
  const Samples moved = Camera{}.shoot(Speckle(), {{1, 0}});
  gauge.set("region", "32,0,96,0,96,99,32,99");
  fail_unless(std::abs(gauge.measure(moved)[10].u - 1) < 0.001);
  gauge.set("region", "");
  fail_unless(gauge.measure(moved)[10].u == 0);
}
GST_END_TEST

GST_START_TEST(refuses_a_region_of_no_use) {
  const PngFile small(flat_samples("GRAY8", 64, 96, 255));
  for (const auto& [setting, cause] :
       {std::pair<std::string, const char*>{"region=1,1,9,1,9,9",
                                            "No point lies inside the region"},
        {"region-image=" + small.path(), "is 64x96, but the frame is 128x96"}}) {
    const Gauge gauge(setting);
    const Samples picture = Camera{}.shoot(Speckle());
    gauge.set_caps(picture.caps());
    fail_unless_equals_int(gauge.push(tight_buffer(picture)), GST_FLOW_ERROR);
    gauge.expect_error(cause);
  }
  const PngFile black(flat_samples("GRAY8", 128, 96, 1));
  for (const auto& [setting, cause] :
       {std::pair<std::string, const char*>{"region=1,1,9,9", "three corners or more"},
        {"region=1,1,9,1,9,9,4", "three corners or more"},
        {"region-image=" + black.path(), "is brighter than half"}}) {
    const Pipeline pipeline("cudanormxcorr " + setting);
    fail_unless_equals_int(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED),
                           GST_STATE_CHANGE_FAILURE);
    pipeline.expect_error(cause);
  }
}
GST_END_TEST

GST_START_TEST(keeps_markers_that_move_apart) {
  const Camera camera{.contrast = 0.4};
  const Gauge gauge("points=\"40,48;80,48\"");
  for (int n = 0; n < 12; ++n) {
    const auto disc = [](double x, double y) { return std::tanh(std::hypot(x, y) - 6); };
    const Readings readings = gauge.measure(camera.shoot([&](double x, double y) {
      // The second is hidden for a while, and its twin is not taken for it.
      return disc(x - 40, y - 48 - 2 * n) * (n / 3 == 1 ? 1 : disc(x - 80, y - 48 + n));
    }));
    expect_motion({readings[0]}, {{0, 2.0 * n}}, 0.03);
    if (n / 3 == 1) {
      expect_lost({readings[1]});
    } else {
      expect_motion({readings[1]}, {{0, -1.0 * n}}, 0.03);
    }
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_after_a_jump_and_a_turn);
  tcase_add_test(tests, matches_the_definition_of_a_cut_and_bent_subset);
  tcase_add_test(tests, matches_the_definition_while_the_pattern_changes_wholly);
  tcase_add_test(tests, keeps_the_sides_of_a_slit_apart);
  tcase_add_test(tests, takes_what_is_inside_both_polygons_and_picture);
  tcase_add_test(tests, refuses_a_region_of_no_use);
  tcase_add_test(tests, keeps_markers_that_move_apart);
}

const SuiteRegistration registration("dic", add_tests);

}  // namespace
}  // namespace cudavision::test::dic
