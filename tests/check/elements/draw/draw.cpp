// SPDX-License-Identifier: LGPL-2.1-or-later
#include <cmath>
#include <random>
#include <set>

#include "tests/check/elements/draw/draw_metas.h"
#include "tests/check/support/masks.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

Samples grey() { return flat_samples("GRAY8", 200, 120, 100); }

bool look_alike(const Metas& one, const Metas& other) {
  return largest_difference(drawn(grey(), one), drawn(grey(), other)) == 0;
}

Table counting(const std::string& line, int total = 0) {
  return {.fields =
              ",count-line=(double)<" + line + ">,crossings=(guint64)" + std::to_string(total)};
}

Metas random_metas(const Samples& input, int boxes, int largest, unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](int limit) { return static_cast<double>(random() % (8UL * limit)) / 8; };
  const int width = input.info.width;
  const int height = input.info.height;
  Table table = counting("-9,3," + std::to_string(width) + "," + std::to_string(height), boxes);
  for (int id = 1; id <= boxes; ++id) {
    table.cells.insert(table.cells.end(),
                       {1.0 * id, below(width + 20) - 20, below(height + 20) - 20, below(largest),
                        below(largest)});
  }
  return {{table}, {{"face", width / 2, height / 2, 30, 20}}};
}

GST_START_TEST(matches_the_definition_in_every_format) {
  // Two pixels of ink astride the box's edge, between black ones.
  for (const std::string& format : listed_formats()) {
    const Samples input = random_samples(format, 131, 75);
    const Samples output = drawn(input, {.regions = {{"", 21, 10, 90, 51}}});
    const int black = mask_like(input, [](int, int) { return false; }).components[0].at(0, 0);
    for (int y = 0; y < 75; ++y) {
      for (int x = 0; x < 131; ++x) {
        const int outside = std::max({21 - x, x - 110, 10 - y, y - 60});
        const int value = intensity_at(output, x, y);
        const bool right = outside == 0 || outside == 1    ? value > input.max_value() * 0.6
                           : outside == -1 || outside == 2 ? value == black
                                                           : value == intensity_at(input, x, y);
        fail_unless(right, "%s has %d at %d,%d", format.c_str(), value, x, y);
      }
    }
    expect_as_on_cpu(input, random_metas(input, 6, 60, 1));
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_with_many_boxes_on_a_pixel) {
  Metas crowd;
  crowd.regions.assign(700, {"", 40, 40, 9, 9});
  crowd.regions.push_back({"", 44, 44, 9, 9});
  fail_unless(look_alike(crowd, {.regions = {crowd.regions.front(), crowd.regions.back()}}));
  fail_if(look_alike(crowd, {.regions = {crowd.regions.back(), crowd.regions.front()}}));
}
GST_END_TEST

GST_START_TEST(is_alike_on_both_back_ends_at_any_size) {
  for (const char* format : {"GRAY8", "NV12", "YUY2", "RGBA"}) {
    for (const auto& [width, height] :
         {std::pair{1, 1}, {1, 37}, {37, 1}, {321, 241}, {16384, 2}, {2, 16384}}) {
      const Samples input = random_samples(format, width, height);
      expect_as_on_cpu(input, random_metas(input, 20, 200, width));
    }
  }
  const Samples large = random_samples("I420", 1923, 1081);
  expect_as_on_cpu(large, random_metas(large, 300, 900, 2));
}
GST_END_TEST

GST_START_TEST(draws_every_one_of_very_many_boxes) {
  const Samples input = flat_samples("GRAY8", 1280, 720, 100);
  Table table{.columns = "x,y,width,height"};
  for (int y = 0; y < 720; y += 3) {
    for (int x = 0; x < 1280; x += 3) {
      table.cells.insert(table.cells.end(), {1.0 * x, 1.0 * y, 1, 1});
    }
  }
  const Samples output = drawn(input, {{table}});
  for (std::size_t i = 0; i < table.cells.size(); i += 4) {
    const auto x = static_cast<int>(table.cells[i]);
    fail_unless(output.components[0].at(x, static_cast<int>(table.cells[i + 1])) > 150);
  }
  expect_as_on_cpu(input, random_metas(input, 50000, 8, 3));
}
GST_END_TEST

GST_START_TEST(draws_each_frames_own_results_when_frames_queue_up) {
  const Samples input = random_samples("NV12", 320, 240);
  const Harness harness("cudadraw");
  harness.set_caps(input.caps());
  const std::vector<int> counts = {3, 30000, 0, 5, 40, 1};
  std::vector<Ref<GstBuffer>> outputs;
  outputs.reserve(counts.size());
  for (const int count : counts) {
    outputs.push_back(harness.transform(buffer_with(input, random_metas(input, count, 9, count))));
  }
  for (std::size_t n = 0; n < counts.size(); ++n) {
    const Samples expected = drawn(input, random_metas(input, counts[n], 9, counts[n]));
    fail_unless_equals_int(largest_difference(harness.read(outputs[n]), expected), 0);
  }
}
GST_END_TEST

GST_START_TEST(writes_each_id_name_and_total_differently) {
  std::set<std::vector<int>> pictures;
  const auto expect_new = [&](const Metas& metas) {
    fail_unless(pictures.insert(drawn(grey(), metas).components[0].values).second);
  };
  for (int digit = 0; digit < 10; ++digit) {
    // These ids share one colour.
    expect_new({{{{1000.0 * digit, 50, 50, 30, 30}}}});
    expect_new({{counting("20,60,180,60", digit)}});
  }
  for (const char letter : std::string("abcdefghijklmnopqrstuvwxyz+-./:_?")) {
    expect_new({.regions = {{std::string(1, letter).c_str(), 50, 50, 30, 30, 1}}});
  }
  fail_unless(look_alike({.regions = {{"caf\xC3\xA9", 50, 50, 30, 30, 1}}},
                         {.regions = {{"CAF?", 50, 50, 30, 30, 1}}}));
}
GST_END_TEST

GST_START_TEST(tags_only_the_largest_boxes) {
  // Each of the 128 large boxes has room for its tag, and so would the small ones below them.
  const Samples input = flat_samples("GRAY8", 640, 480, 100);
  for (const int period : {2, 40}) {
    Table all_with_ids;
    Table large_with_ids;
    for (int row = 0; row < 128 * period; ++row) {
      const int n = row / period;
      const bool large = row % period == period - 1;
      const int x = large ? 5 + n % 16 * 39 : row * 7 % 630;
      const int y = large ? 30 + n / 16 * 45 : 420;
      const double side = large ? 9 + n * 5 % 7 : 1 + row % 9;
      all_with_ids.cells.insert(all_with_ids.cells.end(), {1, 1.0 * x, 1.0 * y, side, 9.0 + large});
      large_with_ids.cells.insert(large_with_ids.cells.end(),
                                  {large ? 1 : std::nan(""), 1.0 * x, 1.0 * y, side, 9.0 + large});
    }
    const Samples output = drawn(input, {{all_with_ids}});
    fail_unless_equals_int(largest_difference(output, drawn(input, {{large_with_ids}})), 0);
    for (int n = 0; n < 128; ++n) {
      fail_unless_equals_int(output.components[0].at(5 + n % 16 * 39, 22 + n / 16 * 45), 255);
    }
  }
}
GST_END_TEST

GST_START_TEST(takes_new_sizes_and_inks_from_new_caps) {
  const Harness harness("cudadraw");
  for (const Samples& input : {random_samples("NV12", 320, 240), random_samples("NV12", 1280, 720),
                               random_samples("RGB", 1280, 720)}) {
    const Metas metas = random_metas(input, 5, 90, 5);
    harness.set_caps(input.caps());
    const Samples output = harness.read(harness.transform(buffer_with(input, metas)));
    fail_unless_equals_int(largest_difference(output, drawn(input, metas)), 0);
  }
}
GST_END_TEST

GST_START_TEST(prefers_the_track_id) {
  fail_unless(look_alike({{{{1, 50, 50, 30, 30, 27}, "", "id,x,y,width,height,track_id"}}},
                         {{{{27, 50, 50, 30, 30}}}}));
}
GST_END_TEST

GST_START_TEST(draws_a_tracked_box_between_pixels_and_a_lost_one_dashed) {
  const auto lower_edge = [](double height, double found) {
    const Table table{{1, 40, 40, 120, height, 0.9, found}, "", "id,x,y,width,height,score,found"};
    const Component output = drawn(grey(), {{table}}).components[0];
    return std::vector(&output.values[90 * 200 + 45], &output.values[90 * 200 + 155]);
  };
  fail_unless(lower_edge(50, 1) == std::vector(110, 255));
  fail_unless(lower_edge(49.75, 1) == std::vector(110, 191));
  const std::vector<int> dashed = lower_edge(50, 0);
  fail_unless(std::ranges::count(dashed, 100) > 20);
  fail_unless(std::ranges::count_if(dashed, [](int value) { return value > 150; }) > 20);

  const auto lost = [](double x, double width) {
    return Metas{{{{x, 40, width, 50, 0}, "", "x,y,width,height,found"}}};
  };
  fail_unless(look_alike(lost(-1e9, 1e300), lost(-50, 900)));
  fail_unless(look_alike(lost(std::nan(""), 9), {}));
}
GST_END_TEST

GST_START_TEST(tags_a_match_with_its_score) {
  // A tag's text does not show where it came from, and grey video has no colours.
  for (const auto& [score, text] : {std::pair{0.98765, "0.988"},
                                    {-0.5, "-0.500"},
                                    {123456, "123456"},
                                    {3.2e11, "3.20e+11"},
                                    {std::nan(""), ""}}) {
    fail_unless(look_alike({{{{50, 50, 30, 30, score}, "", "x,y,width,height,score"}}},
                           {.regions = {{text, 50, 50, 30, 30}}}),
                "%s", text);
  }
}
GST_END_TEST

GST_START_TEST(draws_an_analysers_box_once) {
  const Table table{{7, 50, 50, 30, 30}};
  const Region own{"cudalabel", 50, 50, 30, 30, 1};
  fail_unless(look_alike({{table}, {own}}, {{table}}));
  fail_if(look_alike({.regions = {own}}, {}));
}
GST_END_TEST

GST_START_TEST(follows_a_frame_that_was_resized) {
  Table half = counting("9.5,20.5,89.5,20.5");
  half.fields += ",frame-width=100,frame-height=60";
  half.cells = {1, 25, 40, 15, 10};
  Table whole = counting("19.5,41.5,179.5,41.5");
  whole.cells = {1, 50, 80, 30, 20};
  fail_unless(look_alike({{half}}, {{whole}}));
}
GST_END_TEST

GST_START_TEST(draws_the_counting_line_where_it_is) {
  for (const char* line : {"0,10,200,110", "-2000000,-999990,2000000,1000010"}) {
    const Component output = drawn(grey(), {{counting(line)}}).components[0];
    // The total stands at the line's start.
    for (int x = 150; x < 200; ++x) {
      for (int y = 0; y < 120; ++y) {
        const double distance = std::abs(y - 10 - x / 2.0) / std::hypot(1, 0.5);
        fail_if(distance < 0.9 && output.at(x, y) < 200);
        fail_if(distance > 3.1 && output.at(x, y) != 100);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(clips_or_skips_what_is_not_in_the_frame) {
  const double nan = std::nan("");
  const Table lost{{1, 5000,   5000, 9, 9, 2, nan, 9,     9, 9, 3, 9,  9,  nan, 9,
                    4, -1e300, 9,    9, 9, 5, 50,  1e300, 9, 9, 6, 50, 50, -20, 9}};
  const Table malformed{{1, 2, 3}, ",count-line=(string)<a,b,c,d>"};
  const Table not_boxes{{9, 9}, ",count-line=(double)<1,2,3>", "x,y"};
  fail_unless_equals_int(largest_difference(drawn(grey(), {{lost, malformed, not_boxes}}), grey()),
                         0);
  fail_unless(look_alike({.regions = {{"", -30, 20, 80, G_MAXINT}}},
                         {{{{nan, -1e9, 20, 1e9 + 50, 1e300}}}}));
  fail_unless(look_alike({{counting("inf,0,9,nan")}}, {{counting("900,900,950,900")}}));
}
GST_END_TEST

GST_START_TEST(draws_on_the_original_or_the_mask) {
  const Samples input = random_samples("I420", 160, 120);
  const Metas metas = random_metas(input, 3, 50, 4);
  const std::string masks = "cudathreshold ! cudathreshold invert=true";
  const auto expect_on = [&](const Samples& backdrop, const std::string& chain) {
    fail_unless_equals_int(largest_difference(drawn(input, metas, chain), drawn(backdrop, metas)),
                           0);
  };
  expect_on(input, masks + " ! cudadraw");
  expect_on(input, "cudabackground ! cudadraw");
  expect_on(run_alone(masks, input), masks + " ! cudadraw on=current");
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_in_every_format);
  tcase_add_test(tests, matches_the_definition_with_many_boxes_on_a_pixel);
  tcase_add_test(tests, is_alike_on_both_back_ends_at_any_size);
  tcase_add_test(tests, draws_every_one_of_very_many_boxes);
  tcase_add_test(tests, draws_each_frames_own_results_when_frames_queue_up);
  tcase_add_test(tests, writes_each_id_name_and_total_differently);
  tcase_add_test(tests, tags_only_the_largest_boxes);
  tcase_add_test(tests, takes_new_sizes_and_inks_from_new_caps);
  tcase_add_test(tests, prefers_the_track_id);
  tcase_add_test(tests, draws_a_tracked_box_between_pixels_and_a_lost_one_dashed);
  tcase_add_test(tests, tags_a_match_with_its_score);
  tcase_add_test(tests, draws_an_analysers_box_once);
  tcase_add_test(tests, follows_a_frame_that_was_resized);
  tcase_add_test(tests, draws_the_counting_line_where_it_is);
  tcase_add_test(tests, clips_or_skips_what_is_not_in_the_frame);
  tcase_add_test(tests, draws_on_the_original_or_the_mask);
}

const SuiteRegistration registration("draw", add_tests);

}  // namespace
}  // namespace cudavision::test
