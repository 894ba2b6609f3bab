// SPDX-License-Identifier: LGPL-2.1-or-later
// Turned and scaled templates. The parts are formulas, so no scene is interpolated.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "kernels/core/geometry.h"
#include "tests/check/support/harness.h"
#include "tests/check/support/png.h"
#include "tests/check/support/results.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

using std::numbers::pi;

enum Column { left, top, width, height, score, cx, cy, angle, scale };

struct Pose {
  double x;
  double y;
  double angle = 0;
  double scale = 1;
};

struct Part {
  int width;
  int height;
  /// From 0 to 1, at an offset from the centre.
  std::function<double(double x, double y, int channel)> color;
  bool is_oval = false;  ///< Whether its corners are transparent.

  [[nodiscard]] bool covers(double x, double y, double margin) const {
    const double u = x / (width / 2.0 + margin);
    const double v = y / (height / 2.0 + margin);
    return (is_oval ? std::hypot(u, v) : std::max(std::abs(u), std::abs(v))) <= 1;
  }
};

/// Waves with periods of about `period` pixels, which are the same in each channel unless `tint`.
Part waves(int width, int height, double period, double tint = 0) {
  return {width, height, [=](double x, double y, int channel) {
            double value = 0.5;
            for (int n = 0; n < 7; ++n) {
              const double along = x * std::cos(2.4 * n) + y * std::sin(2.4 * n);
              value += 0.07 * std::sin(along * (4 + 0.7 * n) / period + n * n + tint * channel);
            }
            return value;
          }};
}

/// A disc with a speck near its rim.
Part marked_disc() {
  return {72, 72, [](double x, double y, int) {
            const auto inside = [](double depth) { return 1 / (1 + std::exp(-1.5 * depth)); };
            return 0.2 + 0.6 * inside(27 - std::hypot(x, y)) * inside(std::hypot(x - 20, y) - 3);
          }};
}

PngFile picture_of(const Part& part) {
  Samples picture("RGBA", part.width, part.height);
  for (int i = 0; i < part.width * part.height; ++i) {
    const int row = i / part.width;
    const Point at{i % part.width - (part.width - 1) / 2.0, row - (part.height - 1) / 2.0};
    for (int c = 0; c < 3; ++c) {
      picture.components[c].values[i] = std::lround(255 * part.color(at.x, at.y, c));
    }
    picture.components[3].values[i] = part.covers(at.x, at.y, 0) ? 255 : 0;
  }
  return PngFile(picture);
}

/// YUV takes the part's first channel as grey.
void paint(Samples& frame, const Part& part, const Pose& pose) {
  const double cosine = std::cos(pose.angle * pi / 180) / pose.scale;
  const double sine = std::sin(pose.angle * pi / 180) / pose.scale;
  const int reach = static_cast<int>(pose.scale * std::hypot(part.width, part.height) / 2) + 3;
  const auto first = [&](double centre) { return std::max(static_cast<int>(centre) - reach, 0); };
  for (int y = first(pose.y); y < std::min<double>(pose.y + reach, frame.info.height); ++y) {
    for (int x = first(pose.x); x < std::min<double>(pose.x + reach, frame.info.width); ++x) {
      const double u = cosine * (x - pose.x) + sine * (y - pose.y);
      const double v = cosine * (y - pose.y) - sine * (x - pose.x);
      for (int c = 0; c < (GST_VIDEO_INFO_IS_RGB(&frame.info) ? 3 : 1) && part.covers(u, v, 1);
           ++c) {
        frame.components[c].at(x, y) =
            std::lround(frame.max_value() * (0.1 + 0.8 * part.color(u, v, c)));
      }
    }
  }
}

Samples scene(const std::string& format, Size size, const Part& part,
              const std::vector<Pose>& poses) {
  Samples frame = random_samples(format, size.width, size.height);
  for (int c = 1; c < 3 && GST_VIDEO_INFO_IS_YUV(&frame.info); ++c) {
    std::ranges::fill(frame.components[c].values, (frame.max_value() + 1) / 2);
  }
  for (const Pose& pose : poses) {
    paint(frame, part, pose);
  }
  return frame;
}

std::string matcher(const PngFile& file, const std::string& settings) {
  return "cudatemplatematch name=matcher template=\"" + file.path() + "\" " + settings;
}

std::vector<Row> rows_for(const Harness& harness, const Samples& frame) {
  harness.set_caps(frame.caps());
  return rows_of(harness.transform(tight_buffer(frame)));
}

/// On a GPU, fails unless the CPU gives the very same rows.
std::vector<Row> find(const Part& part, const Samples& frame, const std::string& settings) {
  const PngFile file = picture_of(part);
  std::vector<Row> rows = rows_for(Harness(matcher(file, settings)), frame);
  if (target().is_cuda()) {
    fail_unless(rows == rows_for(Harness(matcher(file, settings + " backend=cpu")), frame),
                "the back ends differ with %s", settings.c_str());
  }
  return rows;
}

void expect_poses(const std::vector<Row>& rows, const std::vector<Pose>& poses,
                  const std::string& context = "") {
  fail_unless(rows.size() == poses.size(), "%s: %zu rows", context.c_str(), rows.size());
  fail_unless(
      std::ranges::is_sorted(rows, std::greater(), [](const Row& row) { return row[score]; }));
  for (const Pose& pose : poses) {
    const auto distance = [&](const Row& row) {
      return std::hypot(row[cx] - pose.x, row[cy] - pose.y);
    };
    const Row row = std::ranges::min(rows, {}, distance);
    fail_unless(
        distance(row) < 0.2 && std::abs(std::remainder(row[angle] - pose.angle, 360)) < 0.2 &&
            std::abs(row[scale] / pose.scale - 1) < 0.005 && row[angle] > -180 && row[angle] <= 180,
        "%s: (%g, %g, %g, %g) for (%g, %g, %g, %g)", context.c_str(), row[cx], row[cy], row[angle],
        row[scale], pose.x, pose.y, pose.angle, pose.scale);
  }
}

void expect_found(const Part& part, const std::string& format, Size size,
                  const std::vector<Pose>& poses, const std::string& settings) {
  expect_poses(
      find(part, scene(format, size, part, poses), "max-matches=9 min-score=0.9 " + settings),
      poses, settings);
}

GST_START_TEST(matches_the_definition_of_a_pose) {
  Part oval = waves(44, 32, 16, 2);
  oval.is_oval = true;
  expect_found(waves(40, 30, 18), "GRAY8", {141, 91}, {{30.3, 40.6, 31}, {104.5, 55.2, -180}},
               "angle-range=180");
  expect_found(oval, "ARGB64", {75, 66}, {{38.7, 30.1, -14, 1.13}},
               "angle-range=20 scale-range=0.9,1.2 color=true");
  expect_found(oval, "RGB", {75, 66}, {{38.25, 30.5}}, "subpixel=true color=true");
}
GST_END_TEST

GST_START_TEST(finds_fine_and_thin_parts) {
  expect_found(waves(60, 50, 3.2), "GRAY8", {100, 90}, {{50.4, 44.5, 6.3}}, "angle-range=8");
  expect_found(waves(90, 4, 9), "GRAY16_LE", {120, 110}, {{60.2, 52.9, 57}}, "angle-range=60");
}
GST_END_TEST

GST_START_TEST(finds_the_angle_of_a_round_part_by_its_mark) {
  expect_found(marked_disc(), "GRAY8", {330, 110},
               {{55.5, 54.2, 101}, {165.1, 55.7, -33}, {274.8, 53.3, 172}}, "angle-range=180");
}
GST_END_TEST

GST_START_TEST(finds_scales_from_a_quarter_to_four) {
  expect_found(waves(96, 80, 40), "GRAY8", {520, 350},
               {{205.3, 172.6, 0, 3.9}, {460.2, 40.4, 0, 0.26}, {460.7, 120.1, 0, 0.6}},
               "scale-range=\" 0.25, 4 \"");
}
GST_END_TEST

GST_START_TEST(finds_poses_in_every_format) {
  const Part part = waves(36, 30, 16);
  const Harness harness(
      matcher(picture_of(part), __i__ == 0 ? "angle-range=40" : "angle-range=40 color=true"));
  const std::vector<Pose> poses{{31.4, 27.7, -27}};
  for (const std::string& format : listed_formats()) {
    expect_poses(rows_for(harness, scene(format, {63, 57}, part, poses)), poses, format);
  }
}
GST_END_TEST

GST_START_TEST(gives_an_unturned_match_its_own_box) {
  const Part part = waves(31, 20, 12);
  const PngFile file = picture_of(part);
  for (const Pose& pose : {Pose{15, 9.5}, Pose{64, 50.5}, Pose{40, 30.5}}) {
    const Samples frame = scene("GRAY8", {80, 61}, part, {pose});
    const Row row = find(part, frame, "subpixel=true").at(0);
    expect_poses({row}, {pose});
    const Row plain = rows_for(Harness(matcher(file, "")), frame).at(0);
    fail_unless(std::equal(plain.begin(), plain.begin() + score, row.begin()));
    fail_unless(std::abs(row[score] - plain[score]) < 1e-3 && row[angle] == 0 && row[scale] == 1);
  }
  expect_found(part, "GRAY8", {31, 20}, {{15, 9.5}}, "angle-range=180");

  const Harness harness(matcher(file, "angle-range=90"));
  const Samples frame = scene("GRAY8", {80, 61}, part, {{40.5, 30, 90}});
  harness.set_caps(frame.caps());
  const Ref<GstBuffer> output = harness.transform(tight_buffer(frame));
  const Row row = rows_of(output).at(0);
  fail_unless(Row(row.begin(), row.begin() + score) == (Row{31, 15, 20, 31}));
  Size size;
  fail_unless(gst_structure_get(first_result(output), "template-width", G_TYPE_INT, &size.width,
                                "template-height", G_TYPE_INT, &size.height, nullptr));
  fail_unless(size == (Size{31, 20}));
}
GST_END_TEST

GST_START_TEST(keeps_to_the_ranges_and_the_roi) {
  const Part part = waves(36, 30, 12);
  const std::vector<Pose> poses{{30.2, 30.7, 10}, {90.6, 31.1, 70}, {150.5, 35.5, -5, 1.3}};
  const Samples frame = scene("GRAY8", {190, 70}, part, poses);
  const auto rows = [&](const std::string& settings) {
    return find(part, frame, "max-matches=9 min-score=0.95 " + settings);
  };
  expect_poses(rows("angle-range=75 scale-range=1,1.4"), poses);
  expect_poses(rows("angle-range=75"), {poses[0], poses[1]});
  expect_poses(rows("angle-range=20 scale-range=1.3,1.3"), {poses[2]});
  expect_poses(rows("angle-range=75 roi=67,7,99,99"), {poses[1]});
  fail_unless(rows("angle-range=75 roi=76,7,99,99").empty());
  fail_unless(rows("angle-range=9").at(0)[angle] == 9);

  const Harness cramped(matcher(picture_of(part), "angle-range=180 roi=0,0,29,70"));
  fail_unless(rows_for(cramped, frame).empty() && rows_for(cramped, frame).empty());
  fail_unless_equals_int(cramped.messages(GST_MESSAGE_WARNING).size(), 1);
}
GST_END_TEST

GST_START_TEST(allows_the_overlap_that_is_asked_for) {
  // A quarter of the first lies under the second.
  const Part part = waves(40, 40, 7);
  const auto count = [&](const Pose& second, const std::string& settings) {
    const Samples frame = scene("GRAY8", {130, 80}, part, {{30, 40, 90}, second});
    return find(part, frame, "angle-range=180 max-matches=9 min-score=0.65 " + settings).size();
  };
  fail_unless(count({60, 40}, "") == 1 && count({60, 40}, "max-overlap=0.2") == 1);
  fail_unless(count({60, 40}, "max-overlap=0.3") == 2);
  fail_unless(count({60, 40}, "max-overlap=1 min-score=0.9") == 1);
  fail_unless(count({70, 40}, "") == 2);
}
GST_END_TEST

// The frame has more peaks than there is room for at first, and is searched in pieces.
GST_START_TEST(finds_the_best_of_many_candidates) {
  const Part part = waves(12, 12, 5);
  const Size size = target().is_cuda() ? Size{1700, 1300} : Size{600, 500};
  const Samples frame = scene("GRAY8", size, part, {{299.5, 249.5, 90}});
  const std::vector<Row> rows = find(part, frame, "angle-range=180 min-score=-1");
  fail_unless(rows.size() == 1 && std::hypot(rows[0][cx] - 299.5, rows[0][cy] - 249.5) < 0.2);
}
GST_END_TEST

GST_START_TEST(finds_the_best_when_few_matches_are_wanted) {
  const Part part = waves(24, 20, 20);
  const Samples frame = scene("GRAY8", {260, 200}, part, {{50.2, 60.4, 45}});
  const std::string settings = "angle-range=180 min-score=0.3 max-matches=";
  const std::vector<Row> all = find(part, frame, settings + "999");
  fail_unless(all.size() > 20);
  const std::vector<Row> few = find(part, frame, settings + "5");
  fail_unless(few.size() == 5 && few[0] == all[0]);
  for (std::size_t i = 0; i < few.size(); ++i) {
    fail_unless(few[i][score] >= all[i][score] - 0.01);
  }
  fail_unless(find(part, flat_samples("GRAY8", 60, 60, 77), settings + "5").empty());
}
GST_END_TEST

GST_START_TEST(changes_its_search_while_playing) {
  const Part part = waves(36, 30, 12);
  const std::vector<Pose> poses{{40.3, 38.8, 50, 1.2}};
  const Samples frame = scene("RGB", {80, 80}, part, poses);
  const Harness harness(matcher(picture_of(part), "min-score=0.95"));
  const auto rows_after = [&](const char* property, const char* value) {
    gst_util_set_object_arg(G_OBJECT(harness.element("matcher")), property, value);
    return rows_of(harness.transform(tight_buffer(frame)));
  };
  fail_unless(rows_for(harness, frame).empty() && rows_after("angle-range", "60").empty());
  expect_poses(rows_after("scale-range", "1,1.3"), poses);
  expect_poses(rows_after("color", "true"), poses);
  expect_poses(rows_after("scale-range", "3,1"), poses);
  expect_poses(rows_after("metric", "sad"), poses);
  fail_unless_equals_int(harness.messages(GST_MESSAGE_WARNING).size(), 2);
}
GST_END_TEST

GST_START_TEST(refuses_a_search_that_is_not_defined) {
  const auto expect_refusal = [](const Part& part, const char* settings, const char* cause) {
    const Pipeline pipeline(matcher(picture_of(part), settings) + " ! fakesink");
    fail_unless(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED) ==
                GST_STATE_CHANGE_FAILURE);
    pipeline.expect_error(cause);
  };
  const Part part = waves(20, 10, 8);
  expect_refusal(part, "metric=ssd angle-range=1", "angle-range needs metric=zncc");
  expect_refusal(part, "metric=ncc subpixel=true", "subpixel needs metric=zncc");
  expect_refusal(part, "metric=sad scale-range=1,2", "scale-range needs metric=zncc");
  expect_refusal(part, "scale-range=0.25,1", "at least 3");
  expect_refusal(part, "scale-range=1.2,1.1", "scale-range must have the form");

  const auto expect_failure = [](const Part& sought, const char* settings, Size size,
                                 const char* cause) {
    const Harness harness(matcher(picture_of(sought), settings));
    const Samples frame("GRAY8", size.width, size.height);
    harness.set_caps(frame.caps());
    fail_unless_equals_int(harness.push(tight_buffer(frame)), GST_FLOW_ERROR);
    harness.expect_error(cause);
  };
  expect_failure(part, "subpixel=true", {19, 40}, "larger than the frame");
  expect_failure(part, "angle-range=180", {1, 1}, "larger than the frame");
  expect_failure({9, 9, [](double, double, int) { return 0.5; }}, "subpixel=true", {40, 40},
                 "is flat");
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_of_a_pose);
  tcase_add_test(tests, finds_fine_and_thin_parts);
  tcase_add_test(tests, finds_the_angle_of_a_round_part_by_its_mark);
  tcase_add_test(tests, finds_scales_from_a_quarter_to_four);
  tcase_add_loop_test(tests, finds_poses_in_every_format, 0, 2);
  tcase_add_test(tests, gives_an_unturned_match_its_own_box);
  tcase_add_test(tests, keeps_to_the_ranges_and_the_roi);
  tcase_add_test(tests, allows_the_overlap_that_is_asked_for);
  tcase_add_test(tests, finds_the_best_of_many_candidates);
  tcase_add_test(tests, finds_the_best_when_few_matches_are_wanted);
  tcase_add_test(tests, changes_its_search_while_playing);
  tcase_add_test(tests, refuses_a_search_that_is_not_defined);
}

const SuiteRegistration registration("template-match", add_tests);

}  // namespace
}  // namespace cudavision::test
