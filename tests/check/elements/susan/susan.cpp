// SPDX-License-Identifier: LGPL-2.1-or-later
#include <cmath>
#include <random>
#include <sstream>

#include "tests/check/support/harness.h"
#include "tests/check/support/masks.h"
#include "tests/check/support/results.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

struct Settings {
  int radius = 3;
  double diff_threshold = 32;
  double geom_threshold = 10;
  int edge = 3;
  std::size_t max_corners = 1000;
  int level_bits = 8;

  [[nodiscard]] std::string text() const {
    std::ostringstream words;
    words << "radius=" << radius << " diff-threshold=" << diff_threshold
          << " geom-threshold=" << geom_threshold << " edge=" << edge
          << " max-corners=" << max_corners << " level-bits=" << level_bits;
    return words.str();
  }
};

/// NaN where there is none.
std::vector<double> defined_scores(const Samples& input, const Settings& settings) {
  const int width = input.info.width;
  const int height = input.info.height;
  std::vector<int> values(1UL * width * height);
  for (int i = 0; i < width * height; ++i) {
    values[i] = intensity_at(input, i % width, i / width);
  }
  const double threshold =
      settings.diff_threshold * input.max_value() / ((1 << settings.level_bits) - 1);
  std::vector<double> weights(input.max_value() + 1);
  weights[0] = 1;
  for (int step = 1; step <= input.max_value() && step < 2 * threshold; ++step) {
    weights[step] = std::round(std::exp(-std::pow(step / threshold, 6)) * 0x1p24) / 0x1p24;
  }

  const int radius = settings.radius;
  const int margin = std::max(settings.edge, radius);
  std::vector<double> scores(values.size(), std::nan(""));
  for (int y = margin; y < height - margin; ++y) {
    for (int x = margin; x < width - margin; ++x) {
      double alike = 0;
      for (int j = -radius; j <= radius; ++j) {
        for (int i = -radius; i <= radius; ++i) {
          if (i * i + j * j < radius * radius) {
            alike += weights[std::abs(values[(y + j) * width + x + i] - values[y * width + x])];
          }
        }
      }
      scores[y * width + x] = std::max(settings.geom_threshold - alike, 0.0);
    }
  }
  return scores;
}

std::vector<Row> defined_corners(const Samples& input, const Settings& settings) {
  const int width = input.info.width;
  const std::vector<double> scores = defined_scores(input, settings);
  std::vector<Row> corners;
  for (int y = 1; y < input.info.height - 1; ++y) {
    for (int x = 1; x < width - 1; ++x) {
      const double own = scores[y * width + x];
      int exceeded = 0;
      for (int n = 0; n < 9; ++n) {
        exceeded += own > scores[(y + n / 3 - 1) * width + x + n % 3 - 1] ? 1 : 0;
      }
      if (exceeded == 8) {
        corners.push_back({1.0 * x, 1.0 * y, own});
      }
    }
  }
  std::ranges::stable_sort(corners, std::greater{}, [](const Row& row) { return row[2]; });
  if (settings.max_corners > 0) {
    corners.resize(std::min(corners.size(), settings.max_corners));
  }
  return corners;
}

std::vector<Row> corners_in(const Harness& harness, const Samples& input) {
  harness.set_caps(input.caps());
  return rows_of(harness.transform(tight_buffer(input)));
}

std::vector<Row> corners_in(const Samples& input, const std::string& settings = "") {
  return corners_in(Harness("cudasusan " + settings), input);
}

/// Returns how many corners there are.
std::size_t expect_as_defined(const Samples& input, const Settings& settings) {
  const std::vector<Row> corners = corners_in(input, settings.text());
  fail_unless(corners == defined_corners(input, settings), "%s %dx%d with %s",
              input.info.finfo->name, input.info.width, input.info.height, settings.text().c_str());
  return corners.size();
}

/// As many corners as a frame can have, in a few strengths that tie.
Samples dots(int width, int height, unsigned strengths) {
  Samples frame("GRAY8", width, height);
  std::mt19937 random(strengths);
  for (int y = 0; y < height; y += 2) {
    for (int x = 0; x < width; x += 2) {
      frame.components[0].at(x, y) = 255 - 100 * static_cast<int>(random() % strengths);
    }
  }
  return frame;
}

GST_START_TEST(matches_the_definition_in_every_format) {
  for (const Settings& settings :
       {Settings{.max_corners = 9}, Settings{.radius = 4, .geom_threshold = 18}}) {
    const Harness harness("cudasusan " + settings.text());
    for (const std::string& format : listed_formats()) {
      const Samples input = random_samples(format, 139, 45);
      const std::vector<Row> corners = corners_in(harness, input);
      fail_unless(corners.size() >= 9 && corners == defined_corners(input, settings), "%s with %s",
                  format.c_str(), settings.text().c_str());
    }
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_at_any_radius) {
  for (int radius = 1; radius <= 9; ++radius) {
    for (const double share : {0.4, 1.0, 4.0}) {
      const Settings settings{.radius = radius,
                              .geom_threshold = std::ceil(share * radius * radius) + 1,
                              .edge = 0,
                              .max_corners = radius % 2 == 0 ? 0U : 3U};
      const std::size_t count =
          expect_as_defined(random_samples("GRAY8", 150, 53, radius), settings);
      fail_unless(radius == 1 ? count == 0 : count > 0 || share < 1);
    }
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_when_ties_need_a_long_sort) {
  // More than one block of the GPU's sort takes.
  fail_unless(expect_as_defined(dots(200, 140, 1), {.max_corners = 0}) > 6000);
}
GST_END_TEST

GST_START_TEST(screens_smooth_pictures_exactly_at_any_radius) {
  // Noisy blocks, so that the screen rules out most pixels but not all.
  Samples input = random_samples("GRAY8", 270, 80);
  const Samples levels = random_samples("GRAY8", 270, 80, 7);
  for (int n = 0; n < 270 * 80; ++n) {
    int& value = input.components[0].values[n];
    value = value / 8 + levels.components[0].at(n % 270 / 11, n / 270 / 13) * 7 / 8;
  }
  for (int radius = 2; radius <= 9; ++radius) {
    const double half_disc = 1.5 * radius * radius;
    fail_unless(expect_as_defined(input, {.radius = radius, .geom_threshold = half_disc}) > 9);
  }
}
GST_END_TEST

GST_START_TEST(is_exact_whatever_frame_came_before) {
  for (const Settings& settings :
       {Settings{.max_corners = 1}, Settings{.max_corners = 200},
        Settings{.radius = 5, .geom_threshold = 28, .max_corners = 50}}) {
    for (const char* format : {"GRAY8", "GRAY16_LE"}) {
      const Harness harness("cudasusan " + settings.text());
      unsigned seed = 0;
      // Corners weaken a little, then a lot, vanish and return.
      for (const int contrast : {100, 100, 97, 90, 50, 50, 48, 30, 0, 40, 100, 100}) {
        Samples input = random_samples(format, 270, 100, ++seed);
        for (int& value : input.components[0].values) {
          value = value * contrast / 100;
        }
        fail_unless(corners_in(harness, input) == defined_corners(input, settings),
                    "frame %u of %s with %s", seed, format, settings.text().c_str());
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(is_exact_with_random_settings) {
  std::mt19937 random(20240917);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::size_t corners = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const std::string& format = listed_formats()[random() % listed_formats().size()];
    const int width = 1 + below(300);
    const int height = 1 + below(80);
    corners += expect_as_defined(random_samples(format, width, height, random()),
                                 {.radius = trial % 2 == 0 ? 3 : 1 + below(6),
                                  .diff_threshold = below(1 + below(600)) / 4.0,
                                  .geom_threshold = below(120) / 4.0,
                                  .edge = below(9),
                                  .max_corners = 1UL * below(1 + below(400))});
  }
  fail_unless(corners > 1000);
}
GST_END_TEST

GST_START_TEST(is_exact_at_the_ends_of_the_thresholds) {
  for (const char* format : {"GRAY8", "GRAY16_BE"}) {
    const Samples input = random_samples(format, 70, 40);
    for (const double diff_threshold : {0.0, 0.25, 255.0, 65535.0}) {
      for (const double geom_threshold : {0.0, 1.0, 1.5, 25.0, 65535.0}) {
        expect_as_defined(input,
                          {.diff_threshold = diff_threshold, .geom_threshold = geom_threshold});
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(keeps_the_strongest_of_very_many_with_ties_in_raster_order) {
  for (const unsigned strengths : {1, 2}) {
    const Samples input = dots(520, 300, strengths);
    const std::vector<Row> all = defined_corners(input, {.max_corners = 0});
    fail_unless_equals_uint64(all.size(), 256UL * 146);
    for (const std::size_t cap : {0, 1, 1000, 16384, G_MAXINT}) {
      const std::size_t count = cap == 0 ? all.size() : std::min(cap, all.size());
      const Harness harness("cudasusan max-corners=" + std::to_string(cap));
      for (int frame = 0; frame < 2; ++frame) {
        fail_unless(corners_in(harness, input) == std::vector(all.begin(), all.begin() + count),
                    "frame %d with a cap of %zu", frame, cap);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(is_seamless_on_a_frame_that_fills_the_gpu) {
  const Samples input = random_samples("GRAY8", 1923, 1081);
  const std::vector<Row> all = corners_in(input, "backend=cpu max-corners=0");
  fail_unless(all.size() > 10000);
  fail_unless(corners_in(input, "max-corners=10000") ==
              std::vector(all.begin(), all.begin() + 10000));
  const Harness uncapped("cudasusan max-corners=0");
  fail_unless(corners_in(uncapped, input) == all && corners_in(uncapped, input) == all);
  fail_unless(expect_as_defined(random_samples("GRAY8", 16384, 12), {}) > 0);
  fail_unless(expect_as_defined(random_samples("GRAY8", 12, 16384), {}) > 0);
}
GST_END_TEST

GST_START_TEST(does_not_swap_x_and_y) {
  Samples input("GRAY8", 80, 40);
  for (int n = 0; n < 400; ++n) {
    input.components[0].at(50 + n % 20, 10 + n / 20) = 255;
  }
  const Harness harness("cudasusan");
  harness.set_caps(input.caps());
  const Ref<GstBuffer> output = harness.transform(tight_buffer(input));
  fail_unless(columns_of(first_result(output)) == std::vector<std::string>({"x", "y", "score"}));
  fail_unless(rows_of(output) ==
              std::vector<Row>({{50, 10, 1}, {69, 10, 1}, {50, 29, 1}, {69, 29, 1}}));
  fail_unless_equals_int(largest_difference(harness.read(output), input), 0);
}
GST_END_TEST

GST_START_TEST(needs_a_score_for_each_neighbour) {
  Samples input("GRAY8", 9, 9);
  input.components[0].at(4, 4) = 255;
  fail_unless(corners_in(input) == std::vector<Row>({{4, 4, 9}}));
  for (const char* settings : {"edge=4", "radius=4", "edge=2147483647", "roi=1,0,8,9"}) {
    fail_unless(corners_in(input, settings).empty(), "%s", settings);
  }
  for (const auto& [width, height] : {std::pair{1, 1}, {1, 40}, {40, 1}}) {
    fail_unless(corners_in(random_samples("I420", width, height)).empty());
  }
}
GST_END_TEST

GST_START_TEST(takes_the_roi_for_the_frame) {
  const Samples input = random_samples("GRAY8", 160, 60);
  for (int left = 0; left < 10; ++left) {
    Samples crop("GRAY8", 135, 50);
    for (int n = 0; n < 135 * 50; ++n) {
      crop.components[0].values[n] = input.components[0].at(left + n % 135, 10 + n / 135);
    }
    std::vector<Row> expected = defined_corners(crop, {});
    fail_if(expected.empty());
    for (Row& corner : expected) {
      corner = {corner[0] + left, corner[1] + 10, corner[2]};
    }
    fail_unless(corners_in(input, "roi=" + std::to_string(left) + ",10,135,999") == expected);
  }
  const Harness outside("cudasusan roi=500,0,9,9");
  fail_unless(corners_in(outside, input).empty());
  fail_unless_equals_uint64(outside.messages(GST_MESSAGE_WARNING).size(), 1);
}
GST_END_TEST

GST_START_TEST(sees_faint_corners_at_full_depth) {
  Samples input = random_samples("GRAY16_LE", 90, 50);
  for (int& value : input.components[0].values) {
    value = 7900 + value / 219;
  }
  fail_unless(expect_as_defined(input, {.level_bits = 16}) > 9);
  fail_unless(expect_as_defined(input, {}) == 0);
}
GST_END_TEST

GST_START_TEST(follows_changes_of_settings_and_caps) {
  const Harness harness("cudasusan name=filter");
  unsigned seed = 0;
  for (const auto& [format, width, threshold, cap] : {std::tuple{"NV12", 160, 32.0, 5},
                                                      {"NV12", 160, 20.0, 5},
                                                      {"NV12", 322, 20.0, 0},
                                                      {"P010_10LE", 64, 20.0, 1000},
                                                      {"NV12", 160, 20.0, 7}}) {
    const Samples input = random_samples(format, width, 48, ++seed);
    g_object_set(harness.element("filter"), "diff-threshold", threshold, "max-corners", cap,
                 nullptr);
    fail_unless(corners_in(harness, input) ==
                defined_corners(input, {.diff_threshold = threshold, .max_corners = 1UL * cap}));
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_in_every_format);
  tcase_add_test(tests, matches_the_definition_at_any_radius);
  tcase_add_test(tests, matches_the_definition_when_ties_need_a_long_sort);
  tcase_add_test(tests, screens_smooth_pictures_exactly_at_any_radius);
  tcase_add_test(tests, is_exact_whatever_frame_came_before);
  tcase_add_test(tests, is_exact_with_random_settings);
  tcase_add_test(tests, is_exact_at_the_ends_of_the_thresholds);
  tcase_add_test(tests, keeps_the_strongest_of_very_many_with_ties_in_raster_order);
  tcase_add_test(tests, is_seamless_on_a_frame_that_fills_the_gpu);
  tcase_add_test(tests, does_not_swap_x_and_y);
  tcase_add_test(tests, needs_a_score_for_each_neighbour);
  tcase_add_test(tests, takes_the_roi_for_the_frame);
  tcase_add_test(tests, sees_faint_corners_at_full_depth);
  tcase_add_test(tests, follows_changes_of_settings_and_caps);
}

const SuiteRegistration registration("susan", add_tests);

}  // namespace
}  // namespace cudavision::test
