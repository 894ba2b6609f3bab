// SPDX-License-Identifier: LGPL-2.1-or-later
#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "tests/check/support/parts.h"
#include "tests/check/support/random.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

struct Settings {
  double sigma = 1;
  double sharpen = 0;

  [[nodiscard]] std::string element() const {
    std::ostringstream text;
    text.precision(17);
    text << "cudagaussian name=filter sigma=" << sigma << " sharpen=" << sharpen;
    return text.str();
  }
};

/// Along an axis of `length` samples that lie `stride` apart.
std::vector<double> blurred_along(const std::vector<double>& values, int length, int stride,
                                  double sigma) {
  const auto radius = static_cast<int>(std::ceil(3 * sigma));
  std::vector<double> weights;
  for (int offset = -radius; offset <= radius; ++offset) {
    weights.push_back(offset == 0 ? 1 : std::exp(-std::pow(offset / sigma, 2) / 2));
  }
  const double total = std::reduce(weights.begin(), weights.end());
  std::vector<double> result(values.size());
  for (int n = 0; n < std::ssize(values); ++n) {
    const int at = n / stride % length;
    double sum = 0;
    for (int offset = -radius; offset <= radius; ++offset) {
      sum += weights[offset + radius] *
             values[n + (std::clamp(at + offset, 0, length - 1) - at) * stride];
    }
    result[n] = sum / total;
  }
  return result;
}

std::vector<double> blurred(const Component& component, double sigma_x, double sigma_y) {
  const std::vector<double> values(component.values.begin(), component.values.end());
  return blurred_along(blurred_along(values, component.width, 1, sigma_x), component.height,
                       component.width, sigma_y);
}

/// The definition, in float64 and unrounded.
std::vector<double> defined_values(const Samples& input, const Settings& settings, unsigned c) {
  const GstVideoFormatInfo* format = input.info.finfo;
  const Component& component = input.components[c];
  const bool is_rgb = GST_VIDEO_FORMAT_INFO_IS_RGB(format);
  std::vector<double> values(component.values.begin(), component.values.end());
  if (c == GST_VIDEO_COMP_A || (settings.sharpen > 0 && !is_rgb && c > 0)) {
    return values;
  }
  if (settings.sharpen == 0) {
    return blurred(component, settings.sigma / (1 << format->w_sub[c]),
                   settings.sigma / (1 << format->h_sub[c]));
  }
  Component intensity = input.components[0];
  for (std::size_t n = 0; n < values.size() && is_rgb; ++n) {
    const auto part = [&](int index) { return input.components[index].values[n]; };
    intensity.values[n] = (299 * part(0) + 587 * part(1) + 114 * part(2) + 500) / 1000;
  }
  const std::vector<double> smooth = blurred(intensity, settings.sigma, settings.sigma);
  for (std::size_t n = 0; n < values.size(); ++n) {
    values[n] = std::clamp<double>(values[n] + settings.sharpen * (intensity.values[n] - smooth[n]),
                                   0, input.max_value());
  }
  return values;
}

void expect_as_defined(const Samples& input, const Settings& settings, const Samples& output) {
  // Rounding takes half a level. This is what gaussian.h leaves to arithmetic.
  const bool in_half_precision = input.max_value() == 255 && settings.sharpen <= 2.5;
  const double allowed = 0.5 + (in_half_precision ? 0.16 : 0.05) * std::max(settings.sharpen, 1.0);
  double worst = 0;
  for (unsigned c = 0; c < input.components.size(); ++c) {
    const std::vector<double> expected = defined_values(input, settings, c);
    for (std::size_t n = 0; n < expected.size(); ++n) {
      worst = std::max(worst, std::abs(output.components[c].values[n] - expected[n]));
    }
  }
  fail_unless(worst <= allowed, "off by %g in %s %dx%d with %s", worst, input.info.finfo->name,
              input.info.width, input.info.height, settings.element().c_str());
}

void expect_as_defined(const Samples& input, const Settings& settings) {
  expect_as_defined(input, settings, run_alone(settings.element(), input));
}

// The largest radius of each kernel that does both axes, and the smallest that takes two.
GST_START_TEST(matches_the_definition_in_each_kernel) {
  for (const int radius : {8, 16, 32, 33}) {
    const double sigma = (radius - 0.1) / 3;
    expect_as_defined(random_samples("NV12", 272, 19), {sigma});
    expect_as_defined(random_samples("YUY2", 21, 135), {sigma});
    expect_as_defined(random_samples("P010_10LE", 135, 19), {sigma});
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_when_it_sharpens) {
  for (const char* format : {"NV12", "UYVY", "GRAY16_BE", "RGB", "ARGB64", "GBR"}) {
    // Each side of where bytes need more precision.
    for (const double sharpen : {2.5, 2.6}) {
      expect_as_defined(random_samples(format, 135, 19), {1.5, sharpen});
    }
  }
}
GST_END_TEST

GST_START_TEST(is_exact_in_every_format) {
  for (const std::string& format : listed_formats()) {
    const Samples input = random_samples(format, 71, 21);
    for (const Settings settings : {Settings{}, {2, 1.5}, {12, 0}}) {
      expect_as_defined(input, settings);
    }
  }
}
GST_END_TEST

GST_START_TEST(is_exact_with_random_settings) {
  Random random(15);
  for (int trial = 0; trial < 80; ++trial) {
    const Settings settings{random.between(1, random.one_in(4) ? 640 : 110) / 10.0,
                            random.one_in(2) ? 0 : random.between(1, 100) / 10.0};
    const int longest = random.one_in(4) ? 3 : 90;
    const int width = random.between(1, longest);
    const int height = random.between(1, longest);
    const std::string& format = random.pick(listed_formats());
    expect_as_defined(random_samples(format, width, height, random.seed()), settings);
  }
}
GST_END_TEST

GST_START_TEST(is_exact_at_the_largest_sigma) {
  for (const char* format : {"GRAY8", "RGB", "ARGB64"}) {
    expect_as_defined(random_samples(format, 450, 5), {64});
    expect_as_defined(random_samples(format, 5, 450), {64});
  }
}
GST_END_TEST

// Bright stripes make the largest sums, and give every row the same rounding errors. Sharpening
// amplifies those, and with so little contrast it clips nothing.
GST_START_TEST(stays_exact_where_rounding_errors_add_up) {
  for (const int level : {3000, 62000}) {
    Samples input("GRAY16_LE", 420, 4);
    Random random(level);
    std::vector<int>& values = input.components[0].values;
    for (int n = 0; n < std::ssize(values); ++n) {
      values[n] = n < 420 ? level + random.between(0, 255) : values[n - 420];
    }
    for (const double sigma : {0.3, 2.0, 10.0, 64.0}) {
      expect_as_defined(input, {sigma, 10});
    }
  }
}
GST_END_TEST

GST_START_TEST(keeps_a_flat_picture) {
  for (const char* format : {"GRAY8", "GRAY16_LE"}) {
    for (const Settings settings : {Settings{0.6}, {7}, {64}, {7, 10}, {64, 10}}) {
      const Harness harness(settings.element());
      const int max = Samples(format, 1, 1).max_value();
      for (const int value : {0, 1, max / 3, max - 1, max}) {
        const Samples flat = flat_samples(format, 20, 20, value);
        fail_unless_equals_int(largest_difference(harness.run(flat), flat), 0);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(changes_nothing_with_a_vanishing_sigma) {
  for (const char* format : {"NV12", "GRAY16_LE", "RGB"}) {
    const Samples input = random_samples(format, 33, 17);
    for (const Settings settings : {Settings{0}, {0, 2}, {1e-300}, {0.05, 10}}) {
      fail_unless_equals_int(largest_difference(run_alone(settings.element(), input), input), 0);
    }
  }
}
GST_END_TEST

GST_START_TEST(is_exact_on_a_frame_of_many_tiles) {
  const Samples input = random_samples("I420", 643, 361);
  for (const Settings settings : {Settings{1}, {11}, {3, 1}}) {
    expect_as_defined(input, settings);
  }
}
GST_END_TEST

GST_START_TEST(blurs_a_spot_by_default) {
  // 10 x 0.3991^2 of the spot remains.
  fail_unless_equals_int(spot_after("cudagaussian", "GRAY16_LE", 100), 10159);
  fail_unless_equals_int(spot_after("cudagaussian sharpen=1", "GRAY16_LE", 100), 11841);
}
GST_END_TEST

GST_START_TEST(follows_changes_of_settings_and_format) {
  const Harness harness(Settings{}.element());
  for (const Settings settings : {Settings{2}, {1.9}, {1.9, 1}, {20}, {2}}) {
    g_object_set(harness.element("filter"), "sigma", settings.sigma, "sharpen", settings.sharpen,
                 nullptr);
    for (const char* format : {"GRAY8", "YUY2", "UYVY", "I420", "Y42B", "GRAY16_LE", "GRAY8"}) {
      const Samples input = random_samples(format, 40, 24);
      expect_as_defined(input, settings, harness.run(input));
    }
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_in_each_kernel);
  tcase_add_test(tests, matches_the_definition_when_it_sharpens);
  tcase_add_test(tests, is_exact_in_every_format);
  tcase_add_test(tests, is_exact_with_random_settings);
  tcase_add_test(tests, is_exact_at_the_largest_sigma);
  tcase_add_test(tests, stays_exact_where_rounding_errors_add_up);
  tcase_add_test(tests, keeps_a_flat_picture);
  tcase_add_test(tests, changes_nothing_with_a_vanishing_sigma);
  tcase_add_test(tests, is_exact_on_a_frame_of_many_tiles);
  tcase_add_test(tests, blurs_a_spot_by_default);
  tcase_add_test(tests, follows_changes_of_settings_and_format);
}

const SuiteRegistration registration("gaussian", add_tests);

}  // namespace
}  // namespace cudavision::test
