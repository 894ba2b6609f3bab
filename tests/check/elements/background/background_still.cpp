// SPDX-License-Identifier: LGPL-2.1-or-later
// keep-still: its clock, and what happens when things come and go.
#include <functional>

#include "tests/check/support/harness.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr int belt = 100;
constexpr int part = 200;
constexpr GstClockTime period = GST_SECOND / 10;

/// Watches one place on a plain belt, whose caps say 10 frames a second.
class Camera {
 public:
  explicit Camera(const std::string& settings, int frames_a_second = 10)
      : harness_("cudabackground " + settings) {
    Ref<GstCaps> caps = picture(belt).caps();
    gst_caps_set_simple(caps.get(), "framerate", GST_TYPE_FRACTION, frames_a_second, 1, nullptr);
    harness_.set_caps(std::move(caps));
  }

  /// Shows `value` there for some frames, and gives the number of them in which it is foreground.
  int show(int value, int frames) {
    int on = 0;
    for (int n = 0; n < frames; ++n) {
      Ref<GstBuffer> buffer = tight_buffer(picture(value));
      GST_BUFFER_PTS(buffer.get()) = time_of(frames_++);
      GST_BUFFER_DURATION(buffer.get()) = duration;
      on += harness_.read(harness_.transform(std::move(buffer))).components[0].at(12, 12) / 255;
    }
    return on;
  }

  void send(const GstSegment& segment) const {
    fail_unless(gst_harness_push_event(harness_.gst(), gst_event_new_segment(&segment)));
  }

  std::function<GstClockTime(int)> time_of = [](int n) { return n * period; };
  GstClockTime duration = GST_CLOCK_TIME_NONE;

 private:
  static Samples picture(int value) {
    Samples samples = flat_samples("GRAY8", 24, 24, belt);
    for (int n = 0; n < 100; ++n) {
      samples.components[0].at(7 + n % 10, 7 + n / 10) = value;
    }
    return samples;
  }

  Harness harness_;
  int frames_ = 0;
};

int frames_held(Camera& camera) {
  camera.show(belt, 10);
  return camera.show(part, 60);
}

GST_START_TEST(without_it_an_early_stop_is_learnt_in_a_quarter_of_the_frames_so_far) {
  for (const int seen : {20, 200}) {
    Camera camera("history=100000");
    camera.show(belt, seen);
    fail_unless(std::abs(camera.show(part, 60) - seen / 4) <= 1 + seen / 50, "%d", seen);
  }
}
GST_END_TEST

GST_START_TEST(holds_for_its_time_at_any_history_and_age) {
  for (const std::string history : {"1", "20", "500", "100000"}) {
    for (const int seen : {1, 20, 150}) {
      Camera camera("keep-still=3 history=" + history);
      camera.show(belt, seen);
      fail_unless_equals_int(camera.show(part, 30), 30);
      fail_unless_equals_int(camera.show(part, 10), 0);
    }
  }
}
GST_END_TEST

GST_START_TEST(counts_stream_time_whatever_the_timestamps) {
  constexpr GstClockTime none = GST_CLOCK_TIME_NONE;
  constexpr GstClockTime wrap = (GstClockTime{1} << 32) * GST_MSECOND;
  const std::pair<std::function<GstClockTime(int)>, int> cases[] = {
      {[](int n) { return 3 * n * period; }, 10},
      {[](int n) { return (n < 15 ? n : n + 12) * period; }, 18},
      {[](int n) { return n % 4 == 0 ? 2 * n * period : none; }, 14},
      {[](int /*n*/) { return none; }, 30},
      {[](int /*n*/) { return GstClockTime{0}; }, 30},
      {[](int n) { return n % 17 * period; }, 30},
      {[](int n) { return n * period + (n < 15 ? 0 : wrap); }, 5},
      // Steps that bring the pixels' clock to just before it wraps round.
      {[](int n) {
         return n < 10 ? std::max(n - 1, 0) * ((wrap - GST_SECOND) / 8) : wrap + (n - 19) * period;
       },
       30},
  };
  for (const auto& [time_of, frames] : cases) {
    Camera camera("keep-still=3");
    camera.time_of = time_of;
    fail_unless_equals_int(frames_held(camera), frames);
  }
}
GST_END_TEST

GST_START_TEST(without_timestamps_or_a_rate_takes_durations_or_25_frames_a_second) {
  for (const auto& [duration, frames] : {std::pair{period, 10}, {GST_CLOCK_TIME_NONE, 25}}) {
    Camera camera("keep-still=1", 0);
    camera.time_of = [](int /*n*/) { return GST_CLOCK_TIME_NONE; };
    camera.duration = duration;
    fail_unless_equals_int(frames_held(camera), frames);
  }
}
GST_END_TEST

GST_START_TEST(counts_stream_time_in_fast_reverse) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.rate = -4;
  segment.stop = 100 * GST_SECOND;
  Camera camera("keep-still=3");
  camera.send(segment);
  camera.time_of = [](int n) { return 99 * GST_SECOND - 2 * n * period; };
  fail_unless_equals_int(frames_held(camera), 15);
}
GST_END_TEST

GST_START_TEST(what_passes_in_front_does_not_restart_the_time) {
  Camera camera("keep-still=4");
  camera.show(belt, 10);
  fail_unless_equals_int(camera.show(part, 20) + camera.show(30, 10), 30);
  fail_unless_equals_int(camera.show(belt, 1), 0);
  fail_unless_equals_int(camera.show(part, 40), 9);
}
GST_END_TEST

GST_START_TEST(what_drives_off_leaves_no_ghost_and_the_next_has_its_own_time) {
  for (const int stay : {20, 40}) {
    Camera camera("keep-still=3");
    camera.show(belt, 50);
    fail_unless_equals_int(camera.show(part, stay), std::min(stay, 30));
    fail_unless_equals_int(camera.show(belt, 5), 0);
    fail_unless_equals_int(camera.show(stay < 30 ? part : 30, 40), 30);
  }
}
GST_END_TEST

GST_START_TEST(a_ghost_goes_within_eight_frames) {
  for (const int stay : {1, 2, 3, 4, 100}) {
    Camera camera("keep-still=600");
    camera.show(part, stay);
    fail_unless(camera.show(belt, 8) > 0);
    fail_unless_equals_int(camera.show(belt, 10), 0);
  }
  // The belt has been forgotten by the time that this part leaves.
  Camera camera("keep-still=2 history=10");
  camera.show(belt, 10);
  camera.show(part, 80);
  const int ghost = camera.show(belt, 30);
  fail_unless(ghost > 0 && ghost < 8);
}
GST_END_TEST

GST_START_TEST(still_learns_a_flickering_background) {
  Camera camera("keep-still=600 history=100");
  for (int n = 0; n < 100; ++n) {
    fail_if(camera.show(n % 2 == 0 ? belt : part, 1) > 0 && n >= 60);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, without_it_an_early_stop_is_learnt_in_a_quarter_of_the_frames_so_far);
  tcase_add_test(tests, holds_for_its_time_at_any_history_and_age);
  tcase_add_test(tests, counts_stream_time_whatever_the_timestamps);
  tcase_add_test(tests, without_timestamps_or_a_rate_takes_durations_or_25_frames_a_second);
  tcase_add_test(tests, counts_stream_time_in_fast_reverse);
  tcase_add_test(tests, what_passes_in_front_does_not_restart_the_time);
  tcase_add_test(tests, what_drives_off_leaves_no_ghost_and_the_next_has_its_own_time);
  tcase_add_test(tests, a_ghost_goes_within_eight_frames);
  tcase_add_test(tests, still_learns_a_flickering_background);
}

const SuiteRegistration registration("background", add_tests);

}  // namespace
}  // namespace cudavision::test
