// SPDX-License-Identifier: LGPL-2.1-or-later
// Measuring, filling, splitting and checking. tests/pipelines/ compares them with other libraries.
#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <random>

#include "kernels/label/distance.h"
#include "tests/check/support/harness.h"
#include "tests/check/support/masks.h"
#include "tests/check/support/results.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

using Table = std::map<std::string, std::vector<double>>;

Table table_of(const Ref<GstBuffer>& output) {
  const std::vector<std::string> columns = columns_of(first_result(output));
  Table table;
  for (const Row& row : rows_of(output)) {
    for (std::size_t n = 0; n < columns.size(); ++n) {
      table[columns[n]].push_back(row[n]);
    }
  }
  return table;
}

Ref<GstBuffer> send(const Harness& harness, const Samples& input) {
  harness.set_caps(input.caps());
  return harness.transform(tight_buffer(input));
}

Table measured(const std::string& settings, const Samples& input) {
  return table_of(send(Harness("cudalabel " + settings), input));
}

void expect_column(const Table& table, const char* name, const std::vector<double>& expected) {
  const std::vector<double>& values = table.at(name);
  fail_unless(values.size() == expected.size(), "%zu rows", values.size());
  for (std::size_t n = 0; n < values.size(); ++n) {
    fail_unless(std::abs(values[n] - expected[n]) <= 1e-9 * (1 + std::abs(expected[n])),
                "%s is %.12g in row %zu, not %.12g", name, values[n], n, expected[n]);
  }
}

Samples drawn(int width, int height, const auto& is_on) {
  return mask_like(Samples("GRAY8", width, height), is_on);
}

/// Discs of all sizes up to `radius`, some of them dark, with `specks` per cent of pixels flipped.
Samples blobs(int width, int height, int radius, unsigned specks, unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  Samples samples("GRAY8", width, height);
  Component& grey = samples.components[0];
  for (int n = 0; n <= width * height / (radius * radius); ++n) {
    const int cx = below(width);
    const int cy = below(height);
    const int r = 1 + below(n % 4 == 3 ? radius / 2 : radius);
    for (int y = std::max(cy - r, 0); y < std::min(cy + r + 1, height); ++y) {
      for (int x = std::max(cx - r, 0); x < std::min(cx + r + 1, width); ++x) {
        if (std::hypot(x - cx, y - cy) < r) {
          grey.at(x, y) = below(128) + (n % 4 == 3 ? 0 : 128);
        }
      }
    }
  }
  for (int& value : grey.values) {
    value = random() % 100 < specks ? 255 - value : value;
  }
  return samples;
}

void expect_same(const Harness& one, const Harness& other, const Samples& input,
                 const std::string& what) {
  const Ref<GstBuffer> first = send(one, input);
  const Ref<GstBuffer> second = send(other, input);
  fail_unless(rows_of(first) == rows_of(second), "the table of %s", what.c_str());
  fail_unless(largest_difference(one.read(first), other.read(second)) == 0, "the picture of %s",
              what.c_str());
}

/// Between them, they reach every kernel.
const char* const combinations[] = {
    "measure=shape+intensity",
    "measure=intensity connectivity=4 output=colors",
    "measure=shape fill-holes=true min-area=3 output=labels",
    "exclude-border=true max-area=900",
    "split=true output=labels",
    "split=true split-depth=0 connectivity=4 measure=shape+intensity output=colors",
    "split=true fill-holes=true exclude-border=true min-area=9 measure=shape output=labels",
};

void expect_as_on_the_cpu(const std::string& settings, std::initializer_list<Samples> inputs) {
  const Harness harness("cudalabel " + settings);
  const Harness on_cpu("cudalabel backend=cpu " + settings);
  for (const Samples& input : inputs) {
    expect_same(harness, on_cpu, input,
                settings + " at a width of " + std::to_string(input.info.width));
  }
}

GST_START_TEST(matches_the_definition_of_gauging_on_the_cpu) {
  for (const std::string settings : combinations) {
    expect_as_on_the_cpu(settings, {blobs(203, 77, 14, 1, 1)});
    expect_as_on_the_cpu(settings + " roi=37,5,150,66 region=20,0,200,20,150,80,60,60",
                         {blobs(203, 77, 14, 0, 2)});
  }
}
GST_END_TEST

GST_START_TEST(gauges_frames_of_any_size_as_the_cpu_does) {
  const Samples checks = drawn(600, 500, [](int x, int y) { return (x + y) % 2 == 0; });
  const Samples spiral = drawn(701, 403, [](int x, int y) {
    const int ring = std::min({x, y, 700 - x, 402 - y});
    return (ring % 2 == 0) != (x == ring && y == ring + 1);
  });
  for (const char* settings : combinations) {
    expect_as_on_the_cpu(settings, {flat_samples("GRAY8", 1, 1, 255), blobs(1, 4099, 9, 5, 1),
                                    blobs(16384, 9, 9, 5, 2), blobs(1921, 1083, 200, 0, 3),
                                    blobs(1280, 720, 12, 30, 4), flat_samples("GRAY8", 70, 70, 0),
                                    checks, spiral, random_samples("P010_10LE", 322, 98)});
  }
}
GST_END_TEST

GST_START_TEST(finds_the_distances_that_an_exhaustive_search_does) {
  for (const Rect roi : {Rect{0, 0, 70, 600}, {33, 9, 64, 64}, {1, 2, 99, 7}, {5, 0, 1, 30}}) {
    const Component grey = blobs(100, 600, 70, 0, roi.x).components[0];
    const std::vector<std::uint8_t> bytes(grey.values.begin(), grey.values.end());
    const label::Foreground foreground{{bytes.data(), 100, 100, 600}, 20, {roi}};
    Scratch storage;
    Scratch spare;
    const auto distances = label::DistancePlane::in(Cpu{}, storage, roi);
    label::DistanceTransform().run(Cpu{}, foreground, distances, spare);
    int wrong = 0;
    for (int n = 0; n < roi.width * roi.height; n += 3) {
      const int x = roi.x + n % roi.width;
      const int y = roi.y + n / roi.width;
      const int reach = static_cast<int>(distances(x, y)) + 1;
      int least = INT_MAX;
      for (int dy = -reach; dy <= reach; ++dy) {
        for (int dx = -reach; dx <= reach; ++dx) {
          least = foreground.contains(x + dx, y + dy) ? least : std::min(least, dx * dx + dy * dy);
        }
      }
      wrong += distances(x, y) != std::sqrt(static_cast<float>(least)) ? 1 : 0;
    }
    fail_unless_equals_int(wrong, 0);
  }
}
GST_END_TEST

GST_START_TEST(measures_a_pixel_a_bar_and_a_diagonal_in_the_users_units) {
  const Samples input = drawn(40, 30, [](int x, int y) {
    return (x == 1 && y == 1) || (x >= 4 && x < 7 && y >= 2 && y < 22) || (x + y == 39 && y > 19);
  });
  const Ref<GstBuffer> output = send(Harness("cudalabel measure=shape units-per-pixel=0.5"), input);
  const Table table = table_of(output);
  using std::numbers::sqrt2;
  expect_column(table, "area", {1, 60, 10});
  expect_column(table, "scaled_area", {0.25, 15, 2.5});
  expect_column(table, "length", {0.5, 10, 5 * sqrt2});
  expect_column(table, "breadth", {0.5, 1.5, sqrt2 / 2});
  expect_column(table, "feret", {sqrt2 / 2, std::hypot(10, 1.5), 5 * sqrt2});
  expect_column(table, "angle", {0, 90, -45});
  expect_column(table, "minor", {0, 2 * std::sqrt(8 / 12.0), 0});
  expect_column(table, "solidity", {1, 1, 10 / 19.0});
  double units = 0;
  fail_unless(gst_structure_get_double(first_result(output), "units-per-pixel", &units));
  fail_unless(units == 0.5);
}
GST_END_TEST

GST_START_TEST(measures_a_region_that_fills_the_largest_frame) {
  constexpr int width = 16384;
  const int height = target().is_cuda() ? 16384 : 72;
  const Harness harness("cudalabel measure=shape+intensity split=true fill-holes=true");
  harness.set_caps(adopt(gst_caps_from_string(
      ("video/x-raw,format=GRAY16_LE,framerate=1/1,width=16384,height=" + std::to_string(height))
          .c_str())));
  Ref<GstBuffer> white = adopt(gst_buffer_new_allocate(nullptr, 2UL * width * height, nullptr));
  gst_buffer_memset(white.get(), 0, 0xFF, 2UL * width * height);
  const Table table = table_of(harness.transform(std::move(white)));
  expect_column(table, "area", {1.0 * width * height});
  expect_column(table, "major", {4 * std::sqrt((width * width - 1) / 12.0)});
  expect_column(table, "minor", {4 * std::sqrt((height * height - 1) / 12.0)});
  expect_column(table, "breadth", {1.0 * height});
  expect_column(table, "feret", {std::hypot(width, height)});
  expect_column(table, "solidity", {1});
  expect_column(table, "mean", {65535});
  expect_column(table, "stddev", {0});
}
GST_END_TEST

GST_START_TEST(measures_more_regions_than_there_was_room_for) {
  const Samples specks = drawn(600, 300, [](int x, int y) { return x % 3 != 2 && y % 2 == 0; });
  for (const char* settings : {"measure=shape", "measure=shape split=true"}) {
    expect_column(measured(settings, specks), "length", std::vector<double>(200 * 150, 2));
  }
}
GST_END_TEST

GST_START_TEST(measures_stored_intensities_in_every_format) {
  const Harness harness("cudalabel measure=intensity threshold=0 roi=3,2,20,9");
  for (const std::string& format : listed_formats()) {
    Samples input = random_samples(format, 37, 13);
    for (int& value : input.components[0].values) {
      value = std::max(value, 4);
    }
    std::vector<double> values(20 * 9);
    double sum = 0;
    double squares = 0;
    for (int n = 0; n < 20 * 9; ++n) {
      values[n] = intensity_at(input, 3 + n % 20, 2 + n / 20);
      sum += values[n];
      squares += values[n] * values[n];
    }
    const Table table = table_of(send(harness, input));
    expect_column(table, "mean", {sum / 180});
    expect_column(table, "min", {std::ranges::min(values)});
    expect_column(table, "max", {std::ranges::max(values)});
    expect_column(table, "stddev", {std::sqrt(180 * squares - sum * sum) / 180});
  }
}
GST_END_TEST

GST_START_TEST(measures_the_picture_from_before_the_mask) {
  for (const char* format : {"GRAY8", "GRAY16_BE", "NV12", "BGRx", "v308"}) {
    const Samples input = random_samples(format, 90, 60);
    const Table expected = measured("measure=intensity", input);
    fail_unless(expected.at("stddev") != std::vector<double>(expected.at("id").size(), 0));
    for (const char* chain :
         {"cudathreshold ! cudalabel measure=intensity",
          "cudathreshold backend=cpu ! cudalabel measure=intensity output=labels",
          "cudathreshold ! cudamorphology size=1 ! cudalabel measure=intensity ! cudadraw"}) {
      fail_unless(table_of(send(Harness(chain), input)) == expected, "%s on %s", chain, format);
    }
  }
}
GST_END_TEST

GST_START_TEST(warns_once_if_that_picture_was_lost) {
  const Samples input = random_samples("GRAY8", 90, 60);
  for (const auto& [before, warnings] : {std::pair{"cudathreshold ! cudapad x=2", 1},
                                         {"cudapad x=2 ! cudathreshold", 0},
                                         {"cudapad x=2", 0}}) {
    const Harness harness(std::string(before) + " ! cudalabel measure=intensity");
    send(harness, input);
    send(harness, input);
    fail_unless_equals_int(harness.messages(GST_MESSAGE_WARNING).size(), warnings);
  }
}
GST_END_TEST

GST_START_TEST(treats_a_rectangular_region_as_that_roi) {
  for (const std::string settings : combinations) {
    expect_same(Harness("cudalabel roi=35,7,131,60 " + settings),
                Harness("cudalabel region=35,7,166,7,166,67,35,67 " + settings),
                blobs(203, 77, 11, 1, 5), settings);
  }
}
GST_END_TEST

GST_START_TEST(has_a_border_and_no_hole_where_the_region_has_a_hole) {
  const Samples square =
      drawn(30, 30, [](int x, int y) { return std::max(std::abs(x - 15), std::abs(y - 15)) < 10; });
  const std::string region =
      "fill-holes=true region=\"0,0,30,0,30,30,0,30;12,12,16,12,16,16,12,16\"";
  const Table table = measured(region, square);
  expect_column(table, "area", {19 * 19 - 16});
  expect_column(table, "border", {1});
  fail_unless(measured(region + " exclude-border=true", square).empty());
}
GST_END_TEST

/// Two discs that overlap, the left one with a hole at its centre.
Samples pair_at(int left) {
  return drawn(120, 40, [=](int x, int y) {
    const double to_left = std::hypot(x - left - 12, y - 20);
    return to_left > 2 && std::min(to_left, std::hypot(x - left - 33, y - 20)) < 12;
  });
}

GST_START_TEST(fills_then_splits_then_drops) {
  const std::string both = "fill-holes=true split=true ";
  expect_column(measured(both + "max-area=500", pair_at(9)), "x", {10, 32});
  fail_unless(measured(both + "min-area=500", pair_at(9)).empty());
  expect_column(measured(both + "split-depth=9", pair_at(9)), "width", {44});
  const Table inner = measured(both + "exclude-border=true", pair_at(-2));
  expect_column(inner, "id", {1});
  expect_column(inner, "x", {21});
}
GST_END_TEST

GST_START_TEST(counts_and_checks_the_parts_of_a_split_region) {
  const Harness harness(
      "cudalabel name=label fill-holes=true split=true measure=shape count-line=60,0,60,40 "
      "accept=\"track_id = 2; length>20\"");
  harness.set_caps(pair_at(0).caps());
  for (int left = 2; left < 70; left += 6) {
    const Table table = table_of(harness.transform(tight_buffer(pair_at(left))));
    expect_column(table, "track_id", {1, 2});
    expect_column(table, "ok", {0, 1});
  }
  guint64 crossings = 0;
  g_object_get(harness.element("label"), "crossings", &crossings, nullptr);
  fail_unless_equals_int(crossings, 2);
}
GST_END_TEST

GST_START_TEST(keeps_its_settings_while_accept_names_no_column) {
  const Harness harness("cudalabel name=label measure=shape accept=holes=1");
  expect_column(table_of(send(harness, pair_at(9))), "ok", {1});
  g_object_set(harness.element("label"), "measure", 0, nullptr);
  expect_column(table_of(harness.transform(tight_buffer(pair_at(9)))), "holes", {1});
  fail_unless_equals_int(harness.messages(GST_MESSAGE_WARNING).size(), 1);
  g_object_set(harness.element("label"), "accept", "width<44", nullptr);
  const Table table = table_of(harness.transform(tight_buffer(pair_at(9))));
  expect_column(table, "ok", {0});
  fail_if(table.contains("holes"));
}
GST_END_TEST

GST_START_TEST(names_what_is_wrong_with_accept) {
  for (const auto& [setting, cause] :
       {std::pair{"accept=length>3", R"(column "length", but the columns are id, x, y, width)"},
        {"accept=ok=1", R"(accept names the column "ok")"},
        {"accept=area", "does not compare a column"}}) {
    const Pipeline pipeline(std::string("cudalabel ") + setting);
    fail_unless_equals_int(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED),
                           GST_STATE_CHANGE_FAILURE);
    pipeline.expect_error(cause);
  }
}
GST_END_TEST

GST_START_TEST(splits_alike_on_every_run) {
  const Samples input =
      target().is_cuda() ? blobs(1920, 1080, 40, 1, 6) : blobs(500, 400, 20, 1, 6);
  const std::string element = "cudalabel split=true measure=shape output=labels max-items=0";
  const Harness one(element);
  const Harness other(element);
  for (int run = 0; run < 5; ++run) {
    expect_same(one, other, input, element);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  if (target().is_cuda()) {
    tcase_add_test(tests, matches_the_definition_of_gauging_on_the_cpu);
    tcase_add_test(tests, gauges_frames_of_any_size_as_the_cpu_does);
  } else {
    tcase_add_test(tests, finds_the_distances_that_an_exhaustive_search_does);
  }
  tcase_add_test(tests, measures_a_pixel_a_bar_and_a_diagonal_in_the_users_units);
  tcase_add_test(tests, measures_a_region_that_fills_the_largest_frame);
  tcase_add_test(tests, measures_more_regions_than_there_was_room_for);
  tcase_add_test(tests, measures_stored_intensities_in_every_format);
  tcase_add_test(tests, measures_the_picture_from_before_the_mask);
  tcase_add_test(tests, warns_once_if_that_picture_was_lost);
  tcase_add_test(tests, treats_a_rectangular_region_as_that_roi);
  tcase_add_test(tests, has_a_border_and_no_hole_where_the_region_has_a_hole);
  tcase_add_test(tests, fills_then_splits_then_drops);
  tcase_add_test(tests, counts_and_checks_the_parts_of_a_split_region);
  tcase_add_test(tests, keeps_its_settings_while_accept_names_no_column);
  tcase_add_test(tests, names_what_is_wrong_with_accept);
  tcase_add_test(tests, splits_alike_on_every_run);
}

const SuiteRegistration registration("label", add_tests);

}  // namespace
}  // namespace cudavision::test
