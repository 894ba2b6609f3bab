// SPDX-License-Identifier: LGPL-2.1-or-later
// level-bits, and the warning for video that needs it.
#include <random>

#include "tests/check/support/harness.h"
#include "tests/check/support/masks.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

bool is_body(int x, int y) { return x >= 20 && x < 30 && y >= 10 && y < 35; }

/// Counts near 8000, with a dead and a hot pixel.
Samples thermal(std::mt19937& random, int body_warmth) {
  Samples frame("GRAY16_LE", 64, 48);
  for (int y = 0; y < 48; ++y) {
    for (int x = 0; x < 64; ++x) {
      frame.components[0].at(x, y) =
          8000 + x + static_cast<int>(random() % 7) + (is_body(x, y) ? body_warmth : 0);
    }
  }
  frame.components[0].at(1, 1) = 0;
  frame.components[0].at(2, 1) = 65535;
  return frame;
}

GST_START_TEST(sees_a_warm_body_in_raw_counts) {
  for (const char* settings : {"level-bits=16", "level-bits=14", "level-bits=16 lighting=adapt"}) {
    std::mt19937 random(1);
    const Harness harness(std::string("cudabackground ") + settings);
    for (int n = 0; n < 24; ++n) {
      const Samples frame = thermal(random, n < 22 ? 0 : 300);
      const Samples expected =
          mask_like(frame, [n](int x, int y) { return n >= 22 && is_body(x, y); });
      fail_unless(largest_difference(harness.run(frame), expected) == 0, "%s, %d", settings, n);
    }
    fail_unless(harness.messages(GST_MESSAGE_WARNING).empty());
  }
}
GST_END_TEST

GST_START_TEST(measures_change_in_levels_no_finer_than_the_samples) {
  struct Case {
    const char* format;
    int level_bits;
    int least_change;  // The first whole number past sqrt(16 x 15) levels.
  };
  for (const auto& [format, level_bits, least_change] : {Case{"GRAY16_LE", 16, 16},
                                                         {"GRAY16_BE", 12, 248},
                                                         {"I420_10LE", 10, 16},
                                                         {"P010_10LE", 16, 16},
                                                         {"GRAY8", 16, 16},
                                                         {"GRAY8", 6, 63}}) {
    for (const int change : {least_change - 1, least_change}) {
      const Harness harness("cudabackground level-bits=" + std::to_string(level_bits));
      const Samples empty = harness.run(flat_samples(format, 8, 4, 100));
      const Samples mask = harness.run(flat_samples(format, 8, 4, 100 + change));
      fail_unless((largest_difference(mask, empty) > 0) == (change == least_change), "%s at %d",
                  format, level_bits);
    }
  }
}
GST_END_TEST

GST_START_TEST(warns_once_of_too_few_levels_and_starts_afresh_with_more) {
  std::mt19937 random(2);
  const Harness harness("cudabackground name=filter");
  const Samples empty("GRAY16_LE", 64, 48);
  for (int n = 0; n < 20; ++n) {
    fail_unless_equals_int(largest_difference(harness.run(thermal(random, n / 10 * 300)), empty),
                           0);
  }
  const std::vector<std::string> warnings = harness.messages(GST_MESSAGE_WARNING);
  fail_unless(warnings.size() == 1 && warnings[0].find("set level-bits=16") != std::string::npos);

  g_object_set(harness.element("filter"), "level-bits", 16, nullptr);
  fail_unless_equals_int(largest_difference(harness.run(thermal(random, 0)), empty), 0);
  fail_unless_equals_int(
      largest_difference(harness.run(thermal(random, 300)), mask_like(empty, is_body)), 0);
}
GST_END_TEST

GST_START_TEST(does_not_warn_of_deep_video_that_fades_in) {
  const Harness harness("cudabackground");
  for (int n = 0; n < 30; ++n) {
    Samples frame = random_samples("I420_10LE", 64, 48);
    for (int& value : frame.components[0].values) {
      value = 64 + value * std::max(n - 10, 0) / 50;
    }
    std::ignore = harness.run(frame);
  }
  fail_unless(harness.messages(GST_MESSAGE_WARNING).empty());
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, sees_a_warm_body_in_raw_counts);
  tcase_add_test(tests, measures_change_in_levels_no_finer_than_the_samples);
  tcase_add_test(tests, warns_once_of_too_few_levels_and_starts_afresh_with_more);
  tcase_add_test(tests, does_not_warn_of_deep_video_that_fades_in);
}

const SuiteRegistration registration("background", add_tests);

}  // namespace
}  // namespace cudavision::test
