// SPDX-License-Identifier: LGPL-2.1-or-later
// cudawarp's pictures against their definition, in doubles.
#include <algorithm>
#include <cmath>
#include <functional>

#include "kernels/core/transform2d.h"
#include "tests/check/support/harness.h"
#include "tests/check/support/random.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

/// From a pixel of the output to its place in the input.
using Source = std::function<Point(Point)>;

double weight_of(const std::string& interpolation, double distance) {
  const double d = std::abs(distance);
  if (interpolation == "nearest") {
    return d < 0.5 ? 1 : 0;
  }
  if (interpolation == "linear") {
    return std::max(1 - d, 0.0);
  }
  constexpr double a = -0.75;
  return d < 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
}

double interpolated(const Component& from, Point at, const std::string& interpolation, int fill) {
  double sum = 0;
  const auto left = static_cast<int>(std::floor(at.x)) - 1;
  const auto top = static_cast<int>(std::floor(at.y)) - 1;
  for (int y = top; y < top + 4; ++y) {
    const double weight = weight_of(interpolation, y - at.y);
    for (int x = left; x < left + 4 && weight != 0; ++x) {
      const bool is_inside = x >= 0 && y >= 0 && x < from.width && y < from.height;
      sum += weight * weight_of(interpolation, x - at.x) * (is_inside ? from.at(x, y) : fill);
    }
  }
  return sum;
}

/// For a warp that shrinks nothing, and shows some of the outside.
void expect_definition(const std::string& settings, const std::string& interpolation,
                       const Samples& input, const Source& source) {
  const std::string element = "cudawarp fill=51 interpolation=" + interpolation + " " + settings;
  const Samples output = run_alone(element, input);
  const GstVideoFormatInfo* format = input.info.finfo;
  const int largest = input.max_value();
  for (std::size_t c = 0; c < input.components.size(); ++c) {
    const bool is_chroma = GST_VIDEO_FORMAT_INFO_IS_YUV(format) && (c == 1 || c == 2);
    const int fill = c == 3 ? largest : is_chroma ? (largest + 1) / 2 : (largest + 2) / 5;
    const auto grid_along = [&](int shift, GstVideoChromaSite cosited) {
      return std::pair{1.0 * (1 << shift),
                       (input.info.chroma_site & cosited) != 0 ? 0 : shift / 2.0};
    };
    const auto [across, left] = grid_along(format->w_sub[c], GST_VIDEO_CHROMA_SITE_H_COSITED);
    const auto [down, top] = grid_along(format->h_sub[c], GST_VIDEO_CHROMA_SITE_V_COSITED);
    const Component& actual = output.components[c];
    for (int n = 0; n < actual.width * actual.height; ++n) {
      const int x = n % actual.width;
      const int y = n / actual.width;
      const Point pixel = source({x * across + left, y * down + top});
      const Point at{(pixel.x - left) / across, (pixel.y - top) / down};
      const auto is_tie = [](double p) { return std::abs(std::remainder(p - 0.5, 1)) < 1e-3; };
      const double expected = std::clamp<double>(
          interpolated(input.components[c], at, interpolation, fill), 0, largest);
      // Floats place a sample to about 1/20000 of a pixel.
      if (std::abs(actual.at(x, y) - expected) > 0.55 + largest / 20000.0 &&
          !(interpolation == "nearest" && (is_tie(at.x) || is_tie(at.y)))) {
        ck_abort_msg("%s on %s: component %zu is %d at %d,%d, not %.2f", element.c_str(),
                     format->name, c, actual.at(x, y), x, y, expected);
      }
    }
  }
}

std::string matrix_setting(const Transform2d& transform) {
  std::string text = "matrix=";
  for (const double entry : transform.matrix) {
    text += adopt(g_strdup_printf("%.17g,", entry)).get();
  }
  return text;
}

void expect_matrix(const Transform2d& transform, const std::string& interpolation,
                   const Samples& input, const std::string& more = "") {
  expect_definition(matrix_setting(transform) + " " + more, interpolation, input,
                    [inverse = transform.inverse()](Point point) { return inverse.apply(point); });
}

constexpr std::array interpolations{"nearest", "linear", "cubic"};
const Transform2d tilt{{1.1, 0.2, -9.3, -0.15, 1.05, 7.7, 0.0004, -0.0006, 1}};

GST_START_TEST(matches_the_definition_for_each_kind_of_pixel) {
  for (const char* format : {"NV12", "P010_10LE", "RGB", "ARGB", "UYVY", "GRAY16_BE"}) {
    for (const char* interpolation : interpolations) {
      expect_matrix(tilt, interpolation, random_samples(format, 96, 70));
    }
  }
}
GST_END_TEST

GST_START_TEST(is_right_in_every_format_at_any_turn_and_size) {
  Random random(1);
  for (const std::string& format : listed_formats()) {
    const Samples input =
        random_samples(format, random.between(1, 150), random.between(1, 140), random.seed());
    // Subsampling along one axis would make a turn shrink the chroma.
    const bool is_422 = input.info.finfo->w_sub[1] != input.info.finfo->h_sub[1];
    const double angle = random.between(0, 628) / (is_422 ? 6000.0 : 100.0);
    const double scale = random.between(is_422 ? 100 : 85, 200) / 100.0;
    const double cosine = scale * std::cos(angle);
    const double sine = scale * std::sin(angle);
    const Transform2d turn{{cosine, -sine, 0, sine, cosine, 0, 0.0001, -0.0001, 1}};
    expect_matrix(Transform2d::shift(20.3, 50.1) * turn *
                      Transform2d::shift(-input.info.width / 4.0, -input.info.height / 2.0),
                  random.pick(interpolations), input, "width=133 height=101");
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_of_a_lens) {
  const Source source = [inverse = tilt.inverse()](Point point) {
    const Point ideal = inverse.apply(point);
    const double x = (ideal.x - 50) / 110;
    const double y = (ideal.y - 33) / 100;
    const double r2 = x * x + y * y;
    const double radial = 1 - 0.2 * r2 + 0.05 * r2 * r2 + 0.01 * r2 * r2 * r2;
    return Point{50 + 110 * (x * radial + 2 * 0.01 * x * y - 0.02 * (r2 + 2 * x * x)),
                 33 + 100 * (y * radial + 0.01 * (r2 + 2 * y * y) - 2 * 0.02 * x * y)};
  };
  for (const char* format : {"I420_10LE", "BGRA", "YUY2"}) {
    for (const char* interpolation : interpolations) {
      expect_definition(
          "camera=110,100,50,33 distortion=-0.2,0.05,0.01,-0.02,0.01 " + matrix_setting(tilt),
          interpolation, random_samples(format, 96, 70), source);
    }
  }
}
GST_END_TEST

GST_START_TEST(sites_chroma_as_the_caps_say) {
  for (const char* site : {"jpeg", "mpeg2", "cosited", "v-cosited"}) {
    Samples input = random_samples("I420", 64, 48);
    input.info.chroma_site = gst_video_chroma_site_from_string(site);
    expect_matrix({{-1.7, 0, 90, 0, -1.5, 50, 0, 0, 1}}, "linear", input);
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_of_shrinking_by_whole_factors) {
  for (const auto& [format, across, down] :
       {std::tuple{"GRAY8", 2, 2}, {"RGBA", 3, 1}, {"GRAY16_LE", 5, 4}, {"GRAY8", 120, 60}}) {
    const Samples input = random_samples(format, 120, 60);
    const std::string size =
        " width=" + std::to_string(120 / across) + " height=" + std::to_string(60 / down);
    for (const char* more : {"", " interpolation=cubic", " rotate=180"}) {
      Samples output = run_alone("cudawarp" + size + more, input);
      for (std::size_t c = 0; c < input.components.size(); ++c) {
        Component& actual = output.components[c];
        if (std::string_view(more).ends_with("180")) {
          std::ranges::reverse(actual.values);
        }
        std::vector<double> means(actual.values.size());
        for (int n = 0; n < 120 * 60; ++n) {
          means[n / 120 / down * actual.width + n % 120 / across] +=
              1.0 * input.components[c].values[n] / (across * down);
        }
        fail_unless(
            std::ranges::equal(actual.values, means,
                               [](int one, double mean) { return std::abs(one - mean) < 1; }),
            "%s%s%s", format, size.c_str(), more);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_where_only_a_part_shrinks) {
  Samples stripes("GRAY8", 600, 64);
  for (std::size_t n = 0; n < stripes.components[0].values.size(); ++n) {
    stripes.components[0].values[n] = n % 2 == 0 ? 0 : 200;
  }
  // The steps grow from half a pixel on the left to eight on the right.
  const Transform2d to_input{{0.5, 0, 2, -0.08, 0.5, 30, -0.0025, 0, 1}};
  const Samples output =
      run_alone("cudawarp width=298 height=8 " + matrix_setting(to_input.inverse()), stripes);
  const auto contrast = [&](int from, int to) {
    const auto row = output.components[0].values.begin();
    const auto [low, high] = std::minmax_element(row + from, row + to);
    return *high - *low;
  };
  fail_unless(contrast(0, 50) > 180);
  fail_unless(contrast(240, 298) < 70, "%d", contrast(240, 298));
}
GST_END_TEST

GST_START_TEST(leaves_no_fill_on_a_picture_that_fills_the_output) {
  const Samples flat = flat_samples("I420", 62, 38, 200);
  for (const char* settings :
       {"width=200 height=99", "width=21 height=9 interpolation=cubic", "rotate=180",
        "quad=0,0,61,0,61,37,0,37 width=9 height=90",
        "matrix=0.5,0,0,0,0.5,0,0,0,1 width=31 height=19",
        "camera=60,60,31,19 distortion=-0.2,0,0,0", "width=1 height=1 quad=5,5,50,2,55,30,1,33"}) {
    const Samples output = run_alone(std::string("cudawarp ") + settings, flat);
    const Samples expected = flat_samples("I420", output.info.width, output.info.height, 200);
    fail_unless(largest_difference(output, expected) == 0, "%s", settings);
  }
}
GST_END_TEST

GST_START_TEST(fills_what_lies_beyond_the_horizon) {
  // The input would show again, upside down, above row 20.
  const Transform2d to_input{{0.1, 3, -64, 0, 2, -20, 0, 0.1, -2}};
  const Samples output = run_alone("cudawarp fill=7 " + matrix_setting(to_input.inverse()),
                                   flat_samples("GRAY8", 64, 64, 200));
  fail_unless_equals_int(output.components[0].at(32, 2), 7);
  fail_unless_equals_int(output.components[0].at(32, 60), 200);
}
GST_END_TEST

GST_START_TEST(gives_the_cpus_picture_for_any_warp) {
  Random random(2);
  for (int n = 0; n < 40; ++n) {
    const Samples input = random_samples(random.pick(listed_formats()), random.between(1, 300),
                                         random.between(1, 200), random.seed());
    const auto element = adopt(
        g_strdup_printf("cudawarp interpolation=%s rotate=%d width=%d height=%d %s %s backend=",
                        random.pick(interpolations), random.one_in(2) ? 0 : random.between(0, 359),
                        random.between(1, 300), random.between(1, 200),
                        random.one_in(3) ? "camera=200,210,90,70 distortion=-0.3,0.1,0.01,0" : "",
                        random.one_in(3) ? "matrix=1,0.1,0,0,1,0,0.002,0.01,1" : ""));
    fail_unless(largest_difference(run_alone(element.get() + std::string("cuda"), input),
                                   run_alone(element.get() + std::string("cpu"), input)) <= 1,
                "%s on %s", element.get(), input.info.finfo->name);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_for_each_kind_of_pixel);
  tcase_add_test(tests, is_right_in_every_format_at_any_turn_and_size);
  tcase_add_test(tests, matches_the_definition_of_a_lens);
  tcase_add_test(tests, sites_chroma_as_the_caps_say);
  tcase_add_test(tests, matches_the_definition_of_shrinking_by_whole_factors);
  tcase_add_test(tests, matches_the_definition_where_only_a_part_shrinks);
  tcase_add_test(tests, leaves_no_fill_on_a_picture_that_fills_the_output);
  tcase_add_test(tests, fills_what_lies_beyond_the_horizon);
  if (target().is_cuda()) {
    tcase_add_test(tests, gives_the_cpus_picture_for_any_warp);
  }
}

const SuiteRegistration registration("warp", add_tests);

}  // namespace
}  // namespace cudavision::test
