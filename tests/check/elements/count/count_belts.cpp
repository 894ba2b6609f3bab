// SPDX-License-Identifier: LGPL-2.1-or-later
// Parts on a belt, counted by cudalabel's line and by cudacount's at once.
#include <algorithm>
#include <random>

#include "kernels/core/geometry.h"
#include "tests/check/support/harness.h"
#include "tests/check/support/results.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr int line_x = 200;
constexpr int height = 100;

Rect part_at(int x, int side, int y = height / 2) {
  return {x - side / 2, y - side / 2, side, side};
}

class Belt : public Harness {
 public:
  /// With `is_mirrored`, all that is shown is flipped, and so are the directions.
  explicit Belt(bool is_mirrored, int width = 2 * line_x + 1)
      : Harness("cudalabel max-items=0 count-line=" + line_of(width) +
                " ! cudacount max-items=0 lines=" + line_of(width)),
        width_(width),
        is_mirrored_(is_mirrored) {
    Ref<GstCaps> caps = Samples("GRAY8", width, height).caps();
    gst_caps_set_simple(caps.get(), "framerate", GST_TYPE_FRACTION, 25, 1, nullptr);
    set_caps(std::move(caps));
  }

  void drop_frame() { ++frame_; }

  void show(const std::vector<Rect>& parts) {
    const int stride = GST_ROUND_UP_4(width_);
    std::vector<guint8> pixels(static_cast<std::size_t>(stride) * height);
    for (const Rect& part : parts) {
      for (int y = part.y; y < part.y + part.height; ++y) {
        for (int x = std::max(part.x, 0); x < std::min(part.x + part.width, width_); ++x) {
          pixels[y * stride + (is_mirrored_ ? width_ - 1 - x : x)] = 255;
        }
      }
    }
    auto buffer = adopt(gst_buffer_new_memdup(pixels.data(), pixels.size()));
    GST_BUFFER_PTS(buffer.get()) = frame_++ * 40 * GST_MSECOND;
    const Ref<GstBuffer> output = transform(std::move(buffer));
    for (std::size_t element = 0; const GstStructure* result : all_results(output)) {
      const std::vector<std::string> columns = columns_of(result);
      const std::size_t crossed = std::ranges::find(columns, "crossed") - columns.begin();
      for (const Row& row : rows_of(result)) {
        if (row.at(crossed) != 0) {
          ++((row[crossed] > 0) != is_mirrored_ ? onward_ : back_)[element];
        }
      }
      ++element;
    }
  }

  void expect(int onward, const std::string& what) const {
    for (const int element : {0, 1}) {
      fail_unless(onward_[element] == onward && back_[element] == 0,
                  "%s: %s counts %d onward and %d back, not %d", what.c_str(),
                  element == 0 ? "cudalabel" : "cudacount", onward_[element], back_[element],
                  onward);
    }
  }

 private:
  static std::string line_of(int width) {
    const std::string x = std::to_string(width / 2);
    return x + ",0," + x + ",100";
  }

  int width_;
  bool is_mirrored_;
  guint64 frame_ = 0;
  int onward_[2] = {};
  int back_[2] = {};
};

/// Ten parts, 70 pixels apart.
std::vector<Rect> row_behind(int leader, int side) {
  std::vector<Rect> parts(10);
  std::ranges::generate(parts, [&, n = 0]() mutable { return part_at(leader - 70 * n++, side); });
  return parts;
}

std::string named(int side, int variant) {
  return "side " + std::to_string(side) + ", variant " + std::to_string(variant);
}

GST_START_TEST(motion_is_counted_in_time_when_frames_are_dropped) {
  for (const int side : {5, 21, 41}) {
    for (int phase = 0; phase < 14; ++phase) {
      Belt belt(phase % 2 == 1);
      for (int n = 0; n < 100; ++n) {
        (n + phase) % 14 < 4 ? belt.drop_frame() : belt.show(row_behind(10 * n - 30, side));
      }
      belt.expect(10, named(side, phase));
    }
  }
}
GST_END_TEST

GST_START_TEST(a_new_track_does_not_take_its_neighbour) {
  for (const int side : {5, 11, 21, 41, 61}) {
    // The belt is empty at first, or has up to three parts on it.
    for (int start = -70; start < line_x - 10; start += 13) {
      Belt belt(start % 2 == 0);
      for (int leader = start; leader < 1100; leader += 40) {
        belt.show(row_behind(leader, side));
      }
      belt.expect(10, named(side, start));
    }
    Belt all_in_view(false, 1501);
    for (int leader = 700; leader < 1600; leader += 40) {
      all_in_view.show(row_behind(leader, side));
    }
    all_in_view.expect(10, named(side, 700));
  }
}
GST_END_TEST

GST_START_TEST(a_belt_may_stop_and_start) {
  for (const int side : {11, 41}) {
    for (const int step : {5, 14, 30}) {
      Belt belt(false);
      for (int n = 0, leader = -30; leader < 1000; ++n) {
        leader += n % 16 < 8 ? step : 0;
        belt.show(row_behind(leader, side));
      }
      belt.expect(10, named(side, step));
    }
  }
}
GST_END_TEST

/// Brings a part to the line, shows it there as `waiting` does, and takes it on.
void wait_on_the_line(Belt& belt, int side, int frames, const auto& waiting) {
  for (int x = 100; x < line_x; x += 5) {
    belt.show({part_at(x, side)});
  }
  for (int n = 0; n < frames; ++n) {
    belt.show(waiting(n));
  }
  for (int x = line_x; x < 320; x += 5) {
    belt.show({part_at(x, side)});
  }
}

GST_START_TEST(the_margin_follows_the_size_of_a_part_that_jitters) {
  std::mt19937 random(1);
  for (const auto& [side, jitter] : {std::pair{41, 2}, {41, 6}, {81, 12}, {7, 1}}) {
    for (const int offset : {-jitter, 0, jitter}) {
      Belt belt(offset < 0);
      wait_on_the_line(belt, side, 80, [&, side = side, jitter = jitter](int n) {
        const int by = n < 20 ? jitter * (n % 2 * 2 - 1)
                              : std::uniform_int_distribution(-jitter, jitter)(random);
        return std::vector{part_at(line_x + offset + by, side)};
      });
      belt.expect(1, named(side, offset));
    }
  }
}
GST_END_TEST

/// Without three columns, from `cut` on.
std::vector<Rect> split(const Rect& part, int cut) {
  return {{part.x, part.y, cut, part.height},
          {part.x + cut + 3, part.y, part.width - cut - 3, part.height}};
}

GST_START_TEST(a_part_that_splits_on_the_line_counts_once) {
  std::mt19937 random(2);
  for (const int cut : {8, 19, 30}) {
    Belt waiting(cut == 8);
    wait_on_the_line(waiting, 41, 80, [&](int n) {
      const Rect part = part_at(line_x, 41);
      return n > 40 || random() % 2 == 0 ? split(part, cut) : std::vector{part};
    });
    waiting.expect(1, named(41, cut));

    // It joins again after the line, or stays in two.
    for (const int until : {195, 210, 240, 400}) {
      for (const int from : {180, 195, 205}) {
        Belt passing(until == 210);
        for (int x = 100; x < 380; x += 5) {
          const Rect part = part_at(x, 41);
          passing.show(x >= from && x < until ? split(part, cut) : std::vector{part});
        }
        passing.expect(1, named(41, cut) + " from " + std::to_string(from) + " until " +
                              std::to_string(until));
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(parts_that_merge_on_the_line_count_once_each) {
  for (const int until : {220, 400}) {
    for (const int lag : {0, 15}) {
      Belt abreast(lag == 0);
      for (int x = 40; x < 380; x += 5) {
        const int apart = x > 160 && x < until ? 15 : 18;
        abreast.show({part_at(x, 31, 50 - apart), part_at(x - lag, 31, 50 + apart)});
      }
      abreast.expect(2, named(31, until + lag));
    }
    Belt in_file(false);
    for (int x = 60; x < 380; x += 5) {
      std::vector parts{part_at(x, 31), part_at(x - 40, 31)};
      if (x > 180 && x < until + 40) {
        parts.push_back({x - 30, 50, 20, 1});
      }
      in_file.show(parts);
    }
    in_file.expect(2, named(31, until));
  }
}
GST_END_TEST

GST_START_TEST(a_row_of_parts_may_become_one_region) {
  Belt belt(false);
  for (int x = 0; x < 600; x += 5) {
    std::vector<Rect> parts{part_at(x, 21), part_at(x - 60, 21), part_at(x - 120, 21)};
    if (x > 190 && x < 260) {
      parts.push_back({x - 120, 50, 120, 1});
    }
    belt.show(parts);
  }
  belt.expect(3, "a row");
}
GST_END_TEST

GST_START_TEST(parts_that_come_as_one_and_draw_apart_count_each) {
  Belt belt(false);
  for (int x = 20; x < 380; x += 5) {
    const int apart = std::clamp(x / 6, 10, 30);
    belt.show({part_at(x, 21, 50 - apart), part_at(x, 21, 50 + apart)});
  }
  belt.expect(2, "a pair");
}
GST_END_TEST

GST_START_TEST(counts_random_traffic_with_dropouts) {
  // No part moves further in a frame than it is long, nor is missed twice in a row.
  for (unsigned seed = 1; seed <= 10; ++seed) {
    std::mt19937 random(seed);
    const auto between = [&](int low, int high) {
      return std::uniform_int_distribution(low, high)(random);
    };
    std::vector<std::vector<Rect>> frames(400);
    int parts = 0;
    for (const int lane : {18, 50, 82}) {
      const int step = between(6, 15);
      for (int start = between(0, 20); start < 300; start += between(60, 150) / step + 1, ++parts) {
        const int side = between(15, 25);
        bool is_missed = false;
        for (int x = -20, n = start; x < 420; x += step, ++n) {
          is_missed = !is_missed && between(0, 7) == 0;
          if (!is_missed) {
            frames.at(n).push_back(part_at(x + between(-1, 1), side, lane + between(-1, 1)));
          }
        }
      }
    }
    Belt belt(seed % 2 == 0);
    for (const std::vector<Rect>& frame : frames) {
      between(0, 19) == 0 ? belt.drop_frame() : belt.show(frame);
    }
    belt.expect(parts, "seed " + std::to_string(seed));
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, motion_is_counted_in_time_when_frames_are_dropped);
  tcase_add_test(tests, a_new_track_does_not_take_its_neighbour);
  tcase_add_test(tests, a_belt_may_stop_and_start);
  tcase_add_test(tests, the_margin_follows_the_size_of_a_part_that_jitters);
  tcase_add_test(tests, a_part_that_splits_on_the_line_counts_once);
  tcase_add_test(tests, parts_that_merge_on_the_line_count_once_each);
  tcase_add_test(tests, a_row_of_parts_may_become_one_region);
  tcase_add_test(tests, parts_that_come_as_one_and_draw_apart_count_each);
  tcase_add_test(tests, counts_random_traffic_with_dropouts);
}

const SuiteRegistration registration("count", add_tests);

}  // namespace
}  // namespace cudavision::test
