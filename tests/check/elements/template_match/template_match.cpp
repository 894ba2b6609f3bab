// SPDX-License-Identifier: LGPL-2.1-or-later
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>

#include "tests/check/elements/template_match/template_match_definition.h"
#include "tests/check/support/harness.h"
#include "tests/check/support/png.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr std::array metrics = {"sad", "zsad", "lsad", "ssd", "zssd", "lssd", "ncc", "zncc", "shd"};

std::string matcher(const PngFile& file, const std::string& settings) {
  return "cudatemplatematch name=matcher template=\"" + file.path() + "\" " + settings;
}

std::vector<Row> rows_for(const Harness& harness, const Samples& frame) {
  harness.set_caps(frame.caps());
  return rows_of(harness.transform(tight_buffer(frame)));
}

std::vector<Row> find(const Samples& picture, const Samples& frame, const std::string& settings) {
  return rows_for(Harness(matcher(PngFile(picture), settings)), frame);
}

/// By default over the whole range.
Samples noise(const std::string& format, int width, int height, int min = 0, int max = -1) {
  Samples samples(format, width, height);
  std::mt19937 random(width * 1000 + height);
  std::uniform_int_distribution<int> values(min, max < 0 ? samples.max_value() : max);
  for (Component& component : samples.components) {
    std::ranges::generate(component.values, [&] { return values(random); });
  }
  return samples;
}

void copy_area(const Samples& from, int left, int top, Samples& to, int x, int y) {
  const Component& source = from.components[0];
  Component& target = to.components[0];
  for (int j = 0; j < std::min(source.height - top, target.height - y); ++j) {
    for (int i = 0; i < std::min(source.width - left, target.width - x); ++i) {
      target.at(x + i, y + j) = source.at(left + i, top + j);
    }
  }
}

Samples cut(const Samples& frame, int x, int y, int width, int height) {
  Samples piece(frame.max_value() == 255 ? "GRAY8" : "GRAY16_BE", width, height);
  copy_area(frame, x, y, piece, 0, 0);
  return piece;
}

Samples with_alpha(const Samples& grey, const auto& is_opaque) {
  Samples picture("RGBA", grey.info.width, grey.info.height);
  std::fill_n(picture.components.begin(), 3, grey.components[0]);
  for (int y = 0; y < grey.info.height; ++y) {
    for (int x = 0; x < grey.info.width; ++x) {
      picture.components[3].at(x, y) = is_opaque(x, y) ? 128 : 127;
    }
  }
  return picture;
}

struct Trial {
  std::string metric;
  int width;
  int height;
  int across;  ///< Places.
  int down;
  bool deep = false;
  bool masked = false;
  int max_matches = 1;
  double max_overlap = 0;
};

void expect_as_defined(const Trial& trial) {
  const Samples frame = noise(trial.deep ? "GRAY16_LE" : "GRAY8", trial.width + trial.across - 1,
                              trial.height + trial.down - 1);
  const bool deep_file = trial.deep && !trial.masked;
  const Samples grey = cut(noise(deep_file ? "GRAY16_BE" : "GRAY8", trial.width, trial.height + 99),
                           0, 0, trial.width, trial.height);
  const auto is_opaque = [&](int x, int y) { return !trial.masked || (x * x + 3 * y) % 5 != 4; };
  Wanted wanted{grey.components[0], {}};
  for (int& value : wanted.values.values) {
    const auto index = static_cast<int>(wanted.counts.size());
    value *= frame.max_value() / grey.max_value();
    wanted.counts.push_back(is_opaque(index % trial.width, index / trial.width));
  }
  const std::vector<Row> rows = find(trial.masked ? with_alpha(grey, is_opaque) : grey, frame,
                                     "min-score=-1 metric=" + trial.metric +
                                         " max-matches=" + std::to_string(trial.max_matches) +
                                         " max-overlap=" + std::to_string(trial.max_overlap));
  expect_best_matches(rows, trial.metric, frame.components, {&wanted, 1}, trial.max_matches,
                      trial.max_overlap);
}

GST_START_TEST(matches_the_definition_of_each_metric) {
  expect_as_defined({metrics.at(__i__), 7, 5, 18, 11, false, false, 3});
  expect_as_defined({metrics.at(__i__), 5, 6, 9, 10, true, true});
}
GST_END_TEST

GST_START_TEST(matches_the_definition_with_large_templates) {
  expect_as_defined({"zncc", 25, 21, 20, 120});
  expect_as_defined({"zncc", 70, 35, 18, 3, false, true});
  expect_as_defined({"zncc", 40, 33, 3, 3, true});
  expect_as_defined({"zncc", 100, 670, 2, 2});
  expect_as_defined({"zncc", 131, 3, 9, 9});
  expect_as_defined({"zsad", 131, 3, 9, 9, true, true, 2});
}
GST_END_TEST

GST_START_TEST(matches_the_definition_of_overlap) {
  expect_as_defined({"zncc", 8, 6, 30, 20, false, false, 999, 0.25});
  expect_as_defined({"sad", 7, 5, 9, 6, true, true, 99, 1});
  // A match covers whole tiles of the GPU's.
  expect_as_defined({"sad", 130, 9, 140, 30, false, false, 20, 0.75});
}
GST_END_TEST

GST_START_TEST(matches_the_definition_in_colour) {
  const std::string metric = metrics.at(__i__);
  for (const bool deep : {false, true}) {
    const Samples frame = noise(deep ? "GBR_12LE" : "BGRx", deep ? 14 : 140, 12);
    const Samples picture = noise(deep ? "RGBA" : "RGB", 6, 4);
    std::vector<Wanted> wanted;
    for (int c = 0; c < 3; ++c) {
      Wanted& own = wanted.emplace_back(Wanted{picture.components[c], {}});
      for (int& value : own.values.values) {
        own.counts.push_back(!deep || picture.components[3].values[own.counts.size()] > 127);
        value = std::lround(value * frame.max_value() / 255.0);
      }
    }
    const int max_matches = deep ? 1 : 12;
    const std::vector<Row> rows = find(picture, frame,
                                       "color=true min-score=-1 max-overlap=0.5 metric=" + metric +
                                           " max-matches=" + std::to_string(max_matches));
    expect_best_matches(rows, metric, frame.components, wanted, max_matches, 0.5);
  }
}
GST_END_TEST

GST_START_TEST(agrees_at_random_sizes) {
  std::mt19937 random(__i__);
  const auto upto = [&](int max) { return 1 + static_cast<int>(random() % max); };
  for (int n = 0; n < 8; ++n) {
    const bool small = n < 4;
    expect_as_defined({metrics.at(__i__), upto(small ? 9 : 90), 1 + upto(small ? 9 : 50),
                       upto(small ? 300 : 24), upto(small ? 70 : 12), n % 2 == 1, n % 4 > 1,
                       upto(2) == 1 ? 1 : upto(40)});
  }
}
GST_END_TEST

GST_START_TEST(takes_templates_from_one_pixel_to_the_frame) {
  if (metrics.at(__i__) != std::string("zncc")) {
    expect_as_defined({metrics.at(__i__), 1, 1, 1, 1});
    expect_as_defined({metrics.at(__i__), 1, 1, 13, 7, true, false, 100});
  }
  expect_as_defined({metrics.at(__i__), 1, 300, 4, 1});
  expect_as_defined({metrics.at(__i__), 641, 361, 1, 1, true, false, 2});
}
GST_END_TEST

// Bright 16-bit samples give the largest sums, and many places take the CPU through its transforms.
GST_START_TEST(is_exact_with_large_sums) {
  const Samples frame = noise("GRAY16_LE", 1300, 520, 65533);
  const Samples piece = cut(frame, 111, 97, 1100, 300);
  fail_unless(find(piece, frame, "") == (std::vector<Row>{{111, 97, 1100, 300, 1}}));
  fail_unless(find(piece, frame, "metric=ssd") == (std::vector<Row>{{111, 97, 1100, 300, 0}}));

  const Samples grey = noise("GRAY8", 60, 50);
  const auto is_opaque = [](int x, int y) { return x + y > 9; };
  Wanted wanted{grey.components[0], {}};
  for (int i = 0; i < 60 * 50; ++i) {
    wanted.values.values[i] *= 257;
    wanted.counts.push_back(is_opaque(i % 60, i / 60));
  }
  const std::vector<Row> rows =
      find(with_alpha(grey, is_opaque), frame, "metric=ssd max-matches=50");
  fail_unless_equals_int(rows.size(), 50);
  for (const Row& row : rows) {
    fail_unless(row[4] == defined_score("ssd", frame.components, {&wanted, 1}, row[0], row[1]));
  }
}
GST_END_TEST

GST_START_TEST(scores_flat_windows_zero) {
  Samples frame = flat_samples("GRAY8", 64, 64, 200);
  const Samples patch = noise("GRAY8", 8, 8);
  copy_area(patch, 0, 0, frame, 40, 24);
  const auto is_opaque = [](int x, int y) { return x % 7 != 0 || y % 7 != 0; };
  for (const int corner : {0, 7}) {
    frame.components[0].at(40 + corner, 24 + corner) = 200;
  }
  const std::vector<Row> rows =
      find(with_alpha(patch, is_opaque), frame, "min-score=-1 max-matches=64");
  fail_unless(rows.at(0) == (Row{40, 24, 8, 8, 1}));
  fail_unless(rows.at(1) == (Row{0, 0, 8, 8, 0}) && rows.at(2) == (Row{8, 0, 8, 8, 0}));
  fail_unless(std::ranges::all_of(rows.begin() + 1, rows.end(),
                                  [](const Row& row) { return row[4] == 0; }));
  fail_unless(find(patch, flat_samples("GRAY8", 64, 64, 0), "metric=ncc min-score=0") ==
              (std::vector<Row>{{0, 0, 8, 8, 0}}));
}
GST_END_TEST

GST_START_TEST(does_not_cancel_on_bright_dull_frames) {
  const Samples frame = noise("GRAY8", 1920, 1080, 250, 251);
  fail_unless(find(cut(frame, 1880, 1040, 32, 32), frame, "min-score=1") ==
              (std::vector<Row>{{1880, 1040, 32, 32, 1}}));
}
GST_END_TEST

GST_START_TEST(sums_beyond_32_bits) {
  const Samples frame = noise("GRAY8", 300, 300);
  fail_unless(find(cut(frame, 9, 30, 260, 260), frame, "metric=ssd") ==
              (std::vector<Row>{{9, 30, 260, 260, 0}}));
  for (const int side : {260, 400}) {
    fail_unless(find(flat_samples("GRAY8", 260, 260, 255), flat_samples("GRAY8", side, side, 0),
                     "metric=ssd") == (std::vector<Row>{{0, 0, 260, 260, 4'395'690'000}}));
  }
}
GST_END_TEST

GST_START_TEST(scales_a_black_template_to_nothing) {
  const Samples black = flat_samples("GRAY8", 4, 4, 0);
  const Samples frame = flat_samples("GRAY8", 8, 8, 3);
  fail_unless(find(black, frame, "metric=lsad").at(0)[4] == 16 * 3);
  fail_unless(find(black, frame, "metric=lssd").at(0)[4] == 16 * 9);
}
GST_END_TEST

GST_START_TEST(brings_the_template_to_every_format) {
  const Samples patch = noise("GRAY8", 9, 7);
  const Harness harness(matcher(PngFile(patch), "metric=sad"));
  for (const std::string& format : listed_formats()) {
    Samples frame = noise(format, 45, 31);
    const bool limited = GST_VIDEO_INFO_IS_YUV(&frame.info);
    const int step = (frame.max_value() + 1) / 256;
    for (int i = 0; i < 9 * 7 * (GST_VIDEO_INFO_IS_RGB(&frame.info) ? 3 : 1); ++i) {
      const double share = patch.components[0].values[i % 63] / 255.0;
      frame.components[i / 63].at(36 + i % 9, 24 + i % 63 / 9) =
          std::lround(limited ? (16 + 219 * share) * step : share * frame.max_value());
    }
    fail_unless(rows_for(harness, frame) == (std::vector<Row>{{36, 24, 9, 7, 0}}), "%s",
                format.c_str());
  }
}
GST_END_TEST

GST_START_TEST(takes_colours_by_the_stream_s_matrix) {
  Samples green("RGB", 1, 1);
  green.components[1].at(0, 0) = 255;
  const auto level = [&](const char* format, int width, int height) {
    return find(green, flat_samples(format, width, height, 0), "metric=sad").at(0)[4];
  };
  fail_unless(level("GRAY8", 2, 2) == 150 && level("BGRx", 2, 2) == 150);
  fail_unless(level("I420", 2, 2) == 145 && level("I420", 2, 720) == 173);
}
GST_END_TEST

GST_START_TEST(keeps_to_the_limits_and_the_roi) {
  const Samples patch = noise("GRAY8", 12, 10);
  Samples frame = noise("GRAY8", 200, 150);
  for (const auto& [x, y] : {std::pair{150, 7}, {3, 100}, {15, 100}, {70, 60}}) {
    copy_area(patch, 0, 0, frame, x, y);
  }
  frame.components[0].at(70, 60) ^= 4;
  const auto positions = [&](const std::string& settings) {
    std::vector<double> all;
    for (const Row& row : find(patch, frame, "max-matches=9 " + settings)) {
      all.insert(all.end(), {row[0], row[1]});
    }
    return all;
  };
  fail_unless(positions("") == (Row{150, 7, 3, 100, 15, 100, 70, 60}));
  fail_unless(positions("min-score=1") == (Row{150, 7, 3, 100, 15, 100}));
  fail_unless(positions("metric=ssd max-score=16") == positions(""));
  fail_unless(positions("metric=sad max-score=0") == positions("min-score=1"));
  fail_unless(positions("roi=\"4, 60, 78, 999\"") == (Row{15, 100, 70, 60}));
  fail_unless(positions("roi=4,0,77,109").empty());

  const Harness cramped(matcher(PngFile(patch), "roi=190,0,50,50"));
  fail_unless(rows_for(cramped, frame).empty() && rows_for(cramped, frame).empty());
  fail_unless_equals_int(cramped.messages(GST_MESSAGE_WARNING).size(), 1);
}
GST_END_TEST

GST_START_TEST(changes_template_while_playing) {
  const Samples frame = noise("GRAY8", 80, 60);
  const PngFile second(cut(frame, 30, 20, 40, 40));
  const Harness harness(matcher(PngFile(cut(frame, 5, 6, 8, 8)), ""));
  fail_unless(rows_for(harness, frame) == (std::vector<Row>{{5, 6, 8, 8, 1}}));
  for (const std::string& path : {second.path(), second.path() + ".absent"}) {
    g_object_set(harness.element("matcher"), "template", path.c_str(), nullptr);
    fail_unless(rows_of(harness.transform(tight_buffer(frame))) ==
                (std::vector<Row>{{30, 20, 40, 40, 1}}));
  }
  fail_unless_equals_int(harness.messages(GST_MESSAGE_WARNING).size(), 1);
}
GST_END_TEST

void expect_refusal(const std::string& element, const std::string& cause) {
  const Pipeline pipeline(element + " ! fakesink");
  fail_unless(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE);
  pipeline.expect_error(cause);
}

GST_START_TEST(refuses_a_template_of_no_use) {
  const Samples grey = noise("GRAY8", 20, 10);
  const PngFile file(grey);
  expect_refusal("cudatemplatematch", "template is not set");
  expect_refusal("cudatemplatematch template=absent.png", "\"absent.png\": No such file");
  expect_refusal("cudatemplatematch template=.", "not a regular file");
  expect_refusal(matcher(PngFile(with_alpha(grey, [](int, int) { return false; })), ""),
                 "is transparent");

  const auto expect_failure = [](const PngFile& picture, const Samples& frame, const char* cause) {
    const Harness harness(matcher(picture, ""));
    harness.set_caps(frame.caps());
    fail_unless_equals_int(harness.push(tight_buffer(frame)), GST_FLOW_ERROR);
    harness.expect_error(cause);
  };
  expect_failure(file, noise("GRAY8", 19, 40), "(20x10) is larger than the frame (19x40)");
  expect_failure(file, noise("GRAY8", 40, 9), "larger than the frame");
  expect_failure(PngFile(flat_samples("GRAY8", 4, 4, 9)), grey, "is flat");
  expect_failure(PngFile(with_alpha(grey, [](int x, int y) { return x + y == 0; })), grey,
                 "is flat");

  std::filesystem::resize_file(file.path(), 100);
  expect_refusal(matcher(file, ""), "could not read");
  std::ofstream(file.path()) << "This is text.\n";
  expect_refusal(matcher(file, ""), "could not read");
}
GST_END_TEST

GST_START_TEST(finds_a_template_that_is_written_after_it_is_named) {
  const Samples picture = noise("GRAY8", 20, 10);
  const PngFile file(picture);
  const std::string aside = file.path() + ".aside";
  std::filesystem::rename(file.path(), aside);
  const Pipeline pipeline("videotestsrc num-buffers=1 ! " + matcher(file, "") + " ! fakesink");
  std::filesystem::rename(aside, file.path());
  pipeline.play_to_end();
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, finds_a_template_that_is_written_after_it_is_named);
  tcase_add_loop_test(tests, matches_the_definition_of_each_metric, 0, metrics.size());
  tcase_add_test(tests, matches_the_definition_with_large_templates);
  tcase_add_test(tests, matches_the_definition_of_overlap);
  tcase_add_loop_test(tests, matches_the_definition_in_colour, 0, metrics.size());
  tcase_add_loop_test(tests, agrees_at_random_sizes, 0, metrics.size());
  tcase_add_loop_test(tests, takes_templates_from_one_pixel_to_the_frame, 0, metrics.size());
  tcase_add_test(tests, is_exact_with_large_sums);
  tcase_add_test(tests, scores_flat_windows_zero);
  tcase_add_test(tests, does_not_cancel_on_bright_dull_frames);
  tcase_add_test(tests, sums_beyond_32_bits);
  tcase_add_test(tests, scales_a_black_template_to_nothing);
  tcase_add_test(tests, brings_the_template_to_every_format);
  tcase_add_test(tests, takes_colours_by_the_stream_s_matrix);
  tcase_add_test(tests, keeps_to_the_limits_and_the_roi);
  tcase_add_test(tests, changes_template_while_playing);
  tcase_add_test(tests, refuses_a_template_of_no_use);
}

const SuiteRegistration registration("template-match", add_tests);

}  // namespace
}  // namespace cudavision::test
