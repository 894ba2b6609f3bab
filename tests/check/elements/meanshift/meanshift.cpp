// SPDX-License-Identifier: LGPL-2.1-or-later
#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <sstream>

#include "tests/check/support/parts.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

struct Settings {
  int radius = 5;
  double sigma_color = 30;
  int iterations = 5;

  [[nodiscard]] std::string element() const {
    std::ostringstream text;
    text.precision(17);
    text << "cudameanshift radius=" << radius << " sigma-color=" << sigma_color
         << " iterations=" << iterations;
    return text.str();
  }
};

using Color = std::array<gint64, 3>;

int color_count(const Samples& samples) { return samples.components.size() < 3 ? 1 : 3; }

Color color_at(const Samples& samples, int x, int y) {
  const GstVideoFormatInfo* format = samples.info.finfo;
  Color color{};
  for (int c = 0; c < color_count(samples); ++c) {
    color[c] = samples.components[c].at(x >> format->w_sub[c], y >> format->h_sub[c]);
  }
  return color;
}

gint64 squared_distance(const Color& one, const Color& other) {
  const auto square = [&](int c) { return (one[c] - other[c]) * (one[c] - other[c]); };
  return square(0) + square(1) + square(2);
}

/// The definition.
Color defined_color(const Samples& input, const Settings& settings, int x, int y) {
  const double sigma = settings.sigma_color * input.max_value() / 255;
  Color color = color_at(input, x, y);
  for (int iteration = 0; iteration < settings.iterations; ++iteration) {
    int count = 0;
    int sum_x = 0;
    int sum_y = 0;
    Color sum{};
    const int right = std::min(x + settings.radius, input.info.width - 1);
    const int bottom = std::min(y + settings.radius, input.info.height - 1);
    for (int j = std::max(y - settings.radius, 0); j <= bottom; ++j) {
      for (int i = std::max(x - settings.radius, 0); i <= right; ++i) {
        const Color other = color_at(input, i, j);
        if (static_cast<double>(squared_distance(other, color)) <= sigma * sigma) {
          ++count;
          sum_x += i;
          sum_y += j;
          sum = {sum[0] + other[0], sum[1] + other[1], sum[2] + other[2]};
        }
      }
    }
    if (count == 0) {
      break;
    }
    const Color mean = {sum[0] / count, sum[1] / count, sum[2] / count};
    const int moved = std::abs(sum_x / count - x) + std::abs(sum_y / count - y);
    const bool settled = moved == 0 || moved + squared_distance(mean, color) <= 1;
    x = sum_x / count;
    y = sum_y / count;
    color = mean;
    if (settled) {
      break;
    }
  }
  return color;
}

/// Checks every `step`th pixel in raster order, and all of the alpha.
void expect_as_defined(const Samples& input, const Settings& settings, int step = 1) {
  const Samples output = run_alone(settings.element(), input);
  const GstVideoFormatInfo* format = input.info.finfo;
  int wrong = 0;
  for (int pixel = 0; pixel < input.info.width * input.info.height; pixel += step) {
    const int x = pixel % input.info.width;
    const int y = pixel / input.info.width;
    const Color expected = defined_color(input, settings, x, y);
    const Color actual = color_at(output, x, y);
    const bool leads_block = x % (1 << format->w_sub[1]) == 0 && y % (1 << format->h_sub[1]) == 0;
    wrong += leads_block ? actual != expected : actual[0] != expected[0];
  }
  fail_unless(wrong == 0, "%d wrong pixels in %s %dx%d with %s", wrong, format->name,
              input.info.width, input.info.height, settings.element().c_str());
  if (GST_VIDEO_FORMAT_INFO_HAS_ALPHA(format)) {
    fail_unless(output.components.back().values == input.components.back().values);
  }
}

void expect_unchanged(const Samples& input, const Settings& settings) {
  fail_unless_equals_int(largest_difference(run_alone(settings.element(), input), input), 0);
}

/// One for each way in which the GPU holds a pixel.
constexpr std::array cell_formats = {"RGB", "GRAY16_BE", "Y444_16LE"};

GST_START_TEST(matches_the_definition_in_each_kernel) {
  for (const char* format : cell_formats) {
    expect_as_defined(random_samples(format, 67, 9), {.radius = 2, .sigma_color = 50});
  }
}
GST_END_TEST

GST_START_TEST(is_exact_in_every_format) {
  for (const std::string& format : listed_formats()) {
    expect_as_defined(random_samples(format, 69, 35), {}, 5);
  }
}
GST_END_TEST

GST_START_TEST(is_exact_at_every_kind_of_radius) {
  for (const int radius : {1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 23, 32}) {
    for (const char* format : cell_formats) {
      expect_as_defined(random_samples(format, 131, 70, radius), {radius, 60}, radius * radius + 6);
    }
  }
}
GST_END_TEST

GST_START_TEST(is_exact_with_random_settings) {
  std::mt19937 random(20240611);
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, std::generate_canonical<double, 32>(random));
  };
  for (int trial = 0; trial < 30; ++trial) {
    const std::string& format = listed_formats()[random() % listed_formats().size()];
    const Settings settings{static_cast<int>(between(1, 10)), between(5, 500),
                            static_cast<int>(between(1, 20))};
    const auto width = static_cast<int>(between(1, 200));
    const auto height = static_cast<int>(between(1, 70));
    expect_as_defined(random_samples(format, width, height, random()), settings, 3);
  }
}
GST_END_TEST

GST_START_TEST(is_exact_on_the_thinnest_frames) {
  for (const char* format : {"NV12", "GRAY16_LE", "P010_10LE"}) {
    for (const auto& [width, height] : {std::pair{1, 1}, {1, 16384}, {16384, 1}}) {
      expect_as_defined(random_samples(format, width, height), {}, 7);
    }
  }
}
GST_END_TEST

GST_START_TEST(follows_paths_far_from_their_tile) {
  // Paths run along a wedge, from its tip at (70, 70) towards its wide and dark end.
  for (const char* format : cell_formats) {
    Samples wedge(format, 80, 80);
    const int level = wedge.max_value() / 255;
    for (int y = 0; y < wedge.info.height; ++y) {
      for (int x = 0; x < wedge.info.width; ++x) {
        const bool inside = 12 * std::abs(x - y) <= 140 - x - y;
        wedge.components[0].at(x, y) = inside ? (100 + (x + y) / 2) * level : 0;
      }
    }
    const Settings settings{5, 30, 100};
    const gint64 end = defined_color(wedge, settings, 65, 65)[0] / level;
    fail_unless(end < 100 + 65 - 3 * settings.radius);
    expect_as_defined(wedge, settings);
  }
}
GST_END_TEST

GST_START_TEST(overflows_nowhere) {
  for (const char* format : {"GRAY8", "RGB", "GRAY16_LE", "Y444_16LE"}) {
    Samples extremes = random_samples(format, 70, 66);
    for (Component& component : extremes.components) {
      for (int& value : component.values) {
        value = value % 4 == 0 ? 0 : extremes.max_value();
      }
    }
    // Around the distances between black and one, two and three full channels.
    for (const double sigma : {254.999, 255.0, 360.0, 361.0, 441.0, 1e300}) {
      expect_as_defined(extremes, {5, sigma}, 11);
    }
    expect_as_defined(extremes, {32, 1e300}, 101);
    for (const int radius : {5, 32}) {
      expect_unchanged(flat_samples(format, 70, 66, extremes.max_value()), {radius});
    }
  }
}
GST_END_TEST

int filtered_spot(const char* format, int scale, const std::string& levels) {
  return spot_after("cudameanshift radius=1 " + levels, format, scale);
}

GST_START_TEST(scales_sigma_with_depth_and_includes_it) {
  fail_unless_equals_int(filtered_spot("GRAY8", 1, "sigma-color=10"), 101);
  fail_unless_equals_int(filtered_spot("GRAY8", 1, "sigma-color=9.99"), 110);
  fail_unless_equals_int(filtered_spot("GRAY16_LE", 257, "sigma-color=10"), 25985);
  fail_unless_equals_int(filtered_spot("GRAY16_BE", 257, "sigma-color=2570 level-bits=16"), 25985);
  fail_unless_equals_int(filtered_spot("GRAY16_BE", 257, "sigma-color=2569 level-bits=16"), 28270);
}
GST_END_TEST

GST_START_TEST(changes_nothing_when_a_setting_is_zero) {
  const Samples noise = random_samples("A420", 65, 33);
  expect_unchanged(noise, {.radius = 0});
  expect_unchanged(noise, {.sigma_color = 0});
  expect_unchanged(noise, {.iterations = 0});
}
GST_END_TEST

GST_START_TEST(keeps_every_chroma_sample_of_an_odd_frame) {
  for (const char* format : {"I420", "NV12"}) {
    Samples red = flat_samples(format, 321, 241, 81);
    std::ranges::fill(red.components[1].values, 90);
    std::ranges::fill(red.components[2].values, 240);
    expect_unchanged(red, {});
  }
}
GST_END_TEST

GST_START_TEST(has_the_documented_defaults_and_follows_changes) {
  const Samples input = random_samples("I420", 64, 48);
  const Harness harness("cudameanshift name=filter");
  harness.set_caps(input.caps());
  const auto expect_like = [&](const Settings& settings) {
    fail_unless_equals_int(largest_difference(harness.read(harness.transform(tight_buffer(input))),
                                              run_alone(settings.element(), input)),
                           0);
  };
  expect_like({});
  for (const Settings& next : {Settings{12, 300}, {2, 20}}) {
    g_object_set(harness.element("filter"), "radius", next.radius, "sigma-color", next.sigma_color,
                 nullptr);
    expect_like(next);
  }
}
GST_END_TEST

GST_START_TEST(refuses_a_frame_that_would_take_too_long) {
  const Samples input("GRAY8", 4096, 3500);
  const Harness harness("cudameanshift radius=32 iterations=100");
  harness.set_caps(input.caps());
  fail_unless_equals_int(
      harness.push(adopt(gst_buffer_new_allocate(nullptr, input.info.size, nullptr))),
      GST_FLOW_ERROR);
  harness.expect_error("iterations must be at most 99 with radius 32 on a frame of 4096x3500");
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_in_each_kernel);
  tcase_add_test(tests, is_exact_in_every_format);
  tcase_add_test(tests, is_exact_at_every_kind_of_radius);
  tcase_add_test(tests, is_exact_with_random_settings);
  tcase_add_test(tests, is_exact_on_the_thinnest_frames);
  tcase_add_test(tests, follows_paths_far_from_their_tile);
  tcase_add_test(tests, overflows_nowhere);
  tcase_add_test(tests, scales_sigma_with_depth_and_includes_it);
  tcase_add_test(tests, changes_nothing_when_a_setting_is_zero);
  tcase_add_test(tests, keeps_every_chroma_sample_of_an_odd_frame);
  tcase_add_test(tests, has_the_documented_defaults_and_follows_changes);
  tcase_add_test(tests, refuses_a_frame_that_would_take_too_long);
}

const SuiteRegistration registration("meanshift", add_tests);

}  // namespace
}  // namespace cudavision::test
