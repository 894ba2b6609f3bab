// SPDX-License-Identifier: LGPL-2.1-or-later
// What cudapad does to all that travels with a frame.
#ifdef CUDAVISION_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include <array>

#include "tests/check/elements/draw/draw_metas.h"
#include "tests/check/support/parts.h"
#include "tests/check/support/results.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

using Box = std::array<int, 4>;

Box region(const Ref<GstBuffer>& buffer, int id) {
  const auto* meta = gst_buffer_get_video_region_of_interest_meta_id(buffer.get(), id);
  return meta != nullptr ? Box{int(meta->x), int(meta->y), int(meta->w), int(meta->h)} : Box{};
}

std::array<double, 4> view_in(const GstStructure* result) {
  std::array<double, 4> view{};
  fail_unless(gst_structure_get(result, "view-x", G_TYPE_DOUBLE, view.data(), "view-y",
                                G_TYPE_DOUBLE, &view[1], "view-width", G_TYPE_DOUBLE, &view[2],
                                "view-height", G_TYPE_DOUBLE, &view[3], nullptr));
  return view;
}

GST_START_TEST(moves_clips_and_drops_regions) {
  const Samples frame("GRAY8", 64, 48);
  const Ref<GstBuffer> input = buffer_with(frame, {.regions = {{"inside", 20, 5, 8, 6, 1},
                                                               {"clipped", 4, 30, 70, 18, 2},
                                                               {"cropped", 0, 0, 10, 10, 3},
                                                               {"point", 12, 1, 0, 0, 4},
                                                               {"above", 20, -9, 5, 6, 5},
                                                               {"huge", 11, 0, -1, -1, 6}}});
  gst_video_region_of_interest_meta_add_param(
      gst_buffer_get_video_region_of_interest_meta_id(input.get(), 1),
      gst_structure_new_empty("detection"));
  gst_buffer_add_video_crop_meta(input.get())->width = 64;
  gst_buffer_add_reference_timestamp_meta(
      input.get(), adopt(gst_caps_new_empty_simple("timestamp/x-ntp")).get(), 123, 4);

  const Harness harness("cudapad width=50 height=40 x=-10 y=4");
  harness.set_caps(frame.caps());
  const Ref<GstBuffer> output = harness.transform(share(input.get()));
  fail_unless((region(output, 1) == Box{10, 9, 8, 6}));
  fail_unless((region(output, 2) == Box{0, 34, 50, 6}));
  fail_if(gst_buffer_get_video_region_of_interest_meta_id(output.get(), 3));
  fail_unless((region(output, 4) == Box{2, 5, 0, 0}));
  fail_unless((region(output, 5) == Box{10, 0, 5, 1}));
  fail_unless((region(output, 6) == Box{1, 4, 49, 36}));
  fail_unless(gst_video_region_of_interest_meta_get_param(
                  gst_buffer_get_video_region_of_interest_meta_id(output.get(), 1), "detection") !=
              nullptr);
  fail_if(gst_buffer_get_video_crop_meta(output.get()));
  fail_unless(gst_buffer_get_reference_timestamp_meta(output.get(), nullptr) != nullptr);
  fail_unless_equals_int(gst_buffer_get_video_meta(output.get())->width, 50);
  fail_unless((region(input, 1) == Box{20, 5, 8, 6}));
}
GST_END_TEST

GST_START_TEST(leaves_tables_as_measured_and_says_what_the_picture_shows) {
  const Harness label("cudalabel");
  label.set_caps(two_parts().caps());
  const Ref<GstBuffer> input = label.transform(tight_buffer(two_parts()));
  const Harness harness(
      "cudapad width=40 x=5 y=-2 ! videoscale ! video/x-raw,width=80,height=16 ! "
      "cudapad height=30 x=-3 y=8");
  harness.set_caps(two_parts().caps());
  const Ref<GstBuffer> output = harness.transform(share(input.get()));
  fail_unless(rows_of(output) == rows_of(input));
  fail_unless((view_in(first_result(output)) == std::array<double, 4>{-3.5, -2, 40, 15}));
  fail_if(gst_structure_has_field(first_result(input), "view-x"));
}
GST_END_TEST

GST_START_TEST(has_results_drawn_where_their_objects_now_lie) {
  Samples frame("GRAY8", 160, 120);
  for (int n = 0; n < 30 * 20; ++n) {
    frame.components[0].at(60 + n % 30, 50 + n / 30) = 200;
  }
  // The second has the input's size, so only its place says that the kept original is stale.
  for (const std::string pad : {"cudapad width=256 height=128 x=70 y=-9", "cudapad x=-20 y=11"}) {
    const Samples drawn_after =
        run_alone("cudathreshold ! cudalabel ! " + pad + " ! cudadraw", frame);
    const Samples expected =
        run_alone("cudathreshold ! " + pad + " ! cudalabel ! cudadraw on=current", frame);
    fail_unless_equals_int(largest_difference(drawn_after, expected), 0);
    fail_if(largest_difference(drawn_after, run_alone("cudathreshold ! " + pad, frame)) == 0);
  }
}
GST_END_TEST

#ifdef CUDAVISION_HAVE_ANALYTICS
GST_START_TEST(moves_detections_with_their_tracks_and_classes) {
  const Harness label("cudalabel track=true");
  label.set_caps(two_parts().caps());
  const Ref<GstBuffer> input = label.transform(timed(two_parts(), GST_SECOND));
  const double track_id = rows_of(input).at(1).back();
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(input.get());
  GstAnalyticsMtd detection;
  GstAnalyticsMtd related;
  for (gpointer state = nullptr; gst_analytics_relation_meta_iterate(
           meta, &state, gst_analytics_od_mtd_get_mtd_type(), &detection);) {
    gst_analytics_relation_meta_add_one_cls_mtd(meta, 0.5, g_quark_from_string("bolt"), &related);
    gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_CONTAIN, detection.id,
                                             related.id);
  }

  const Harness harness("cudapad width=6 height=20 x=-8 y=3");
  harness.set_caps(two_parts().caps());
  // Later frames get buffers that the pool has recycled.
  for (int n = 0; n < 3; ++n) {
    const Ref<GstBuffer> output = harness.transform(share(input.get()));
    meta = gst_buffer_get_analytics_relation_meta(output.get());
    fail_unless_equals_int(gst_analytics_relation_get_length(meta), 3);
    fail_unless(gst_analytics_relation_meta_get_od_mtd(meta, 0, &detection));
    Box box{};
    gst_analytics_od_mtd_get_location(&detection, box.data(), &box[1], &box[2], &box[3], nullptr);
    fail_unless((box == Box{2, 9, 4, 2}));

    fail_unless(gst_analytics_relation_meta_get_direct_related(
        meta, detection.id, GST_ANALYTICS_REL_TYPE_RELATE_TO,
        gst_analytics_tracking_mtd_get_mtd_type(), nullptr, &related));
    guint64 id = 0;
    GstClockTime first = 0;
    GstClockTime last = 0;
    gboolean lost = TRUE;
    gst_analytics_tracking_mtd_get_info(&related, &id, &first, &last, &lost);
    fail_unless(id == track_id && first == GST_SECOND && last == GST_SECOND && !lost);

    fail_unless(gst_analytics_relation_meta_get_direct_related(
        meta, detection.id, GST_ANALYTICS_REL_TYPE_CONTAIN, gst_analytics_cls_mtd_get_mtd_type(),
        nullptr, &related));
    fail_unless(gst_analytics_cls_mtd_get_quark(&related, 0) == g_quark_from_string("bolt"));
  }
}
GST_END_TEST
#endif

GST_START_TEST(tells_upstream_where_the_pointer_is_on_its_picture) {
  const Harness harness("cudapad width=64 height=48 x=20 y=-10");
  fail_unless_equals_int(harness.run(random_samples("GRAY8", 32, 32)).info.width, 64);
  gst_harness_push_upstream_event(
      harness.gst(), gst_navigation_event_new_mouse_move(30, 25, GST_NAVIGATION_MODIFIER_NONE));
  double x = 0;
  double y = 0;
  while (const auto event = adopt(gst_harness_try_pull_upstream_event(harness.gst()))) {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_NAVIGATION) {
      gst_navigation_event_get_coordinates(event.get(), &x, &y);
    }
  }
  fail_unless(x == 10 && y == 35);
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, tells_upstream_where_the_pointer_is_on_its_picture);
  tcase_add_test(tests, moves_clips_and_drops_regions);
  tcase_add_test(tests, leaves_tables_as_measured_and_says_what_the_picture_shows);
  tcase_add_test(tests, has_results_drawn_where_their_objects_now_lie);
#ifdef CUDAVISION_HAVE_ANALYTICS
  tcase_add_test(tests, moves_detections_with_their_tracks_and_classes);
#endif
}

const SuiteRegistration registration("pad", add_tests);

}  // namespace
}  // namespace cudavision::test
