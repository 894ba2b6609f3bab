// SPDX-License-Identifier: LGPL-2.1-or-later
#include <glib/gstdio.h>

#include <cmath>
#include <map>
#include <random>
#include <ranges>

#include "tests/check/support/harness.h"
#include "tests/check/support/masks.h"
#include "tests/check/support/regions.h"
#include "tests/check/support/results.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

enum { pixels, minimum, maximum, sum, mean, stddev, first_bin };

struct Area {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  [[nodiscard]] std::string text() const {
    return adopt(g_strdup_printf("%d,%d,%d,%d", x, y, width, height)).get();
  }
};

std::vector<int> intensities(const Samples& input, const Area& area) {
  std::vector<int> values;
  for (int y = area.y; y < area.y + area.height; ++y) {
    for (int x = area.x; x < area.x + area.width; ++x) {
      values.push_back(intensity_at(input, x, y));
    }
  }
  return values;
}

std::vector<int> intensities(const Samples& input) {
  return intensities(input, {0, 0, input.info.width, input.info.height});
}

/// The bins run from `low` to `high`, in 255ths of a stored value.
Row defined_row(const std::vector<int>& values, int bins, std::int64_t low, std::int64_t high) {
  Row row(first_bin + bins);
  row[pixels] = values.size();
  row[minimum] = std::ranges::min(values);
  row[maximum] = std::ranges::max(values);
  for (const std::int64_t value : values) {
    row[sum] += value;
    ++row[first_bin +
          std::clamp<std::int64_t>((255 * value - low) * bins / (high - low), 0, bins - 1)];
  }
  row[mean] = row[sum] / row[pixels];
  long double squares = 0;
  for (const int value : values) {
    squares += (value - row[mean]) * (value - row[mean]);
  }
  row[stddev] = std::sqrt(squares / row[pixels]);
  return row;
}

Row defined_row(const Samples& input, const std::vector<int>& values, int bins = 256) {
  return defined_row(values, bins, 0, 255L * (input.max_value() + 1));
}

Ref<GstBuffer> analyse(const Harness& harness, const Samples& input) {
  harness.set_caps(input.caps());
  return harness.transform(tight_buffer(input));
}

Row only_row(const Harness& harness, const Samples& input) {
  const std::vector<Row> rows = rows_of(analyse(harness, input));
  fail_unless_equals_int(rows.size(), 1);
  return rows[0];
}

void expect_row(const Harness& harness, const Samples& input, const Row& expected) {
  Row row = only_row(harness, input);
  fail_unless(std::abs(row[stddev] - expected[stddev]) <= 1e-12 * expected[stddev]);
  row[stddev] = expected[stddev];
  fail_unless(row == expected, "%s %dx%d", input.info.finfo->name, input.info.width,
              input.info.height);
}

void set(const Harness& harness, const char* property, const std::string& value) {
  gst_util_set_object_arg(G_OBJECT(harness.element("meter")), property, value.c_str());
}

GST_START_TEST(matches_the_definition_in_each_layout) {
  const Harness harness("cudahistogram roi=3,1,65,17");
  for (const char* format :
       {"GRAY8", "NV12", "UYVY", "RGB", "ARGB", "GBR", "P010_10LE", "GRAY16_BE"}) {
    const Samples input = random_samples(format, 71, 19);
    expect_row(harness, input, defined_row(input, intensities(input, {3, 1, 65, 17})));
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_in_a_region) {
  const Harness harness("cudahistogram name=meter");
  unsigned seed = 0;
  for (const char* format :
       {"GRAY8", "NV12", "I420", "UYVY", "RGB", "ARGB", "GBR", "P010_10LE", "GRAY16_BE"}) {
    // The first is large enough for several blocks and tasks.
    const Samples input =
        seed == 0 ? random_samples(format, 1283, 301) : random_samples(format, 68 + seed % 4, 23);
    const RandomRegion region(input, ++seed);
    region.set_on(harness.element("meter"));
    const Component& last = input.components[input.components.size() > 1 ? 2 : 0];
    const int across = last.width < input.info.width ? 2 : 1;
    const int down = last.height < input.info.height ? 2 : 1;
    std::vector<int> inside;
    std::map<std::pair<int, int>, int> touched;
    for (int y = 0; y < input.info.height; ++y) {
      for (int x = 0; x < input.info.width; ++x) {
        if (region.contains(x, y)) {
          inside.push_back(intensity_at(input, x, y));
          touched[{x / across, y / down}] = last.at(x / across, y / down);
        }
      }
    }
    set(harness, "channel", "intensity");
    expect_row(harness, input, defined_row(input, inside));
    if (input.components.size() > 1) {
      set(harness, "channel", GST_VIDEO_INFO_IS_RGB(&input.info) ? "b" : "v");
      const auto samples = std::views::values(touched);
      expect_row(harness, input, defined_row(input, std::vector(samples.begin(), samples.end())));
    }
  }
}
GST_END_TEST

GST_START_TEST(reports_no_pixels_for_an_empty_region) {
  const Harness harness("cudahistogram bins=2 roi=20,9,9,9 region=0,0,9,0,0,9");
  for (int frame = 0; frame < 2; ++frame) {
    const Row row = only_row(harness, random_samples("I420", 33, 21));
    fail_unless(row[pixels] == 0 && std::isnan(row[mean]) && row[first_bin] == 0);
  }
  fail_unless_equals_int(harness.messages(GST_MESSAGE_WARNING).size(), 1);
}
GST_END_TEST

GST_START_TEST(counts_each_channel_of_every_format) {
  const Harness harness("cudahistogram name=meter bins=1000");
  for (const std::string& format : listed_formats()) {
    const Samples input = random_samples(format, 131, 29);
    set(harness, "channel", "intensity");
    expect_row(harness, input, defined_row(input, intensities(input), 1000));
    const std::string names = GST_VIDEO_INFO_IS_RGB(&input.info) ? "rgb" : "yuv";
    for (int c = 0; c < 3 && input.components.size() > 1; ++c) {
      set(harness, "channel", names[c] == 'y' ? "intensity" : names.substr(c, 1));
      expect_row(harness, input, defined_row(input, input.components[c].values, 1000));
    }
  }
}
GST_END_TEST

GST_START_TEST(is_exact_with_random_settings) {
  std::mt19937 random(20240701);
  const auto up_to = [&](int max) { return 1 + static_cast<int>(random() % max); };
  const Harness harness("cudahistogram name=meter");
  for (int trial = 0; trial < 60; ++trial) {
    const std::string& format = listed_formats()[random() % listed_formats().size()];
    const int width = up_to(up_to(400));
    const int height = up_to(up_to(120));
    const Samples input = random_samples(format, width, height, random());
    Area area{up_to(width) - 1, up_to(height) - 1};
    area.width = up_to(width - area.x);
    area.height = up_to(height - area.y);
    const int bins = up_to(up_to(700));
    const std::int64_t min = up_to(200) - 1;
    const std::int64_t max = min + up_to(200);
    set(harness, "roi", area.text());
    set(harness, "bins", std::to_string(bins));
    set(harness, "min", std::to_string(min));
    set(harness, "max", std::to_string(max));
    expect_row(harness, input,
               defined_row(intensities(input, area), bins, min * input.max_value(),
                           max * input.max_value()));
  }
}
GST_END_TEST

GST_START_TEST(counts_each_large_frame_alone) {
  const Harness harness("cudahistogram");
  for (const char* format : {"GRAY8", "GRAY16_LE"}) {
    Samples input = random_samples(format, 1283, 521);
    for (int frame = 0; frame < 3; ++frame) {
      std::fill_n(input.components[0].values.begin(), 200'000 * frame, input.max_value());
      expect_row(harness, input, defined_row(input, input.components[0].values));
    }
  }
}
GST_END_TEST

GST_START_TEST(counts_nothing_beside_the_roi) {
  const Harness harness("cudahistogram name=meter");
  for (int left = 0; left < 18; ++left) {
    Samples input("GRAY8", 48, 12);
    for (int n = 0; n < 128; ++n) {
      input.components[0].at(left + n % 16, 2 + n / 16) = 255;
    }
    set(harness, "roi", Area{left, 2, 16, 8}.text());
    Row expected{128, 255, 255, 128 * 255, 255, 0};
    expected.resize(first_bin + 256);
    expected.back() = 128;
    expect_row(harness, input, expected);
  }
}
GST_END_TEST

GST_START_TEST(counts_the_chroma_that_the_roi_touches) {
  const Samples input = random_samples("NV12", 9, 7);
  const Component& v = input.components[2];
  expect_row(
      Harness("cudahistogram channel=v roi=5,3,20,2"), input,
      defined_row(input, {v.at(2, 1), v.at(3, 1), v.at(4, 1), v.at(2, 2), v.at(3, 2), v.at(4, 2)}));
}
GST_END_TEST

GST_START_TEST(reports_no_pixels_for_a_roi_outside_the_frame) {
  const Harness harness("cudahistogram bins=2 roi=100,0,5,5");
  const Row row = only_row(harness, random_samples("GRAY8", 64, 48));
  for (int c = 0; c < first_bin + 2; ++c) {
    fail_unless(c == pixels || c == sum || c >= first_bin ? row[c] == 0 : std::isnan(row[c]));
  }
  fail_unless_equals_int(harness.messages(GST_MESSAGE_WARNING).size(), 1);
}
GST_END_TEST

GST_START_TEST(keeps_the_deviation_of_a_bright_and_nearly_flat_frame) {
  Samples input = flat_samples("GRAY16_LE", 500, 400, 65535);
  input.components[0].at(7, 9) = 65534;
  const Row row = only_row(Harness("cudahistogram"), input);
  fail_unless(row[sum] == 65535.0 * 200'000 - 1);
  fail_unless(std::abs(row[stddev] / (std::sqrt(199'999.0) / 200'000) - 1) < 1e-14);
}
GST_END_TEST

GST_START_TEST(has_a_bin_for_each_value_of_16_bits) {
  const Samples input = random_samples("GRAY16_LE", 300, 200);
  const Harness harness("cudahistogram bins=65536");
  const Row expected = defined_row(input, intensities(input), 65536);
  expect_row(harness, input, expected);

  const Ref<GstBuffer> output = analyse(harness, input);
  fail_unless(columns_of(first_result(output)).back() == "bin_65535");
  const GstStructure* item = gst_value_get_structure(
      gst_value_array_get_value(gst_structure_get_value(first_result(output), "items"), 0));
  fail_unless_equals_int(gst_structure_n_fields(item), 5000);
  int count = 0;
  fail_unless(gst_structure_get_int(item, "bin_0", &count) && count == expected[first_bin]);
}
GST_END_TEST

GST_START_TEST(describes_its_columns_channel_and_range) {
  for (const auto& [settings, channel, low, high] :
       {std::tuple<std::string, std::string, double, double>{"", "intensity", 0, 1024},
        {"channel=u min=85 max=255", "u", 341, 1023},
        {"min=64 max=940.5 level-bits=10", "intensity", 64, 940.5}}) {
    const Harness harness("cudahistogram bins=2 " + settings);
    const Ref<GstBuffer> output = analyse(harness, random_samples("I420_10LE", 16, 8));
    const GstStructure* result = first_result(output);
    fail_unless(columns_of(result) ==
                std::vector<std::string>(
                    {"pixels", "min", "max", "sum", "mean", "stddev", "bin_0", "bin_1"}));
    fail_unless(gst_structure_get_string(result, "channel") == channel);
    fail_unless(g_value_get_double(gst_structure_get_value(result, "range-min")) == low);
    fail_unless(g_value_get_double(gst_structure_get_value(result, "range-max")) == high);
  }
}
GST_END_TEST

GST_START_TEST(names_impossible_settings) {
  const Pipeline pipeline("videotestsrc ! cudahistogram min=100 max=100 ! fakesink");
  fail_unless_equals_int(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED),
                         GST_STATE_CHANGE_FAILURE);
  pipeline.expect_error("max (100) is not above min (100)");

  for (const auto& [settings, format, cause] :
       {std::tuple<std::string, std::string, std::string>{"min=300", "GRAY8",
                                                          "max (256) is not above min (300)"},
        {"channel=r", "I420", "channel=r needs RGB video"},
        {"channel=u", "RGBA", "channel=u needs YUV video"},
        {"channel=v", "GRAY8", "channel=v needs YUV video"}}) {
    const Harness harness("cudahistogram " + settings);
    const Samples input(format, 16, 8);
    harness.set_caps(input.caps());
    fail_unless_equals_int(harness.push(tight_buffer(input)), GST_FLOW_ERROR);
    harness.expect_error(cause);
  }
}
GST_END_TEST

/// What a file holds after frames with 3, 2 and 4 bins.
std::string written_as_bins_change(const char* name, std::size_t warnings) {
  gchar* path = nullptr;
  g_close(g_file_open_tmp(name, &path, nullptr), nullptr);
  const Ref<gchar> location = adopt(path);
  const Harness harness("cudahistogram name=meter bins=3 location=" + std::string(path));
  for (const char* bins : {"3", "2", "4"}) {
    set(harness, "bins", bins);
    fail_unless(analyse(harness, flat_samples("GRAY8", 4, 2, 100)) != nullptr);
  }
  fail_unless_equals_int(harness.messages(GST_MESSAGE_WARNING).size(), warnings);
  gchar* text = nullptr;
  fail_unless(g_file_get_contents(path, &text, nullptr, nullptr));
  g_remove(path);
  return adopt(text).get();
}

GST_START_TEST(writes_files_while_bins_change) {
  fail_unless(written_as_bins_change("XXXXXX.csv", 1) ==
              "frame,time,pixels,min,max,sum,mean,stddev,bin_0,bin_1,bin_2\n"
              "0,,8,100,100,800.0,100.0,0.0,0,8,0\n"
              "1,,8,100,100,800.0,100.0,0.0,8,0,\n"
              "2,,8,100,100,800.0,100.0,0.0,0,8,0\n");
  const std::string lines = written_as_bins_change("XXXXXX.jsonl", 0);
  fail_unless(lines.find(R"("stddev":0.0,"bin_0":8,"bin_1":0}]})") != std::string::npos);
  fail_unless(lines.ends_with("\"bin_0\":0,\"bin_1\":8,\"bin_2\":0,\"bin_3\":0}]}\n"));
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_in_each_layout);
  tcase_add_test(tests, matches_the_definition_in_a_region);
  tcase_add_test(tests, reports_no_pixels_for_an_empty_region);
  tcase_add_test(tests, counts_each_channel_of_every_format);
  tcase_add_test(tests, is_exact_with_random_settings);
  tcase_add_test(tests, counts_each_large_frame_alone);
  tcase_add_test(tests, counts_nothing_beside_the_roi);
  tcase_add_test(tests, counts_the_chroma_that_the_roi_touches);
  tcase_add_test(tests, reports_no_pixels_for_a_roi_outside_the_frame);
  tcase_add_test(tests, keeps_the_deviation_of_a_bright_and_nearly_flat_frame);
  tcase_add_test(tests, has_a_bin_for_each_value_of_16_bits);
  tcase_add_test(tests, describes_its_columns_channel_and_range);
  tcase_add_test(tests, names_impossible_settings);
  tcase_add_test(tests, writes_files_while_bins_change);
}

const SuiteRegistration registration("histogram", add_tests);

}  // namespace
}  // namespace cudavision::test
