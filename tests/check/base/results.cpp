// SPDX-License-Identifier: LGPL-2.1-or-later
// What every analyser does with its table and its picture, shown on cudalabel.
#include "tests/check/support/results.h"

#ifdef CUDAVISION_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include <algorithm>
#include <set>

#include "tests/check/support/parts.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

guint64 uint64_in(const GstStructure* structure, const char* field) {
  guint64 value = 0;
  fail_unless(gst_structure_get_uint64(structure, field, &value), "no guint64 %s", field);
  return value;
}

std::vector<const GstVideoRegionOfInterestMeta*> regions_on(const Ref<GstBuffer>& buffer) {
  std::vector<const GstVideoRegionOfInterestMeta*> regions;
  gpointer state = nullptr;
  while (const GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer.get(), &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    regions.push_back(reinterpret_cast<const GstVideoRegionOfInterestMeta*>(meta));
  }
  return regions;
}

GST_START_TEST(describes_each_frame_in_a_structure) {
  const Harness harness("cudalabel name=parts");
  harness.set_caps(two_parts().caps());
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = 2 * GST_SECOND;
  segment.time = 10 * GST_SECOND;
  fail_unless(gst_harness_push_event(harness.gst(), gst_event_new_segment(&segment)));
  fail_unless(harness.transform(timed(two_parts(), 2 * GST_SECOND)) != nullptr);
  const Ref<GstBuffer> output = harness.transform(timed(two_parts(), 3 * GST_SECOND));

  const GstStructure* result = first_result(output);
  fail_unless(gst_structure_has_name(result, "cudalabel"));
  fail_unless_equals_string(gst_structure_get_string(result, "element"), "parts");
  fail_unless_equals_uint64(uint64_in(result, "frame"), 1);
  fail_unless_equals_uint64(uint64_in(result, "timestamp"), 3 * GST_SECOND);
  fail_unless_equals_uint64(uint64_in(result, "stream-time"), 11 * GST_SECOND);
  fail_unless_equals_uint64(uint64_in(result, "running-time"), GST_SECOND);
  fail_unless_equals_uint64(uint64_in(result, "duration"), 40 * GST_MSECOND);
  fail_unless_equals_int(g_value_get_uint(gst_structure_get_value(result, "count")), 2);
  fail_unless(columns_of(result) == std::vector<std::string>({"id", "x", "y", "width", "height",
                                                              "area", "cx", "cy", "border"}));
  fail_unless(rows_of(result) == std::vector<Row>({{1, 2, 1, 4, 3, 12, 3.5, 2, 0},
                                                   {2, 10, 6, 6, 2, 12, 12.5, 6.5, 1}}));
  const auto second = adopt(gst_structure_from_string(
      "item, id=2, x=10, y=6, width=6, height=2, area=12, cx=12.5, cy=6.5, border=1", nullptr));
  const GValue* items = gst_structure_get_value(result, "items");
  fail_unless(gst_structure_is_equal(gst_value_get_structure(gst_value_array_get_value(items, 1)),
                                     second.get()));
}
GST_END_TEST

GST_START_TEST(posts_the_structure_only_when_asked) {
  const Harness harness("cudalabel name=parts");
  const auto pop = [&] {
    return adopt(gst_bus_pop_filtered(GST_ELEMENT_BUS(harness.get()), GST_MESSAGE_ELEMENT));
  };
  harness.set_caps(two_parts().caps());
  fail_unless(harness.transform(timed(two_parts(), 0)) != nullptr);
  fail_unless(pop() == nullptr);

  g_object_set(harness.element("parts"), "post-messages", TRUE, nullptr);
  for (const Samples& frame : {two_parts(), no_parts()}) {
    const Ref<GstBuffer> output = harness.transform(timed(frame, 0));
    const Ref<GstMessage> message = pop();
    fail_unless(message && GST_MESSAGE_SRC(message.get()) == GST_OBJECT(harness.element("parts")));
    const GstStructure* posted = gst_message_get_structure(message.get());
    fail_unless_equals_uint64(uint64_in(posted, "frame"), uint64_in(first_result(output), "frame"));
    fail_unless(rows_of(posted) == rows_of(output));
  }
}
GST_END_TEST

GST_START_TEST(limits_items_and_regions_but_not_the_table) {
  for (const guint max : {0, 1, 5}) {
    const Harness harness("cudalabel max-items=" + std::to_string(max));
    harness.set_caps(two_parts().caps());
    const Ref<GstBuffer> output = harness.transform(timed(two_parts(), 0));
    fail_unless_equals_int(rows_of(output).size(), 2);
    fail_unless_equals_int(
        gst_value_array_get_size(gst_structure_get_value(first_result(output), "items")),
        std::min(max, 2U));
    fail_unless_equals_int(regions_on(output).size(), std::min(max, 2U));
  }
}
GST_END_TEST

GST_START_TEST(gathers_the_results_of_a_chain_upstream_first) {
  const Harness harness(
      "cudalabel name=all ! cudabilateral sigma-space=0 ! videoconvert ! video/x-raw,format=Y444 ! "
      "cudalabel name=right roi=8,0,100,100");
  harness.set_caps(two_parts().caps());
  Ref<GstBuffer> input = timed(two_parts(), 0);
  gst_buffer_add_video_region_of_interest_meta(input.get(), "face", 0, 0, 5, 5)->id = 2;
  const Ref<GstBuffer> output = harness.transform(std::move(input));

  const std::vector<const GstStructure*> results = all_results(output);
  fail_unless_equals_int(results.size(), 2);
  fail_unless_equals_string(gst_structure_get_string(results[0], "element"), "all");
  fail_unless_equals_string(gst_structure_get_string(results[1], "element"), "right");
  fail_unless(rows_of(results[0]).size() == 2 && rows_of(results[1]).size() == 1);

  std::set<int> ids;
  for (const GstVideoRegionOfInterestMeta* region : regions_on(output)) {
    ids.insert(region->id);
  }
  fail_unless_equals_int(ids.size(), 4);
  const auto* last = gst_buffer_get_video_region_of_interest_meta_id(output.get(), *ids.rbegin());
  fail_unless_equals_string(g_quark_to_string(last->roi_type), "cudalabel");
  fail_unless(last->x == 10 && last->y == 6 && last->w == 6 && last->h == 2);
}
GST_END_TEST

#ifdef CUDAVISION_HAVE_ANALYTICS
GST_START_TEST(gives_detections_and_tracks_to_gstanalytics) {
  const Harness harness("cudalabel track=true ! cudabilateral");
  harness.set_caps(two_parts().caps());
  fail_unless(harness.transform(timed(two_parts(), GST_SECOND)) != nullptr);
  const Ref<GstBuffer> output = harness.transform(timed(two_parts(), 2 * GST_SECOND));

  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(output.get());
  fail_unless(meta != nullptr);
  gpointer state = nullptr;
  GstAnalyticsODMtd detection;
  for (const Row& row : rows_of(output)) {
    fail_unless(gst_analytics_relation_meta_iterate(
        meta, &state, gst_analytics_od_mtd_get_mtd_type(), &detection));
    int box[4];
    gst_analytics_od_mtd_get_location(&detection, box, box + 1, box + 2, box + 3, nullptr);
    fail_unless(std::equal(box, box + 4, row.begin() + 1));

    GstAnalyticsTrackingMtd track;
    fail_unless(gst_analytics_relation_meta_get_direct_related(
        meta, detection.id, GST_ANALYTICS_REL_TYPE_RELATE_TO,
        gst_analytics_tracking_mtd_get_mtd_type(), nullptr, &track));
    guint64 id = 0;
    GstClockTime first = 0;
    GstClockTime last = 0;
    gboolean lost = TRUE;
    gst_analytics_tracking_mtd_get_info(&track, &id, &first, &last, &lost);
    fail_unless(id == row.back() && first == GST_SECOND && last == 2 * GST_SECOND && !lost);
  }
}
GST_END_TEST

GST_START_TEST(keeps_the_detections_of_a_shared_input) {
  const Harness first("cudalabel");
  const Harness second("cudalabel");
  first.set_caps(two_parts().caps());
  second.set_caps(two_parts().caps());
  const Ref<GstBuffer> in_another_branch = first.transform(timed(two_parts(), 0));
  const Ref<GstBuffer> output = second.transform(share(in_another_branch.get()));

  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(output.get());
  gpointer state = nullptr;
  GstAnalyticsODMtd detection;
  std::vector<int> lefts;
  while (gst_analytics_relation_meta_iterate(meta, &state, gst_analytics_od_mtd_get_mtd_type(),
                                             &detection)) {
    int box[4];
    gst_analytics_od_mtd_get_location(&detection, box, box + 1, box + 2, box + 3, nullptr);
    lefts.push_back(box[0]);
  }
  fail_unless(lefts == std::vector({2, 10, 2, 10}));
}
GST_END_TEST
#endif

GST_START_TEST(leaves_a_shared_input_and_a_recycled_one_without_results) {
  const Harness harness("cudalabel");
  harness.set_caps(two_parts().caps());
  const Ref<GstBufferPool> pool = harness.offered_pool(1);
  for (int n = 0; n < 4; ++n) {
    Ref<GstBuffer> input = acquire(pool.get());
    write_samples(two_parts(), input.get());
    const Ref<GstBuffer> in_another_branch = n >= 2 ? share(input.get()) : nullptr;
    const Ref<GstBuffer> output = harness.transform(std::move(input));
    fail_unless(all_results(output).size() == 1 && regions_on(output).size() == 2);
    fail_if(in_another_branch && !all_results(in_another_branch).empty());
  }
}
GST_END_TEST

GST_START_TEST(passes_the_picture_on_bit_for_bit) {
  for (const char* format : {"NV12", "P010_10LE", "v210", "Y41B", "RGB16"}) {
    const Samples shape(format, 96, 10);
    std::vector<guint8> bytes(shape.info.size);
    std::ranges::generate(bytes, [n = 0]() mutable { return static_cast<guint8>(n += 37); });
    const Harness harness("cudalabel");
    harness.set_caps(shape.caps());
    const auto output = harness.transform(adopt(gst_buffer_new_memdup(bytes.data(), bytes.size())));
    fail_unless(gst_buffer_memcmp(output.get(), 0, bytes.data(), bytes.size()) == 0, "%s", format);
  }
}
GST_END_TEST

GST_START_TEST(converts_for_downstream_after_it_has_analysed) {
  const Harness harness("cudalabel", "video/x-raw,format=BGRx");
  harness.set_caps(two_parts().caps());
  const Ref<GstBuffer> output = harness.transform(timed(two_parts(), 0));
  fail_unless_equals_int(rows_of(output).size(), 2);
  fail_unless(harness.read(output).components[1].values == two_parts().components[0].values);
}
GST_END_TEST

GST_START_TEST(counts_frames_on_through_a_flush_and_new_caps) {
  const Harness harness("cudalabel name=parts");
  gboolean qos = TRUE;
  g_object_get(harness.element("parts"), "qos", &qos, nullptr);
  fail_if(qos);
  guint64 expected = 0;
  for (const Samples& frame : {two_parts(), two_parts(), flat_samples("I420", 8, 8, 0)}) {
    harness.set_caps(frame.caps());
    fail_unless_equals_uint64(uint64_in(first_result(harness.transform(timed(frame, 0))), "frame"),
                              expected++);
    fail_unless(gst_harness_push_event(harness.gst(), gst_event_new_flush_start()));
    fail_unless(gst_harness_push_event(harness.gst(), gst_event_new_flush_stop(TRUE)));
  }
}
GST_END_TEST

GST_START_TEST(reads_a_roi_as_people_type_it) {
  const Harness harness("cudalabel name=parts");
  harness.set_caps(two_parts().caps());
  for (const auto& [roi, parts] : {std::pair{" 8 , 0 , 8 , 8 ", 1},
                                   {"", 2},
                                   {"-5,-5,+12,1e3;", 1},
                                   {"  ", 2},
                                   {"0.0,0,16,8,\n", 2},
                                   {"1000000000,0,1000000000,8", 0},
                                   {"16,0,8,8", 0}}) {
    g_object_set(harness.element("parts"), "roi", roi, nullptr);
    fail_unless_equals_int(rows_of(harness.transform(timed(two_parts(), 0))).size(), parts);
  }
  const std::vector<std::string> warnings = harness.messages(GST_MESSAGE_WARNING);
  fail_unless(warnings.size() == 1 && warnings[0].starts_with("The roi is outside the frame"));
}
GST_END_TEST

GST_START_TEST(passes_qos_upstream_only_when_asked) {
  for (const bool qos : {false, true}) {
    const Harness harness(qos ? "cudalabel qos=true" : "cudalabel");
    harness.set_caps(two_parts().caps());
    fail_unless(harness.transform(timed(two_parts(), 0)) != nullptr);
    const guint before = gst_harness_upstream_events_received(harness.gst());
    gst_harness_push_upstream_event(harness.gst(),
                                    gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, GST_SECOND, 0));
    fail_unless_equals_int(gst_harness_upstream_events_received(harness.gst()) - before, qos);
  }
}
GST_END_TEST

GST_START_TEST(tests_settings_together_at_the_next_frame) {
  const Harness harness("cudalabel name=parts max-area=11");
  harness.set_caps(two_parts().caps());
  const auto parts = [&] { return rows_of(harness.transform(timed(two_parts(), 0))).size(); };
  g_object_set(harness.element("parts"), "min-area", 12, "max-area", 20, nullptr);
  fail_unless(parts() == 2 && harness.messages(GST_MESSAGE_WARNING).empty());
  g_object_set(harness.element("parts"), "min-area", 30, nullptr);
  fail_unless(parts() == 2 && parts() == 2 && harness.messages(GST_MESSAGE_WARNING).size() == 1);
  g_object_set(harness.element("parts"), "max-area", 0, nullptr);
  fail_unless(parts() == 0 && harness.messages(GST_MESSAGE_WARNING).empty());
}
GST_END_TEST

GST_START_TEST(refuses_a_malformed_roi_at_start_and_ignores_it_later) {
  for (const char* roi : {"1,2,3", "1,2,3,4,5", "1,2,x,4", "1,,3,4", "0,0,0,4", "0.5,0,4,4",
                          "0,0,nan,4", "0,0,1e10,4", "0,0,4,4;0,0,4,4", "1 2 3 4"}) {
    const Pipeline stopped("videotestsrc ! cudalabel name=parts ! fakesink");
    g_object_set(stopped.element("parts"), "roi", roi, nullptr);
    fail_unless_equals_int(gst_element_set_state(stopped.get(), GST_STATE_PAUSED),
                           GST_STATE_CHANGE_FAILURE);
    stopped.expect_error("roi must have the form \"x,y,w,h\"");

    const Harness playing("cudalabel name=parts roi=8,0,8,8");
    playing.set_caps(two_parts().caps());
    g_object_set(playing.element("parts"), "roi", roi, nullptr);
    fail_unless_equals_int(playing.messages(GST_MESSAGE_WARNING).size(), 1);
    fail_unless_equals_int(rows_of(playing.transform(timed(two_parts(), 0))).size(), 1);
    gchar* kept = nullptr;
    g_object_get(playing.element("parts"), "roi", &kept, nullptr);
    fail_unless(g_str_equal(adopt(kept).get(), "8,0,8,8"));
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, describes_each_frame_in_a_structure);
  tcase_add_test(tests, posts_the_structure_only_when_asked);
  tcase_add_test(tests, limits_items_and_regions_but_not_the_table);
  tcase_add_test(tests, gathers_the_results_of_a_chain_upstream_first);
#ifdef CUDAVISION_HAVE_ANALYTICS
  tcase_add_test(tests, gives_detections_and_tracks_to_gstanalytics);
  tcase_add_test(tests, keeps_the_detections_of_a_shared_input);
#endif
  tcase_add_test(tests, leaves_a_shared_input_and_a_recycled_one_without_results);
  tcase_add_test(tests, passes_the_picture_on_bit_for_bit);
  tcase_add_test(tests, converts_for_downstream_after_it_has_analysed);
  tcase_add_test(tests, counts_frames_on_through_a_flush_and_new_caps);
  tcase_add_test(tests, reads_a_roi_as_people_type_it);
  tcase_add_test(tests, passes_qos_upstream_only_when_asked);
  tcase_add_test(tests, tests_settings_together_at_the_next_frame);
  tcase_add_test(tests, refuses_a_malformed_roi_at_start_and_ignores_it_later);
}

const SuiteRegistration registration("results", add_tests);

}  // namespace
}  // namespace cudavision::test
