// SPDX-License-Identifier: LGPL-2.1-or-later
// The parts of kernels/count on their own, against exhaustive search.
#include <random>

#include "kernels/count/count.h"
#include "tests/check/support/gstcheck.h"
#include "tests/check/support/memory_use.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

using Gains = std::vector<std::vector<double>>;

/// Over all sets of columns.
double greatest_sum(const Gains& gains, int columns) {
  std::vector<double> best(std::size_t{1} << columns);
  for (const std::vector<double>& row : gains) {
    for (std::size_t taken = best.size() - 1; taken > 0; --taken) {
      for (int column = 0; column < columns; ++column) {
        if (const std::size_t bit = std::size_t{1} << column; (taken & bit) != 0) {
          best[taken] = std::max(best[taken], best[taken ^ bit] + row[column]);
        }
      }
    }
  }
  return best.back();
}

GST_START_TEST(the_assignment_has_the_greatest_sum) {
  std::mt19937 random(1);
  count::Assignment assignment;
  for (int trial = 0; trial < 2000; ++trial) {
    const int columns = 1 + trial % 8;
    // Few values give many ties.
    std::uniform_int_distribution gain_or_none(-trial % 5, trial % 2 == 0 ? 3 : 1000);
    Gains gains(1 + random() % 9, std::vector<double>(columns));
    assignment.clear(columns);
    for (std::vector<double>& row : gains) {
      for (int column = 0; column < columns; ++column) {
        row[column] = random() % 3 == 0 ? 0 : std::max(gain_or_none(random), 0);
        if (row[column] > 0) {
          assignment.offer(column, row[column]);
        }
      }
      assignment.add_row();
    }
    double sum = 0;
    std::vector<int> uses(columns);
    for (std::size_t row = 0; const int column : assignment.columns()) {
      sum += column == count::none ? 0 : ++uses[column] == 1 ? gains[row][column] : NAN;
      ++row;
    }
    fail_unless(sum == greatest_sum(gains, columns), "trial %d", trial);
  }
}
GST_END_TEST

GST_START_TEST(the_grid_finds_the_nearest_points) {
  std::mt19937 random(2);
  count::PointGrid grid;
  for (int trial = 0; trial < 300; ++trial) {
    // A field, a row and a heap.
    std::uniform_real_distribution across(0.0, trial % 3 == 2 ? 0.5 : 500.0);
    std::uniform_real_distribution down(0.0, trial % 3 == 0 ? 300.0 : 0.5);
    const Point middle{2 * across(random) - 100, 2 * down(random) - 20};
    const double radius = trial % 5 == 0 ? HUGE_VAL : trial;
    std::vector<count::PointGrid::Entry> entries;
    std::vector<double> expected;
    for (int index = 0; index < trial; ++index) {
      entries.push_back({{across(random), down(random)}, index});
      if (const double apart = count::distance(entries.back().point, middle);
          apart <= radius && index % 3 != 0) {
        expected.push_back(apart);
      }
    }
    std::ranges::sort(expected);
    expected.resize(std::min<std::size_t>(expected.size(), 5));
    grid.assign(entries);
    const auto found = grid.nearest(middle, radius, 5, [](int index) { return index % 3 != 0; });
    fail_unless(std::ranges::equal(found, expected, {}, &count::PointGrid::Neighbour::distance),
                "trial %d", trial);
  }
}
GST_END_TEST

GST_START_TEST(any_boxes_at_any_times_give_finite_rows_with_distinct_ids) {
  std::mt19937 random(3);
  const auto pick = [&](std::initializer_list<double> values) {
    return values.begin()[random() % values.size()];
  };
  const std::vector<count::Line> lines{{{50, 0}, {50, 100}}, {{0, 0}, {1e9, 1e9}}};
  const std::vector zones{count::Zone({{0, 0}, {90, 0}, {0, 90}})};
  count::Counter counter;
  for (int frame = 0; frame < 3000; ++frame) {
    std::vector<count::Detection> detections(random() % 12);
    for (count::Detection& detection : detections) {
      const Box box{pick({-1e9, 0, 30, 40, 45, 60, 1e9}), pick({0, 10, 20, 80}),
                    pick({1, 10, 20, 40, 100, 1e9}), pick({1, 20, 20, 100})};
      detection = {box, count::centre_of(box), static_cast<float>(pick({1, 1, 0.9, 0.3}))};
    }
    const count::CountRules rules{.link = {.bounds = {0, 0, 100, 100}, .min_confidence = 0.7},
                                  .lines = std::span(lines).first(1 + frame / 100 % 2),
                                  .zones = std::span(zones).first(frame / 70 % 2)};
    std::vector<int> ids;
    double sum = 0;
    for (const count::Observation& row :
         counter.count(detections, {pick({1e-8, 0.04, 0.04, 0.04, 0.5}), 0.04}, rules)) {
      ids.push_back(row.id);
      sum += row.box.x + row.box.y + count::area(row.box) + row.velocity.x + row.velocity.y;
    }
    std::ranges::sort(ids);
    fail_unless(std::isfinite(sum) && std::ranges::adjacent_find(ids) == ids.end(), "frame %d",
                frame);
  }
}
GST_END_TEST

// A sanitizer has a heap of its own.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
GST_START_TEST(memory_stays_level_over_a_million_frames_of_passing_things) {
  constexpr int frames = 1000000;
  const std::vector<count::Line> lines{{{105, 0}, {105, 100}}};
  const std::vector zones{count::Zone({{50, 0}, {150, 0}, {150, 100}, {50, 100}})};
  const count::CountRules rules{.link = {.bounds = {0, 0, 220, 100}, .max_gap = 0.2},
                                .lines = lines,
                                .zones = zones,
                                .min_sightings = 3};
  count::Counter counter;
  std::vector<count::Detection> detections;
  MemoryUse before;
  std::uint64_t total = 0;
  for (int frame = 0; frame < frames; ++frame) {
    detections.clear();
    for (const int ahead : {0, 100}) {
      const Box box{ahead + 10.0 * (frame % 10), 40, 20, 20};
      detections.push_back({box, count::centre_of(box)});
    }
    counter.count(detections, {0.04, 0.04}, rules);
    total += counter.crossings()[0].positive;
    if (frame == 1000) {
      before = MemoryUse::now();
    }
  }
  fail_unless(MemoryUse::now().growth_since(before).heap <= 64);
  // The first thing starts past the line.
  fail_unless_equals_uint64(total, frames / 10 - 1);
}
GST_END_TEST
#endif

void add_tests(TCase* tests) {
  tcase_add_test(tests, the_assignment_has_the_greatest_sum);
  tcase_add_test(tests, the_grid_finds_the_nearest_points);
  tcase_add_test(tests, any_boxes_at_any_times_give_finite_rows_with_distinct_ids);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  tcase_add_test(tests, memory_stays_level_over_a_million_frames_of_passing_things);
#endif
}

const SuiteRegistration registration("count", add_tests);

}  // namespace
}  // namespace cudavision::test
