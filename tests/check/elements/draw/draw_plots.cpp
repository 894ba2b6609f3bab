// SPDX-License-Identifier: LGPL-2.1-or-later
// How cudadraw shows corners and histograms.
#include <cmath>
#include <set>

#include "tests/check/elements/draw/draw_metas.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr int backdrop = 100;

/// Where the bars of the first histogram stand in a frame of 640x480.
constexpr int plot_left = 14;
constexpr int plot_width = 256;
constexpr int plot_bottom = 449;
constexpr int plot_height = 70;
constexpr int plot_spacing = 125;

Samples grey(int width = 640, int height = 480) {
  return flat_samples("GRAY8", width, height, backdrop);
}

bool look_alike(const Metas& one, const Metas& other, const Samples& input = grey()) {
  return largest_difference(drawn(input, one), drawn(input, other)) == 0;
}

Table corners(std::vector<double> cells, const std::string& fields = "") {
  return {std::move(cells), fields, "x,y,score"};
}

Table histogram(const std::vector<double>& counts, const std::string& fields = "",
                double mean = 9) {
  Table table{{1, 0, 0, 0, mean, 0}, fields, "pixels,min,max,sum,mean,stddev"};
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    table.cells.push_back(counts[bin]);
    table.columns += ",bin_" + std::to_string(bin);
  }
  return table;
}

/// Of the white in each column of a plot.
std::vector<int> bar_heights(const Samples& output, int plot = 0) {
  std::vector<int> heights(plot_width);
  const int lowest = plot_bottom - 1 - plot * plot_spacing;
  for (int x = 0; x < plot_width; ++x) {
    while (output.components[0].at(plot_left + x, lowest - heights[x]) == 255) {
      ++heights[x];
    }
  }
  return heights;
}

GST_START_TEST(frames_a_corner_and_leaves_it_visible) {
  const Component output = drawn(grey(200, 120), {{corners({150, 30, 1})}}).components[0];
  for (int y = 0; y < 120; ++y) {
    for (int x = 0; x < 200; ++x) {
      const int ring = std::max(std::abs(x - 150), std::abs(y - 30));
      const int expected = ring == 4 ? 255 : ring == 3 || ring == 5 ? 0 : backdrop;
      fail_unless(output.at(x, y) == expected, "%d at %d,%d", output.at(x, y), x, y);
    }
  }
}
GST_END_TEST

GST_START_TEST(draws_each_of_very_many_corners_as_a_dot) {
  Table table = corners({});
  for (int y = 4; y < 480; y += 8) {
    for (int x = 4; x < 640; x += 8) {
      table.cells.insert(table.cells.end(), {1.0 * x, 1.0 * y, 1});
    }
  }
  const Component output = drawn(grey(), {{table}}).components[0];
  for (int y = 4; y < 480; y += 8) {
    for (int x = 4; x < 640; x += 8) {
      fail_unless(output.at(x, y) == 255 && output.at(x - 4, y - 4) == backdrop);
    }
  }
}
GST_END_TEST

GST_START_TEST(scales_or_skips_corners) {
  fail_unless(look_alike({{corners({20, 30, 1}, ",frame-width=320,frame-height=120")}},
                         {{corners({40.5, 121.5, 1})}}));
  fail_unless(look_alike({{corners({std::nan(""), 9, 1, 9, 1e300, 1, -50, 9, 1})}}, {}));
  // The points of a field have a score too.
  fail_unless(look_alike({{{{90, 90, 1, 2, 1}, "", "x,y,u,v,score"}}},
                         {{{{90, 90, 1, 2}, "", "x,y,u,v"}}}));
}
GST_END_TEST

GST_START_TEST(draws_the_corners_that_cudasusan_finds) {
  Samples input = grey(80, 40);
  input.components[0].at(50, 10) = 255;
  fail_unless_equals_int(largest_difference(run_alone("cudasusan ! cudadraw", input),
                                            drawn(input, {{corners({50, 10, 9})}})),
                         0);
}
GST_END_TEST

GST_START_TEST(plots_bins_in_proportion) {
  const Samples output = drawn(grey(), {{histogram({5e8, 0, 1e9, 1})}});
  const std::vector<int> heights = bar_heights(output);
  constexpr int expected[] = {plot_height / 2, 0, plot_height, 1};
  for (int x = 0; x < plot_width; ++x) {
    fail_unless_equals_int(heights[x], expected[x * 4 / plot_width]);
  }
  for (int y = 0; y < 480; ++y) {
    for (int x = 0; x < 640; ++x) {
      fail_if((x >= 320 || y < 350) && output.components[0].at(x, y) != backdrop);
    }
  }
}
GST_END_TEST

GST_START_TEST(merges_bins_evenly_and_loses_none) {
  for (const std::size_t bins : {1, 255, 300, 1000}) {
    fail_unless(bar_heights(drawn(grey(), {{histogram(std::vector(bins, 7.0))}})) ==
                std::vector(plot_width, plot_height));
  }
  std::vector<double> counts(65536);
  counts[300] = 1e6;
  counts.back() = 1;
  std::vector<int> expected(plot_width);
  expected[1] = plot_height;
  expected.back() = 1;
  fail_unless(bar_heights(drawn(grey(), {{histogram(counts)}})) == expected);
}
GST_END_TEST

GST_START_TEST(labels_a_plot_with_its_channel_mean_and_range) {
  std::set<std::vector<int>> pictures;
  for (const Table& table :
       {histogram({1}), histogram({1}, "", 9.1), histogram({1}, ",channel=u"),
        histogram({1}, ",channel=v"), histogram({1}, ",range-min=16.0"),
        histogram({1}, ",range-max=16.0"), histogram({1}, ",range-max=65536.0")}) {
    fail_unless(pictures.insert(drawn(grey(), {{table}}).components[0].values).second);
  }
}
GST_END_TEST

GST_START_TEST(stacks_as_many_plots_as_fit) {
  const std::vector<Table> three = {histogram({1, 0}), histogram({0, 1}), histogram({1, 2})};
  const Samples output = drawn(grey(), {three});
  fail_unless_equals_int(bar_heights(output, 0)[0], plot_height);
  fail_unless_equals_int(bar_heights(output, 1)[0], 0);
  fail_unless_equals_int(bar_heights(output, 2)[0], plot_height / 2);
  fail_unless(look_alike({three}, {{three[0], three[1], three[2], three[0]}}));
  for (const Samples& small : {grey(1, 1), grey(201, 480), grey(640, 124)}) {
    fail_unless(look_alike({three}, {}, small));
  }
  fail_if(look_alike({three}, {}, grey(202, 125)));
}
GST_END_TEST

GST_START_TEST(leaves_out_what_a_histogram_cannot_hold) {
  const double nan = std::nan("");
  fail_unless(look_alike(
      {{histogram({nan, -5, INFINITY, 3}, ",channel=5,range-min=a,range-max=(double)inf", nan)}},
      {{{{0, 0, 0, 3}, "", "bin_0,bin_1,bin_2,bin_3"}}}));
  fail_unless(bar_heights(drawn(grey(), {{histogram({0, 0})}})) == std::vector(plot_width, 0));
  fail_unless(look_alike({{{{}, "", "mean,bin_0"}}}, {}));
}
GST_END_TEST

GST_START_TEST(draws_corners_and_plots_alike_on_both_back_ends) {
  for (const char* format : {"GRAY16_BE", "NV12", "YUY2", "RGBA"}) {
    expect_as_on_cpu(random_samples(format, 321, 241),
                     {{corners({0, 0, 1, 320, 240, 1, 99, 77, 1, 101, 78, 1}),
                       histogram({3, 1, 4, 1, 5}, ",channel=r,range-min=0.0,range-max=256.0")}});
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, frames_a_corner_and_leaves_it_visible);
  tcase_add_test(tests, draws_each_of_very_many_corners_as_a_dot);
  tcase_add_test(tests, scales_or_skips_corners);
  tcase_add_test(tests, draws_the_corners_that_cudasusan_finds);
  tcase_add_test(tests, plots_bins_in_proportion);
  tcase_add_test(tests, merges_bins_evenly_and_loses_none);
  tcase_add_test(tests, labels_a_plot_with_its_channel_mean_and_range);
  tcase_add_test(tests, stacks_as_many_plots_as_fit);
  tcase_add_test(tests, leaves_out_what_a_histogram_cannot_hold);
  tcase_add_test(tests, draws_corners_and_plots_alike_on_both_back_ends);
}

const SuiteRegistration registration("draw", add_tests);

}  // namespace
}  // namespace cudavision::test
