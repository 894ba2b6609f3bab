// SPDX-License-Identifier: LGPL-2.1-or-later
#include <cmath>
#include <functional>
#include <limits>
#include <random>
#include <set>

#include "tests/check/elements/draw/draw_metas.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();
constexpr int backdrop = 100;
/// Of a frame 320 wide, the legend stays right of this.
constexpr int legend_left = 200;

struct Reading {
  double u = 0;
  double v = 0;
  double exx = 0;
  double eyy = 0;
  double exy = 0;
};
constexpr Reading lost{missing, missing, missing, missing, missing};
using Motion = std::function<Reading(double x, double y)>;

/// With the multiples of `step` from `first` to the right and bottom.
Table grid(int step, int first, int right, int bottom, const Motion& motion) {
  Table table{.fields = ",grid-step=" + std::to_string(step),
              .columns = "x,y,u,v,found,exx,eyy,exy"};
  for (int y = first; y <= bottom; y += step) {
    for (int x = first; x <= right; x += step) {
      const Reading at = motion(x, y);
      table.cells.insert(table.cells.end(), {1.0 * x, 1.0 * y, at.u, at.v,
                                             std::isnan(at.u) ? 0.0 : 1.0, at.exx, at.eyy, at.exy});
    }
  }
  return table;
}

Table small_grid(const Motion& motion) { return grid(16, 48, 144, 192, motion); }

Table chosen(Table table) {
  table.fields = ",grid-step=0";
  return table;
}

/// With lost points, and false matches that make triangles overlap.
Table wild_grid(int step, int width, int height) {
  std::mt19937 random(step);
  std::normal_distribution<double> normal;
  return grid(step, 0, width + step, height + step, [&](double, double) {
    return random() % 9 == 0 ? lost : Reading{normal(random) * step / 2, normal(random) * step / 2};
  });
}

Samples grey() { return flat_samples("GRAY8", 320, 240, backdrop); }

Component picture_of(const Table& table, const std::string& settings) {
  return drawn(grey(), {{table}}, "cudadraw " + settings).components[0];
}

std::vector<int> legend_in(Component picture) {
  for (int y = 0; y < picture.height; ++y) {
    std::fill_n(&picture.at(0, y), legend_left, 0);
  }
  return picture.values;
}

/// The grey of a value at `share` of the range.
double tinted(double share) { return backdrop / 4.0 + 0.75 * 255 * share; }

GST_START_TEST(matches_the_definition_of_a_map_in_every_format) {
  for (const std::string& format : listed_formats()) {
    expect_as_on_cpu(random_samples(format, 67, 41), {{wild_grid(7, 67, 41)}}, "cudadraw field=u");
  }
}
GST_END_TEST

GST_START_TEST(draws_fields_alike_on_both_back_ends) {
  const Samples input = random_samples("NV12", 641, 361);
  for (const char* element : {"cudadraw", "cudadraw field=v"}) {
    for (const int step : {1, 33, 600}) {
      expect_as_on_cpu(input, {{wild_grid(step, 641, 361)}}, element);
    }
    expect_as_on_cpu(
        input, {{wild_grid(50, 300, 361), chosen(wild_grid(9, 641, 361)), wild_grid(12, 641, 100)}},
        element);
  }
  for (const auto& [width, height] : {std::pair{1, 1}, {16384, 2}, {2, 16384}}) {
    const Table table = grid(40, -40, width + 40, height + 40,
                             [](double x, double y) { return Reading{.exx = x + y}; });
    expect_as_on_cpu(random_samples("YUY2", width, height), {{table}}, "cudadraw field=exx");
  }
}
GST_END_TEST

GST_START_TEST(shows_the_map_where_the_material_is_now) {
  for (const double angle : {0.0, 0.2, 2.5}) {
    const auto turned = [](double x, double y, double by) {
      return std::pair{96 + (x - 96) * std::cos(by) - (y - 120) * std::sin(by),
                       120 + (x - 96) * std::sin(by) + (y - 120) * std::cos(by)};
    };
    Table table = small_grid([&](double x, double y) {
      const auto [now_x, now_y] = turned(x, y, angle);
      return Reading{.u = (now_x + 6 - x) / 4, .v = (now_y - y) / 4, .eyy = x + 2 * y};
    });
    table.fields += ",units-per-pixel=0.25";
    const Component output = picture_of(table, "field=eyy field-range=100,600");
    for (int y = 0; y < output.height; ++y) {
      for (int x = 0; x < legend_left; ++x) {
        const auto [first_x, first_y] = turned(x - 6, y, -angle);
        const double outside = std::max(std::abs(first_x - 96) - 48, std::abs(first_y - 120) - 72);
        const double expected = tinted((first_x + 2 * first_y - 100) / 500);
        fail_if(outside > 1 && output.at(x, y) != backdrop, "%d,%d", x, y);
        fail_if(outside < -1 && std::abs(output.at(x, y) - expected) > 2, "%d,%d", x, y);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(shows_the_chosen_column_under_its_name) {
  const Table table = small_grid([](double, double) { return Reading{0.1, 0.3, 0.5, 0.7, 0.9}; });
  std::set<std::vector<int>> legends;
  for (const auto& [name, value] :
       {std::pair{"u", 0.1}, {"v", 0.3}, {"exx", 0.5}, {"eyy", 0.7}, {"exy", 0.9}}) {
    const Component output = picture_of(table, std::string("field-range=0,1 field=") + name);
    fail_unless(std::abs(output.at(100, 100) - tinted(value)) <= 1, "%s", name);
    fail_unless(legends.insert(legend_in(output)).second);
  }
}
GST_END_TEST

GST_START_TEST(leaves_a_hole_around_a_missing_value) {
  for (const Reading& odd : {lost, Reading{.exx = missing}, Reading{.u = 1e300}}) {
    const Component output = picture_of(
        small_grid([&](double x, double y) { return x == 96 && y == 112 ? odd : Reading{}; }),
        "field=exx field-range=-1,0");
    for (int y = 48; y < 192; ++y) {
      for (int x = 48; x < 144; ++x) {
        const int distance = std::abs(x - 96) + std::abs(y - 112);
        fail_if(distance < 14 && output.at(x, y) != backdrop);
        fail_if(distance > 17 && output.at(x, y) < tinted(0.99));
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(keeps_outliers_out_of_the_range) {
  const auto ramp = [](bool spoilt) {
    return grid(1, 0, 199, 239, [=](double x, double y) {
      return Reading{.exx = spoilt && y == 7 ? (x - 100) * 1e6 : y / 240};
    });
  };
  const Component expected = picture_of(ramp(false), "field=exx field-range=0,1");
  const Component output = picture_of(ramp(true), "field=exx");
  fail_unless(legend_in(output) == legend_in(expected));
  fail_unless_equals_int(output.at(50, 180), expected.at(50, 180));

  const Table wild_edge = grid(4, 0, 199, 239, [](double x, double y) {
    return Reading{.u = y < 12 ? 8 : x / 200, .exx = y < 12 ? 8 : x / 200};
  });
  const auto spans = [&](const std::string& field, const std::string& range) {
    return picture_of(wild_edge, field).values ==
           picture_of(wild_edge, field + " field-range=" + range).values;
  };
  fail_unless(spans("field=exx", "0,2"));
  fail_unless(spans("field=u", "0,8"));
}
GST_END_TEST

GST_START_TEST(keeps_the_range_steady) {
  const auto ramp = [](double low, double high) {
    return small_grid(
        [=](double, double y) { return Reading{.exx = std::lerp(low, high, (y - 48) / 144)}; });
  };
  const auto fixed = [&](const std::string& range) {
    return legend_in(picture_of(ramp(0, 1), "field=exx field-range=" + range));
  };
  const Harness harness("cudadraw name=draw field=exx");
  harness.set_caps(grey().caps());
  const auto next = [&](const Table& table) {
    return legend_in(harness.read(harness.transform(buffer_with(grey(), {{table}}))).components[0]);
  };
  next(ramp(0, 0));
  const std::vector<int> first = fixed("2,3");
  for (int n = 0; n < 70; ++n) {
    fail_unless(next(n == 9 ? ramp(missing, missing) : ramp(2.01, n % 2 == 0 ? 2.98 : 3.02)) ==
                first);
  }
  // As in a series of photographs, each field fills the scale.
  fail_unless(next(ramp(2, 8.9)) == fixed("2,9"));
  fail_unless(next(ramp(4, 8.5)) == fixed("2,9"));
  fail_unless(next(ramp(9, 10)) == fixed("9,10"));
  fail_unless(next(ramp(9.41, 9.74)) == fixed("9.4,9.75"));
  gst_util_set_object_arg(G_OBJECT(harness.element("draw")), "field", "eyy");
  fail_unless(next(ramp(2, 3)) == legend_in(picture_of(ramp(2, 3), "field=eyy")));
}
GST_END_TEST

GST_START_TEST(scales_arrows_to_the_key) {
  for (const double size : {0.02, 20.0}) {
    // The key is 60 px long, and stands for `size`.
    const Component output =
        picture_of(chosen(grid(80, 80, 80, 160,
                               [&](double, double y) {
                                 return y == 80 ? Reading{.u = size} : Reading{.v = -size / 2};
                               })),
                   "");
    const int x = 80 + static_cast<int>(size);
    const int y = 160 - static_cast<int>(size / 2);
    for (int along = -10; along < 70; ++along) {
      const auto expect_shaft = [&](int value, int length) {
        fail_if(along >= 0 && along <= length && value != 255);
        fail_if((along < -3 || along > length + 3) && along < length + 10 && value != backdrop);
      };
      expect_shaft(output.at(x + along, 80), 60);
      expect_shaft(output.at(80, y - along), 30);
    }
  }
  const auto key = [](double u) {
    return legend_in(picture_of(small_grid([=](double, double) { return Reading{u}; }), ""));
  };
  fail_unless(key(0.3) == key(-0.4));
  fail_if(key(0.3) == key(0.6));
}
GST_END_TEST

GST_START_TEST(thins_arrows_and_leaves_out_a_grids_lost_points) {
  const auto inked = [](const Table& table) {
    const Component output = picture_of(table, "");
    int count = 0;
    for (int y = 40; y < output.height; ++y) {
      for (int x = 0; x < output.width; ++x) {
        count += output.at(x, y) != backdrop ? 1 : 0;
      }
    }
    return count / (320.0 * 200);
  };
  const Table dense = grid(1, 0, 319, 239, [](double, double) { return Reading{0.3, 0.3}; });
  for (const Table& table : {dense, chosen(dense)}) {
    fail_unless(inked(table) > 0.1 && inked(table) < 0.3);
  }
  const Table gone = small_grid([](double, double) { return lost; });
  fail_unless(inked(gone) == 0);
  fail_unless(inked(chosen(gone)) > 0);
}
GST_END_TEST

GST_START_TEST(colours_a_dot_for_each_point_that_has_no_cell) {
  const Table row = grid(40, 40, 160, 40, [](double x, double) { return Reading{x / 8, 50}; });
  for (const Table& table : {row, chosen(row)}) {
    const Component output = picture_of(table, "field=u field-range=5,20");
    for (int i = 0; i < 4; ++i) {
      fail_unless(std::abs(output.at(45 + 45 * i, 90) - 85 * i) <= 1);
      fail_unless_equals_int(output.at(25 + 45 * i, 90), backdrop);
    }
  }
}
GST_END_TEST

GST_START_TEST(follows_a_field_whose_frame_was_resized) {
  // Doubling takes a pixel centre n to 2n + 0.5.
  Table half = grid(8, 24, 72, 96, [](double x, double) { return Reading{3, 1, x}; });
  half.fields += ",frame-width=160,frame-height=120";
  const Table whole = small_grid([](double x, double) { return Reading{6.5, 2.5, x / 2}; });
  fail_unless(picture_of(half, "field=exx").values == picture_of(whole, "field=exx").values);
}
GST_END_TEST

GST_START_TEST(draws_any_numbers_that_a_field_holds) {
  constexpr double infinite = std::numeric_limits<double>::infinity();
  const std::vector<double> numbers = {0, 1e-310, -1e29, 1e300, 1e6, 70, missing, -infinite};
  std::mt19937 random(1);
  for (const char* fields : {"grid-step=16,units-per-pixel=0.0", "grid-step=2147483647",
                             "grid-step=-1,units-per-pixel=1e-300", "grid-step=(string)a"}) {
    Table table = wild_grid(16, 320, 240);
    table.fields = std::string(",") + fields;
    for (std::size_t i = table.cells.size() / 4; i < table.cells.size(); i += 1 + random() % 9) {
      table.cells[i] = numbers[random() % numbers.size()];
    }
    for (const char* settings : {"", "field=u", "field=exx", "field=v field-range=0,1e-29"}) {
      expect_as_on_cpu(grey(), {{table}}, std::string("cudadraw ") + settings);
    }
  }
}
GST_END_TEST

GST_START_TEST(refuses_a_malformed_range) {
  for (const auto& [range, cause] : {std::pair{"1", "field-range must have the form \"min,max\""},
                                     {"2,2", "max is not above min"},
                                     {"0,1e300", "an end is beyond"}}) {
    const Pipeline pipeline(std::string("cudadraw field-range=") + range);
    fail_unless_equals_int(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED),
                           GST_STATE_CHANGE_FAILURE);
    pipeline.expect_error(cause);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_of_a_map_in_every_format);
  tcase_add_test(tests, draws_fields_alike_on_both_back_ends);
  tcase_add_test(tests, shows_the_map_where_the_material_is_now);
  tcase_add_test(tests, shows_the_chosen_column_under_its_name);
  tcase_add_test(tests, leaves_a_hole_around_a_missing_value);
  tcase_add_test(tests, keeps_outliers_out_of_the_range);
  tcase_add_test(tests, keeps_the_range_steady);
  tcase_add_test(tests, scales_arrows_to_the_key);
  tcase_add_test(tests, thins_arrows_and_leaves_out_a_grids_lost_points);
  tcase_add_test(tests, colours_a_dot_for_each_point_that_has_no_cell);
  tcase_add_test(tests, follows_a_field_whose_frame_was_resized);
  tcase_add_test(tests, draws_any_numbers_that_a_field_holds);
  tcase_add_test(tests, refuses_a_malformed_range);
}

const SuiteRegistration registration("draw", add_tests);

}  // namespace
}  // namespace cudavision::test
