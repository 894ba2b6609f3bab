// SPDX-License-Identifier: LGPL-2.1-or-later
// The analysers' boxes, read through GStreamer's GstAnalytics library.
#include <gst/analytics/analytics.h>
#include <gst/app/gstappsink.h>

#include "tests/check/elements/tracker/tracker_scene.h"
#include "tests/check/support/parts.h"
#include "tests/check/support/png.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

/// Type and box, then the id, first time and last time in seconds of the track, if there is one.
std::string text_of(GstAnalyticsRelationMeta* meta, GstAnalyticsODMtd detection, bool is_own) {
  int box[4];
  float confidence = 0;
  gst_analytics_od_mtd_get_location(&detection, box, box + 1, box + 2, box + 3, &confidence);
  fail_unless(confidence == 1 || !is_own);
  std::string text = g_quark_to_string(gst_analytics_od_mtd_get_obj_type(&detection));
  for (const int value : box) {
    text += " " + std::to_string(value);
  }
  GstAnalyticsTrackingMtd track;
  for (gpointer state = nullptr; gst_analytics_relation_meta_get_direct_related(
           meta, detection.id, GST_ANALYTICS_REL_TYPE_RELATE_TO,
           gst_analytics_tracking_mtd_get_mtd_type(), &state, &track);) {
    guint64 id = 0;
    GstClockTime first = 0;
    GstClockTime last = 0;
    gboolean lost = TRUE;
    fail_unless(gst_analytics_tracking_mtd_get_info(&track, &id, &first, &last, &lost) && !lost);
    text += " #" + std::to_string(id) + " " + std::to_string(first / GST_SECOND) + "-" +
            std::to_string(last / GST_SECOND);
  }
  return text;
}

/// The plugin's own have a confidence of 1.
std::vector<std::string> detections_on(GstBuffer* buffer, bool are_own = true) {
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
  fail_unless(meta != nullptr, "the buffer has no relation meta");
  std::vector<std::string> texts;
  GstAnalyticsODMtd detection;
  for (gpointer state = nullptr; gst_analytics_relation_meta_iterate(
           meta, &state, gst_analytics_od_mtd_get_mtd_type(), &detection);) {
    texts.push_back(text_of(meta, detection, are_own));
  }
  return texts;
}

std::string joined(const std::vector<std::string>& texts) {
  std::string all;
  for (const std::string& text : texts) {
    all += (all.empty() ? "" : ", ") + text;
  }
  return all;
}

void expect_detections(const Harness& harness, const Samples& frame, int second,
                       const std::string& expected) {
  const std::string found =
      joined(detections_on(harness.transform(timed(frame, second * GST_SECOND)).get()));
  fail_unless_equals_string(found.c_str(), expected.c_str());
}

/// A textured square of 32 pixels at each of `lefts`, 20 pixels down.
Samples squares(std::initializer_list<double> lefts) {
  Backdrop scene(160, 80);
  for (unsigned seed = 0; const double left : lefts) {
    scene.paint(Grain(8, ++seed), {left, 20, 32, 32});
  }
  return scene.samples();
}

GST_START_TEST(gives_regions_with_tracks_only_while_tracking) {
  const Harness harness("cudalabel name=label ! cudabilateral");
  harness.set_caps(two_parts().caps());
  expect_detections(harness, two_parts(), 1, "cudalabel 2 1 4 3, cudalabel 10 6 6 2");
  g_object_set(harness.element("label"), "track", TRUE, nullptr);
  expect_detections(harness, two_parts(), 2, "cudalabel 2 1 4 3 #1 2-2, cudalabel 10 6 6 2 #2 2-2");
  expect_detections(harness, no_parts(), 3, "");
  expect_detections(harness, two_parts(), 4, "cudalabel 2 1 4 3 #1 2-4, cudalabel 10 6 6 2 #2 2-4");
}
GST_END_TEST

GST_START_TEST(gives_followed_boxes_but_not_lost_ones) {
  const Harness harness("cudatracker adapt-scale=false boxes=\"10,20,32,32;100,20,32,32\"");
  harness.set_caps(squares({}).caps());
  expect_detections(harness, squares({10, 100}), 1,
                    "cudatracker 10 20 32 32 #1 1-1, cudatracker 100 20 32 32 #2 1-1");
  expect_detections(harness, squares({14}), 2, "cudatracker 14 20 32 32 #1 1-2");
  expect_detections(harness, squares({18, 103}), 3,
                    "cudatracker 18 20 32 32 #1 1-3, cudatracker 103 20 32 32 #2 1-3");
}
GST_END_TEST

GST_START_TEST(tracks_have_running_times) {
  const Harness harness("cudatracker adapt-scale=false boxes=10,20,32,32");
  harness.set_caps(squares({}).caps());
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.base = 10 * GST_SECOND;
  gst_harness_push_event(harness.gst(), gst_event_new_segment(&segment));
  expect_detections(harness, squares({10}), 1, "cudatracker 10 20 32 32 #1 11-11");
  expect_detections(harness, squares({12}), 2, "cudatracker 12 20 32 32 #1 11-12");
}
GST_END_TEST

GST_START_TEST(starts_new_tracks_when_boxes_are_set) {
  const Harness harness("cudatracker name=tracker adapt-scale=false boxes=10,20,32,32");
  harness.set_caps(squares({}).caps());
  expect_detections(harness, squares({10, 100}), 1, "cudatracker 10 20 32 32 #1 1-1");
  g_object_set(harness.element("tracker"), "boxes", "100,20,32,32", nullptr);
  expect_detections(harness, squares({10, 100}), 2, "cudatracker 100 20 32 32 #1 2-2");
  expect_detections(harness, squares({10, 104}), 3, "cudatracker 104 20 32 32 #1 2-3");
}
GST_END_TEST

GST_START_TEST(gives_matches_beside_the_boxes_of_another_analyser) {
  const PngFile picture(Backdrop(32, 32).fill(Grain(8, 2)).samples());
  const Harness harness(
      "cudatracker boxes=10,20,32,32 adapt-scale=false ! cudatemplatematch template=\"" +
      picture.path() + "\"");
  harness.set_caps(squares({}).caps());
  expect_detections(harness, squares({10, 100}), 1,
                    "cudatracker 10 20 32 32 #1 1-1, cudatemplatematch 100 20 32 32");
  expect_detections(harness, squares({12}), 2, "cudatracker 12 20 32 32 #1 1-2");
  expect_detections(harness, squares({}), 3, "");
}
GST_END_TEST

GST_START_TEST(adds_many_boxes_to_a_few) {
  constexpr int side = 40;
  Samples dots("GRAY8", 2 * side, 2 * side);
  std::vector<std::string> expected = {"cudalabel 0 0 1 1 #1 1-1"};
  for (int n = 0; n < side * side; ++n) {
    const int x = n % side * 2;
    const int y = n / side * 2;
    dots.components[0].at(x, y) = 255;
    expected.push_back("cudalabel " + std::to_string(x) + " " + std::to_string(y) + " 1 1 #" +
                       std::to_string(n + 1) + " 1-1");
  }
  const Harness harness("cudalabel track=true max-items=1 ! cudalabel track=true max-items=10000");
  harness.set_caps(dots.caps());
  fail_unless(detections_on(harness.transform(timed(dots, GST_SECOND)).get()) == expected);
}
GST_END_TEST

GST_START_TEST(keeps_what_another_plugin_found) {
  Samples stripes("GRAY8", 64, 1);
  for (int x = 0; x < 64; x += 2) {
    stripes.components[0].at(x, 0) = 255;
  }
  Ref<GstBuffer> input = timed(stripes, 0);
  GstAnalyticsRelationMeta* meta = gst_buffer_add_analytics_relation_meta(input.get());
  const GQuark bolt = g_quark_from_string("bolt");
  GstAnalyticsODMtd detection;
  GstAnalyticsClsMtd kind;
  fail_unless(gst_analytics_relation_meta_add_od_mtd(meta, bolt, 3, 0, 9, 1, 1, &detection) &&
              gst_analytics_relation_meta_add_one_cls_mtd(meta, 0.5, bolt, &kind));
  gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_CONTAIN, detection.id,
                                           kind.id);

  const Harness harness("cudalabel");
  harness.set_caps(stripes.caps());
  const Ref<GstBuffer> output = harness.transform(std::move(input));
  const std::vector<std::string> found = detections_on(output.get());
  fail_unless(found.size() == 33 && found[0] == "bolt 3 0 9 1" &&
              found[32] == "cudalabel 62 0 1 1");
  fail_unless(gst_analytics_relation_meta_get_direct_related(
      gst_buffer_get_analytics_relation_meta(output.get()), detection.id,
      GST_ANALYTICS_REL_TYPE_CONTAIN, gst_analytics_cls_mtd_get_mtd_type(), nullptr, &kind));
  fail_unless(gst_analytics_cls_mtd_get_quark(&kind, 0) == bolt);
}
GST_END_TEST

GST_START_TEST(relates_counted_tracks_to_the_boxes_of_an_analyser) {
  const Harness harness("cudalabel ! cudacount min-age=2");
  harness.set_caps(two_parts().caps());
  expect_detections(harness, two_parts(), 1, "cudalabel 2 1 4 3, cudalabel 10 6 6 2");
  expect_detections(harness, two_parts(), 2, "cudalabel 2 1 4 3 #1 1-2, cudalabel 10 6 6 2 #2 1-2");
}
GST_END_TEST

GST_START_TEST(counts_a_detectors_boxes_and_relates_their_tracks_to_them) {
  constexpr int people = 30;
  const Samples frame("GRAY8", 100, 20 * people);
  for (const bool picks_people : {false, true}) {
    const Harness harness(picks_people ? "cudacount min-age=1 source=person"
                                       : "cudacount min-age=1");
    harness.set_caps(frame.caps());
    for (int second = 1; second <= 3; ++second) {
      Ref<GstBuffer> input = timed(frame, second * GST_SECOND);
      // Detections come before regions.
      gst_buffer_add_video_region_of_interest_meta(input.get(), "person", 80, 0, 9, 9);
      GstAnalyticsRelationMeta* meta = gst_buffer_add_analytics_relation_meta(input.get());
      const auto add = [&](const char* type, int x, int y, float confidence) {
        fail_unless(gst_analytics_relation_meta_add_od_mtd(meta, g_quark_from_string(type), x, y,
                                                           10, 10, confidence, nullptr));
        return type + (" " + std::to_string(x)) + " " + std::to_string(y) + " 10 10";
      };
      const auto track = [&](int id) {
        return " #" + std::to_string(id) + " 1-" + std::to_string(second);
      };
      std::vector<std::string> expected{add("person", 50, 0, 0.3F)};
      for (int n = 0; n < people; ++n) {
        expected.push_back(add("person", 2 * second, 20 * n, 0.9F) + track(n + 1));
      }
      expected.push_back(add("dog", 50, 50, -1) + (picks_people ? "" : track(people + 1)));
      const std::string found =
          joined(detections_on(harness.transform(std::move(input)).get(), false));
      fail_unless(found == joined(expected), "%s", found.c_str());
    }
  }
}
GST_END_TEST

GST_START_TEST(gives_a_counted_region_a_detection_for_its_track) {
  const Harness harness("cudacount min-age=1");
  harness.set_caps(no_parts().caps());
  Ref<GstBuffer> input = timed(no_parts(), GST_SECOND);
  gst_buffer_add_video_region_of_interest_meta(input.get(), "face", 1, 2, 3, 4);
  fail_unless(detections_on(harness.transform(std::move(input)).get()) ==
              std::vector<std::string>{"cudacount 1 2 3 4 #1 1-1"});
}
GST_END_TEST

GST_START_TEST(adds_no_meta_unless_it_gives_boxes) {
  for (const char* element : {"cudalabel max-items=0", "cudahistogram"}) {
    const Harness harness(element);
    harness.set_caps(two_parts().caps());
    const Ref<GstBuffer> output = harness.transform(timed(two_parts(), 0));
    fail_unless(gst_buffer_get_analytics_relation_meta(output.get()) == nullptr, "%s", element);
  }
}
GST_END_TEST

/// Pools keep the meta on a buffer that they recycle.
GST_START_TEST(gives_each_frame_of_a_pipeline_its_own_boxes) {
  constexpr int frames = 12;
  for (const char* after : {"identity", "cudabilateral radius=1", "cudadraw"}) {
    const Pipeline pipeline("videotestsrc pattern=ball num-buffers=" + std::to_string(frames) +
                            " ! video/x-raw,format=I420,framerate=1/1 ! cudalabel track=true ! " +
                            after + " ! appsink name=sink max-buffers=1 sync=false");
    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
    for (int n = 0; n < frames; ++n) {
      const auto sample = adopt(gst_app_sink_pull_sample(GST_APP_SINK(pipeline.element("sink"))));
      fail_unless(sample != nullptr);
      const Ref<GstBuffer> buffer = share(gst_sample_get_buffer(sample.get()));
      const Row row = rows_of(buffer).at(0);
      std::string expected = "cudalabel";
      for (int c = 1; c <= 4; ++c) {
        expected += " " + std::to_string(static_cast<int>(row[c]));
      }
      expected += " #1 0-" + std::to_string(n);
      const std::string found = joined(detections_on(buffer.get()));
      fail_unless(found == expected, "after %s: %s is not %s", after, found.c_str(),
                  expected.c_str());
    }
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, gives_regions_with_tracks_only_while_tracking);
  tcase_add_test(tests, gives_followed_boxes_but_not_lost_ones);
  tcase_add_test(tests, tracks_have_running_times);
  tcase_add_test(tests, starts_new_tracks_when_boxes_are_set);
  tcase_add_test(tests, gives_matches_beside_the_boxes_of_another_analyser);
  tcase_add_test(tests, adds_many_boxes_to_a_few);
  tcase_add_test(tests, keeps_what_another_plugin_found);
  tcase_add_test(tests, relates_counted_tracks_to_the_boxes_of_an_analyser);
  tcase_add_test(tests, counts_a_detectors_boxes_and_relates_their_tracks_to_them);
  tcase_add_test(tests, gives_a_counted_region_a_detection_for_its_track);
  tcase_add_test(tests, adds_no_meta_unless_it_gives_boxes);
  tcase_add_test(tests, gives_each_frame_of_a_pipeline_its_own_boxes);
}

const SuiteRegistration registration("analytics", add_tests);

}  // namespace
}  // namespace cudavision::test
