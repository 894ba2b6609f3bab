// SPDX-License-Identifier: LGPL-2.1-or-later
// How well cudanormxcorr measures what it finds.
#include "tests/check/elements/dic/dic_scene.h"
#include "tests/check/support/suite.h"

namespace cudavision::test::dic {
namespace {

/// Its subsets can move by 8 pixels and stay in a default Camera's frame.
const char* const inner_grid = "roi=8,8,112,80 ";

double zncc(const Component& first, const Component& second, const Reading& point, int subset) {
  const double count = subset * subset;
  double f = 0;
  double g = 0;
  double ff = 0;
  double gg = 0;
  double fg = 0;
  for (int n = 0; n < subset * subset; ++n) {
    const int x = static_cast<int>(point.x) - subset / 2 + n % subset;
    const int y = static_cast<int>(point.y) - subset / 2 + n / subset;
    const double before = first.at(x, y);
    const double after = second.at(x + static_cast<int>(point.u), y + static_cast<int>(point.v));
    f += before;
    g += after;
    ff += before * before;
    gg += after * after;
    fg += before * after;
  }
  return (fg - f * g / count) / std::sqrt((ff - f * f / count) * (gg - g * g / count));
}

GST_START_TEST(matches_the_definition_in_whole_pixels) {
  for (const auto& [camera, subset] : {std::pair{Camera{"GRAY8", 50, 36}, 15},
                                       {{"GRAY8", 54, 100}, 35},
                                       {{"GRAY8", 64, 64}, 53},
                                       {{"GRAY16_LE", 50, 36}, 12},
                                       {{"GRAY16_LE", 54, 54}, 35}}) {
    const Samples before = camera.shoot(Speckle());
    const Samples after = camera.shoot(Speckle(), {{2.3, -1.2}});
    const Gauge gauge("refine=none search-radius=3 subset=" + std::to_string(subset));
    gauge.measure(before);
    const Readings readings = gauge.measure(after);
    expect_motion(readings, {{2, -1}}, 0);
    for (const Reading& point : readings) {
      fail_unless(std::abs(point.score -
                           zncc(before.components[0], after.components[0], point, subset)) < 1e-6);
    }
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_of_an_affine_warp) {
  const Motion motion{{0.4, -1.3}, 0.02, -0.03, 0.04, -0.01, {24, 16}};
  for (const auto& [camera, settings] :
       {std::pair{Camera{"GRAY8", 50, 36}, "subset=19"},
        {{"GRAY16_LE", 50, 36}, "subset=19 reference=previous"},
        {{"GRAY8", 60, 60}, "subset=45 interpolation=quintic"},
        {{"GRAY16_LE", 50, 36}, "subset=19 interpolation=quintic"}}) {
    const Gauge gauge(std::string("search-radius=3 ") + settings);
    expect_motion(gauge.measure(camera.shoot(Speckle())), {}, 0);
    expect_motion(gauge.measure(camera.shoot(Speckle(), motion)), motion, 0.005);
  }
}
GST_END_TEST

GST_START_TEST(measures_every_format_as_the_light_changes) {
  const Motion motion{{-3.27, 2.61}};
  for (const std::string& format : listed_formats()) {
    const Gauge gauge("points=\"24,20; 37,28\" search-radius=5");
    gauge.measure(Camera{format, 61, 51}.shoot(Speckle()));
    expect_motion(gauge.measure(Camera{format, 61, 51, 0.35, 0.3}.shoot(Speckle(), motion)), motion,
                  0.004);
  }
}
GST_END_TEST

GST_START_TEST(measures_each_fraction_of_a_pixel) {
  const Camera camera{"GRAY16_LE", 80, 64};
  for (const auto& [settings, tolerance] : {std::pair{"interpolation=quintic", 0.0003},
                                            {"refine=icgn", 0.003},
                                            {"refine=peak", 0.05},
                                            {"refine=none", 0.6}}) {
    const Gauge gauge(std::string("roi=8,8,64,48 ") + settings);
    for (int n = 0; n <= 10; ++n) {
      const Motion motion{{0.1 * n, -0.3 * n}};
      expect_motion(gauge.measure(camera.shoot(Speckle(), motion)), motion, tolerance);
    }
  }
}
GST_END_TEST

GST_START_TEST(measures_faint_texture_on_a_bright_ground) {
  const Motion motion{{1.37, 0.82}};
  const Gauge gauge(inner_grid);
  gauge.measure(
      Camera{.format = "GRAY16_LE", .brightness = 0.99, .contrast = 0.001}.shoot(Speckle()));
  const Camera darker{.format = "GRAY16_LE", .brightness = 0.6, .contrast = 0.001};
  expect_motion(gauge.measure(darker.shoot(Speckle(), motion)), motion, 0.01);
}
GST_END_TEST

GST_START_TEST(takes_every_kind_of_subset) {
  const Camera camera{"GRAY16_LE", 272, 264};
  const Motion motion{{1.6, -0.7}, 0.004, 0.002, -0.003, 0.001, {136, 132}};
  const Samples before = camera.shoot(Speckle());
  const Samples after = camera.shoot(Speckle(), motion);
  for (const int subset : {5, 6, 7, 8, 9, 16, 32, 33, 64, 101, 254, 255}) {
    const Gauge gauge("points=\"136,132; 135.5,131.25\" search-radius=2 subset=" +
                      std::to_string(subset));
    gauge.measure(before);
    expect_motion(gauge.measure(after), motion, 0.002);
  }
}
GST_END_TEST

GST_START_TEST(gives_green_lagrange_strain) {
  const Vector centre{64, 48};
  for (const Motion& m : {Motion{.vy = 0.01}, Motion{{}, 0.05, 0.03, -0.01, -0.04, centre},
                          Motion::turn(4, centre)}) {
    const Gauge gauge(std::string(inner_grid) + "units-per-pixel=0.25");
    gauge.measure(Camera{}.shoot(Speckle()));
    Readings readings = gauge.measure(Camera{.contrast = 0.4}.shoot(Speckle(), m));
    for (Reading& point : readings) {
      fail_unless(std::abs(point.exx - (m.ux + (m.ux * m.ux + m.vx * m.vx) / 2)) < 0.0001);
      fail_unless(std::abs(point.eyy - (m.vy + (m.uy * m.uy + m.vy * m.vy) / 2)) < 0.0001);
      fail_unless(std::abs(point.exy - (m.uy + m.vx + m.ux * m.uy + m.vx * m.vy) / 2) < 0.0001);
      point.u *= 4;
      point.v *= 4;
    }
    expect_motion(readings, m, 0.004);
  }
}
GST_END_TEST

GST_START_TEST(gives_no_strain_without_an_area) {
  for (const char* settings : {"points=\"32,32;48,32;32,48\"", "roi=0,16,128,32"}) {
    const Gauge gauge(settings);
    gauge.measure(Camera{}.shoot(Speckle()));
    const Readings readings = gauge.measure(Camera{}.shoot(Speckle(), {{-0.25, 0.5}}));
    expect_motion(readings, {{-0.25, 0.5}}, 0.02);
    for (const Reading& point : readings) {
      fail_unless(std::isnan(point.exx) && std::isnan(point.eyy) && std::isnan(point.exy));
    }
  }
}
GST_END_TEST

GST_START_TEST(follows_a_quarter_turn) {
  const Camera camera{.width = 96};
  const Speckle speckle;
  // A fixed reference's search fails on the way, and each point goes on from where it was.
  for (const char* settings : {"reference=previous points=\"48,48; 66.3,40; 30,55.5\"",
                               "reference=first points=\"48,48; 56.3,44\""}) {
    const Gauge gauge(settings);
    for (int degrees = 0; degrees <= 90; degrees += 5) {
      const Motion motion = Motion::turn(degrees, {48, 48});
      expect_motion(gauge.measure(camera.shoot(speckle, motion)), motion, 0.01);
    }
  }
}
GST_END_TEST

GST_START_TEST(does_not_drift_on_a_still_picture) {
  const Samples picture = Camera{}.shoot(Speckle());
  for (const char* refine : {"peak", "icgn"}) {
    const Gauge gauge(std::string("reference=previous search-radius=2 refine=") + refine);
    for (int n = 0; n < 20; ++n) {
      expect_motion(gauge.measure(picture), {}, 0.0002);
    }
  }
}
GST_END_TEST

GST_START_TEST(is_as_exact_at_the_far_end_of_the_largest_frame) {
  for (const bool wide : {true, false}) {
    const Camera camera{"GRAY16_LE", wide ? 16384 : 24, wide ? 24 : 16384};
    const auto at_the_end = [&, speckle = Speckle()](double x, double y) {
      return x + y < 16300 ? 0 : speckle(x - camera.width, y - camera.height);
    };
    const Gauge gauge(std::string("subset=15 points=") + (wide ? "16368,12" : "12,16368"));
    gauge.measure(camera.shoot(at_the_end));
    const Motion motion{{0.3333, -0.1234}};
    expect_motion(gauge.measure(camera.shoot(at_the_end, motion)), motion, 0.001);
  }
}
GST_END_TEST

GST_START_TEST(agrees_with_the_cpu_with_random_settings) {
  std::mt19937 random(4);
  const auto pick = [&](std::initializer_list<const char*> all) {
    return std::string(all.begin()[random() % all.size()]);
  };
  const auto up_to = [&](double max) {
    return max * (2.0 * static_cast<double>(random()) / std::mt19937::max() - 1);
  };
  const auto near = [](double one, double other, double tolerance) {
    return std::isnan(one) ? std::isnan(other) : std::abs(one - other) <= tolerance;
  };
  int found = 0;
  for (unsigned trial = 0; trial < 24; ++trial) {
    const Camera camera{pick({"GRAY8", "GRAY16_BE", "YUY2", "P010_10LE", "BGRx"}),
                        static_cast<int>(70 + random() % 60), static_cast<int>(50 + random() % 40)};
    std::string settings = "search-radius=4";
    settings += " subset=" + pick({"13", "20", "31", "33", "45"});
    settings += " grid-step=" + pick({"5", "9", "16"});
    settings += " refine=" + pick({"icgn", "icgn", "peak", "none"});
    settings += " interpolation=" + pick({"quintic", "quintic", "cubic"});
    settings += " reference=" + pick({"first", "previous"});
    settings += " strain-window=" + pick({"3", "5", "8"});
    const Gauge gauge(settings);
    const Gauge on_cpu(settings + " backend=cpu");
    const auto noisy = [&, speckle = Speckle(trial)](double x, double y) {
      return speckle(x, y) + up_to(0.05);
    };
    for (int n = 0; n < 3; ++n) {
      const Samples picture = camera.shoot(
          noisy,
          {{up_to(1), up_to(1)}, up_to(0.02), up_to(0.02), up_to(0.02), up_to(0.02), {40, 30}});
      const Readings ours = gauge.measure(picture);
      const Readings expected = on_cpu.measure(picture);
      fail_unless_equals_int(ours.size(), expected.size());
      for (std::size_t p = 0; p < ours.size(); ++p) {
        const Reading& a = ours[p];
        const Reading& b = expected[p];
        // A lost point's score may be that of a fit that has not settled.
        const double score_tolerance = b.found ? 0.0001 : 0.01;
        fail_unless(near(a.u, b.u, 0.001) && near(a.v, b.v, 0.001) &&
                        near(a.score, b.score, score_tolerance) && near(a.exx, b.exx, 0.0001) &&
                        near(a.eyy, b.eyy, 0.0001) && near(a.exy, b.exy, 0.0001),
                    "%s, frame %d, point %zu: (%g, %g) scoring %g, not (%g, %g) scoring %g",
                    settings.c_str(), n, p, a.u, a.v, a.score, b.u, b.v, b.score);
        found += static_cast<int>(a.found);
      }
    }
  }
  fail_unless(found > 1000);
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_in_whole_pixels);
  tcase_add_test(tests, matches_the_definition_of_an_affine_warp);
  tcase_add_test(tests, measures_every_format_as_the_light_changes);
  tcase_add_test(tests, measures_each_fraction_of_a_pixel);
  tcase_add_test(tests, measures_faint_texture_on_a_bright_ground);
  tcase_add_test(tests, takes_every_kind_of_subset);
  tcase_add_test(tests, gives_green_lagrange_strain);
  tcase_add_test(tests, gives_no_strain_without_an_area);
  tcase_add_test(tests, follows_a_quarter_turn);
  tcase_add_test(tests, does_not_drift_on_a_still_picture);
  tcase_add_test(tests, is_as_exact_at_the_far_end_of_the_largest_frame);
  if (target().is_cuda()) {
    tcase_add_test(tests, agrees_with_the_cpu_with_random_settings);
  }
}

const SuiteRegistration registration("dic", add_tests);

}  // namespace
}  // namespace cudavision::test::dic
