// SPDX-License-Identifier: LGPL-2.1-or-later
#include <gst/controller/gstdirectcontrolbinding.h>
#include <gst/controller/gstinterpolationcontrolsource.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <sstream>

#include "tests/check/support/parts.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

struct Settings {
  double sigma_space = 3;
  double sigma_color = 25;
  double sigma_chroma = -1;
  int radius = 0;

  [[nodiscard]] std::string element() const {
    std::ostringstream text;
    text.precision(17);
    text << "cudabilateral sigma-space=" << sigma_space << " sigma-color=" << sigma_color
         << " sigma-chroma=" << sigma_chroma << " radius=" << radius;
    return text.str();
  }
};

double square(double value) { return value * value; }

/// The definition, in float64 and unrounded.
double defined_value(const Samples& input, const Settings& settings, unsigned c, int x, int y) {
  const GstVideoFormatInfo* format = input.info.finfo;
  const Component& component = input.components[c];
  const bool chroma = GST_VIDEO_FORMAT_INFO_IS_YUV(format) && c > 0 && settings.sigma_chroma >= 0;
  const double sigma =
      (chroma ? settings.sigma_chroma : settings.sigma_color) * input.max_value() / 255;
  if (c == GST_VIDEO_COMP_A || sigma == 0 || settings.sigma_space == 0) {
    return component.at(x, y);
  }
  const double radius = settings.radius > 0
                            ? settings.radius
                            : std::clamp(std::floor(1.5 * settings.sigma_space), 1.0, 32.0);
  const double step_x = 1 << format->w_sub[c];
  const double step_y = 1 << format->h_sub[c];
  const auto radius_x = static_cast<int>(std::ceil(radius / step_x));
  const auto radius_y = static_cast<int>(std::ceil(radius / step_y));
  double sum = 0;
  double total = 0;
  for (int dy = -radius_y; dy <= radius_y; ++dy) {
    for (int dx = -radius_x; dx <= radius_x; ++dx) {
      const int value = component.at(std::clamp(x + dx, 0, component.width - 1),
                                     std::clamp(y + dy, 0, component.height - 1));
      const double weight = std::exp(-(square(dx * step_x / settings.sigma_space) +
                                       square(dy * step_y / settings.sigma_space) +
                                       square((value - component.at(x, y)) / sigma)) /
                                     2);
      sum += weight * value;
      total += weight;
    }
  }
  return sum / total;
}

void expect_as_defined(const Samples& input, const Settings& settings) {
  // Rounding takes half a level. Much less than the promised other half is left to arithmetic.
  const double allowed = input.max_value() > 4095 ? 0.7 : 0.52;
  const Samples output = run_alone(settings.element(), input);
  double worst = 0;
  for (unsigned c = 0; c < input.components.size(); ++c) {
    const Component& result = output.components[c];
    for (int y = 0; y < result.height; ++y) {
      for (int x = 0; x < result.width; ++x) {
        worst =
            std::max(worst, std::abs(result.at(x, y) - defined_value(input, settings, c, x, y)));
      }
    }
  }
  fail_unless(worst <= allowed, "off by %g in %s %dx%d with %s", worst, input.info.finfo->name,
              input.info.width, input.info.height, settings.element().c_str());
}

GST_START_TEST(is_exact_in_every_format) {
  for (const std::string& format : listed_formats()) {
    expect_as_defined(random_samples(format, 131, 29), {});
  }
}
GST_END_TEST

void expect_exact_at_radii(int min, int max, int width, int height) {
  for (int radius = min; radius <= max; ++radius) {
    for (const char* format : {"YUY2", "I422_10LE", "GRAY16_LE"}) {
      expect_as_defined(random_samples(format, width, height, radius),
                        {.sigma_space = radius / 1.5, .radius = radius});
    }
  }
}

GST_START_TEST(matches_the_definition_in_each_kernel) { expect_exact_at_radii(1, 8, 131, 19); }
GST_END_TEST

GST_START_TEST(matches_the_definition_in_the_general_kernel) {
  expect_exact_at_radii(9, 10, 131, 69);
}
GST_END_TEST

GST_START_TEST(matches_the_definition_on_rows_of_whole_words) {
  for (const int radius : {1, 2, 3, 4}) {
    for (const int width : {4, 124, 264}) {
      for (const char* format : {"GRAY8", "I420", "Y42B"}) {
        expect_as_defined(random_samples(format, width, 19), {.radius = radius});
      }
    }
  }
}
GST_END_TEST

// On the GPU, a warp takes the sums of its last rows from the warp below, unless that is in another
// block. These heights end a frame at each row of a warp's segment, and of a block's.
GST_START_TEST(is_exact_at_every_height) {
  for (int height = 1; height <= 48; ++height) {
    for (const char* format : {"GRAY8", "GRAY16_LE"}) {
      for (const int radius : {2, 5}) {
        expect_as_defined(random_samples(format, 12, height, height), {.radius = radius});
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(is_exact_at_every_radius) {
  expect_exact_at_radii(1, 8, 261, 35);
  expect_exact_at_radii(9, 32, 70, 11);
}
GST_END_TEST

GST_START_TEST(is_exact_with_random_settings) {
  std::mt19937 random(20240607);
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, std::generate_canonical<double, 32>(random));
  };
  for (int trial = 0; trial < 60; ++trial) {
    const std::string& format = listed_formats()[random() % listed_formats().size()];
    const Settings settings{between(0.2, 8), between(0.05, 500),
                            trial % 2 == 0 ? -1 : between(0.05, 500),
                            static_cast<int>(random() % 10)};
    const auto width = static_cast<int>(between(1, 300));
    const auto height = static_cast<int>(between(1, 70));
    expect_as_defined(random_samples(format, width, height, random()), settings);
  }
}
GST_END_TEST

GST_START_TEST(stays_exact_at_extreme_sigmas) {
  for (const char* format : {"GRAY8", "GRAY16_LE"}) {
    Samples black_and_white = random_samples(format, 40, 12);
    for (int& value : black_and_white.components[0].values) {
      value = value % 8 == 0 ? 0 : black_and_white.max_value();
    }
    for (const int radius : {7, 8, 32}) {
      for (const double sigma : {1e-30, 1e30}) {
        expect_as_defined(black_and_white, {1e30, sigma, -1, radius});
        expect_as_defined(black_and_white, {sigma, 1e30, -1, radius});
      }
      expect_as_defined(flat_samples(format, 40, 12, black_and_white.max_value()),
                        {20, 25, -1, radius});
    }
  }
}
GST_END_TEST

GST_START_TEST(is_seamless_on_a_frame_that_fills_the_gpu) {
  for (const char* format : {"NV12", "GRAY16_LE"}) {
    const Samples input = random_samples(format, 1923, 1081);
    for (const char* element :
         {"cudabilateral radius=3", "cudabilateral radius=8", "cudabilateral radius=9"}) {
      // Mirrored, every pixel falls at another position in its tile or strip.
      Samples mirrored = input;
      std::ranges::reverse(mirrored.components[0].values);
      Samples result = run_alone(element, mirrored);
      std::ranges::reverse(result.components[0].values);
      fail_unless(largest_difference(result, run_alone(element, input)) <= 1);
    }
  }
}
GST_END_TEST

GST_START_TEST(is_exact_on_a_frame_that_fills_the_gpu) {
  expect_as_defined(random_samples("GRAY8", 1924, 1081), {.radius = 2});
}
GST_END_TEST

int filtered_spot(const char* format, int scale, const std::string& levels) {
  return spot_after("cudabilateral radius=1 sigma-space=1 " + levels, format, scale);
}

GST_START_TEST(scales_sigma_with_depth) {
  fail_unless_equals_int(filtered_spot("GRAY8", 1, "sigma-color=10"), 103);
  fail_unless(std::abs(filtered_spot("GRAY16_LE", 257, "sigma-color=10") - 26464) <= 1);
  fail_unless(std::abs(filtered_spot("GRAY16_BE", 257, "sigma-color=2570 level-bits=16") - 26464) <=
              1);
  fail_unless_equals_int(filtered_spot("GRAY8", 1, "sigma-color=2570 level-bits=16"), 103);
}
GST_END_TEST

GST_START_TEST(leaves_channels_with_a_zero_sigma_alone) {
  for (const char* format : {"GRAY8", "NV12", "P010_10LE", "RGB"}) {
    const Samples noise = random_samples(format, 65, 33);
    fail_unless_equals_int(
        largest_difference(run_alone("cudabilateral sigma-color=0", noise), noise), 0);
    fail_unless_equals_int(
        largest_difference(run_alone("cudabilateral sigma-space=0", noise), noise), 0);
    expect_as_defined(noise, {.sigma_color = 0, .sigma_chroma = 20});
    expect_as_defined(noise, {.sigma_chroma = 0});
  }
}
GST_END_TEST

GST_START_TEST(keeps_every_chroma_sample_of_an_odd_frame) {
  for (const char* format : {"I420", "NV12"}) {
    Samples red = flat_samples(format, 321, 241, 81);
    std::ranges::fill(red.components[1].values, 90);
    std::ranges::fill(red.components[2].values, 240);
    const Samples output = run_alone("cudabilateral", red);
    fail_unless_equals_int(std::ranges::count(output.components[2].values, 240), 161L * 121);
    fail_unless_equals_int(largest_difference(output, red), 0);
  }
}
GST_END_TEST

GST_START_TEST(has_the_documented_defaults) {
  const Samples input = random_samples("I420", 64, 48);
  const Samples explicit_result =
      run_alone(Settings{3, 25, 25, 4}.element() + " level-bits=8", input);
  fail_unless_equals_int(largest_difference(run_alone("cudabilateral", input), explicit_result), 0);
}
GST_END_TEST

GST_START_TEST(applies_a_change_from_the_next_frame) {
  const Samples input = random_samples("I420", 64, 48);
  const Harness harness("cudabilateral name=filter");
  harness.set_caps(input.caps());
  for (const int radius : {1, 9, 3}) {
    g_object_set(harness.element("filter"), "radius", radius, nullptr);
    const Samples expected = run_alone(Settings{.radius = radius}.element(), input);
    fail_unless_equals_int(
        largest_difference(harness.read(harness.transform(tight_buffer(input))), expected), 0);
  }
}
GST_END_TEST

GST_START_TEST(follows_a_controller) {
  const Harness harness("cudabilateral name=filter");
  const auto ramp = adopt(gst_interpolation_control_source_new());
  g_object_set(ramp.get(), "mode", GST_INTERPOLATION_MODE_LINEAR, nullptr);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp.get()), 0, 0);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp.get()), 4 * GST_SECOND,
                                     40);
  GstObject* filter = GST_OBJECT(harness.element("filter"));
  fail_unless(gst_object_add_control_binding(
      filter, gst_direct_control_binding_new_absolute(filter, "sigma-color", ramp.get())));

  const Samples input = random_samples("GRAY8", 64, 48);
  harness.set_caps(input.caps());
  for (const int second : {0, 1, 3}) {
    Ref<GstBuffer> buffer = tight_buffer(input);
    GST_BUFFER_PTS(buffer.get()) = second * GST_SECOND;
    const Samples expected = run_alone(Settings{.sigma_color = 10.0 * second}.element(), input);
    fail_unless_equals_int(
        largest_difference(harness.read(harness.transform(std::move(buffer))), expected), 0);
  }
}
GST_END_TEST

GST_START_TEST(shares_no_state_between_branches) {
  const std::string sink = " ! appsink sync=false wait-on-eos=false name=";
  const Pipeline pipeline(
      "videotestsrc num-buffers=12 pattern=snow ! video/x-raw,format=NV12 ! tee name=t "
      "t. ! queue ! cudabilateral sigma-color=10" +
      sink +
      "weak "
      "t. ! queue ! cudabilateral sigma-color=90 sigma-space=2" +
      sink +
      "strong "
      "t. ! queue" +
      sink + "untouched");
  pipeline.play_to_end();
  const Pipeline source_alone("videotestsrc num-buffers=12 pattern=snow ! video/x-raw,format=NV12" +
                              sink + "sink");
  source_alone.play_to_end();
  const std::vector<Samples> inputs = source_alone.frames();
  fail_unless_equals_int(inputs.size(), 12);
  for (const auto& [branch, alone] : {std::pair{"weak", "cudabilateral sigma-color=10"},
                                      {"strong", "cudabilateral sigma-color=90 sigma-space=2"},
                                      {"untouched", "identity"}}) {
    const std::vector<Samples> outputs = pipeline.frames(branch);
    for (std::size_t n = 0; n < inputs.size(); ++n) {
      fail_unless_equals_int(largest_difference(outputs.at(n), run_alone(alone, inputs[n])), 0);
    }
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, is_exact_in_every_format);
  tcase_add_test(tests, matches_the_definition_in_each_kernel);
  tcase_add_test(tests, matches_the_definition_in_the_general_kernel);
  tcase_add_test(tests, matches_the_definition_on_rows_of_whole_words);
  tcase_add_test(tests, is_exact_at_every_height);
  tcase_add_test(tests, is_exact_at_every_radius);
  tcase_add_test(tests, is_exact_with_random_settings);
  tcase_add_test(tests, stays_exact_at_extreme_sigmas);
  tcase_add_test(tests, is_seamless_on_a_frame_that_fills_the_gpu);
  tcase_add_test(tests, is_exact_on_a_frame_that_fills_the_gpu);
  tcase_add_test(tests, scales_sigma_with_depth);
  tcase_add_test(tests, leaves_channels_with_a_zero_sigma_alone);
  tcase_add_test(tests, keeps_every_chroma_sample_of_an_odd_frame);
  tcase_add_test(tests, has_the_documented_defaults);
  tcase_add_test(tests, applies_a_change_from_the_next_frame);
  tcase_add_test(tests, follows_a_controller);
  tcase_add_test(tests, shares_no_state_between_branches);
}

const SuiteRegistration registration("bilateral", add_tests);

}  // namespace
}  // namespace cudavision::test
