// SPDX-License-Identifier: LGPL-2.1-or-later
// The pipeline tests compare whole clips with OpenCV's MOG2.
#include <random>

#include "tests/check/suites.h"
#include "tests/check/support/masks.h"
#include "tests/check/support/rig.h"

namespace cudavision::test {
namespace {

Samples next(const Rig& rig, const Samples& input) {
  return rig.read(rig.transform(tight_buffer(input)));
}

void learn(const Rig& rig, const Samples& input, int frames) {
  rig.set_caps(input.caps());
  for (int n = 0; n < frames; ++n) {
    next(rig, input);
  }
}

Samples grey(int value) { return flat_samples("GRAY8", 9, 5, value); }

bool moves(const Rig& rig, int value) { return next(rig, grey(value)).components[0].at(8, 4) > 0; }

GST_START_TEST(matches_the_definition_in_every_format) {
  for (const std::string& format : listed_formats()) {
    const Samples still = random_samples(format, 67, 19, 1);
    const Samples moved = random_samples(format, 67, 19, 2);
    const Rig rig("cudabackground");
    const Samples empty = mask_like(still, [](int, int) { return false; });
    fail_unless_equals_int(largest_difference(rig.run(still), empty), 0);
    // After one frame the variance is 15, and 16 variances count as moving.
    const Samples expected = mask_like(moved, [&](int x, int y) {
      const double change =
          (intensity_at(moved, x, y) - intensity_at(still, x, y)) * 255.0 / still.max_value();
      return change * change >= 16 * 15;
    });
    fail_unless(largest_difference(next(rig, moved), expected) == 0, "%s", format.c_str());
  }
}
GST_END_TEST

GST_START_TEST(gives_each_pixel_the_result_it_has_alone_on_the_cpu) {
  // Seven states overflow the five components, and a short history prunes them.
  std::mt19937 random(20240612);
  for (const auto& [format, history] : {std::pair{"NV12", 500}, {"GRAY16_LE", 12}, {"GRAY8", 1}}) {
    const std::string element = "cudabackground history=" + std::to_string(history);
    Samples input(format, 531, 7);
    const Rig rig(element);
    const Rig mirrored_rig(element + " backend=cpu");
    rig.set_caps(input.caps());
    mirrored_rig.set_caps(input.caps());
    for (int n = 0; n < 80; ++n) {
      std::ranges::generate(input.components[0].values, [&, pixel = 0]() mutable {
        const auto state = random() % (1 + pixel++ % 7);
        return (state * 35 + random() % 12) * input.max_value() / 255;
      });
      const Samples output = next(rig, input);
      std::ranges::reverse(input.components[0].values);
      Samples expected = next(mirrored_rig, input);
      std::ranges::reverse(expected.components[0].values);
      fail_unless_equals_int(largest_difference(output, expected), 0);
    }
  }
}
GST_END_TEST

GST_START_TEST(measures_change_in_variances) {
  // A still scene's variance falls to 4.
  for (const auto& [settings, least_change] : {std::pair{"", 8}, {"variance-threshold=100", 20}}) {
    for (const int change : {least_change - 1, least_change}) {
      const Rig rig(std::string("cudabackground ") + settings);
      learn(rig, grey(100), 40);
      fail_unless_equals_int(moves(rig, 100 + change), change == least_change);
    }
  }
}
GST_END_TEST

GST_START_TEST(takes_what_stays_into_the_background) {
  // The old scene's weight falls below 0.9 after about a tenth of the history.
  const Rig rig("cudabackground name=filter");
  learn(rig, grey(100), 250);
  for (const auto& [history, value] : {std::pair{500, 200}, {100, 30}}) {
    g_object_set(rig.element("filter"), "history", history, nullptr);
    int frames = 0;
    while (frames < history && moves(rig, value)) {
      ++frames;
    }
    fail_unless(frames >= history / 10 && frames <= history / 8, "%d frames", frames);
  }
}
GST_END_TEST

GST_START_TEST(learns_a_flickering_background) {
  const Rig rig("cudabackground");
  rig.set_caps(grey(0).caps());
  for (int n = 0; n < 60; ++n) {
    fail_if(moves(rig, 40 + n % 3 * 80) && n >= 12);
  }
  fail_unless(moves(rig, 80));
}
GST_END_TEST

GST_START_TEST(forgets_its_model_on_a_flush_or_new_caps) {
  const Rig rig("cudabackground");
  learn(rig, grey(100), 20);
  fail_unless(gst_harness_push_event(rig.harness(), gst_event_new_flush_start()));
  fail_unless(gst_harness_push_event(rig.harness(), gst_event_new_flush_stop(TRUE)));
  learn(rig, grey(200), 1);
  fail_if(moves(rig, 200));
  fail_unless(moves(rig, 100));

  const Samples deep = flat_samples("GRAY16_LE", 9, 5, 500);
  fail_unless_equals_int(rig.run(deep).components[0].at(0, 0), 0);
}
GST_END_TEST

}  // namespace

void add_background_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_in_every_format);
  tcase_add_test(tests, gives_each_pixel_the_result_it_has_alone_on_the_cpu);
  tcase_add_test(tests, measures_change_in_variances);
  tcase_add_test(tests, takes_what_stays_into_the_background);
  tcase_add_test(tests, learns_a_flickering_background);
  tcase_add_test(tests, forgets_its_model_on_a_flush_or_new_caps);
}

}  // namespace cudavision::test
