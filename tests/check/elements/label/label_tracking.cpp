// SPDX-License-Identifier: LGPL-2.1-or-later
// cudalabel's tracks and counting line.
#include <algorithm>
#include <random>

#include "tests/check/support/harness.h"
#include "tests/check/support/results.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr int track_column = 9;
constexpr int crossed_column = 10;

struct Spot {
  int x;
  int y;
};

using Numbers = std::vector<int>;

/// Shows squares of 5x5 pixels to a cudalabel.
class Stage : public Harness {
 public:
  static constexpr int width = 320;
  static constexpr int height = 120;

  explicit Stage(const std::string& settings) : Harness("cudalabel name=label " + settings) {
    set_caps(Samples("GRAY8", width, height).caps());
  }

  [[nodiscard]] Ref<GstBuffer> show(const std::vector<Spot>& spots) const {
    Samples picture("GRAY8", width, height);
    for (const Spot& spot : spots) {
      for (int y = std::max(spot.y - 2, 0); y < std::min(spot.y + 3, height); ++y) {
        for (int x = std::max(spot.x - 2, 0); x < std::min(spot.x + 3, width); ++x) {
          picture.components[0].at(x, y) = 255;
        }
      }
    }
    return transform(tight_buffer(picture));
  }

  /// In raster order.
  [[nodiscard]] Numbers tracks(const std::vector<Spot>& spots) const {
    Numbers ids;
    for (const Row& row : rows_of(show(spots))) {
      ids.push_back(static_cast<int>(row.at(track_column)));
    }
    return ids;
  }

  void hide_for(int frames) const {
    for (int n = 0; n < frames; ++n) {
      fail_unless(tracks({}).empty());
    }
  }

  /// `crossed` on each frame of one square's path.
  [[nodiscard]] Numbers crossed_along(const std::vector<Spot>& path) const {
    Numbers crossed;
    for (const Spot& spot : path) {
      crossed.push_back(static_cast<int>(rows_of(show({spot})).at(0).at(crossed_column)));
    }
    return crossed;
  }

  [[nodiscard]] int crossings() const {
    guint64 count = 0;
    g_object_get(element("label"), "crossings", &count, nullptr);
    return static_cast<int>(count);
  }
};

constexpr const char* upright_line = "count-line=\"100,20,100,100\"";

std::vector<Spot> at_columns(const Numbers& columns) {
  std::vector<Spot> path;
  for (const int x : columns) {
    path.push_back({x, 60});
  }
  return path;
}

GST_START_TEST(keeps_track_ids_when_regions_pass_each_other) {
  const Stage stage("track=true");
  for (int n = 0; n < 9; ++n) {
    // After the pass, each is nearer to the other's last place than to its own.
    const Numbers ids = stage.tracks({{100, 10 + 12 * n}, {107, 105 - 12 * n}});
    fail_unless(ids == (n < 4 ? Numbers{1, 2} : Numbers{2, 1}), "frame %d", n);
  }
}
GST_END_TEST

GST_START_TEST(gives_a_track_to_the_nearest_region) {
  const Stage stage("track=true");
  fail_unless(stage.tracks({{100, 20}, {100, 50}}) == Numbers({1, 2}));
  // Both tracks are nearest to the first region. The one that loses it takes the second.
  fail_unless(stage.tracks({{100, 30}, {100, 80}, {200, 90}}) == Numbers({1, 2, 3}));
}
GST_END_TEST

GST_START_TEST(ends_a_track_past_max_distance) {
  const Stage stage("track=true");
  fail_unless(stage.tracks({{20, 20}}) == Numbers{1});
  fail_unless(stage.tracks({{50, 60}}) == Numbers{1});
  fail_unless(stage.tracks({{101, 60}}) == Numbers{2});
}
GST_END_TEST

GST_START_TEST(ends_a_track_past_max_gap) {
  const Stage stage("track=true max-distance=20");
  fail_unless(stage.tracks({{20, 60}}) == Numbers{1});
  stage.hide_for(5);
  fail_unless(stage.tracks({{140, 60}}) == Numbers{1});
  stage.hide_for(6);
  fail_unless(stage.tracks({{140, 60}}) == Numbers{2});
}
GST_END_TEST

GST_START_TEST(does_not_hand_a_track_from_the_exit_to_the_entrance) {
  const Stage stage(upright_line);
  fail_unless(stage.crossed_along(at_columns({280, 295, 310})) == Numbers(3, 0));
  stage.hide_for(5);
  fail_unless(stage.tracks({{30, 60}}) == Numbers{2});
  fail_unless_equals_int(stage.crossings(), 0);
}
GST_END_TEST

GST_START_TEST(counts_once_two_pixels_past_the_line) {
  const Stage stage(upright_line);
  fail_unless(stage.crossed_along(at_columns({90, 99, 101, 99, 100, 101, 102, 99, 103, 100, 98})) ==
              Numbers({0, 0, 0, 0, 0, 0, 1, 0, 0, 0, -1}));
  // Over the line and back, without ever clearing it.
  fail_unless(stage.crossed_along(at_columns({101, 90})) == Numbers({0, 0}));
  fail_unless_equals_int(stage.crossings(), 2);

  const Ref<GstBuffer> output = stage.show({});
  guint64 crossings = 0;
  fail_unless(gst_structure_get_uint64(first_result(output), "crossings", &crossings));
  fail_unless_equals_uint64(crossings, 2);
  const GValue* line = gst_structure_get_value(first_result(output), "count-line");
  fail_unless_equals_float(g_value_get_double(gst_value_array_get_value(line, 1)), 20);
}
GST_END_TEST

GST_START_TEST(signs_a_crossing_by_the_direction_of_the_line) {
  for (const auto& [line, sign] :
       {std::pair{"0,60,320,60", -1}, {"320,60,0,60", 1}, {"60,100,140,20.5", -1}}) {
    const Stage stage(std::string("count-line=\"") + line + '"');
    fail_unless(stage.crossed_along({{100, 40}, {100, 80}}) == Numbers({0, sign}), "%s", line);
  }
}
GST_END_TEST

GST_START_TEST(counts_only_between_the_ends_of_the_line) {
  const Stage stage(upright_line);
  fail_unless(stage.crossed_along({{90, 19}, {110, 19}, {110, 20}, {90, 20}}) ==
              Numbers({0, 0, 0, -1}));
}
GST_END_TEST

GST_START_TEST(counts_a_crossing_that_was_hidden) {
  const Stage stage(upright_line);
  fail_unless(stage.crossed_along(at_columns({60, 80})) == Numbers({0, 0}));
  stage.hide_for(3);
  fail_unless(stage.crossed_along(at_columns({160})) == Numbers{1});
}
GST_END_TEST

GST_START_TEST(counts_every_part_on_a_conveyor) {
  constexpr int parts = 24;
  std::mt19937 random(5);
  std::vector<std::vector<Spot>> frames;
  for (int part = 0; part < parts; ++part) {
    const int lane = 25 + part % 6 * 14;
    std::size_t frame = std::size_t{7} * part;
    const auto put_at = [&](int x) {
      frames.resize(std::max(frames.size(), frame + 1));
      frames[frame++].push_back({x, lane + static_cast<int>(random() % 3)});
    };
    for (int x = -8; x < Stage::width + 9; x += 9) {
      put_at(x);
      for (int wait = x == 100 && part % 3 != 1 ? 5 + part : 0; wait > 0; --wait) {
        put_at(99 + static_cast<int>(random() % 3));
      }
    }
  }
  const Stage stage(upright_line);
  int last_id = 0;
  for (const std::vector<Spot>& spots : frames) {
    for (const int id : stage.tracks(spots)) {
      last_id = std::max(last_id, id);
    }
  }
  fail_unless_equals_int(stage.crossings(), parts);
  fail_unless_equals_int(last_id, parts);
}
GST_END_TEST

GST_START_TEST(forgets_tracks_but_counts_on_after_a_flush) {
  const Stage stage(upright_line);
  fail_unless(stage.crossed_along(at_columns({90, 110})) == Numbers({0, 1}));
  fail_unless(gst_harness_push_event(stage.gst(), gst_event_new_flush_start()));
  fail_unless(gst_harness_push_event(stage.gst(), gst_event_new_flush_stop(TRUE)));
  stage.set_caps(Samples("GRAY8", Stage::width, Stage::height).caps());
  fail_unless(stage.crossed_along(at_columns({90, 110})) == Numbers({0, 1}));
  fail_unless_equals_int(stage.crossings(), 2);
}
GST_END_TEST

GST_START_TEST(counts_nothing_when_the_line_itself_moves) {
  const Stage stage(upright_line);
  fail_unless(stage.crossed_along(at_columns({80, 90})) == Numbers({0, 0}));
  g_object_set(stage.element("label"), "count-line", "50, 20, 50, 100;", nullptr);
  fail_unless(stage.crossed_along(at_columns({90, 45})) == Numbers({0, -1}));

  g_object_set(stage.element("label"), "count-line", "here", nullptr);
  fail_unless_equals_int(stage.messages(GST_MESSAGE_WARNING).size(), 1);
  fail_unless(stage.crossed_along(at_columns({55})) == Numbers{1});
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, keeps_track_ids_when_regions_pass_each_other);
  tcase_add_test(tests, gives_a_track_to_the_nearest_region);
  tcase_add_test(tests, ends_a_track_past_max_distance);
  tcase_add_test(tests, ends_a_track_past_max_gap);
  tcase_add_test(tests, does_not_hand_a_track_from_the_exit_to_the_entrance);
  tcase_add_test(tests, counts_once_two_pixels_past_the_line);
  tcase_add_test(tests, signs_a_crossing_by_the_direction_of_the_line);
  tcase_add_test(tests, counts_only_between_the_ends_of_the_line);
  tcase_add_test(tests, counts_a_crossing_that_was_hidden);
  tcase_add_test(tests, counts_every_part_on_a_conveyor);
  tcase_add_test(tests, forgets_tracks_but_counts_on_after_a_flush);
  tcase_add_test(tests, counts_nothing_when_the_line_itself_moves);
}

const SuiteRegistration registration("label", add_tests);

}  // namespace
}  // namespace cudavision::test
