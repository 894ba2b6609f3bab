// SPDX-License-Identifier: LGPL-2.1-or-later
#include <algorithm>
#include <random>
#include <set>
#include <sstream>

#include "tests/check/support/harness.h"
#include "tests/check/support/results.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

struct Settings {
  int connectivity = 8;
  int threshold = 127;
  int min_area = 1;
  int max_area = 0;
  GstVideoRectangle roi = {0, 0, 20000, 20000};

  [[nodiscard]] std::string element(const char* output) const {
    std::ostringstream text;
    text << "cudalabel connectivity=" << connectivity << " threshold=" << threshold
         << " min-area=" << min_area << " max-area=" << max_area << " output=" << output
         << " roi=\"" << roi.x << ',' << roi.y << ',' << roi.w << ',' << roi.h << '"';
    return text.str();
  }
};

struct Labelling {
  std::vector<Row> rows;
  std::vector<int> ids;
};

int intensity(const Samples& input, int x, int y) {
  const auto value = [&](int c) { return input.components[c].at(x, y); };
  return GST_VIDEO_INFO_IS_RGB(&input.info)
             ? (299 * value(0) + 587 * value(1) + 114 * value(2) + 500) / 1000
             : value(0);
}

/// The definition, by a flood from each first pixel.
Labelling defined_labelling(const Samples& input, const Settings& settings) {
  const int width = input.info.width;
  const int left = std::max(settings.roi.x, 0);
  const int top = std::max(settings.roi.y, 0);
  const int right = std::min(settings.roi.x + settings.roi.w, width) - 1;
  const int bottom = std::min(settings.roi.y + settings.roi.h, input.info.height) - 1;
  Labelling result{{}, std::vector<int>(input.components[0].values.size())};
  std::vector<bool> seen(result.ids.size());
  std::vector<std::pair<int, int>> pixels;
  const auto visit = [&](int x, int y) {
    if (x >= left && x <= right && y >= top && y <= bottom && !seen[y * width + x] &&
        intensity(input, x, y) * 255 > settings.threshold * input.max_value()) {
      seen[y * width + x] = true;
      pixels.emplace_back(x, y);
    }
  };
  for (int first = 0; first < std::ssize(seen); ++first) {
    pixels.clear();
    visit(first % width, first / width);
    for (std::size_t next = 0; next < pixels.size(); ++next) {
      const auto [x, y] = pixels[next];
      for (int n = 0; n < 9; ++n) {
        if (settings.connectivity == 8 || n % 2 == 1) {
          visit(x + n % 3 - 1, y + n / 3 - 1);
        }
      }
    }
    const auto area = static_cast<double>(pixels.size());
    if (area < settings.min_area || (settings.max_area > 0 && area > settings.max_area)) {
      continue;
    }
    Row row{static_cast<double>(result.rows.size() + 1), 1e9, 1e9, 0, 0, area, 0, 0, 0};
    for (const auto& [x, y] : pixels) {
      result.ids[y * width + x] = static_cast<int>(row[0]);
      row[1] = std::min<double>(row[1], x);
      row[2] = std::min<double>(row[2], y);
      row[3] = std::max<double>(row[3], x + 1);
      row[4] = std::max<double>(row[4], y + 1);
      row[6] += x;
      row[7] += y;
      row[8] = x == left || x == right || y == top || y == bottom ? 1 : row[8];
    }
    row[3] -= row[1];
    row[4] -= row[2];
    row[6] /= area;
    row[7] /= area;
    result.rows.push_back(row);
  }
  return result;
}

Ref<GstBuffer> send(const Harness& harness, const Samples& input) {
  harness.set_caps(input.caps());
  return harness.transform(tight_buffer(input));
}

std::vector<int> ids_in(const Harness& harness, const Ref<GstBuffer>& output) {
  const Samples picture = harness.read(output);
  fail_unless_equals_string(picture.info.finfo->name, "RGBA");
  std::vector<int> ids(picture.components[0].values.size());
  for (std::size_t n = 0; n < ids.size(); ++n) {
    for (int byte = 0; byte < 4; ++byte) {
      ids[n] |= picture.components[byte].values[n] << 8 * byte;
    }
  }
  return ids;
}

/// Returns how many regions there are.
std::size_t expect_as_defined(const Samples& input, const Settings& settings = {}) {
  const Labelling expected = defined_labelling(input, settings);
  const std::string what = settings.element("labels") + " on " + input.info.finfo->name + " " +
                           std::to_string(input.info.width) + "x" +
                           std::to_string(input.info.height);
  fail_unless(rows_of(send(Harness(settings.element("input")), input)) == expected.rows, "%s",
              what.c_str());
  const Harness harness(settings.element("labels"));
  const Ref<GstBuffer> output = send(harness, input);
  fail_unless(rows_of(output) == expected.rows, "%s", what.c_str());
  fail_unless(ids_in(harness, output) == expected.ids, "%s", what.c_str());
  return expected.rows.size();
}

/// White where `is_foreground(x, y)`.
Samples grey_mask(int width, int height, const auto& is_foreground) {
  Samples samples("GRAY8", width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      samples.components[0].at(x, y) = is_foreground(x, y) ? 255 : 0;
    }
  }
  return samples;
}

Samples noise(int width, int height, unsigned per_cent, unsigned seed = 1) {
  std::mt19937 random(seed);
  return grey_mask(width, height, [&](int, int) { return random() % 100 < per_cent; });
}

Samples checkerboard(int width, int height) {
  return grey_mask(width, height, [](int x, int y) { return (x + y) % 2 == 0; });
}

GST_START_TEST(matches_the_definition_in_every_format) {
  for (const std::string& format : listed_formats()) {
    fail_unless(expect_as_defined(random_samples(format, 67, 35)) > 1);
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_with_random_settings) {
  std::mt19937 random(3);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int n = 0; n < 24; ++n) {
    const int width = 1 + below(400);
    const int height = 1 + below(160);
    Settings settings{.connectivity = n % 2 == 0 ? 4 : 8, .threshold = below(255)};
    if (n % 3 == 0) {
      settings.roi = {below(width) - 9, below(height) - 9, 10 + below(width), 10 + below(height)};
    }
    if (n % 4 < 2) {
      settings.min_area = 1 + below(12);
      settings.max_area = below(2) * (settings.min_area + below(300));
    }
    expect_as_defined(noise(width, height, 20 + below(60), n), settings);
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_where_strips_are_full_of_runs) {
  for (const int connectivity : {4, 8}) {
    expect_as_defined(checkerboard(300, 130), {.connectivity = connectivity});
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_of_colors) {
  const Samples input = random_samples("RGBA", 150, 120);
  const Settings settings{.min_area = 2};
  const Labelling expected = defined_labelling(input, settings);
  const Samples output = run_alone(settings.element("colors"), input);
  fail_unless(output.components[3].values == input.components[3].values);
  std::vector<std::set<int>> colors(expected.rows.size() + 1);
  for (std::size_t n = 0; n < expected.ids.size(); ++n) {
    const auto value = [&](int c) { return output.components[c].values[n]; };
    colors[expected.ids[n]].insert(value(0) << 16 | value(1) << 8 | value(2));
  }
  fail_unless(colors.size() > 10 && colors[0] == std::set{0});
  for (std::size_t id = 1; id < colors.size(); ++id) {
    fail_unless(colors[id].size() == 1 && colors[id] != colors[0] && colors[id] != colors[id - 1]);
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_of_colors_in_every_format) {
  for (const std::string& format : listed_formats()) {
    const Samples input = random_samples(format, 531, 11);
    const Settings settings{.connectivity = 4, .roi = {3, 1, 526, 9}};
    const std::string element = settings.element("colors");
    fail_unless(largest_difference(run_alone(element, input),
                                   run_alone(element + " backend=cpu", input)) == 0,
                "%s", format.c_str());
  }
}
GST_END_TEST

GST_START_TEST(paints_the_same_colors_in_yuv) {
  const auto blocks = [](const char* format) {
    Samples samples(format, 64, 48);
    const Samples mask = grey_mask(64, 48, [](int x, int y) { return x % 8 < 4 && y % 8 < 4; });
    for (int c = 0; c < (GST_VIDEO_INFO_IS_RGB(&samples.info) ? 3 : 1); ++c) {
      std::ranges::transform(mask.components[0].values, samples.components[c].values.begin(),
                             [&](int value) { return value > 0 ? samples.max_value() : 0; });
    }
    return samples;
  };
  const Samples rgb = run_alone("cudalabel output=colors", blocks("RGB"));
  for (const char* format : {"I420", "YUY2", "P010_10LE"}) {
    const Samples yuv = run_alone("cudalabel output=colors", blocks(format));
    const double scale = (yuv.max_value() + 1) / 256.0;
    for (int n = 0; n < 64 * 48; ++n) {
      // BT.601 in limited range, which is what GStreamer assumes at this size.
      const auto part = [&](int c) { return rgb.components[c].values[n] / 255.0; };
      const double luma = 0.299 * part(0) + 0.587 * part(1) + 0.114 * part(2);
      const double expected[] = {16 + 219 * luma, 128 + 112 * (part(2) - luma) / 0.886,
                                 128 + 112 * (part(0) - luma) / 0.701};
      for (int c = 0; c < 3; ++c) {
        const Component& plane = yuv.components[c];
        const int value = plane.at(n % 64 * plane.width / 64, n / 64 * plane.height / 48);
        fail_unless(std::abs(value / scale - expected[c]) < 1, "%s", format);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(follows_spirals_snakes_and_combs) {
  constexpr int width = 701;
  constexpr int height = 403;
  const Samples spiral = grey_mask(width, height, [](int x, int y) {
    const int ring = std::min({x, y, width - 1 - x, height - 1 - y});
    return (ring % 2 == 0) != (x == ring && y == ring + 1);
  });
  const Samples snake = grey_mask(
      width, height, [](int x, int y) { return x % 2 == 0 || y == (x % 4 == 1 ? 0 : height - 1); });
  const Samples comb =
      grey_mask(width, height, [](int x, int y) { return x % 2 == 0 || y == height - 1; });
  for (const Samples* shape : {&spiral, &snake, &comb}) {
    for (const int connectivity : {4, 8}) {
      fail_unless_equals_int(expect_as_defined(*shape, {.connectivity = connectivity}), 1);
    }
  }
}
GST_END_TEST

GST_START_TEST(takes_extreme_sizes) {
  for (const auto& [width, height] : {std::pair{1, 1}, {1, 16384}, {16384, 1}, {16384, 19}}) {
    expect_as_defined(noise(width, height, 55));
  }
  expect_as_defined(checkerboard(16384, 19), {.connectivity = 4, .min_area = 2});
}
GST_END_TEST

GST_START_TEST(has_more_labels_than_16_bits_hold) {
  fail_unless_equals_int(expect_as_defined(checkerboard(512, 512), {.connectivity = 4}), 131072);
  fail_unless_equals_int(expect_as_defined(checkerboard(512, 512)), 1);
}
GST_END_TEST

GST_START_TEST(needs_no_background_and_no_foreground) {
  const Harness harness("cudalabel");
  const std::vector<Row> whole{{1, 0, 0, 8, 8, 64, 3.5, 3.5, 1}};
  fail_unless(rows_of(send(harness, flat_samples("GRAY8", 8, 8, 255))) == whole);
  fail_unless(rows_of(send(harness, flat_samples("GRAY8", 8, 8, 128))) == whole);
  fail_unless(rows_of(send(harness, flat_samples("GRAY8", 8, 8, 127))).empty());
}
GST_END_TEST

GST_START_TEST(reads_the_threshold_in_level_bits) {
  const Harness harness("cudalabel level-bits=16 threshold=8000");
  fail_unless_equals_int(rows_of(send(harness, flat_samples("GRAY16_BE", 9, 9, 8000))).size(), 0);
  fail_unless_equals_int(rows_of(send(harness, flat_samples("GRAY16_BE", 9, 9, 8001))).size(), 1);
}
GST_END_TEST

GST_START_TEST(keeps_to_the_roi_at_any_offset) {
  const Samples white = flat_samples("GRAY8", 90, 20, 255);
  for (int x = 0; x < 36; ++x) {
    fail_unless_equals_int(expect_as_defined(white, {.roi = {x, 3, 30, 8}}), 1);
  }
  fail_unless_equals_int(expect_as_defined(white, {.roi = {90, 0, 5, 5}}), 0);
}
GST_END_TEST

GST_START_TEST(gives_the_same_labels_on_each_of_100_runs) {
  // Near the density at which regions begin to span the frame, they are at their most tangled.
  const Samples input = target().is_cuda() ? noise(1920, 1080, 41) : noise(320, 240, 41);
  const Labelling expected = defined_labelling(input, {});
  const Harness harness("cudalabel output=labels max-items=0");
  harness.set_caps(input.caps());
  const Ref<GstBuffer> buffer = tight_buffer(input);
  for (int run = 0; run < 100; ++run) {
    const Ref<GstBuffer> output = harness.transform(share(buffer.get()));
    fail_unless(rows_of(output) == expected.rows);
    fail_if(gst_buffer_memcmp(output.get(), 0, expected.ids.data(),
                              expected.ids.size() * sizeof(int)) != 0);
  }
}
GST_END_TEST

GST_START_TEST(applies_a_change_from_the_next_frame) {
  const Harness harness("cudalabel name=label");
  const Samples input = noise(200, 150, 45);
  fail_unless_equals_int(largest_difference(harness.run(input), input), 0);
  g_object_set(harness.element("label"), "connectivity", 4, "min-area", 3, "roi", " 5, 6, 70, 80; ",
               nullptr);
  gst_util_set_object_arg(G_OBJECT(harness.element("label")), "output", "labels");
  fail_unless(ids_in(harness, harness.transform(tight_buffer(input))) ==
              defined_labelling(input, {4, 127, 3, 0, {5, 6, 70, 80}}).ids);
}
GST_END_TEST

GST_START_TEST(names_what_is_wrong_with_a_setting) {
  for (const auto& [setting, cause] :
       {std::pair{"roi=\"1,2,3\"", R"(roi must have the form "x,y,w,h")"},
        {"count-line=\"0,5,9\"", R"(count-line must have the form "x1,y1,x2,y2")"},
        {"count-line=\"0,5,9,top\"", "\"top\" is not a number"},
        {"count-line=\"4,5,4,5\"", "its two ends are the same point"},
        {"count-line=\"0,0,1e300,0\"", "a coordinate is beyond"},
        {"min-area=9 max-area=8", "max-area (8) is below min-area (9)"}}) {
    const Pipeline pipeline(std::string("cudalabel ") + setting);
    fail_unless_equals_int(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED),
                           GST_STATE_CHANGE_FAILURE);
    pipeline.expect_error(cause);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_in_every_format);
  tcase_add_test(tests, matches_the_definition_with_random_settings);
  tcase_add_test(tests, matches_the_definition_where_strips_are_full_of_runs);
  tcase_add_test(tests, matches_the_definition_of_colors);
  if (target().is_cuda()) {
    tcase_add_test(tests, matches_the_definition_of_colors_in_every_format);
  }
  tcase_add_test(tests, paints_the_same_colors_in_yuv);
  tcase_add_test(tests, follows_spirals_snakes_and_combs);
  tcase_add_test(tests, takes_extreme_sizes);
  tcase_add_test(tests, has_more_labels_than_16_bits_hold);
  tcase_add_test(tests, needs_no_background_and_no_foreground);
  tcase_add_test(tests, reads_the_threshold_in_level_bits);
  tcase_add_test(tests, keeps_to_the_roi_at_any_offset);
  tcase_add_test(tests, gives_the_same_labels_on_each_of_100_runs);
  tcase_add_test(tests, applies_a_change_from_the_next_frame);
  tcase_add_test(tests, names_what_is_wrong_with_a_setting);
}

const SuiteRegistration registration("label", add_tests);

}  // namespace
}  // namespace cudavision::test
