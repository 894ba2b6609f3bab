// SPDX-License-Identifier: LGPL-2.1-or-later
// What cudawarp does to all that travels with a frame: tags, caps, results, regions and events.
#include <array>
#include <cmath>

#include "kernels/core/geometry.h"
#include "tests/check/elements/draw/draw_metas.h"
#include "tests/check/support/results.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

void send_orientation(const Harness& harness, const char* orientation) {
  fail_unless(gst_harness_push_event(
      harness.gst(), gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, orientation,
                                                        GST_TAG_TITLE, "Gate", nullptr))));
}

std::string orientation_downstream(const Harness& harness) {
  const auto event = adopt(gst_pad_get_sticky_event(harness.gst()->sinkpad, GST_EVENT_TAG, 0));
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event.get(), &tags);
  const char* text = nullptr;
  fail_unless(gst_tag_list_peek_string_index(tags, GST_TAG_TITLE, 0, &text));
  fail_unless(gst_tag_list_peek_string_index(tags, GST_TAG_IMAGE_ORIENTATION, 0, &text));
  return text;
}

GST_START_TEST(applies_each_orientation_as_videoflip_does_and_clears_it) {
  const Samples input = random_samples("RGB", 70, 45);
  const Harness ours("cudawarp ! cudahistogram");
  for (const char* tag : {"rotate-90", "rotate-180", "rotate-270", "rotate-0", "flip-rotate-0",
                          "flip-rotate-90", "flip-rotate-180", "flip-rotate-270"}) {
    const Harness theirs("videoflip video-direction=auto");
    for (const Harness* harness : {&ours, &theirs}) {
      harness->set_caps(input.caps());
      send_orientation(*harness, tag);
    }
    // videoflip changes its direction after the next frame.
    std::ignore = theirs.run(input);
    fail_unless(largest_difference(ours.run(input), theirs.run(input)) == 0, "%s", tag);
    fail_unless(orientation_downstream(ours) == "rotate-0");
  }
  fail_unless(ours.messages(GST_MESSAGE_WARNING).empty());
}
GST_END_TEST

GST_START_TEST(gives_the_tag_back_while_auto_orient_is_off) {
  Samples input = random_samples("NV12", 64, 48);
  input.info.par_n = 2;
  const Harness harness("cudawarp name=warp");
  harness.set_caps(input.caps());
  send_orientation(harness, "rotate-90");
  for (const bool orients : {true, false, true}) {
    g_object_set(harness.element("warp"), "auto-orient", orients, nullptr);
    std::ignore = harness.run(input);
    GstVideoInfo info;
    fail_unless(gst_video_info_from_caps(&info, harness.output_caps().get()));
    fail_unless_equals_int(info.width, orients ? 48 : 64);
    fail_unless_equals_int(orients ? info.par_d : info.par_n, 2);
    fail_unless(orientation_downstream(harness) == (orients ? "rotate-0" : "rotate-90"));
  }
  fail_unless(harness.messages(GST_MESSAGE_WARNING).empty());

  gst_harness_push_event(harness.gst(), gst_event_new_stream_start("untagged"));
  fail_unless_equals_int(largest_difference(harness.run(input), input), 0);
}
GST_END_TEST

GST_START_TEST(counts_in_the_upright_picture) {
  const Samples input = random_samples("GRAY8", 64, 48);
  const Samples upright = run_alone("videoflip video-direction=90r", input);
  fail_if(largest_difference(run_alone("cudawarp rotate=90 width=48 height=64", input), upright));
  for (const std::string element :
       {"cudawarp width=24", "cudawarp camera=50,55,20,30 distortion=0.1,0,0.01,0 rotate=5",
        "cudawarp quad=3,4,40,1,45,60,0,55 height=70"}) {
    const Harness harness(element);
    harness.set_caps(input.caps());
    send_orientation(harness, "rotate-90");
    fail_unless(largest_difference(harness.run(input), run_alone(element, upright)) <= 1, "%s",
                element.c_str());
  }
}
GST_END_TEST

GST_START_TEST(passes_frames_through_while_it_has_nothing_to_do) {
  const Samples input = random_samples("I420", 64, 48);
  for (const char* settings : {"", "width=64 rotate=-360 interpolation=cubic",
                               "matrix=3,0,0,0,3,0,0,0,3 camera=50,50,9,9 distortion=0,0,0,0"}) {
    const Harness harness(std::string("cudawarp name=warp ") + settings);
    harness.set_caps(input.caps());
    const Ref<GstBuffer> buffer = tight_buffer(input);
    for (const int height : {0, 24, 48}) {
      g_object_set(harness.element("warp"), "height", height, nullptr);
      const Ref<GstBuffer> output = harness.transform(share(buffer.get()));
      fail_unless_equals_int(
          gst_buffer_peek_memory(output.get(), 0) == gst_buffer_peek_memory(buffer.get(), 0),
          height != 24);
    }
  }
}
GST_END_TEST

GST_START_TEST(takes_numbers_as_numpy_prints_them) {
  const Samples input = random_samples("GRAY8", 48, 40);
  for (const auto& [printed, plain] :
       {std::pair{"matrix=\"[[1. 0. 5.]\n [0. 1. 2.]\n [0. 0. 1.]]\"", "matrix=1,0,5,0,1,2,0,0,1"},
        {"quad=\"(6, 4), (40, 3), (44, 30), (2, 35)\"", "quad=6,4,40,3,44,30,2,35"},
        {"quad=\"6,4 40,3 44,30 2,35\"", "quad=6,4,40,3,44,30,2,35"},
        {"camera=\"[[50, 0, 20], [0, 55, 22], [0, 0, 1]]\" distortion=\"[[-3e-01  0.1 0. 0. 0.01 "
         "0. 0. 0.]]\"",
         "camera=50,55,20,22 distortion=-0.3,0.1,0,0,0.01"}}) {
    fail_unless_equals_int(largest_difference(run_alone(std::string("cudawarp ") + printed, input),
                                              run_alone(std::string("cudawarp ") + plain, input)),
                           0);
  }
}
GST_END_TEST

GST_START_TEST(names_what_is_wrong_with_its_settings) {
  for (const auto& [settings, cause] :
       {std::pair{"matrix=1,2,3,2,4,6,0,0,1", "singular"},
        {"matrix=0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9", "singular"},
        {"matrix=0,0,0,0,0,0,0,0,0", "singular"},
        {"matrix=1,0,0,0,1,0", "is not 9 numbers"},
        {"quad=0,0,9,0,0,9,9,9", "crossed"},
        {"quad=0,0,9,0,2,2,0,9", "not convex"},
        {"quad=0,0,5,0,9,0,0,9", "on a line"},
        {"quad=0,0,9,0,9,9,0,9 matrix=1,0,0,0,1,0,0,0,1", "either quad or matrix"},
        {"distortion=0.1,0,0,0", "needs camera"},
        {"camera=50,50,9,9 distortion=\"-0,3;0;0;0\"", "decimal comma"},
        {"camera=50,50,9,9 distortion=0.1,0,0,0,0,0.2,0,0", "after k3"},
        {"camera=50,1,9,0,50,9,0,0,1", "without skew"},
        {"quad=0,0,9,0,9,9,0,9,1", "more than 8"},
        {"camera=0,50,9,9", "focal length"}}) {
    const Pipeline pipeline(std::string("cudawarp ") + settings);
    fail_unless_equals_int(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED),
                           GST_STATE_CHANGE_FAILURE);
    pipeline.expect_error(cause);
  }
}
GST_END_TEST

constexpr Rect part{104, 22, 30, 20};

Samples scene() {
  Samples frame("GRAY8", 160, 120);
  for (int n = 0; n < part.width * part.height; ++n) {
    frame.components[0].at(part.x + n % part.width, part.y + n / part.width) = 255;
  }
  return frame;
}

constexpr std::array warps{
    "cudawarp rotate=180 width=320 height=200", "cudawarp quad=20,5,150,15,159,100,5,119",
    "cudawarp camera=130,130,80,60 distortion=-0.25,0.05,0.01,0 rotate=20",
    "cudapad x=-9 ! cudawarp camera=130,130,80,60 distortion=0.3,0,0,0 ! videoscale ! "
    "video/x-raw,width=320,height=240 ! cudawarp camera=300,300,150,130 distortion=-0.2,0,0,0.02"};

GST_START_TEST(results_and_regions_stay_on_their_objects) {
  for (const std::string warp : warps) {
    const Harness after(warp + " ! cudalabel threshold=127");
    after.set_caps(scene().caps());
    const Row expected = rows_of(after.transform(tight_buffer(scene()))).at(0);

    const Harness before("cudalabel name=parts ! " + warp + " ! cudacount min-age=1 source=parts");
    before.set_caps(scene().caps());
    const Ref<GstBuffer> output = before.transform(tight_buffer(scene()));
    const Row placed = rows_of(all_results(output).at(1)).at(0);
    const auto* region = gst_buffer_get_video_region_of_interest_meta_id(output.get(), 1);
    const std::array sides{region->x, region->y, region->w, region->h};
    for (int n = 0; n < 4; ++n) {
      fail_unless(std::abs(placed[n + 1] - expected[n + 1]) < 2, "%s: %g, not %g", warp.c_str(),
                  placed[n + 1], expected[n + 1]);
      fail_unless(std::abs(sides[n] - expected[n + 1]) <= 2, "%s", warp.c_str());
    }
    fail_unless(before.messages(GST_MESSAGE_WARNING).empty());
  }
}
GST_END_TEST

GST_START_TEST(a_region_across_the_horizon_keeps_the_part_that_shows) {
  // The road's edges meet at y = 40.
  const Harness harness("cudawarp quad=60,60,100,60,140,100,20,100");
  harness.set_caps(scene().caps());
  const Ref<GstBuffer> output = harness.transform(
      buffer_with(scene(), {.regions = {{"walker", 76, 20, 8, 60, 1}, {"bird", 76, 5, 8, 8, 2}}}));
  const auto* walker = gst_buffer_get_video_region_of_interest_meta_id(output.get(), 1);
  fail_unless(walker != nullptr && walker->y == 0 && walker->h == 89);
  fail_if(gst_buffer_get_video_region_of_interest_meta_id(output.get(), 2));
}
GST_END_TEST

GST_START_TEST(a_field_across_the_horizon_is_drawn_where_it_shows) {
  const std::string warp = "cudawarp quad=60,60,100,60,140,100,20,100";
  const Samples input = random_samples("GRAY8", 160, 120);
  const Samples drawn =
      run_alone("cudanormxcorr subset=11 grid-step=8 ! " + warp + " ! cudadraw field=u", input);
  fail_unless(drawn.components[0].at(80, 60) != run_alone(warp, input).components[0].at(80, 60));
}
GST_END_TEST

GST_START_TEST(a_pointer_goes_back_to_the_input) {
  for (const std::string warp : warps) {
    const Harness harness(warp + " ! cudalabel threshold=127");
    harness.set_caps(scene().caps());
    const Row row = rows_of(harness.transform(tight_buffer(scene()))).at(0);
    while (adopt(gst_harness_try_pull_upstream_event(harness.gst()))) {
    }
    gst_harness_push_upstream_event(
        harness.gst(), gst_navigation_event_new_mouse_move(row[6] + 0.5, row[7] + 0.5, {}));
    double x = 0;
    double y = 0;
    fail_unless(gst_navigation_event_get_coordinates(
        adopt(gst_harness_try_pull_upstream_event(harness.gst())).get(), &x, &y));
    fail_unless(std::hypot(x - 119, y - 32) < 1, "%s: %g,%g", warp.c_str(), x, y);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, applies_each_orientation_as_videoflip_does_and_clears_it);
  tcase_add_test(tests, gives_the_tag_back_while_auto_orient_is_off);
  tcase_add_test(tests, counts_in_the_upright_picture);
  tcase_add_test(tests, passes_frames_through_while_it_has_nothing_to_do);
  tcase_add_test(tests, takes_numbers_as_numpy_prints_them);
  tcase_add_test(tests, names_what_is_wrong_with_its_settings);
  tcase_add_test(tests, results_and_regions_stay_on_their_objects);
  tcase_add_test(tests, a_region_across_the_horizon_keeps_the_part_that_shows);
  tcase_add_test(tests, a_field_across_the_horizon_is_drawn_where_it_shows);
  tcase_add_test(tests, a_pointer_goes_back_to_the_input);
}

const SuiteRegistration registration("warp", add_tests);

}  // namespace
}  // namespace cudavision::test
