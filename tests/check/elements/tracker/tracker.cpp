// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/elements/tracker/tracker_scene.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

// One box of a few frames reaches every stage: it moves, learns, is lost, and leaps.
GST_START_TEST(matches_the_definition_on_a_short_clip) {
  const Grain object(10, 1);
  const Box path[] = {{4, 6, 30, 26}, {6.5, 7.25, 30, 26}, {99, 0, 1, 1}, {30, 18, 30, 26}};
  for (const char* format : {"GRAY8", "GRAY16_LE"}) {
    Watcher watcher(__i__, "boxes=4,6,30,26");
    Watcher on_cpu(__i__, "boxes=4,6,30,26 backend=cpu");
    for (unsigned n = 0; const Box& box : path) {
      const Samples picture =
          Backdrop(64, 48).fill(Grain(48, ++n + 1)).paint(object, box, 0.7).samples(format);
      const std::vector<Row> rows = watcher.table(picture);
      fail_unless(rows == on_cpu.table(picture));
      if (box.x < 64) {
        expect_at(Watcher::seen_in(rows.at(0)), box, 1);
      } else {
        fail_if(Watcher::seen_in(rows.at(0)).found);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(gives_a_row_for_each_box_from_the_first_frame) {
  const Samples picture = Backdrop(80, 60).fill(Grain(30, 1)).samples();
  Watcher watcher(__i__, "boxes=\" 10, 20, 24, 16 ; 40.5,5.25,30,41.5; \"");
  const std::vector<Row> expected{{1, 10, 20, 24, 16, 1, 1}, {2, 40.5, 5.25, 30, 41.5, 1, 1}};
  for (int n = 0; n < 5; ++n) {
    fail_unless(watcher.table(picture) == expected);
  }
  fail_unless(columns_of(first_result(watcher.transform(tight_buffer(picture)))) ==
              std::vector<std::string>({"id", "x", "y", "width", "height", "score", "found"}));
}
GST_END_TEST

GST_START_TEST(follows_to_a_fraction_of_a_pixel_as_the_light_changes) {
  const Grain object(12, 2);
  Watcher watcher(__i__, "boxes=20,30,40,32");
  for (int n = 0; n < 40; ++n) {
    const Box box{20 + 1.37 * n, 30 + 12 * std::sin(n / 5.0), 40, 32};
    const Backdrop scene = Backdrop(128, 96).fill(Grain(30, 3)).paint(object, box);
    expect_at(watcher.see(scene.samples("GRAY8", 0.015 * n, 1 - 0.005 * n)), box, 0.4);
  }
}
GST_END_TEST

GST_START_TEST(gives_the_same_boxes_in_every_format) {
  const Grain object(12, 4);
  const Backdrop first = Backdrop(63, 47).paint(object, {8, 9, 24, 20});
  const Backdrop second = Backdrop(63, 47).paint(object, {27.5, 20.25, 24, 20});
  for (const std::string& format : listed_formats()) {
    Watcher watcher(__i__, "boxes=8,9,24,20");
    Watcher on_cpu(__i__, "boxes=8,9,24,20 backend=cpu");
    fail_unless(watcher.table(first.samples(format)) == on_cpu.table(first.samples(format)));
    const std::vector<Row> rows = watcher.table(second.samples(format));
    fail_unless(rows == on_cpu.table(second.samples(format)), "%s", format.c_str());
    expect_at(Watcher::seen_in(rows.at(0)), {27.5, 20.25, 24, 20}, 0.3);
  }
}
GST_END_TEST

GST_START_TEST(follows_faint_bright_texture) {
  const Grain object(16, 5);
  for (const auto& [format, dark, bright] :
       {std::tuple{"GRAY8", 250.0 / 255, 251.0 / 255}, {"GRAY16_LE", 65500.0 / 65535, 1.0}}) {
    Watcher watcher(__i__, "boxes=10,10,32,32");
    for (int n = 0; n < 8; ++n) {
      const Box box{10.0 + 5 * n, 10.0 + 2 * n, 32, 32};
      expect_at(watcher.see(Backdrop(96, 64).paint(object, box).samples(format, dark, bright)), box,
                0.2);
    }
  }
}
GST_END_TEST

GST_START_TEST(follows_size_unless_told_not_to) {
  const Grain object(8, 6);
  for (const double growth : {1.02, 0.98}) {
    Watcher adapting(__i__, "boxes=44,48,40,32");
    Watcher rigid(__i__, "boxes=44,48,40,32 adapt-scale=false");
    for (int n = 0; n < 30; ++n) {
      const double scale = std::pow(growth, n);
      const Box box{64 - 20 * scale, 64 - 16 * scale, 40 * scale, 32 * scale};
      const Backdrop scene = Backdrop(128, 128).paint(object, box);
      expect_at(adapting.see(scene), box, 0.02 * box.width);
      const Box same = rigid.see(scene).box;
      fail_unless(same.width == 40 && same.height == 32);
    }
  }
}
GST_END_TEST

GST_START_TEST(learns_a_slow_change_unless_told_not_to) {
  const Box box{16, 16, 32, 32};
  Watcher learning(__i__, "boxes=16,16,32,32");
  Watcher fixed(__i__, "boxes=16,16,32,32 learning-rate=0");
  Seen last{};
  for (int n = 0; n <= 60; ++n) {
    const Backdrop scene =
        Backdrop(64, 64).fill(Grain(48, 7)).paint(Grain(48, 8), {0, 0, 64, 64}, n / 60.0);
    expect_at(learning.see(scene), box, 1);
    last = fixed.see(scene);
  }
  fail_if(last.found);
}
GST_END_TEST

GST_START_TEST(does_not_drift_on_a_noisy_still_scene) {
  const Box box{12, 10, 24, 28};
  const Backdrop scene = Backdrop(48, 48).fill(Grain(16, 9));
  Watcher watcher(__i__, "boxes=12,10,24,28");
  for (unsigned n = 0; n < 300; ++n) {
    expect_at(watcher.see(Backdrop(scene).paint(Grain(48, n + 10), {0, 0, 48, 48}, 0.1)), box, 0.3);
  }
}
GST_END_TEST

GST_START_TEST(follows_boxes_of_any_size_and_shape) {
  for (const Box& start : {Box{20, 20, 5, 4},
                           {20, 20, 200, 3},
                           {20, 20, 9, 150},
                           {20, 20, 400, 300},
                           {20, 20, 2100, 60}}) {
    const Grain object(std::min(static_cast<int>(start.width), 300), 11);
    Watcher watcher(__i__, "boxes=20,20," + std::to_string(std::lround(start.width)) + "," +
                               std::to_string(std::lround(start.height)));
    for (int n = 0; n < 3; ++n) {
      const Box box{20.0 + 13 * n, 20.0 - 7 * n, start.width, start.height};
      Backdrop scene(static_cast<int>(start.width) + 60, static_cast<int>(start.height) + 30);
      expect_at(watcher.see(scene.paint(object, box)), box,
                0.3 + 0.01 * std::max(start.width, start.height));
    }
  }
}
GST_END_TEST

GST_START_TEST(keeps_look_alikes_apart) {
  const Grain part(8, 12);
  Watcher watcher(__i__, "boxes=\"4,10,20,20;28,10,20,20;52,10,20,20\"");
  for (int n = 0; n < 15; ++n) {
    // The belt gathers speed.
    const auto box = [&](int k) { return Box{4 + 24 * k + 0.3 * n * n, 10, 20, 20}; };
    const std::vector<Row> rows = watcher.table(
        Backdrop(140, 40).paint(part, box(0)).paint(part, box(1)).paint(part, box(2)).samples());
    for (int k = 0; k < 3; ++k) {
      expect_at(Watcher::seen_in(rows.at(k)), box(k), 0.5);
    }
  }
}
GST_END_TEST

// Small boxes that are sought far need more tiles and windows than one round holds.
GST_START_TEST(gives_a_box_the_same_rows_in_any_company) {
  std::mt19937 random(13);
  std::string crowd = "100,70,8,8;";
  for (int n = 0; n < 120; ++n) {
    crowd += std::to_string(static_cast<int>(random() % 220) - 30) + "," +
             std::to_string(static_cast<int>(random() % 180) - 30) + "," +
             std::to_string(1 + random() % 120) + "," + std::to_string(1 + random() % 120) + ";";
  }
  const std::string last = "60,50,30,30";
  Watcher many(__i__, "search-radius=80 boxes=\"" + crowd + last + "\"");
  Watcher on_cpu(__i__, "search-radius=80 backend=cpu boxes=\"" + crowd + last + "\"");
  Watcher alone(__i__, "search-radius=80 boxes=" + last);
  for (unsigned n = 0; n < 4; ++n) {
    const Samples picture = Backdrop(180, 140)
                                .fill(Grain(100, 14 + n))
                                .paint(Grain(50, 1), {17.3 * n, 9.1 * n, 130, 110}, 0.8)
                                .samples();
    const std::vector<Row> rows = many.table(picture);
    fail_unless(!target().is_cuda() || rows == on_cpu.table(picture));
    Row own = alone.table(picture).at(0);
    own.at(0) = 122;
    fail_unless(rows.back() == own);
    expect_at(Watcher::seen_in(own), {60 + 17.3 * n, 50 + 9.1 * n, 30, 30}, 0.5);
  }
}
GST_END_TEST

GST_START_TEST(starts_afresh_when_boxes_is_set) {
  const auto scene = [](double x) { return Backdrop(96, 48).paint(Grain(12, 15), {x, 8, 24, 24}); };
  Watcher watcher(__i__, "boxes=10,8,24,24");
  expect_at(watcher.see(scene(10)), {10, 8, 24, 24}, 0);
  g_object_set(watcher.element("tracker"), "min-score", 0.5, nullptr);
  expect_at(watcher.see(scene(16)), {16, 8, 24, 24}, 0.1);

  watcher.set_boxes("10,8,24,24");
  expect_at(watcher.see(scene(16)), {10, 8, 24, 24}, 0);
  watcher.set_boxes("10,8,24");
  expect_at(watcher.see(scene(19)), {13, 8, 24, 24}, 0.1);
  fail_unless_equals_int(watcher.messages(GST_MESSAGE_WARNING).size(), 1);

  watcher.set_boxes("19,8,12,24;31,8,12,24");
  fail_unless_equals_int(watcher.table(scene(19).samples()).size(), 2);
  watcher.set_boxes("");
  fail_unless(watcher.table(scene(19).samples()).empty());
}
GST_END_TEST

GST_START_TEST(starts_afresh_on_a_flush_and_warns_of_a_new_size) {
  const auto scene = [](int width, double x) {
    return Backdrop(width, 48).paint(Grain(12, 16), {x, 8, 24, 24});
  };
  const Box given{10, 8, 24, 24};
  Watcher watcher(__i__, "boxes=10,8,24,24");
  expect_at(watcher.see(scene(96, 10)), given, 0);
  expect_at(watcher.see(scene(96, 16)), {16, 8, 24, 24}, 0.1);

  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  for (GstEvent* event : {gst_event_new_flush_start(), gst_event_new_flush_stop(TRUE),
                          gst_event_new_segment(&segment)}) {
    fail_unless(gst_harness_push_event(watcher.gst(), event));
  }
  expect_at(watcher.see(scene(96, 16)), given, 0);
  fail_unless(watcher.messages(GST_MESSAGE_WARNING).empty());

  expect_at(watcher.see(scene(80, 20)), given, 0);
  expect_at(watcher.see(scene(80, 23)), {13, 8, 24, 24}, 0.1);
  const std::vector<std::string> warnings = watcher.messages(GST_MESSAGE_WARNING);
  fail_unless_equals_int(warnings.size(), 1);
  fail_unless(warnings[0].find("from 96x48 to 80x48") != std::string::npos);
}
GST_END_TEST

GST_START_TEST(starts_afresh_when_the_method_changes) {
  const auto scene = [](double x) { return Backdrop(96, 48).paint(Grain(12, 15), {x, 8, 24, 24}); };
  Watcher watcher(__i__, "boxes=10,8,24,24");
  expect_at(watcher.see(scene(10)), {10, 8, 24, 24}, 0);
  expect_at(watcher.see(scene(14)), {14, 8, 24, 24}, 0.1);
  gst_util_set_object_arg(G_OBJECT(watcher.element("tracker")), "method",
                          __i__ == dcf ? "zncc" : "dcf");
  expect_at(watcher.see(scene(14)), {10, 8, 24, 24}, 0);
  expect_at(watcher.see(scene(17)), {13, 8, 24, 24}, 0.1);
}
GST_END_TEST

GST_START_TEST(warns_once_if_there_are_no_boxes) {
  Watcher watcher(__i__, "");
  for (int n = 0; n < 3; ++n) {
    fail_unless(watcher.table(Backdrop(16, 16).samples()).empty());
  }
  const std::vector<std::string> warnings = watcher.messages(GST_MESSAGE_WARNING);
  fail_unless(warnings.size() == 1 && warnings[0].find("cudacount") != std::string::npos);
}
GST_END_TEST

GST_START_TEST(refuses_boxes_that_are_malformed_or_beyond_the_limits) {
  std::string at_limit;
  for (int n = 0; n < 1024; ++n) {
    at_limit += "1,1,9,9;";
  }
  const std::pair<std::string, const char*> refusals[] = {
      {"1,2,3", "boxes must have the form \"x,y,w,h;...\""},
      {"1,2,3,nan", "is not a number"},
      {"1,2,0,4", "not between 1 and 32768"},
      {"1,2,4,-4", "not between 1 and 32768"},
      {"1,2,40000,4", "not between 1 and 32768"},
      {"1e300,2,4,4", "beyond 1000000000"},
      {at_limit + "1,1,9,9", "there are 1025 boxes, and the limit is 1024"}};
  for (const auto& [boxes, reason] : refusals) {
    const Pipeline pipeline("videotestsrc ! cudatracker boxes=\"" + boxes + "\" ! fakesink");
    fail_unless(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED) ==
                GST_STATE_CHANGE_FAILURE);
    pipeline.expect_error(reason);
  }
  const Samples picture = Backdrop(16, 16).fill(Grain(16, 17)).samples();
  fail_unless_equals_int(Watcher(zncc, "boxes=\"" + at_limit + "\"").table(picture).size(), 1024);
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_loop_test(tests, matches_the_definition_on_a_short_clip, 0, methods);
  tcase_add_loop_test(tests, gives_a_row_for_each_box_from_the_first_frame, 0, methods);
  tcase_add_loop_test(tests, follows_to_a_fraction_of_a_pixel_as_the_light_changes, 0, methods);
  tcase_add_loop_test(tests, gives_the_same_boxes_in_every_format, 0, methods);
  tcase_add_loop_test(tests, follows_faint_bright_texture, 0, methods);
  tcase_add_loop_test(tests, follows_size_unless_told_not_to, 0, methods);
  tcase_add_loop_test(tests, learns_a_slow_change_unless_told_not_to, 0, methods);
  tcase_add_loop_test(tests, does_not_drift_on_a_noisy_still_scene, 0, methods);
  tcase_add_loop_test(tests, follows_boxes_of_any_size_and_shape, 0, methods);
  tcase_add_loop_test(tests, keeps_look_alikes_apart, 0, methods);
  tcase_add_loop_test(tests, gives_a_box_the_same_rows_in_any_company, 0, methods);
  tcase_add_loop_test(tests, starts_afresh_when_boxes_is_set, 0, methods);
  tcase_add_loop_test(tests, starts_afresh_on_a_flush_and_warns_of_a_new_size, 0, methods);
  tcase_add_loop_test(tests, starts_afresh_when_the_method_changes, 0, methods);
  tcase_add_loop_test(tests, warns_once_if_there_are_no_boxes, 0, methods);
  tcase_add_test(tests, refuses_boxes_that_are_malformed_or_beyond_the_limits);
}

const SuiteRegistration registration("tracker", add_tests);

}  // namespace
}  // namespace cudavision::test
