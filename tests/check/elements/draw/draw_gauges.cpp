// SPDX-License-Identifier: LGPL-2.1-or-later
// An extensometer's gauges, and their curves.
#include <cmath>

#include "tests/check/elements/draw/draw_metas.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr int backdrop = 128;
/// The plot of a 320x240 frame, less the half line that curves keep from its edges.
constexpr int plot_left = 15;
constexpr int plot_right = 151;
constexpr int plot_top = 140;
constexpr int plot_bottom = 207;

Samples grey() { return flat_samples("GRAY8", 320, 240, backdrop); }

Table gauge(double strain, double x2 = 280) {
  return {{1, 180, 60, x2, 60, strain}, "", "id,x1,y1,x2,y2,strain"};
}

/// The picture after a frame for each strain.
Component after(const Harness& harness, const std::vector<double>& strains) {
  harness.set_caps(grey().caps());
  Ref<GstBuffer> output;
  for (int n = 0; const double strain : strains) {
    Ref<GstBuffer> input = buffer_with(grey(), {{gauge(strain)}});
    GST_BUFFER_PTS(input.get()) = n++ * GST_SECOND / 25;
    output = harness.transform(std::move(input));
  }
  return harness.read(output).components[0];
}

/// The highest and lowest ink of the plot at a share of its width, as shares of its height.
std::pair<double, double> curve_at(const Component& picture, double share) {
  const auto x = static_cast<int>(std::lround(std::lerp(plot_left, plot_right, share)));
  std::pair<double, double> ends{NAN, NAN};
  for (int y = plot_top; y <= plot_bottom; ++y) {
    if (picture.at(x, y) > 150) {
      const double height = static_cast<double>(plot_bottom - y) / (plot_bottom - plot_top);
      ends = {std::fmax(ends.first, height), std::fmin(ends.second, height)};
    }
  }
  return ends;
}

GST_START_TEST(draws_a_gauge_or_the_end_that_is_left) {
  const Component whole = drawn(grey(), {{gauge(0.01)}}).components[0];
  fail_unless(whole.at(200, 60) == 255 && whole.at(280, 65) == 255 &&
              whole.at(200, 75) == backdrop);
  fail_if(whole.values == drawn(grey(), {{gauge(0.02)}}).components[0].values);

  const Component lost = drawn(grey(), {{gauge(NAN, NAN)}}).components[0];
  fail_unless(lost.at(175, 60) == 255 && lost.at(200, 60) == backdrop);
  if (target().is_cuda()) {
    expect_as_on_cpu(random_samples("NV12", 320, 240), {{gauge(0.01)}});
  }
}
GST_END_TEST

GST_START_TEST(plots_strain_over_any_length_of_time) {
  for (const int frames : {21, 1001}) {
    std::vector<double> strains(frames);
    for (int n = 0; n < frames; ++n) {
      const double share = n / (frames - 1.0);
      strains[n] = share > 0.6 && share < 0.8 ? NAN : 0.1 * share * share;
    }
    const Harness harness("cudadraw");
    const Component picture = after(harness, strains);
    for (const double share : {0.1, 0.5, 0.9}) {
      const auto [high, low] = curve_at(picture, share);
      fail_unless(std::abs((high + low) / 2 - share * share) < 0.04, "%g to %g", low, high);
    }
    fail_unless(std::isnan(curve_at(picture, 0.7).first));
    // Time has gone back.
    fail_unless(after(harness, {0, 0.5}).values == after(Harness("cudadraw"), {0, 0.5}).values);
  }
}
GST_END_TEST

GST_START_TEST(shows_a_quick_cycle_as_a_band) {
  std::vector<double> strains(2000);
  for (std::size_t n = 0; n < strains.size(); ++n) {
    strains[n] = n % 2 == 0 ? 0 : 0.1;
  }
  const auto [high, low] = curve_at(after(Harness("cudadraw"), strains), 0.5);
  fail_unless(high > 0.95 && low < 0.05);
}
GST_END_TEST

GST_START_TEST(draws_any_numbers_that_a_gauge_holds) {
  const Harness harness("cudadraw");
  harness.set_caps(grey().caps());
  for (const double odd : {1e308, -1e308, 1e-300, double{INFINITY}, double{NAN}}) {
    const Table table{{odd, odd, 9, -odd, odd, odd}, "", "id,x1,y1,x2,y2,strain"};
    const Samples output = harness.read(harness.transform(buffer_with(grey(), {{table}})));
    fail_unless_equals_int(output.components[0].at(plot_left - 4, plot_top), 0);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, draws_a_gauge_or_the_end_that_is_left);
  tcase_add_test(tests, plots_strain_over_any_length_of_time);
  tcase_add_test(tests, shows_a_quick_cycle_as_a_band);
  tcase_add_test(tests, draws_any_numbers_that_a_gauge_holds);
}

const SuiteRegistration registration("draw", add_tests);

}  // namespace
}  // namespace cudavision::test
