// SPDX-License-Identifier: LGPL-2.1-or-later
#include <map>
#include <random>

#include "tests/check/support/harness.h"
#include "tests/check/support/masks.h"
#include "tests/check/support/regions.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

void expect_mask(const std::string& settings, const Samples& input, const auto& is_on) {
  const Samples output = run_alone("cudathreshold " + settings, input);
  fail_unless(largest_difference(output, mask_like(input, is_on)) == 0, "%s %dx%d with %s",
              input.info.finfo->name, input.info.width, input.info.height, settings.c_str());
}

void expect_above(const std::string& settings, const Samples& input, double stored) {
  expect_mask(settings, input, [&](int x, int y) { return intensity_at(input, x, y) > stored; });
}

/// The split that leaves the least variance within the classes.
int defined_otsu_level(const Samples& input, const RandomRegion* region = nullptr) {
  std::map<int, long double> counts;
  long double count = 0;
  long double sum = 0;
  for (int y = 0; y < input.info.height; ++y) {
    for (int x = 0; x < input.info.width; ++x) {
      if (region == nullptr || region->contains(x, y)) {
        ++counts[intensity_at(input, x, y)];
        ++count;
        sum += intensity_at(input, x, y);
      }
    }
  }
  counts.erase(std::prev(counts.end()));
  int best = 0;
  long double max_explained = 0;
  long double dark_count = 0;
  long double dark_sum = 0;
  for (const auto& [level, pixels] : counts) {
    dark_count += pixels;
    dark_sum += pixels * level;
    const long double explained = dark_sum * dark_sum / dark_count +
                                  (sum - dark_sum) * (sum - dark_sum) / (count - dark_count);
    if (explained > max_explained) {
      max_explained = explained;
      best = level;
    }
  }
  return best;
}

void expect_adaptive(const Samples& input, int window, int offset) {
  const auto inside = [](int position, int size) { return std::clamp(position, 0, size - 1); };
  Component across = input.components[0];
  for (int y = 0; y < across.height; ++y) {
    for (int x = 0; x < across.width; ++x) {
      across.at(x, y) = 0;
      for (int k = 0; k < window; ++k) {
        across.at(x, y) += intensity_at(input, inside(x + k - window / 2, across.width), y);
      }
    }
  }
  expect_mask(
      "method=adaptive window=" + std::to_string(window) + " offset=" + std::to_string(offset),
      input, [&](int x, int y) {
        std::int64_t sum = 0;
        for (int k = 0; k < window; ++k) {
          sum += across.at(x, inside(y + k - window / 2, across.height));
        }
        const std::int64_t raised =
            255L * intensity_at(input, x, y) + 1L * offset * input.max_value();
        return raised * window * window > 255 * sum;
      });
}

GST_START_TEST(matches_the_definition_in_every_format) {
  for (const std::string& format : listed_formats()) {
    const Samples input = random_samples(format, 131, 29);
    expect_above("", input, 127.0 * input.max_value() / 255);
    expect_above("method=otsu", input, defined_otsu_level(input));
    expect_adaptive(input, 31, 5);
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_at_any_window) {
  for (const int window : {1, 2, 3, 8, 16, 47, 48, 65, 254, 255}) {
    expect_adaptive(random_samples("GRAY8", 1030, 35, window), window, 0);
    expect_adaptive(random_samples("GRAY16_BE", 37, 150, window), window, -3);
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_of_a_band) {
  for (const char* format : {"GRAY8", "UYVY", "RGB", "BGRA", "GBR", "P010_10LE", "GRAY16_BE"}) {
    const Samples input = random_samples(format, 71, 19);
    expect_mask("threshold=60 threshold-max=180", input, [&](int x, int y) {
      const int scaled = 255 * intensity_at(input, x, y);
      return scaled > 60 * input.max_value() && scaled <= 180 * input.max_value();
    });
  }
  Samples ramp("GRAY16_LE", 256, 32);
  std::ranges::generate(ramp.components[0].values, [next = 0]() mutable { return next++; });
  expect_mask("level-bits=16 threshold=7900 threshold-max=7902 invert=true", ramp,
              [](int x, int y) { return 256 * y + x < 7901 || 256 * y + x > 7902; });
  expect_above("threshold-max=300", random_samples("GRAY8", 64, 48), 127);
}
GST_END_TEST

GST_START_TEST(matches_the_definition_in_a_region) {
  unsigned seed = 0;
  for (const char* format : {"GRAY8", "NV12", "UYVY", "RGB", "BGRA", "GBR", "GRAY16_BE"}) {
    const Samples input = random_samples(format, 68 + seed % 4, 23);
    const RandomRegion region(input, seed++);
    const int level = defined_otsu_level(input, &region);
    for (const bool invert : {false, true}) {
      const std::string inverted = invert ? " invert=true " : " ";
      expect_mask("method=otsu" + inverted + region.settings(), input, [&](int x, int y) {
        return region.contains(x, y) && (intensity_at(input, x, y) > level) != invert;
      });
      // The others give inside what they give without a region.
      for (const char* method :
           {"threshold-max=200", "method=adaptive window=9", "method=color value=0.5,1"}) {
        const Samples whole = run_alone("cudathreshold " + (method + inverted), input);
        expect_mask(method + inverted + region.settings(), input, [&](int x, int y) {
          return region.contains(x, y) && 2 * intensity_at(whole, x, y) > whole.max_value();
        });
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(follows_a_region_that_changes) {
  const Harness harness("cudathreshold name=filter method=otsu");
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Samples input = random_samples(seed < 3 ? "I420" : "GRAY16_LE", 1283, 67, seed);
    const RandomRegion region(input, seed);
    region.set_on(harness.element("filter"));
    const int level = defined_otsu_level(input, &region);
    const Samples expected = mask_like(input, [&](int x, int y) {
      return region.contains(x, y) && intensity_at(input, x, y) > level;
    });
    fail_unless_equals_int(largest_difference(harness.run(input), expected), 0);
  }
}
GST_END_TEST

GST_START_TEST(warns_once_of_an_empty_region_and_stays_black) {
  const Samples input = random_samples("NV12", 33, 21);
  const Samples black = mask_like(input, [](int, int) { return false; });
  for (const std::string method : {"fixed", "otsu", "adaptive", "color"}) {
    for (const char* nowhere : {" roi=40,0,9,9", " roi=20,9,9,9 region=0,0,9,0,0,9"}) {
      const Harness harness("cudathreshold invert=true method=" + method + nowhere);
      for (int frame = 0; frame < 2; ++frame) {
        fail_unless_equals_int(largest_difference(harness.run(input), black), 0);
      }
      fail_unless_equals_int(harness.messages(GST_MESSAGE_WARNING).size(), 1);
    }
  }
}
GST_END_TEST

GST_START_TEST(is_exact_with_random_settings) {
  std::mt19937 random(20240611);
  const auto up_to = [&](int max) { return 1 + static_cast<int>(random() % max); };
  for (int trial = 0; trial < 60; ++trial) {
    const std::string& format = listed_formats()[random() % listed_formats().size()];
    const int width = up_to(up_to(300));
    const int height = up_to(up_to(90));
    const Samples input = random_samples(format, width, height, random());
    const int level = up_to(255);
    expect_mask("invert=true threshold=" + std::to_string(level), input, [&](int x, int y) {
      return 255 * intensity_at(input, x, y) <= level * input.max_value();
    });
    const int window = up_to(up_to(255));
    expect_adaptive(input, window, up_to(21) - 11);
  }
}
GST_END_TEST

GST_START_TEST(is_seamless_on_a_frame_that_fills_the_gpu) {
  for (const char* format : {"NV12", "GRAY16_LE"}) {
    const Samples input = random_samples(format, 1923, 1081);
    expect_above("method=otsu", input, defined_otsu_level(input));
    expect_adaptive(input, 9, 2);
  }
}
GST_END_TEST

GST_START_TEST(reads_levels_in_level_bits) {
  Samples ramp("GRAY16_LE", 256, 256);
  std::ranges::generate(ramp.components[0].values, [next = 0]() mutable { return next++; });
  expect_above("threshold=100", ramp, 25700);
  expect_above("threshold=100.5", ramp, 25828);
  expect_above("threshold=8000 level-bits=16", ramp, 8000);
  expect_above("threshold=0", ramp, 0);
  expect_above("threshold=255", ramp, 65535);
  expect_above("threshold=300", random_samples("GRAY8", 64, 48), 255);
}
GST_END_TEST

GST_START_TEST(uses_the_whole_of_a_full_range) {
  Samples input = random_samples("I420", 64, 48);
  input.info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  expect_above("", input, 127);
}
GST_END_TEST

GST_START_TEST(keeps_a_black_frame_black_and_a_white_one_white) {
  for (const auto& [format, black, white] :
       {std::tuple{"GRAY8", 0, 255}, {"NV12", 16, 235}, {"P010_10LE", 64, 940}}) {
    expect_above("method=otsu", flat_samples(format, 40, 12, black), black);
    expect_above("method=otsu", flat_samples(format, 40, 12, white), black);
  }
}
GST_END_TEST

GST_START_TEST(sums_the_largest_window_of_white) {
  Samples input = flat_samples("GRAY16_LE", 300, 260, 65535);
  input.components[0].at(150, 130) = 65534;
  expect_adaptive(input, 255, 0);
  expect_adaptive(input, 255, 255);
}
GST_END_TEST

GST_START_TEST(applies_a_change_from_the_next_frame) {
  const Harness harness("cudathreshold name=filter");
  unsigned seed = 0;
  for (const std::string method : {"otsu", "otsu", "adaptive", "fixed", "otsu"}) {
    const Samples input = random_samples("I420", 64, 48, ++seed);
    gst_util_set_object_arg(G_OBJECT(harness.element("filter")), "method", method.c_str());
    const Samples expected = run_alone("cudathreshold window=31 offset=5 method=" + method, input);
    fail_unless_equals_int(largest_difference(harness.run(input), expected), 0);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_in_every_format);
  tcase_add_test(tests, matches_the_definition_at_any_window);
  tcase_add_test(tests, matches_the_definition_of_a_band);
  tcase_add_test(tests, matches_the_definition_in_a_region);
  tcase_add_test(tests, follows_a_region_that_changes);
  tcase_add_test(tests, warns_once_of_an_empty_region_and_stays_black);
  tcase_add_test(tests, is_exact_with_random_settings);
  tcase_add_test(tests, is_seamless_on_a_frame_that_fills_the_gpu);
  tcase_add_test(tests, reads_levels_in_level_bits);
  tcase_add_test(tests, uses_the_whole_of_a_full_range);
  tcase_add_test(tests, keeps_a_black_frame_black_and_a_white_one_white);
  tcase_add_test(tests, sums_the_largest_window_of_white);
  tcase_add_test(tests, applies_a_change_from_the_next_frame);
}

const SuiteRegistration registration("threshold", add_tests);

}  // namespace
}  // namespace cudavision::test
