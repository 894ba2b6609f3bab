// SPDX-License-Identifier: LGPL-2.1-or-later
// cudacount's rows, lines, zones and totals.
#include <cmath>

#include "tests/check/elements/count/count_scene.h"
#include "tests/check/support/outputs.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr const char* upright_line = "lines=200,0,200,240";

using Crossings = std::vector<std::pair<double, double>>;

Crossings crossings_in(const std::vector<Row>& rows) {
  Crossings found;
  for (const Row& row : rows) {
    if (row[column::line] != 0 || row[column::crossed] != 0) {
      found.emplace_back(row[column::line], row[column::crossed]);
    }
  }
  return found;
}

bool is_near(double value, double expected) { return std::abs(value - expected) < 1e-6; }

GST_START_TEST(gives_a_row_from_the_third_sighting_with_speed_and_age_in_seconds) {
  CountScene scene("");
  for (int sightings = 1; const int frame : {0, 1, 2, 3, 7, 8, 10}) {
    scene.frame = frame;
    const std::vector<Row> rows = scene.show({{{30 + 8 * frame, 90 - 2 * frame, 24, 30}}});
    fail_unless_equals_int(rows.size(), sightings++ >= 3);
    const Row expected{
        1, 30.0 + 8 * frame, 90.0 - 2 * frame, 24, 30, 200, -50, frame * 0.04, 0, 0, 0, 0};
    fail_unless(rows.empty() || std::ranges::equal(rows[0], expected, is_near), "frame %d", frame);
  }
}
GST_END_TEST

GST_START_TEST(takes_the_frame_rate_where_timestamps_are_missing_or_stuck) {
  for (const GstClockTime time : {GST_CLOCK_TIME_NONE, GstClockTime{5}}) {
    CountScene scene("min-age=1");
    for (int n = 0; n < 3; ++n) {
      Ref<GstBuffer> buffer = scene.next_frame();
      GST_BUFFER_PTS(buffer.get()) = time;
      add_regions(buffer.get(), {square_at(50 + 4 * n, 50)});
      const Row row = rows_of(scene.transform(std::move(buffer))).at(0);
      fail_unless(is_near(row[column::vx], n > 0 ? 100 : 0) && is_near(row[column::age], n * 0.04));
    }
  }
}
GST_END_TEST

GST_START_TEST(counts_what_a_track_crossed_before_it_had_rows) {
  CountScene scene(upright_line + std::string(" min-age=5"));
  fail_unless(scene.walk(195, 225, 10).empty());
  scene.expect("totals", "0,0");
  fail_unless(crossings_in(scene.walk(235, 235, 10)) == Crossings({{1, 1}}));
  scene.expect("totals", "1,0");
}
GST_END_TEST

GST_START_TEST(keeps_a_track_for_max_gap_seconds) {
  for (const bool frames_come : {true, false}) {
    CountScene scene("min-age=1 max-gap=0.4");
    const auto id_after = [&](int unseen) {
      for (int n = 0; n < unseen && frames_come; ++n) {
        fail_unless(scene.show({}).empty());
      }
      scene.frame += frames_come ? 0 : unseen;
      return scene.walk(50, 52, 1).at(0)[column::track_id];
    };
    fail_unless(id_after(0) == 1 && id_after(10) == 1 && id_after(11) == 2);
  }
}
GST_END_TEST

GST_START_TEST(follows_a_detector_that_sees_few_frames) {
  for (const bool frames_come : {true, false}) {
    CountScene scene(upright_line);
    const int every = frames_come ? 5 : 50;
    for (int x = 20; x < 380; x += 30) {
      fail_unless(scene.show({square_at(x, 60), square_at(400 - x, 180)}).size() <= 2);
      for (int n = 1; n < every && frames_come; ++n) {
        fail_unless(scene.show({}).empty());
      }
      scene.frame += frames_come ? 0 : every - 1;
    }
    scene.expect("totals", "1,1");
  }
}
GST_END_TEST

GST_START_TEST(counts_each_line_each_way) {
  CountScene scene("lines=\"100,0,100,240; 300,240,300,0; 200,0,200,80\"");
  fail_unless(crossings_in(scene.walk(50, 350, 10)) == Crossings({{1, 1}, {2, -1}}));
  fail_unless(crossings_in(scene.walk(340, 250, -10)) == Crossings({{2, 1}}));
  scene.expect("totals", "1,0;1,1;0,0");

  const Ref<GstBuffer> output = scene.output_for({});
  const GValue* totals = gst_structure_get_value(first_result(output), "totals");
  fail_unless_equals_int(gst_value_array_get_size(totals), 3);
  const auto text =
      adopt(gst_structure_to_string(gst_value_get_structure(gst_value_array_get_value(totals, 0))));
  fail_unless_equals_string(text.get(), "total, positive=(guint64)1, negative=(guint64)0;");
}
GST_END_TEST

GST_START_TEST(reports_two_crossings_of_one_step_in_turn) {
  CountScene scene("lines=\"200,0,200,240; 202,0,202,240\"");
  fail_unless(crossings_in(scene.walk(130, 210, 20)) == Crossings({{1, 1}}));
  scene.expect("totals", "1,0;1,0");
  fail_unless(crossings_in(scene.walk(230, 250, 20)) == Crossings({{2, 1}}));
  scene.expect("totals", "1,0;1,0");
}
GST_END_TEST

GST_START_TEST(crosses_and_stands_with_its_anchor) {
  for (const bool by_feet : {false, true}) {
    // The second line is nearer to the frame's edge than the margin is wide.
    CountScene scene(std::string("lines=\"0,190,400,190; 0,234,400,234\" "
                                 "zones=0,200,400,200,400,240,0,240 anchor=") +
                     (by_feet ? "bottom" : "center"));
    for (int y = 40; y <= 120; y += 5) {
      scene.show({{{100, y, 40, 120}}});
    }
    scene.expect("totals", by_feet ? "0,1;0,1" : "0,0;0,0");
    scene.expect("occupancy", by_feet ? "1" : "0");
  }
}
GST_END_TEST

GST_START_TEST(gives_the_first_zone_and_the_time_in_it) {
  CountScene scene(
      "zones=\"150,50,200,50,200,150,150,150; 100,50,300,50,300,150,100,150; 0,0,9,0,0,9\"");
  for (int x = 50; x <= 350; x += 10) {
    const std::vector<Row> rows = scene.show({square_at(x, 100)});
    const bool in_first = x >= 150 && x < 200;
    const bool in_second = x >= 100 && x < 300;
    scene.expect("occupancy", in_first ? "1;1;0" : in_second ? "0;1;0" : "0;0;0");
    const double dwell = in_first ? (x - 150) * 0.004 : in_second ? (x - 100) * 0.004 : 0;
    fail_unless(x < 70 || (rows.at(0)[column::zone] == (in_first    ? 1
                                                        : in_second ? 2
                                                                    : 0) &&
                           is_near(rows[0][column::dwell], dwell)),
                "x = %d", x);
  }
}
GST_END_TEST

GST_START_TEST(a_stay_outlasts_jitter_on_the_edge_but_not_a_trip_outside) {
  CountScene scene("min-age=1 zones=100,50,300,50,300,150,100,150");
  for (const int x : {101, 99, 101, 98}) {
    fail_unless(scene.show({square_at(x, 100)}).at(0)[column::zone] == (x > 100 ? 1 : 0));
  }
  fail_unless(is_near(scene.walk(101, 101, 1).at(0)[column::dwell], 0.16));
  scene.walk(97, 89, -4);
  fail_unless(is_near(scene.walk(93, 105, 4).back()[column::dwell], 0.04));
}
GST_END_TEST

GST_START_TEST(totals_outlast_a_flush_and_a_restart_but_not_a_reset) {
  CountScene scene(upright_line + std::string(" zones=0,0,400,0,400,240,0,240"));
  scene.walk(170, 230, 10);
  flush(scene);
  scene.start();
  // The flush has ended the track, so its jump back is no crossing.
  scene.walk(170, 230, 10);
  scene.expect("totals", "2,0");

  gst_element_set_state(scene.element("count"), GST_STATE_NULL);
  scene.expect("totals", "2,0");
  gst_element_set_state(scene.element("count"), GST_STATE_PLAYING);
  gst_harness_push_event(scene.gst(), gst_event_new_stream_start("again"));
  scene.start();
  scene.walk(230, 170, -10);
  scene.expect("totals", "2,1");
  scene.expect("occupancy", "1");

  g_signal_emit_by_name(scene.element("count"), "reset");
  scene.expect("totals", "0,0");
  scene.expect("occupancy", "0");
  scene.walk(170, 230, 10);
  scene.expect("totals", "1,0");
}
GST_END_TEST

GST_START_TEST(a_new_line_counts_nothing_by_itself_and_a_malformed_one_is_not_taken) {
  CountScene scene(upright_line);
  scene.walk(170, 230, 10);
  g_object_set(scene.element("count"), "lines", "300,0,300,240; 100,0,100,240", nullptr);
  scene.walk(240, 250, 10);
  scene.expect("totals", "1,0;0,0");
  g_object_set(scene.element("count"), "lines", "1,2,3", nullptr);
  scene.expect_warning("\"1,2,3\" is not 4 numbers");
  scene.walk(260, 320, 10);
  scene.expect("totals", "2,0;0,0");
}
GST_END_TEST

GST_START_TEST(names_what_is_wrong_with_lines_and_zones) {
  for (const auto& [setting, cause] :
       {std::pair{"lines=\"0,0,9,9;5,5,5,5\"", "the ends of line 2 are the same point"},
        {"lines=0,0,9,top", "\"top\" is not a number"},
        {"zones=0,0,9,9", "is not x and y for three corners or more"},
        {"zones=\"0,0,9,0,0,9;0,0,1,1,5,5\"", "the corners of zone 2 lie on one line"}}) {
    const Pipeline pipeline(std::string("videotestsrc ! cudacount ") + setting + " ! fakesink");
    fail_unless_equals_int(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED),
                           GST_STATE_CHANGE_FAILURE);
    pipeline.expect_error(cause);
  }
}
GST_END_TEST

GST_START_TEST(keeps_tracks_at_a_new_format_and_ends_them_at_a_new_size) {
  CountScene scene("min-age=1");
  const auto age_in = [&](const Samples& frame) {
    scene.set_caps(frame.caps());
    Ref<GstBuffer> buffer = tight_buffer(frame);
    add_regions(buffer.get(), {square_at(50, 50)});
    return rows_of(scene.transform(std::move(buffer))).at(0)[column::age];
  };
  fail_unless(age_in({"GRAY8", 400, 240}) == 0 && age_in({"NV12", 400, 240}) > 0);
  scene.expect_warning();
  fail_unless(age_in({"NV12", 200, 120}) == 0);
  scene.expect_warning("all tracks end");
}
GST_END_TEST

GST_START_TEST(never_maps_the_picture) {
  // The second would be converted for an element that reads it.
  for (const char* format : {"NV12", "RGB16"}) {
    const Samples shape(format, 64, 48);
    const Harness harness("cudacount min-age=1");
    harness.set_caps(shape.caps());
    auto buffer = adopt(gst_buffer_new_and_alloc(shape.info.size));
    add_regions(buffer.get(), {square_at(30, 20)});
    // No one else can map it meanwhile.
    GstMemory* memory = gst_buffer_peek_memory(buffer.get(), 0);
    GstMapInfo map;
    fail_unless(gst_memory_map(memory, &map, GST_MAP_WRITE));
    const Ref<GstBuffer> output = harness.transform(std::move(buffer));
    fail_unless(gst_buffer_peek_memory(output.get(), 0) == memory && rows_of(output).size() == 1);
    gst_memory_unmap(memory, &map);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, gives_a_row_from_the_third_sighting_with_speed_and_age_in_seconds);
  tcase_add_test(tests, takes_the_frame_rate_where_timestamps_are_missing_or_stuck);
  tcase_add_test(tests, counts_what_a_track_crossed_before_it_had_rows);
  tcase_add_test(tests, keeps_a_track_for_max_gap_seconds);
  tcase_add_test(tests, follows_a_detector_that_sees_few_frames);
  tcase_add_test(tests, counts_each_line_each_way);
  tcase_add_test(tests, reports_two_crossings_of_one_step_in_turn);
  tcase_add_test(tests, crosses_and_stands_with_its_anchor);
  tcase_add_test(tests, gives_the_first_zone_and_the_time_in_it);
  tcase_add_test(tests, a_stay_outlasts_jitter_on_the_edge_but_not_a_trip_outside);
  tcase_add_test(tests, totals_outlast_a_flush_and_a_restart_but_not_a_reset);
  tcase_add_test(tests, a_new_line_counts_nothing_by_itself_and_a_malformed_one_is_not_taken);
  tcase_add_test(tests, names_what_is_wrong_with_lines_and_zones);
  tcase_add_test(tests, keeps_tracks_at_a_new_format_and_ends_them_at_a_new_size);
  tcase_add_test(tests, never_maps_the_picture);
}

const SuiteRegistration registration("count", add_tests);

}  // namespace
}  // namespace cudavision::test
