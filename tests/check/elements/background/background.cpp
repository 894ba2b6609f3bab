// SPDX-License-Identifier: LGPL-2.1-or-later
// The pipeline tests compare whole clips with OpenCV's MOG2.
#include <random>

#include "tests/check/support/harness.h"
#include "tests/check/support/masks.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

Samples next(const Harness& harness, const Samples& input) {
  return harness.read(harness.transform(tight_buffer(input)));
}

void learn(const Harness& harness, const Samples& input, int frames) {
  harness.set_caps(input.caps());
  for (int n = 0; n < frames; ++n) {
    next(harness, input);
  }
}

Samples grey(int value) { return flat_samples("GRAY8", 9, 5, value); }

bool moves(const Harness& harness, int value) {
  return next(harness, grey(value)).components[0].at(8, 4) > 0;
}

GST_START_TEST(matches_the_definition_in_every_format) {
  for (const std::string& format : listed_formats()) {
    const Samples still = random_samples(format, 67, 19, 1);
    const Samples moved = random_samples(format, 67, 19, 2);
    const Harness harness("cudabackground");
    const Samples empty = mask_like(still, [](int, int) { return false; });
    fail_unless_equals_int(largest_difference(harness.run(still), empty), 0);
    // After one frame the variance is 15, and 16 variances count as moving.
    const Samples expected = mask_like(moved, [&](int x, int y) {
      const double change =
          (intensity_at(moved, x, y) - intensity_at(still, x, y)) * 255.0 / still.max_value();
      return change * change >= 16 * 15;
    });
    fail_unless(largest_difference(next(harness, moved), expected) == 0, "%s", format.c_str());
  }
}
GST_END_TEST

GST_START_TEST(gives_each_pixel_the_result_it_has_alone_on_the_cpu) {
  // Seven states overflow the five components, and a short history prunes them.
  std::mt19937 random(20240612);
  for (const auto& [format, history] : {std::pair{"NV12", 500}, {"GRAY16_LE", 12}, {"GRAY8", 1}}) {
    const std::string element = "cudabackground history=" + std::to_string(history);
    Samples input(format, 531, 7);
    const Harness harness(element);
    const Harness mirrored_harness(element + " backend=cpu");
    harness.set_caps(input.caps());
    mirrored_harness.set_caps(input.caps());
    for (int n = 0; n < 80; ++n) {
      std::ranges::generate(input.components[0].values, [&, pixel = 0]() mutable {
        const auto state = random() % (1 + pixel++ % 7);
        return (state * 35 + random() % 12) * input.max_value() / 255;
      });
      const Samples output = next(harness, input);
      std::ranges::reverse(input.components[0].values);
      Samples expected = next(mirrored_harness, input);
      std::ranges::reverse(expected.components[0].values);
      fail_unless_equals_int(largest_difference(output, expected), 0);
    }
  }
}
GST_END_TEST

GST_START_TEST(measures_change_in_variances) {
  // A still scene's variance falls to 4.
  for (const auto& [settings, min_change] : {std::pair{"", 8}, {"variance-threshold=100", 20}}) {
    for (const int change : {min_change - 1, min_change}) {
      const Harness harness(std::string("cudabackground ") + settings);
      learn(harness, grey(100), 40);
      fail_unless_equals_int(moves(harness, 100 + change), change == min_change);
    }
  }
}
GST_END_TEST

GST_START_TEST(takes_what_stays_into_the_background) {
  // The old scene's weight falls below 0.9 after about a tenth of the history.
  const Harness harness("cudabackground name=filter");
  learn(harness, grey(100), 250);
  for (const auto& [history, value] : {std::pair{500, 200}, {100, 30}}) {
    g_object_set(harness.element("filter"), "history", history, nullptr);
    int frames = 0;
    while (frames < history && moves(harness, value)) {
      ++frames;
    }
    fail_unless(frames >= history / 10 && frames <= history / 8, "%d frames", frames);
  }
}
GST_END_TEST

GST_START_TEST(learns_a_flickering_background) {
  const Harness harness("cudabackground");
  harness.set_caps(grey(0).caps());
  for (int n = 0; n < 60; ++n) {
    fail_if(moves(harness, 40 + n % 3 * 80) && n >= 12);
  }
  fail_unless(moves(harness, 80));
}
GST_END_TEST

GST_START_TEST(forgets_its_model_on_a_flush_or_a_new_size) {
  const Harness harness("cudabackground");
  learn(harness, grey(100), 20);
  fail_unless(gst_harness_push_event(harness.gst(), gst_event_new_flush_start()));
  fail_unless(gst_harness_push_event(harness.gst(), gst_event_new_flush_stop(TRUE)));
  learn(harness, grey(200), 1);
  fail_if(moves(harness, 200));
  fail_unless(moves(harness, 100));

  const Samples deep = flat_samples("GRAY16_LE", 10, 5, 500);
  fail_unless_equals_int(harness.run(deep).components[0].at(0, 0), 0);
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_in_every_format);
  tcase_add_test(tests, gives_each_pixel_the_result_it_has_alone_on_the_cpu);
  tcase_add_test(tests, measures_change_in_variances);
  tcase_add_test(tests, takes_what_stays_into_the_background);
  tcase_add_test(tests, learns_a_flickering_background);
  tcase_add_test(tests, forgets_its_model_on_a_flush_or_a_new_size);
}

const SuiteRegistration registration("background", add_tests);

}  // namespace
}  // namespace cudavision::test
