// SPDX-License-Identifier: LGPL-2.1-or-later
#include <algorithm>
#include <random>

#include "tests/check/elements/morphology/morphology_definition.h"
#include "tests/check/support/suite.h"

namespace cudavision::test::morphology {
namespace {

constexpr const char* shapes[] = {"rect", "disc", "cross", "diamond"};

std::string mask_text(int width, int height, const auto& is_set) {
  std::string text;
  for (int y = 0; y < height; ++y) {
    text += y > 0 ? "," : "";
    for (int x = 0; x < width; ++x) {
      text += is_set(x, y) ? '1' : '0';
    }
  }
  return text;
}

std::string random_mask(std::mt19937& random, int width, int height, unsigned per_cent) {
  const auto certain = static_cast<int>(random() % (width * height));
  return mask_text(width, height, [&](int x, int y) {
    return random() % 100 < per_cent || y * width + x == certain;
  });
}

/// The lit samples of a grey frame, in the form of a mask.
std::string lit(const Samples& frame) {
  return mask_text(frame.info.width, frame.info.height,
                   [&](int x, int y) { return frame.components[0].at(x, y) > 0; });
}

Samples dot(int width, int height) {
  Samples frame("GRAY8", width, height);
  frame.components[0].at(width / 2, height / 2) = 255;
  return frame;
}

GST_START_TEST(matches_the_definition_in_every_format) {
  int turn = 0;
  for (const std::string& format : listed_formats()) {
    // The GPU moves rows of whole vectors in one way, and any others in another.
    for (const int width : {64, 37}) {
      expect_as_defined(speckled_clip(format, width, 13, 1, 2),
                        {.operation = operations[turn++ % 7], .size = 4, .size_y = 3});
    }
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_with_small_squares) {
  for (const char* format : {"NV12", "P010_10LE", "UYVY", "BGR", "xRGB"}) {
    for (const char* operation : operations) {
      expect_as_defined(speckled_clip(format, 496, 15, 1, 1), {.operation = operation, .size = 3});
      for (const int width : {176, 487}) {
        expect_as_defined(speckled_clip(format, width, 14, 1, 3),
                          {.operation = operation, .size = 5});
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_in_packed_formats) {
  const Settings settings[] = {{.operation = "erode", .size = 8, .size_y = 7},
                               {.operation = "open", .size = 7},
                               {.operation = "close", .shape = "disc", .size = 7},
                               {.shape = "diamond", .size = 19},
                               {.operation = "erode", .shape = "cross", .iterations = 2},
                               {.operation = "open", .mask = "10010,00001,01100"},
                               {.mask = "11,00,00,00"}};
  int turn = 0;
  for (const char* format : {"YUY2", "UYVY", "RGB", "BGRx", "ARGB", "AYUV"}) {
    for (const Settings& one : settings) {
      // Whole vectors, words, and a last word that is not full.
      constexpr int widths[] = {496, 490, 487, 22};
      expect_as_defined(speckled_clip(format, widths[turn++ % 4], 13, 1, 12), one);
    }
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_with_every_shape) {
  int turn = 0;
  for (const char* shape : shapes) {
    for (const int size : {1, 2, 6, 7, 9, 11, 13, 15, 16, 33}) {
      expect_as_defined(
          speckled_clip(turn % 3 == 0 ? "GRAY16_LE" : "GRAY8", 500, 41, 1, size * size / 4 + 1),
          {.operation = operations[turn % 5], .shape = shape, .size = size});
      ++turn;
    }
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_with_long_lines) {
  for (const char* format : {"GRAY8", "GRAY16_LE"}) {
    for (const int length : {33, 48, 65, 81, 130, 255}) {
      const char* operation = length % 2 == 0 ? "open" : "dilate";
      expect_as_defined(speckled_clip(format, 700, 3, 1, length / 2),
                        {.operation = operation, .size = length, .size_y = 1});
      expect_as_defined(speckled_clip(format, 35, 1100, 1, length / 2),
                        {.operation = operation, .size = 1, .size_y = length});
    }
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_with_free_masks) {
  std::mt19937 random(11);
  for (int trial = 0; trial < 28; ++trial) {
    const auto width = static_cast<int>(1 + random() % (trial < 21 ? 9 : 60));
    const auto height = static_cast<int>(1 + random() % (trial < 21 ? 9 : 40));
    expect_as_defined(
        speckled_clip(trial % 2 == 0 ? "GRAY8" : "I420_10LE", 90, 37, 1, 1 + width * height / 8),
        {.operation = operations[trial % 7],
         .mask = random_mask(random, width, height, random() % 100)});
  }
}
GST_END_TEST

GST_START_TEST(is_exact_with_random_settings) {
  std::mt19937 random(20240611);
  const auto up_to = [&](int max) { return static_cast<int>(1 + random() % max); };
  for (int trial = 0; trial < 120; ++trial) {
    const std::string& format = listed_formats()[random() % listed_formats().size()];
    Settings settings{operations[trial % 7], shapes[random() % 4], up_to(12), up_to(13) - 1,
                      up_to(3)};
    if (trial % 4 == 0) {
      settings.mask = random_mask(random, settings.size, 5, 40);
    }
    const int width = trial % 10 == 1 ? 1 : up_to(120);
    const int height = trial % 10 == 2 ? 1 : up_to(50);
    expect_as_defined(speckled_clip(format, width, height, 1, up_to(60), random()), settings);
  }
}
GST_END_TEST

GST_START_TEST(is_exact_with_the_largest_masks) {
  std::mt19937 random(5);
  const std::string ring = mask_text(255, 255, [](int x, int y) {
    return std::abs((x - 127) * (x - 127) + (y - 127) * (y - 127) - 16000) < 200;
  });
  for (const char* format : {"GRAY8", "GRAY16_LE"}) {
    for (const char* shape : shapes) {
      for (const auto& [width, height] : {std::pair{300, 9}, {9, 300}}) {
        expect_as_defined(speckled_clip(format, width, height, 1, 300),
                          {.shape = shape, .size = 255});
      }
    }
    const Clip input = speckled_clip(format, 140, 135, 1, 300);
    expect_as_defined(input, {.operation = "erode", .mask = ring});
    expect_as_defined(input, {.operation = "close", .mask = random_mask(random, 255, 254, 2)});
    expect_as_defined(input,
                      {.mask = mask_text(255, 255, [](int x, int y) { return x + y == 0; })});
  }
}
GST_END_TEST

GST_START_TEST(is_exact_on_the_longest_frames) {
  for (const char* format : {"GRAY8", "RGBA", "P010_10LE"}) {
    for (const int size : {5, 9, 101}) {
      expect_as_defined(speckled_clip(format, 16384, 2, 1, size),
                        {.operation = "open", .size = size, .size_y = size == 5 ? 5 : 1});
      expect_as_defined(speckled_clip(format, 1, 16384, 1, size),
                        {.operation = "open", .size = size == 5 ? 5 : 1, .size_y = size});
    }
  }
}
GST_END_TEST

GST_START_TEST(iterates_beyond_the_largest_size) {
  const Clip input = speckled_clip("GRAY8", 900, 4, 1, 900);
  expect_as_defined(input, {.size = 2, .iterations = 255});
  expect_as_defined(input, {.operation = "close", .size = 8, .size_y = 1, .iterations = 50});
  expect_as_defined(input, {.operation = "open", .shape = "cross", .iterations = 41});
}
GST_END_TEST

GST_START_TEST(a_dot_grows_into_the_shape) {
  const auto grown = [](const std::string& settings) {
    return lit(run_alone("cudamorphology " + settings, dot(5, 5)));
  };
  fail_unless(grown("") == "00000,01110,01110,01110,00000");
  fail_unless(grown("shape=disc size=5") == "00100,01110,11111,01110,00100");
  fail_unless(grown("shape=disc size=4") == "00000,00110,01111,01111,00110");
  fail_unless(grown("shape=cross size=5 size-y=3") == "00000,00100,11111,00100,00000");
  fail_unless(grown("shape=diamond size=3 iterations=2") == grown("shape=diamond size=5"));

  const std::string disc = mask_text(261, 261, [](int x, int y) {
    return (x - 130) * (x - 130) + (y - 130) * (y - 130) <= 127 * 127;
  });
  fail_unless(lit(run_alone("cudamorphology shape=disc size=255", dot(261, 261))) == disc);
}
GST_END_TEST

GST_START_TEST(the_centre_need_not_be_in_the_mask) {
  fail_unless(lit(run_alone("cudamorphology mask=001", dot(5, 3))) == "00000,01000,00000");
}
GST_END_TEST

GST_START_TEST(opening_with_an_even_size_keeps_a_block_of_that_size) {
  Samples block("GRAY8", 6, 6);
  for (const int cell : {14, 15, 20, 21}) {
    block.components[0].values[cell] = 255;
  }
  fail_unless_equals_int(
      largest_difference(run_alone("cudamorphology operation=open size=2", block), block), 0);
}
GST_END_TEST

GST_START_TEST(open_and_close_enclose_the_input_and_are_idempotent) {
  const Samples input = random_samples("GRAY8", 83, 47);
  for (const std::string shape :
       {"size=2", "size=4 size-y=7", "shape=disc size=6", "shape=cross size=4",
        "mask=\"1000,0011\"", "size=2 iterations=3"}) {
    for (const bool open : {true, false}) {
      const std::string element =
          (open ? "cudamorphology operation=open " : "cudamorphology operation=close ") + shape;
      const Samples result = run_alone(element, input);
      fail_unless(largest_difference(result, input) > 0);
      fail_unless(std::ranges::equal((open ? result : input).components[0].values,
                                     (open ? input : result).components[0].values,
                                     std::less_equal()));
      fail_unless_equals_int(largest_difference(run_alone(element, result), result), 0);
    }
  }
}
GST_END_TEST

GST_START_TEST(differences_start_from_black) {
  for (const std::string operation : {"gradient", "tophat", "blackhat"}) {
    for (const auto& [format, black] : {std::pair{"GRAY8", 0}, {"I420", 16}, {"P010_10LE", 64}}) {
      const Samples result =
          run_alone("cudamorphology operation=" + operation, flat_samples(format, 8, 8, 100));
      fail_unless_equals_int(std::ranges::count(result.components[0].values, black), 64);
    }
  }
}
GST_END_TEST

GST_START_TEST(reads_masks_as_people_type_them) {
  const Samples input = random_samples("GRAY8", 20, 20);
  const Samples cross = run_alone("cudamorphology shape=cross", input);
  for (const std::string mask :
       {"010,111,010", " 0 1 0, 1 1 1, 0 1 0 ", "010,111,010,", "010,111,010, /"}) {
    fail_unless_equals_int(
        largest_difference(run_alone("cudamorphology size=9 mask=\"" + mask + "\"", input), cross),
        0);
  }
}
GST_END_TEST

GST_START_TEST(refuses_malformed_masks_with_the_cause) {
  const auto full = [](int /*x*/, int /*y*/) { return true; };
  const std::pair<std::string, const char*> cases[] = {
      {"010,121,010", "character 6, '2', is neither 0 nor 1"},
      {"010;111", "character 4, ';',"},
      {"1é", "character 2 is neither"},
      {"010,11,010", "row 2 has length 2, but the first has length 3"},
      {"01,,01", "row 2 is empty"},
      {",", "row 1 is empty"},
      {"11/1", "row 1 of frame 2 has length 1"},
      {"1,1/1", "frame 2 has height 1, but the first has height 2"},
      {"1//1", "frame 2 is empty"},
      {"000,000", "none of its cells is 1"},
      {mask_text(256, 1, full), "256 columns, and the limit is 255"},
      {mask_text(1, 256, full), "256 rows"},
      {"1/1/1/1/1/1/1/1/1/1/1/1/1/1/1/1", "16 frames, and the limit is 15"}};
  for (const auto& [mask, cause] : cases) {
    const Pipeline pipeline("videotestsrc ! cudamorphology name=filter ! fakesink");
    g_object_set(pipeline.element("filter"), "mask", mask.c_str(), nullptr);
    fail_unless(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED) ==
                GST_STATE_CHANGE_FAILURE);
    const std::vector<std::string> errors = pipeline.messages(GST_MESSAGE_ERROR);
    fail_unless(!errors.empty() && errors[0].starts_with("mask must have the form"));
    fail_if(errors[0].find(cause) == std::string::npos, "'%s' lacks '%s'", errors[0].c_str(),
            cause);
  }
}
GST_END_TEST

GST_START_TEST(settings_apply_from_the_next_frame_unless_malformed) {
  const Clip input = speckled_clip("NV12", 64, 30, 1, 9);
  const Harness harness("cudamorphology name=filter");
  const auto expect_after = [&](const char* property, const char* value, const Settings& settings) {
    gst_util_set_object_arg(G_OBJECT(harness.element("filter")), property, value);
    expect_equal({harness.run(input[0])}, defined_result(input, settings), settings);
  };
  expect_after("size", "7", {.size = 7});
  expect_after("operation", "tophat", {.operation = "tophat", .size = 7});
  expect_after("mask", "101", {.operation = "tophat", .mask = "101"});
  expect_after("mask", "10x", {.operation = "tophat", .mask = "101"});
  fail_unless_equals_int(harness.messages(GST_MESSAGE_WARNING).size(), 1);
  expect_after("mask", "", {.operation = "tophat", .size = 7});
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_in_every_format);
  tcase_add_test(tests, matches_the_definition_with_small_squares);
  tcase_add_test(tests, matches_the_definition_in_packed_formats);
  tcase_add_test(tests, matches_the_definition_with_every_shape);
  tcase_add_test(tests, matches_the_definition_with_long_lines);
  tcase_add_test(tests, matches_the_definition_with_free_masks);
  tcase_add_test(tests, is_exact_with_random_settings);
  tcase_add_test(tests, is_exact_with_the_largest_masks);
  tcase_add_test(tests, is_exact_on_the_longest_frames);
  tcase_add_test(tests, iterates_beyond_the_largest_size);
  tcase_add_test(tests, a_dot_grows_into_the_shape);
  tcase_add_test(tests, the_centre_need_not_be_in_the_mask);
  tcase_add_test(tests, opening_with_an_even_size_keeps_a_block_of_that_size);
  tcase_add_test(tests, open_and_close_enclose_the_input_and_are_idempotent);
  tcase_add_test(tests, differences_start_from_black);
  tcase_add_test(tests, reads_masks_as_people_type_them);
  tcase_add_test(tests, refuses_malformed_masks_with_the_cause);
  tcase_add_test(tests, settings_apply_from_the_next_frame_unless_malformed);
}

const SuiteRegistration registration("morphology", add_tests);

}  // namespace
}  // namespace cudavision::test::morphology
