// SPDX-License-Identifier: LGPL-2.1-or-later
#include <algorithm>

#include "tests/check/support/parts.h"
#include "tests/check/support/random.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

/// `threshold` is a level of 8 bits.
Samples defined_result(const Samples& input, int size, int threshold) {
  Samples result = input;
  std::vector<int> window(size * size);
  const auto middle = window.begin() + size * size / 2;
  for (std::size_t c = 0; c < std::min<std::size_t>(input.components.size(), 3); ++c) {
    const Component& component = input.components[c];
    for (int y = 0; y < component.height; ++y) {
      for (int x = 0; x < component.width; ++x) {
        for (int n = 0; n < size * size; ++n) {
          window[n] = component.at(std::clamp(x + n % size - size / 2, 0, component.width - 1),
                                   std::clamp(y + n / size - size / 2, 0, component.height - 1));
        }
        std::ranges::nth_element(window, middle);
        if (std::abs(*middle - component.at(x, y)) * 255 > threshold * input.max_value()) {
          result.components[c].at(x, y) = *middle;
        }
      }
    }
  }
  return result;
}

std::string element_for(int size, int threshold = 0) {
  return "cudamedian size=" + std::to_string(size) + " threshold=" + std::to_string(threshold);
}

void expect_as_defined(const Samples& input, int size, int threshold = 0) {
  const std::string element = element_for(size, threshold);
  fail_unless(
      largest_difference(run_alone(element, input), defined_result(input, size, threshold)) == 0,
      "%s on %s %dx%d", element.c_str(), input.info.finfo->name, input.info.width,
      input.info.height);
}

GST_START_TEST(matches_the_definition_in_each_network) {
  for (const int size : {3, 5}) {
    // Rows of whole vectors, and of words that end in part of one.
    for (const int width : {272, 131}) {
      for (const char* format : {"NV12", "GRAY16_BE", "YUY2"}) {
        expect_as_defined(random_samples(format, width, 35), size, width % 2 * 20);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_at_each_larger_size) {
  for (int size = 7; size <= 31; size += 2) {
    expect_as_defined(random_samples("GRAY8", 67, 11, size), size);
    expect_as_defined(random_samples("GRAY16_LE", 9, 67, size), size);
  }
}
GST_END_TEST

GST_START_TEST(is_exact_in_every_format) {
  for (const std::string& format : listed_formats()) {
    const Samples input = random_samples(format, 71, 13);
    for (const int size : {3, 5, 7}) {
      expect_as_defined(input, size, size == 3 ? 0 : 12);
    }
  }
}
GST_END_TEST

GST_START_TEST(is_exact_with_random_settings) {
  Random random(15);
  for (int trial = 0; trial < 80; ++trial) {
    const int size = 1 + 2 * random.between(0, random.one_in(2) ? 3 : 15);
    const int longest = random.one_in(3) ? 3 : size > 9 ? 20 : 80;
    const int width = random.between(1, longest);
    const int height = random.between(1, longest);
    const std::string& format = random.pick(listed_formats());
    const int threshold = random.one_in(2) ? 0 : random.between(1, 60);
    expect_as_defined(random_samples(format, width, height, random.seed()), size, threshold);
  }
}
GST_END_TEST

// A network that finds the median of any zeros and ones finds that of any samples. Here about half
// are ones, so that nearly every window is decided by a few of them.
GST_START_TEST(is_exact_on_black_and_white_noise) {
  Random random(2);
  for (const char* format : {"GRAY8", "GRAY16_LE"}) {
    Samples input(format, 300, 140);
    std::ranges::generate(input.components[0].values,
                          [&] { return random.one_in(2) ? input.max_value() : 0; });
    for (const int size : {3, 5, 7}) {
      expect_as_defined(input, size);
    }
  }
}
GST_END_TEST

GST_START_TEST(is_seamless_on_a_frame_that_fills_the_gpu) {
  const Samples input = random_samples("NV12", 1283, 721);
  // Mirrored, every sample falls at another position in its tile.
  const auto mirrored = [](Samples samples) {
    for (Component& component : samples.components) {
      std::ranges::reverse(component.values);
    }
    return samples;
  };
  for (const int size : {3, 5, 13}) {
    const Harness harness(element_for(size));
    fail_unless_equals_int(
        largest_difference(mirrored(harness.run(mirrored(input))), harness.run(input)), 0);
  }
}
GST_END_TEST

GST_START_TEST(ignores_the_spare_bits_of_deep_samples) {
  for (const auto& [format, spare] : {std::pair{"I420_10LE", 0xFC00}, {"P010_10LE", 0x003F}}) {
    const Samples input = random_samples(format, 40, 12);
    for (const int size : {3, 7}) {
      Ref<GstBuffer> buffer = tight_buffer(input);
      std::vector<std::uint16_t> words(input.info.size / 2);
      gst_buffer_extract(buffer.get(), 0, words.data(), input.info.size);
      Random random(size);
      for (std::uint16_t& word : words) {
        word |= random.seed() & spare;
      }
      gst_buffer_fill(buffer.get(), 0, words.data(), input.info.size);
      const Harness harness(element_for(size, 9));
      harness.set_caps(input.caps());
      fail_unless_equals_int(largest_difference(harness.read(harness.transform(std::move(buffer))),
                                                defined_result(input, size, 9)),
                             0);
    }
  }
}
GST_END_TEST

GST_START_TEST(keeps_a_sample_that_is_just_within_the_threshold) {
  for (const std::string element : {"cudamedian", "cudamedian size=9"}) {
    fail_unless_equals_int(spot_after(element, "GRAY8", 1), 100);
    fail_unless_equals_int(spot_after(element + " threshold=9.9", "GRAY8", 1), 100);
    fail_unless_equals_int(spot_after(element + " threshold=10", "GRAY8", 1), 110);
    fail_unless_equals_int(spot_after(element + " threshold=10", "GRAY16_LE", 257), 110L * 257);
    fail_unless_equals_int(spot_after(element + " threshold=9 level-bits=16", "GRAY16_LE", 1), 100);
    fail_unless_equals_int(spot_after(element + " threshold=10 level-bits=16", "GRAY16_LE", 1),
                           110);
  }
}
GST_END_TEST

GST_START_TEST(warns_of_a_threshold_in_raw_counts) {
  const Samples input = random_samples("GRAY16_LE", 20, 12);
  const Harness harness("cudamedian threshold=300");
  fail_unless_equals_int(largest_difference(harness.run(input), input), 0);
  const std::vector<std::string> warnings = harness.messages(GST_MESSAGE_WARNING);
  fail_unless_equals_int(warnings.size(), 1);
  fail_unless(warnings[0].find("level-bits") != std::string::npos);
}
GST_END_TEST

GST_START_TEST(refuses_an_even_size_at_start) {
  const Pipeline pipeline("videotestsrc ! cudamedian size=4 ! fakesink");
  fail_unless_equals_int(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED),
                         GST_STATE_CHANGE_FAILURE);
  pipeline.expect_error("size (4) must be odd");
}
GST_END_TEST

GST_START_TEST(takes_a_new_size_while_playing_unless_it_is_even) {
  const Samples input = random_samples("I420", 40, 24);
  const Harness harness("cudamedian name=filter");
  for (const auto& [size, in_use] : {std::pair{3, 3}, {9, 9}, {6, 9}, {5, 5}}) {
    g_object_set(harness.element("filter"), "size", size, nullptr);
    fail_unless_equals_int(largest_difference(harness.run(input), defined_result(input, in_use, 0)),
                           0);
    fail_unless_equals_int(harness.messages(GST_MESSAGE_WARNING).size(), size == in_use ? 0 : 1);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_in_each_network);
  tcase_add_test(tests, matches_the_definition_at_each_larger_size);
  tcase_add_test(tests, is_exact_in_every_format);
  tcase_add_test(tests, is_exact_with_random_settings);
  tcase_add_test(tests, is_exact_on_black_and_white_noise);
  tcase_add_test(tests, is_seamless_on_a_frame_that_fills_the_gpu);
  tcase_add_test(tests, ignores_the_spare_bits_of_deep_samples);
  tcase_add_test(tests, keeps_a_sample_that_is_just_within_the_threshold);
  tcase_add_test(tests, warns_of_a_threshold_in_raw_counts);
  tcase_add_test(tests, refuses_an_even_size_at_start);
  tcase_add_test(tests, takes_a_new_size_while_playing_unless_it_is_even);
}

const SuiteRegistration registration("median", add_tests);

}  // namespace
}  // namespace cudavision::test
