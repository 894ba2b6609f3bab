// SPDX-License-Identifier: LGPL-2.1-or-later
// method=color.
#include <array>
#include <cmath>
#include <random>

#include "tests/check/support/harness.h"
#include "tests/check/support/masks.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

using Triple = std::array<double, 3>;

/// From 0 to 1, by the equations of ITU-R BT.601 and its successors.
Triple rgb_at(const Samples& input, int x, int y) {
  const double level = (input.max_value() + 1) / 256.0;
  const bool limited = input.info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  const auto stored = [&](int c) {
    const GstVideoFormatInfo& format = *input.info.finfo;
    return input.components[c].at(x >> format.w_sub[c], y >> format.h_sub[c]);
  };
  const auto part = [&](int c) {
    return limited ? (stored(c) / level - 16) / 219 : 1.0 * stored(c) / input.max_value();
  };
  if (!GST_VIDEO_INFO_IS_YUV(&input.info)) {
    return input.components.size() == 1 ? Triple{part(0), part(0), part(0)}
                                        : Triple{part(0), part(1), part(2)};
  }
  const auto difference = [&](int c) {
    return (stored(c) - 128 * level) / (limited ? 224 * level : input.max_value());
  };
  double red_share = 0;
  double blue_share = 0;
  gst_video_color_matrix_get_Kr_Kb(input.info.colorimetry.matrix, &red_share, &blue_share);
  const double red = part(0) + 2 * (1 - red_share) * difference(2);
  const double blue = part(0) + 2 * (1 - blue_share) * difference(1);
  return {red, (part(0) - red_share * red - blue_share * blue) / (1 - red_share - blue_share),
          blue};
}

Triple hsv_of(Triple rgb) {
  for (double& part : rgb) {
    part = std::clamp(part, 0.0, 1.0);
  }
  const auto [least, value] = std::ranges::minmax(rgb);
  if (value - least < 1e-12) {
    return {0, 0, value};
  }
  const auto c = std::ranges::max_element(rgb) - rgb.begin();
  const double sixths = 2.0 * c + (rgb[(c + 1) % 3] - rgb[(c + 2) % 3]) / (value - least);
  return {std::fmod(60 * sixths + 360, 360), (value - least) / value, value};
}

/// The ends are in degrees and hundredths. A colour within rounding of one may fall either way.
void expect_colors(const Samples& input, const std::array<int, 6>& ends) {
  const std::string element =
      adopt(g_strdup_printf("cudathreshold method=color hue=%d,%d saturation=%de-2,%de-2 "
                            "value=%de-2,%de-2",
                            ends[0], ends[1], ends[2], ends[3], ends[4], ends[5]))
          .get();
  const Samples output = run_alone(element, input);
  const Samples expected = mask_like(input, [&](int x, int y) {
    const Triple hsv = hsv_of(rgb_at(input, x, y));
    const auto passes = [&](double slack) {
      const auto kept = [&](int c, double number) {
        const int low = ends[2 * c];
        const int high = ends[2 * c + 1];
        return int{low == 0 || number >= low - slack} +
               int{(c > 0 && high == 100) || number <= high + slack};
      };
      return kept(0, hsv[0]) >= (ends[0] > ends[1] ? 1 : 2) && kept(1, 100 * hsv[1]) == 2 &&
             kept(2, 100 * hsv[2]) == 2;
    };
    const bool is_white = 2 * output.components[0].at(x, y) > output.max_value();
    return passes(is_white ? 1e-3 : -1e-3);
  });
  fail_unless(largest_difference(output, expected) == 0, "%s %dx%d with %s", input.info.finfo->name,
              input.info.width, input.info.height, element.c_str());
  if (target().is_cuda()) {
    fail_unless(largest_difference(output, run_alone(element + " backend=cpu", input)) == 0);
  }
}

/// Each sample is drawn by itself, so that a neighbour's cannot pass for it.
Samples random_colors(const std::string& format, int width, int height, std::mt19937& random) {
  Samples samples(format, width, height);
  for (Component& component : samples.components) {
    for (int& value : component.values) {
      value = static_cast<int>(random() % (samples.max_value() + 1));
    }
  }
  return samples;
}

GST_START_TEST(matches_the_definition_of_color_in_every_format) {
  std::mt19937 random(1);
  for (const std::string& format : listed_formats()) {
    const Samples input = random_colors(format, 71, 13, random);
    const int least_saturation = input.components.size() == 1 ? 0 : 30;
    expect_colors(input, {290, 130, least_saturation, 97, 20, 95});
  }
}
GST_END_TEST

GST_START_TEST(selects_random_colors_by_any_matrix_and_range) {
  std::mt19937 random(2);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int trial = 0; trial < 80; ++trial) {
    const std::string& format = listed_formats()[random() % listed_formats().size()];
    const int width = 1 + below(trial % 4 == 0 ? 5 : 600);
    Samples input = random_colors(format, width, 1 + below(9), random);
    if (GST_VIDEO_INFO_IS_YUV(&input.info)) {
      const char* const names[] = {"bt601", "bt709", "bt2020", "1:4:0:0", "1:3:0:0"};
      gst_video_colorimetry_from_string(&input.info.colorimetry, names[trial % 5]);
    }
    expect_colors(input, {1 + below(359), 1 + below(359), below(50), std::min(50 + below(99), 100),
                          below(50), std::min(50 + below(99), 100)});
  }
}
GST_END_TEST

GST_START_TEST(includes_both_ends_and_gives_grey_a_hue_of_zero) {
  // Red, yellow, green, magenta, a hue of 12 at a saturation of 0.4, a value of 0.2, grey, black.
  const std::array<std::vector<int>, 3> parts{{{255, 255, 0, 255, 100, 0, 128, 0},
                                               {0, 255, 255, 0, 68, 0, 128, 0},
                                               {0, 0, 0, 255, 60, 51, 128, 0}}};
  Samples input("RGB", 8, 1);
  for (int c = 0; c < 3; ++c) {
    input.components[c].values = parts[c];
  }
  for (const auto& [settings, expected] : {std::pair{"", "11111111"},
                                           {"hue=60,120", "01100000"},
                                           {"hue=300,12", "10011011"},
                                           {"hue=12,12 saturation=0.4,0.4", "00001000"},
                                           {"hue=300,360 saturation=0.1,1", "10010000"},
                                           {"hue=360,12 saturation=0.1,1", "10001000"},
                                           {"hue=1,359", "01111100"},
                                           {"saturation=0,0", "00000011"},
                                           {"value=0.2,0.2", "00000100"},
                                           {"value=0,0 invert=true", "11111110"}}) {
    const Samples mask = run_alone(std::string("cudathreshold method=color ") + settings, input);
    std::string found;
    for (const int value : mask.components[0].values) {
      found += value != 0 ? '1' : '0';
    }
    fail_unless(found == expected, "%s gives %s", settings, found.c_str());
  }
}
GST_END_TEST

GST_START_TEST(warns_that_grey_has_no_saturation) {
  const Harness harness("cudathreshold method=color saturation=0.4,1");
  const Samples black("GRAY8", 9, 9);
  fail_unless_equals_int(largest_difference(harness.run(random_samples("GRAY8", 9, 9)), black), 0);
  fail_unless_equals_int(harness.messages(GST_MESSAGE_WARNING).size(), 1);
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_of_color_in_every_format);
  tcase_add_test(tests, selects_random_colors_by_any_matrix_and_range);
  tcase_add_test(tests, includes_both_ends_and_gives_grey_a_hue_of_zero);
  tcase_add_test(tests, warns_that_grey_has_no_saturation);
}

const SuiteRegistration registration("threshold", add_tests);

}  // namespace
}  // namespace cudavision::test
