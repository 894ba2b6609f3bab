// SPDX-License-Identifier: LGPL-2.1-or-later
// Regions, and the settings together. The pipeline tests have more on lighting.
#include <random>

#include "tests/check/support/harness.h"
#include "tests/check/support/masks.h"
#include "tests/check/support/png.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr int width = 67;
constexpr int height = 30;

/// A grey picture whose `level(x, y)` runs from 0 to 255.
Samples picture(const std::string& format, const auto& level) {
  Samples samples =
      mask_like(flat_samples(format, width, height, 0), [](int, int) { return false; });
  for (int c = 0; c < (GST_VIDEO_INFO_IS_RGB(&samples.info) ? 3 : 1); ++c) {
    for (int n = 0; n < width * height; ++n) {
      samples.components[c].values[n] =
          std::clamp<int>(level(n % width, n / width), 0, 255) * samples.max_value() / 255;
    }
  }
  return samples;
}

bool is_within(int x, int y, int left, int top, int side) {
  return x >= left && x < left + side && y >= top && y < top + side;
}

GST_START_TEST(matches_the_definition_with_every_setting) {
  // One part is there only in the first frame, and another stops in the third. Then the light
  // rises. The formats have each size of pixel that the GPU reads in its own way.
  for (const char* format : {"NV12", "GRAY16_LE", "RGB", "BGRx", "AYUV64"}) {
    const Harness harness(
        "cudabackground lighting=adapt keep-still=60 roi=0,0,67,20 "
        "region=0,0,62,0,62,30,0,30");
    for (int n = 0; n < 12; ++n) {
      const auto is_gone = [](int x, int y) { return is_within(x, y, 6, 5, 13); };
      const auto stops = [n](int x, int y) { return n >= 2 && is_within(x, y, 50, 9, 15); };
      const Samples frame = picture(format, [&](int x, int y) {
        const int level = stops(x, y) || (n == 0 && is_gone(x, y)) ? 170 : 50 + x;
        return n < 6 ? level : level * 5 / 4 + 10;
      });
      const Samples expected = mask_like(frame, [&](int x, int y) {
        return x < 62 && y < 20 && (stops(x, y) || (n >= 1 && n <= 5 && is_gone(x, y)));
      });
      fail_unless(largest_difference(harness.run(frame), expected) == 0, "%s, %d", format, n);
    }
  }
}
GST_END_TEST

GST_START_TEST(is_black_outside_the_roi_and_both_regions_as_they_change) {
  const auto is_drawn = [](int x, int y) { return (x + y) % 5 != 0; };
  const PngFile drawing(picture("GRAY8", [&](int x, int y) { return is_drawn(x, y) ? 128 : 127; }));
  const Harness harness("cudabackground name=filter");
  for (int n = 0; n < 60; ++n) {
    std::ignore = harness.run(flat_samples("I420", width, height, 50));
  }
  // The model learns outside too, so that any part can come in at once.
  for (const int chosen : {1, 2, 4, 7, 6, 3, 5, 0}) {
    const bool has_roi = (chosen & 1) != 0;
    const bool has_polygons = (chosen & 2) != 0;
    const bool has_image = (chosen & 4) != 0;
    g_object_set(harness.element("filter"), "roi", has_roi ? "5,-3,90,25" : "", "region",
                 has_polygons ? "2,2,28,2,28,28,2,28;9,9,14,9,14,14,9,14" : "", "region-image",
                 has_image ? drawing.path().c_str() : "", nullptr);
    const Samples frame = flat_samples("I420", width, height, 80 + 20 * chosen);
    const Samples expected = mask_like(frame, [&](int x, int y) {
      return (!has_roi || (x >= 5 && y < 22)) && (!has_image || is_drawn(x, y)) &&
             (!has_polygons || (is_within(x, y, 2, 2, 26) && !is_within(x, y, 9, 9, 5)));
    });
    fail_unless(largest_difference(harness.run(frame), expected) == 0, "%d", chosen);
  }
}
GST_END_TEST

GST_START_TEST(measures_the_light_inside_the_region_alone) {
  for (const char* region : {"roi=0,0,8,30", "region=0,0,8,0,8,30,0,30"}) {
    const Harness harness(std::string("cudabackground lighting=adapt ") + region);
    for (int n = 0; n < 8; ++n) {
      const Samples frame =
          picture("GRAY8", [n](int x, int y) { return 90 + y + (x < 8 ? 40 : -40) * (n % 2); });
      fail_unless_equals_int(largest_difference(harness.run(frame), {"GRAY8", width, height}), 0);
    }
  }
}
GST_END_TEST

GST_START_TEST(warns_once_of_a_region_with_no_pixel) {
  for (const char* region : {"roi=70,0,5,5", "roi=0,0,9,9 region=20,20,30,20,30,30"}) {
    const Harness harness(std::string("cudabackground lighting=adapt ") + region);
    for (int n = 0; n < 3; ++n) {
      const Samples mask = harness.run(random_samples("GRAY16_LE", width, height, n));
      fail_unless_equals_int(largest_difference(mask, {"GRAY16_LE", width, height}), 0);
    }
    const std::vector<std::string> warnings = harness.messages(GST_MESSAGE_WARNING);
    fail_unless(warnings.size() == 1 && warnings[0].starts_with("No pixel"), "%s", region);
  }
}
GST_END_TEST

GST_START_TEST(refuses_a_region_image_of_another_size) {
  const PngFile drawing(flat_samples("GRAY8", 5, 4, 255));
  const Harness harness("cudabackground region-image=" + drawing.path());
  const Samples frame("GRAY8", width, height);
  harness.set_caps(frame.caps());
  fail_unless_equals_int(harness.push(tight_buffer(frame)), GST_FLOW_ERROR);
  harness.expect_error("is 5x4, but the frame is 67x30");
}
GST_END_TEST

GST_START_TEST(gives_the_masks_of_the_cpu_in_noise_and_changing_light) {
  std::mt19937 random(3);
  for (const char* format : {"I420", "GRAY16_LE", "RGBx", "YUY2"}) {
    const std::string element = "cudabackground lighting=adapt keep-still=0.6 level-bits=9";
    const Harness harness(element);
    const Harness on_cpu(element + " backend=cpu");
    const Samples scene = random_samples(format, 203, 61, 4);
    for (int n = 0; n < 60; ++n) {
      Samples frame = scene;
      const double gain = 1 + 0.3 * std::sin(n / 5.0) + (n > 40 ? 0.2 : 0);
      const int left = std::min(n / 8 * 30, 120);
      for (int c = 0; c < (GST_VIDEO_INFO_IS_RGB(&frame.info) ? 3 : 1); ++c) {
        for (int pixel = 0; int& value : frame.components[c].values) {
          const bool is_part = is_within(pixel % 203, pixel / 203, left, 9, 40);
          const double noise = static_cast<double>(random() % 1000) * scene.max_value() / 30000;
          const double level = is_part ? 0.6 * scene.max_value() : value;
          value = std::min(static_cast<int>(level * gain + noise), scene.max_value());
          ++pixel;
        }
      }
      fail_unless(largest_difference(harness.run(frame), on_cpu.run(frame)) == 0, "%s, %d", format,
                  n);
    }
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_with_every_setting);
  tcase_add_test(tests, is_black_outside_the_roi_and_both_regions_as_they_change);
  tcase_add_test(tests, measures_the_light_inside_the_region_alone);
  tcase_add_test(tests, warns_once_of_a_region_with_no_pixel);
  tcase_add_test(tests, refuses_a_region_image_of_another_size);
  if (target().is_cuda()) {
    tcase_add_test(tests, gives_the_masks_of_the_cpu_in_noise_and_changing_light);
  }
}

const SuiteRegistration registration("background", add_tests);

}  // namespace
}  // namespace cudavision::test
