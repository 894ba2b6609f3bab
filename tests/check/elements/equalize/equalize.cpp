// SPDX-License-Identifier: LGPL-2.1-or-later
#include <algorithm>
#include <random>
#include <set>

#include "tests/check/elements/equalize/equalize_definition.h"
#include "tests/check/support/harness.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

const std::string methods[] = {"histogram", "clahe", "stretch"};

void expect_near(const Samples& output, const Samples& expected, int tolerance,
                 const std::string& settings) {
  const int difference = largest_difference(output, expected);
  fail_unless(difference <= tolerance, "%s %dx%d with %s is %d off", output.info.finfo->name,
              output.info.width, output.info.height, settings.c_str(), difference);
}

void expect(const std::string& settings, const Samples& input, const Samples& expected,
            int tolerance = 0) {
  expect_near(run_alone("cudaequalize " + settings, input), expected, tolerance, settings);
}

void expect_clahe(const Samples& input, int tiles, int clip_limit) {
  expect("tiles=" + std::to_string(tiles) + " clip-limit=" + std::to_string(clip_limit), input,
         defined_clahe(input, tiles, clip_limit), 1);
}

std::set<int> levels_of(const Samples& samples) {
  return {samples.components[0].values.begin(), samples.components[0].values.end()};
}

GST_START_TEST(matches_the_definition_in_each_layout) {
  for (const char* format : {"GRAY8", "UYVY", "RGB", "ARGB", "GBR", "P010_10LE"}) {
    const Samples input = random_samples(format, 71, 19);
    expect("method=histogram", input, defined_equalization(input));
    expect_clahe(input, 2, 3);
  }
  const Samples deep = random_samples("GRAY16_BE", 71, 19);
  expect("method=stretch", deep, defined_stretch(deep, 1, 99));
}
GST_END_TEST

GST_START_TEST(is_as_defined_in_every_format) {
  const Harness stretch("cudaequalize method=stretch low=5 high=80.5");
  const Harness clahe("cudaequalize tiles=2");
  for (const std::string& format : listed_formats()) {
    const Samples input = random_samples(format, 131, 29);
    expect_near(stretch.run(input), defined_stretch(input, 5, 80.5), 0, "stretch");
    expect_near(clahe.run(input), defined_clahe(input, 2, 2), 1, "clahe");
  }
}
GST_END_TEST

GST_START_TEST(is_as_defined_with_random_sizes_and_settings) {
  std::mt19937 random(20240702);
  const auto up_to = [&](int max) { return 1 + static_cast<int>(random() % max); };
  for (int trial = 0; trial < 16; ++trial) {
    const std::string& format = listed_formats()[random() % listed_formats().size()];
    const int width = up_to(up_to(300));
    const int height = up_to(up_to(120));
    const Samples input = random_samples(format, width, height, random());
    expect("method=histogram", input, defined_equalization(input));
    const int tiles = up_to(input.max_value() > 4095 ? 4 : 12);
    expect_clahe(input, tiles, up_to(up_to(40)) - 1);
  }
}
GST_END_TEST

GST_START_TEST(takes_more_tiles_than_pixels) {
  expect_clahe(random_samples("GRAY8", 1, 1), 8, 2);
  expect_clahe(random_samples("NV12", 5, 3), 64, 0);
}
GST_END_TEST

GST_START_TEST(is_seamless_on_a_frame_that_fills_the_gpu) {
  expect_clahe(random_samples("GRAY8", 1283, 721), 8, 2);
  expect_clahe(random_samples("GRAY16_LE", 640, 512), 8, 40);
}
GST_END_TEST

GST_START_TEST(sends_the_darkest_value_to_black) {
  Samples input("GRAY8", 4, 4);
  Samples expected = input;
  input.components[0].values = {10, 10, 10, 10, 10, 10, 10, 10, 20, 20, 20, 20, 30, 30, 30, 30};
  expected.components[0].values = {0, 0, 0, 0, 0, 0, 0, 0, 128, 128, 128, 128, 255, 255, 255, 255};
  expect("method=histogram", input, expected);
}
GST_END_TEST

GST_START_TEST(stays_inside_the_range) {
  for (const std::string& method : methods) {
    const Harness harness("cudaequalize method=" + method);
    Samples input = random_samples("I420", 96, 64);
    const std::set<int> limited = levels_of(harness.run(input));
    fail_unless(*limited.begin() >= 16 && *limited.rbegin() == 235, "%s", method.c_str());
    input.info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
    fail_unless_equals_int(*levels_of(harness.run(input)).rbegin(), 255);
  }
}
GST_END_TEST

GST_START_TEST(keeps_a_flat_frame_flat) {
  for (const std::string& method : methods) {
    const Harness harness("cudaequalize tiles=3 method=" + method);
    for (const auto& [format, value, kept] :
         {std::tuple{"GRAY8", 0, 0}, {"NV12", 5, 16}, {"GRAY16_LE", 8000, 8000}, {"RGB", 90, 90}}) {
      const std::set<int> levels = levels_of(harness.run(flat_samples(format, 50, 37, value)));
      fail_unless(levels.size() == 1 && (method == "clahe" || levels.contains(kept)));
    }
  }
}
GST_END_TEST

GST_START_TEST(stretches_a_thermal_scene_at_full_depth) {
  Samples input("GRAY16_LE", 160, 120);
  std::vector<int>& scene = input.components[0].values;
  std::ranges::generate(scene, [n = 0]() mutable { return 7900 + n++ % 301; });
  scene[1000] = 0;
  scene[2000] = 65535;
  const Samples output = run_alone("cudaequalize method=stretch", input);
  const std::vector<int>& ramp = output.components[0].values;
  fail_unless(ramp[0] == 0 && ramp[300] == 65535);
  for (int n = 3; n < 297; ++n) {
    fail_unless(ramp[n] < ramp[n + 1], "%d and the next are one level", 7900 + n);
  }
}
GST_END_TEST

/// Two halves of `dark` and `light`, and a pixel of 100.
Samples halves(int dark, int light) {
  Samples frame = flat_samples("GRAY8", 32, 16, dark);
  std::fill_n(frame.components[0].values.begin(), 256, light);
  frame.components[0].at(0, 0) = 100;
  return frame;
}

GST_START_TEST(smooths_the_mapping_until_a_flush) {
  const Harness harness("cudaequalize method=stretch smoothing=0.75");
  const auto probe = [&](const Samples& frame) {
    return harness.run(frame).components[0].at(0, 0);
  };
  fail_unless_equals_int(probe(halves(80, 180)), 51);
  // On its own this frame would give 204.
  for (const int expected : {89, 118, 139, 156}) {
    fail_unless_equals_int(probe(halves(20, 120)), expected);
  }
  fail_unless(gst_harness_push_event(harness.gst(), gst_event_new_flush_start()));
  fail_unless(gst_harness_push_event(harness.gst(), gst_event_new_flush_stop(TRUE)));
  fail_unless_equals_int(probe(halves(20, 120)), 204);
}
GST_END_TEST

GST_START_TEST(keeps_the_first_mapping_with_full_smoothing) {
  for (const std::string& method : methods) {
    const Harness harness("cudaequalize smoothing=1 method=" + method);
    Samples input = random_samples("I420_10LE", 96, 64);
    Samples expected = harness.run(input);
    // The lower half stays, and so must its output.
    constexpr int half = 96 * 32;
    std::fill_n(input.components[0].values.begin(), half, 700);
    const Samples output = harness.run(input);
    std::copy_n(output.components[0].values.begin(), half, expected.components[0].values.begin());
    expect_near(output, expected, 0, method);
  }
}
GST_END_TEST

GST_START_TEST(starts_afresh_with_another_method_or_other_tiles) {
  const Harness harness("cudaequalize name=filter smoothing=0.9");
  unsigned seed = 0;
  for (const auto& [method, tiles] : {std::pair<std::string, int>{"clahe", 2},
                                      {"clahe", 9},
                                      {"stretch", 9},
                                      {"histogram", 9},
                                      {"clahe", 1}}) {
    const Samples input = random_samples("I420", 64, 48, ++seed);
    gst_util_set_object_arg(G_OBJECT(harness.element("filter")), "method", method.c_str());
    g_object_set(harness.element("filter"), "tiles", tiles, nullptr);
    expect("method=" + method + " tiles=" + std::to_string(tiles), input, harness.run(input));
  }
}
GST_END_TEST

GST_START_TEST(names_impossible_settings) {
  const Pipeline pipeline("videotestsrc ! cudaequalize low=60 high=60 ! fakesink");
  fail_unless_equals_int(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED),
                         GST_STATE_CHANGE_FAILURE);
  pipeline.expect_error("high (60) is not above low (60)");

  const Harness harness("cudaequalize tiles=17");
  const Samples input("GRAY16_LE", 64, 48);
  harness.set_caps(input.caps());
  fail_unless_equals_int(harness.push(tight_buffer(input)), GST_FLOW_ERROR);
  harness.expect_error("tiles (17) must be from 1 to 16 for video of 16 bits");
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_in_each_layout);
  tcase_add_test(tests, is_as_defined_in_every_format);
  tcase_add_test(tests, is_as_defined_with_random_sizes_and_settings);
  tcase_add_test(tests, takes_more_tiles_than_pixels);
  tcase_add_test(tests, is_seamless_on_a_frame_that_fills_the_gpu);
  tcase_add_test(tests, sends_the_darkest_value_to_black);
  tcase_add_test(tests, stays_inside_the_range);
  tcase_add_test(tests, keeps_a_flat_frame_flat);
  tcase_add_test(tests, stretches_a_thermal_scene_at_full_depth);
  tcase_add_test(tests, smooths_the_mapping_until_a_flush);
  tcase_add_test(tests, keeps_the_first_mapping_with_full_smoothing);
  tcase_add_test(tests, starts_afresh_with_another_method_or_other_tiles);
  tcase_add_test(tests, names_impossible_settings);
}

const SuiteRegistration registration("equalize", add_tests);

}  // namespace
}  // namespace cudavision::test
