// SPDX-License-Identifier: LGPL-2.1-or-later
// cudamorphology with time as the third axis.
#include <gst/app/gstappsink.h>

#include <random>

#include "tests/check/elements/morphology/morphology_definition.h"
#include "tests/check/support/suite.h"

namespace cudavision::test::morphology {
namespace {

constexpr GstClockTime frame_time = GST_SECOND / 25;

Ref<GstBuffer> stamped(const Samples& frame, guint64 number) {
  Ref<GstBuffer> buffer = tight_buffer(frame);
  GST_BUFFER_PTS(buffer.get()) = number * frame_time;
  GST_BUFFER_DURATION(buffer.get()) = frame_time;
  GST_BUFFER_OFFSET(buffer.get()) = number;
  gst_buffer_add_video_region_of_interest_meta(buffer.get(), "frame", number, 0, 1, 1);
  return buffer;
}

void push_all(const Harness& harness, const Clip& clip, guint64 first_number) {
  for (std::size_t n = 0; n < clip.size(); ++n) {
    fail_unless_equals_int(harness.push(stamped(clip[n], first_number + n)), GST_FLOW_OK);
  }
}

/// Takes the result of `clip` as a stream of its own, with each frame's timestamps and metas.
void expect_next(const Harness& harness, const Clip& clip, guint64 first_number,
                 const Settings& settings) {
  Clip actual;
  for (guint64 number = first_number; number < first_number + clip.size(); ++number) {
    const auto buffer = adopt(gst_harness_try_pull(harness.gst()));
    fail_unless(buffer != nullptr, "frame %d is missing", static_cast<int>(number));
    fail_unless_equals_uint64(GST_BUFFER_PTS(buffer.get()), number * frame_time);
    fail_unless_equals_uint64(GST_BUFFER_DURATION(buffer.get()), frame_time);
    fail_unless_equals_uint64(GST_BUFFER_OFFSET(buffer.get()), number);
    const auto* meta = gst_buffer_get_video_region_of_interest_meta_id(buffer.get(), 0);
    fail_unless(meta != nullptr && meta->x == number);
    actual.push_back(read_samples(buffer.get(), clip[0].caps().get()));
  }
  expect_equal(actual, defined_result(clip, settings), settings);
}

void send(const Harness& harness, GstEvent* event) {
  fail_unless(gst_harness_push_event(harness.gst(), event));
}

void send_segment(const Harness& harness, guint64 first_number) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = segment.time = first_number * frame_time;
  send(harness, gst_event_new_segment(&segment));
}

int waiting(const Harness& harness) {
  return static_cast<int>(gst_harness_buffers_in_queue(harness.gst()));
}

GST_START_TEST(matches_the_definition_in_time) {
  int turn = 0;
  for (const char* operation : operations) {
    for (const char* format : {"NV12", "GRAY16_BE", "UYVY", "BGRA"}) {
      expect_as_defined(speckled_clip(format, turn % 3 == 0 ? 32 : 21, 9, 7, 20),
                        {.operation = operation, .shape = "cross", .frames = 2 + turn % 3});
      ++turn;
    }
  }
}
GST_END_TEST

GST_START_TEST(is_exact_with_random_masks_in_time) {
  std::mt19937 random(3);
  const auto up_to = [&](int max) { return static_cast<int>(1 + random() % max); };
  for (int trial = 0; trial < 80; ++trial) {
    const int width = up_to(4);
    const int cells = width * up_to(3);
    const int depth = trial % 10 == 0 ? 15 : up_to(5);
    Settings settings{
        .operation = operations[trial % 7], .iterations = up_to(2), .frames = up_to(3)};
    const int certain = up_to(cells * depth) - 1;
    for (int cell = 0; cell < cells * depth; ++cell) {
      settings.mask += cell == 0 ? "" : cell % cells == 0 ? "/" : cell % width == 0 ? "," : "";
      settings.mask += cell == certain || random() % 3 == 0 ? '1' : '0';
    }
    const std::string& format = listed_formats()[trial % listed_formats().size()];
    expect_as_defined(speckled_clip(format, up_to(40), 6, up_to(20), 10, random()), settings);
  }
}
GST_END_TEST

GST_START_TEST(gives_out_every_frame_after_the_delay_that_it_reports) {
  const std::pair<Settings, int> delays[] = {
      {{.frames = 2}, 0},
      {{.frames = 5}, 2},
      {{.operation = "gradient", .iterations = 3, .frames = 4}, 3},
      {{.operation = "open", .frames = 4}, 3},
      {{.operation = "blackhat", .iterations = 2, .mask = "1/1/1"}, 4}};
  for (const auto& [settings, delay] : delays) {
    for (const int length : {1, 2, 3, 9}) {
      const Clip clip = speckled_clip("I420", 16, 8, length, 20);
      const Harness harness(settings.element());
      harness.set_caps(clip[0].caps());
      push_all(harness, clip, 0);
      fail_unless_equals_uint64(gst_harness_query_latency(harness.gst()), delay * frame_time);
      fail_unless_equals_int(waiting(harness), std::max(length - delay, 0));
      send(harness, gst_event_new_eos());
      fail_unless_equals_int(waiting(harness), length);
      expect_next(harness, clip, 0, settings);
    }
  }
}
GST_END_TEST

GST_START_TEST(a_change_of_caps_ends_one_clip_and_starts_another) {
  const Settings settings{.operation = "tophat", .frames = 3};
  const Clip clips[] = {speckled_clip("GRAY8", 160, 120, 4, 30),
                        speckled_clip("NV12", 322, 242, 1, 30), speckled_clip("RGB", 64, 48, 5, 30),
                        speckled_clip("I420_10LE", 64, 48, 3, 30)};
  const Harness harness(settings.element());
  for (const Clip& clip : clips) {
    harness.set_caps(clip[0].caps());
    push_all(harness, clip, 7);
  }
  send(harness, gst_event_new_eos());
  for (const Clip& clip : clips) {
    expect_next(harness, clip, 7, settings);
  }
  fail_unless_equals_int(waiting(harness), 0);
}
GST_END_TEST

GST_START_TEST(a_new_segment_drains_and_a_flush_discards) {
  const Settings settings{.frames = 5};
  const auto clip = [](int length) { return speckled_clip("GRAY8", 16, 8, length, 20, length); };
  const Harness harness(settings.element());
  harness.set_caps(clip(1)[0].caps());
  push_all(harness, clip(4), 0);
  send_segment(harness, 50);
  expect_next(harness, clip(4), 0, settings);

  push_all(harness, clip(2), 50);
  send(harness, gst_event_new_flush_start());
  send(harness, gst_event_new_flush_stop(TRUE));
  send_segment(harness, 20);
  push_all(harness, clip(6), 20);
  send(harness, gst_event_new_eos());
  expect_next(harness, clip(6), 20, settings);
  fail_unless_equals_int(waiting(harness), 0);
}
GST_END_TEST

GST_START_TEST(new_settings_lose_no_frame) {
  const Clip clip = speckled_clip("NV12", 32, 8, 4, 20);
  const int depths[] = {1, 5, 2, 15, 1, 3};
  const Harness harness("cudamorphology name=filter");
  harness.set_caps(clip[0].caps());
  for (const int frames : depths) {
    g_object_set(harness.element("filter"), "frames", frames, nullptr);
    push_all(harness, clip, frames);
    fail_unless_equals_uint64(gst_harness_query_latency(harness.gst()),
                              (frames - 1) / 2 * frame_time);
  }
  send(harness, gst_event_new_eos());
  for (const int frames : depths) {
    expect_next(harness, clip, frames, {.frames = frames});
  }
}
GST_END_TEST

/// Frames of 10 but for one pixel of frame 4, with one property set before frame 5.
Clip around_a_flash(const char* property, int value) {
  const Harness harness("cudamorphology name=filter frames=3 size=1");
  Clip clip(10, flat_samples("GRAY8", 8, 8, 10));
  clip[4].components[0].at(4, 4) = 200;
  harness.set_caps(clip[0].caps());
  push_all(harness, Clip(clip.begin(), clip.begin() + 5), 0);
  g_object_set(harness.element("filter"), property, value, nullptr);
  push_all(harness, Clip(clip.begin() + 5, clip.end()), 5);
  send(harness, gst_event_new_eos());
  for (Samples& frame : clip) {
    frame = harness.read(adopt(gst_harness_try_pull(harness.gst())));
  }
  return clip;
}

GST_START_TEST(a_refused_setting_or_a_new_size_keeps_the_history) {
  const Clip refused = around_a_flash("iterations", 200);
  const Clip larger = around_a_flash("size", 3);
  for (int n = 0; n < 10; ++n) {
    const int flash = n >= 3 && n <= 5 ? 200 : 10;
    fail_unless_equals_int(refused[n].components[0].at(4, 4), flash);
    fail_unless_equals_int(larger[n].components[0].at(4, 4), flash);
    fail_unless_equals_int(larger[n].components[0].at(5, 5), n == 5 ? 200 : 10);
  }
}
GST_END_TEST

/// The frames numbered `start` to 9 of a moving ball, after a seek from a paused start.
Clip frames_after_seek(const std::string& element, int start) {
  const Pipeline pipeline(
      "videotestsrc pattern=ball ! "
      "video/x-raw,format=GRAY8,width=64,height=48,framerate=25/1 ! " +
      element + " ! appsink name=sink sync=false wait-on-eos=false");
  gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
  gst_element_get_state(pipeline.get(), nullptr, nullptr, GST_CLOCK_TIME_NONE);
  fail_unless(gst_element_seek(pipeline.element("sink"), 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                               GST_SEEK_TYPE_SET, start * frame_time, GST_SEEK_TYPE_SET,
                               10 * frame_time - 1));
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  Clip clip;
  GstAppSink* sink = GST_APP_SINK(pipeline.element("sink"));
  while (const auto sample = adopt(gst_app_sink_try_pull_sample(sink, 60 * GST_SECOND))) {
    GstBuffer* buffer = gst_sample_get_buffer(sample.get());
    fail_unless_equals_uint64(GST_BUFFER_PTS(buffer), (start + clip.size()) * frame_time);
    clip.push_back(read_samples(buffer, gst_sample_get_caps(sample.get())));
  }
  return clip;
}

GST_START_TEST(a_seek_starts_a_new_clip) {
  const Settings settings{.operation = "gradient", .frames = 5};
  for (const int start : {3, 9}) {
    const Clip source = frames_after_seek("identity", start);
    fail_unless_equals_int(source.size(), 10 - start);
    expect_equal(frames_after_seek(settings.element(), start), defined_result(source, settings),
                 settings);
  }
}
GST_END_TEST

GST_START_TEST(refuses_a_history_beyond_its_limit) {
  const Pipeline pipeline("videotestsrc ! cudamorphology frames=15 iterations=18 ! fakesink");
  fail_unless(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE);
  const std::vector<std::string> errors = pipeline.messages(GST_MESSAGE_ERROR);
  fail_unless(!errors.empty() && errors[0].ends_with("frames x iterations may be 255 at most"));
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_in_time);
  tcase_add_test(tests, is_exact_with_random_masks_in_time);
  tcase_add_test(tests, gives_out_every_frame_after_the_delay_that_it_reports);
  tcase_add_test(tests, a_change_of_caps_ends_one_clip_and_starts_another);
  tcase_add_test(tests, a_new_segment_drains_and_a_flush_discards);
  tcase_add_test(tests, new_settings_lose_no_frame);
  tcase_add_test(tests, a_refused_setting_or_a_new_size_keeps_the_history);
  tcase_add_test(tests, a_seek_starts_a_new_clip);
  tcase_add_test(tests, refuses_a_history_beyond_its_limit);
}

const SuiteRegistration registration("morphology", add_tests);

}  // namespace
}  // namespace cudavision::test::morphology
