// SPDX-License-Identifier: LGPL-2.1-or-later
// cudatracker when a box is hidden, leaves the frame, or was never there.
#include "tests/check/elements/tracker/tracker_scene.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

/// Shows a scene until the box is found, and gives up after `frames`.
Seen wait_until_found(Watcher& watcher, const Backdrop& scene, int frames) {
  const Samples picture = scene.samples();
  Seen seen{};
  for (int n = 0; n < frames && !seen.found; ++n) {
    seen = watcher.see(picture);
  }
  return seen;
}

GST_START_TEST(is_lost_while_hidden_and_found_at_once_after) {
  const int scene = __i__ / methods;
  const Grain object(scene % 2 == 0 ? 24 : 8, 100 + scene);
  Backdrop background(160, 120);
  if (scene / 2 > 0) {
    background.fill(Grain(scene / 2 == 1 ? 160 : 40, 200 + scene));
  }
  Watcher watcher(__i__, "boxes=10,20,24,24");
  Box last{};
  for (int n = 0; n < 30; ++n) {
    const Box box{10.0 + 3 * n, 20.0 + 2 * n, 24, 24};
    if (n >= 20 && n <= 23) {
      const Seen seen = watcher.see(background);
      fail_unless(!seen.found && seen.score < 0.4);
      fail_unless(largest_error(seen.box, last) == 0);
    } else {
      const Seen seen = watcher.see(Backdrop(background).paint(object, box));
      expect_at(seen, box, 0.25);
      last = seen.box;
    }
  }
}
GST_END_TEST

GST_START_TEST(learns_nothing_while_lost) {
  const Box box{20, 20, 32, 32};
  const Backdrop shown = Backdrop(72, 72).paint(Grain(24, 1), box);
  Watcher watcher(__i__, "boxes=20,20,32,32 learning-rate=1");
  expect_at(watcher.see(shown), box, 0);
  fail_if(wait_until_found(watcher, Backdrop(72, 72).fill(Grain(54, 2)), 20).found);
  const Seen seen = watcher.see(shown);
  expect_at(seen, box, 0);
  fail_unless(seen.score == 1);
}
GST_END_TEST

GST_START_TEST(looks_within_the_radius_and_then_ever_further) {
  const auto scene = [](double x) {
    return Backdrop(200, 60).paint(Grain(16, 3), {x, 14, 32, 32});
  };
  Watcher watcher(__i__, "boxes=10,14,32,32 search-radius=20");
  expect_at(watcher.see(scene(10)), {10, 14, 32, 32}, 0);
  expect_at(watcher.see(scene(30)), {30, 14, 32, 32}, 0.1);
  // The radius is 20, 30, and so on to 100.
  fail_if(wait_until_found(watcher, scene(130), 8).found);
  expect_at(watcher.see(scene(130)), {130, 14, 32, 32}, 0.1);
}
GST_END_TEST

GST_START_TEST(sweeps_a_frame_that_is_too_large_for_one_look) {
  const Grain object(16, 4);
  const Backdrop background = Backdrop(480, 360).fill(Grain(300, 5));
  Watcher watcher(__i__, "boxes=5,5,16,16 search-radius=256");
  expect_at(watcher.see(Backdrop(background).paint(object, {5, 5, 16, 16})), {5, 5, 16, 16}, 0);
  const Box corner{462, 341, 16, 16};
  expect_at(wait_until_found(watcher, Backdrop(background).paint(object, corner), 12), corner, 0.5);
}
GST_END_TEST

GST_START_TEST(is_found_again_at_another_size) {
  const Grain object(16, 6);
  for (const double side : {30, 35, 46, 53}) {
    Watcher watcher(__i__, "boxes=10,10,40,40");
    expect_at(watcher.see(Backdrop(128, 96).paint(object, {10, 10, 40, 40})), {10, 10, 40, 40}, 0);
    fail_if(watcher.see(Backdrop(128, 96)).found);
    const Box box{50, 30, side, side};
    expect_at(wait_until_found(watcher, Backdrop(128, 96).paint(object, box), 6), box, 1);
  }
}
GST_END_TEST

GST_START_TEST(is_lost_beyond_the_edge_and_found_on_its_return) {
  const Grain object(12, 7);
  Watcher watcher(__i__, "boxes=20,16,32,32");
  for (int n = 0; n <= 60; ++n) {
    const Box box{20.0 - 2 * (30 - std::abs(n - 30)), 16, 32, 32};
    const Seen seen = watcher.see(Backdrop(96, 64).fill(Grain(64, 8)).paint(object, box));
    if (box.x >= -12) {
      expect_at(seen, box, 1);
    } else if (box.x <= -32) {
      fail_if(seen.found);
    }
  }
}
GST_END_TEST

GST_START_TEST(never_finds_a_box_that_starts_outside_or_flat) {
  Watcher watcher(__i__, "boxes=\"10,10,20,20;5000,5000,20,20;-1e9,1e9,32768,32768;70,10,20,20\"");
  for (int n = 0; n < 3; ++n) {
    const Box box{10.0 + n, 10, 20, 20};
    const std::vector<Row> rows =
        watcher.table(Backdrop(100, 40).paint(Grain(10, 9), box).samples());
    expect_at(Watcher::seen_in(rows.at(0)), box, 0.2);
    fail_unless(rows.at(1) == Row({2, 5000, 5000, 20, 20, 0, 0}));
    fail_unless(rows.at(2) == Row({3, -1e9, 1e9, 32768, 32768, 0, 0}));
    fail_unless(rows.at(3) == Row({4, 70, 10, 20, 20, 0, 0}));
  }
  const std::vector<std::string> warnings = watcher.messages(GST_MESSAGE_WARNING);
  fail_unless_equals_int(warnings.size(), 1);
  fail_unless(warnings[0].find("Box 2 is flat or outside the frame") != std::string::npos);
}
GST_END_TEST

// With nothing refused, boxes wander through noise and reach every limit.
GST_START_TEST(stays_within_bounds_when_everything_counts_as_found) {
  const std::string settings =
      "min-score=0 learning-rate=1 boxes=\"0,0,1,1;-7,-7,9,9;-900,-900,32768,32768;3,0,1,32768\"";
  for (const auto& [width, height] : {std::pair{1, 1}, {2, 40}, {33, 21}}) {
    Watcher watcher(__i__, settings);
    Watcher on_cpu(__i__, settings + " backend=cpu");
    for (unsigned n = 0; n < 12; ++n) {
      const Samples picture = random_samples("GRAY16_LE", width, height, n);
      const std::vector<Row> rows = watcher.table(picture);
      fail_unless(rows == on_cpu.table(picture));
      for (const Row& row : rows) {
        const auto [box, score, found] = Watcher::seen_in(row);
        fail_unless(std::abs(score) <= 1 && std::min(box.width, box.height) >= 1 &&
                    std::max(box.width, box.height) <= 32768);
        fail_unless(!found || (box.x < width && box.x + box.width > 0 && box.y < height &&
                               box.y + box.height > 0));
      }
    }
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_loop_test(tests, is_lost_while_hidden_and_found_at_once_after, 0, 6 * methods);
  tcase_add_loop_test(tests, learns_nothing_while_lost, 0, methods);
  tcase_add_loop_test(tests, looks_within_the_radius_and_then_ever_further, 0, methods);
  tcase_add_loop_test(tests, sweeps_a_frame_that_is_too_large_for_one_look, 0, methods);
  tcase_add_loop_test(tests, is_found_again_at_another_size, 0, methods);
  tcase_add_loop_test(tests, is_lost_beyond_the_edge_and_found_on_its_return, 0, methods);
  tcase_add_loop_test(tests, never_finds_a_box_that_starts_outside_or_flat, 0, methods);
  tcase_add_loop_test(tests, stays_within_bounds_when_everything_counts_as_found, 0, methods);
}

const SuiteRegistration registration("tracker", add_tests);

}  // namespace
}  // namespace cudavision::test
