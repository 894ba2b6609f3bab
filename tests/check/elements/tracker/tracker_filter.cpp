// SPDX-License-Identifier: LGPL-2.1-or-later
// What cudatracker's correlation filter does that a template cannot.
#include "tests/check/elements/tracker/tracker_scene.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr int red = 0;
constexpr int green = 1;
constexpr int blue = 2;

/// Dims the other two colours of an RGB picture within a box.
void tint(Samples& picture, const Box& box, int colour) {
  for (int y = static_cast<int>(box.y); y < box.y + box.height; ++y) {
    for (int x = static_cast<int>(box.x); x < box.x + box.width; ++x) {
      picture.components[(colour + 1) % 3].at(x, y) /= 4;
      picture.components[(colour + 2) % 3].at(x, y) /= 4;
    }
  }
}

// The ground stays, and the figure has another pattern in every frame.
GST_START_TEST(follows_a_thing_that_keeps_only_its_outline_and_colour) {
  const Backdrop ground = Backdrop(160, 80).fill(Grain(40, 1 + __i__));
  Watcher watcher(dcf, "boxes=12,20,20,40");
  for (int n = 0; n < 40; ++n) {
    const Box box{12.0 + 3 * n, 20, 20, 40};
    Samples picture = Backdrop(ground).paint(Grain(6, 10 + n), box).samples("RGB", 0.3, 0.9);
    tint(picture, box, __i__);
    expect_at(watcher.see(picture), box, box.height / 3);
  }
}
GST_END_TEST

GST_START_TEST(does_not_move_to_a_twin_of_another_colour) {
  const Grain pattern(8, 2);
  const Box own{20, 20, 24, 24};
  const Box twin{76, 22, 24, 24};
  const auto scene = [&](bool shows_own) {
    Samples picture = Backdrop(128, 64)
                          .fill(Grain(30, 3))
                          .paint(pattern, own, shows_own ? 1 : 0)
                          .paint(pattern, twin)
                          .samples("RGB", 0.3, 0.9);
    tint(picture, shows_own ? own : Box{}, red);
    tint(picture, twin, __i__);
    return picture;
  };
  Watcher watcher(dcf, "boxes=20,20,24,24");
  for (int n = 0; n < 30; ++n) {
    const bool shows_own = n < 5 || n >= 25;
    const Seen seen = watcher.see(scene(shows_own));
    fail_unless(seen.found == shows_own, "frame %d scores %g", n, seen.score);
    fail_unless(largest_error(seen.box, own) < 0.2);
  }
}
GST_END_TEST

GST_START_TEST(does_not_leave_with_what_slowly_hides_it) {
  const Box box{64, 24, 24, 24};
  const Backdrop scene =
      Backdrop(160, 72).fill(Grain(40, 4 + __i__)).paint(Grain(8, 14 + __i__), box);
  const Grain cover(14, 24 + __i__);
  Watcher watcher(dcf, "boxes=64,24,24,24");
  for (int n = 0; n < 45; ++n) {
    const Box place{10 + 2.0 * n, 12, 44, 48};
    const Seen seen = watcher.see(Backdrop(scene).paint(cover, place));
    if (place.x <= box.x && place.x + place.width >= box.x + box.width) {
      fail_if(seen.found, "frame %d scores %g", n, seen.score);
    } else if (place.x >= box.x + box.width) {
      expect_at(seen, box, 1);
    }
  }
}
GST_END_TEST

// Half of the box is ground, which is still there when the thing has gone.
GST_START_TEST(does_not_grow_sure_of_the_empty_ground) {
  const Backdrop ground = Backdrop(96, 72).fill(Grain(30, 5 + __i__));
  const Grain figure(6, 15 + __i__);
  Watcher watcher(dcf, "boxes=4,20,26,34");
  for (int n = 0; n < 60; ++n) {
    const Box box{8.0 + 3 * n, 22, 18, 30};
    Backdrop scene = Backdrop(ground).paint(figure, box, n < 12 ? 1 : 0);
    const Seen seen = watcher.see(scene.paint(Grain(72, 100 + n), {0, 0, 96, 72}, 0.1));
    fail_unless(seen.found == (n < 12), "frame %d scores %g", n, seen.score);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_loop_test(tests, follows_a_thing_that_keeps_only_its_outline_and_colour, red, blue + 1);
  tcase_add_loop_test(tests, does_not_move_to_a_twin_of_another_colour, green, blue + 1);
  tcase_add_loop_test(tests, does_not_leave_with_what_slowly_hides_it, 0, 3);
  tcase_add_loop_test(tests, does_not_grow_sure_of_the_empty_ground, 0, 3);
}

const SuiteRegistration registration("tracker", add_tests);

}  // namespace
}  // namespace cudavision::test
