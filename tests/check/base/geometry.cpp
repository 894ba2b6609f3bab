// SPDX-License-Identifier: LGPL-2.1-or-later
// Results on a picture that other plugins have worked on: in their right place, or left out with a
// warning.
#include "tests/check/support/harness.h"
#include "tests/check/support/results.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

const std::string grey = " ! video/x-raw,format=GRAY8";

Samples scene() {
  Samples frame = flat_samples("GRAY8", 160, 120, 60);
  for (int y = 30; y < 50; ++y) {
    for (int x = 20; x < 40; ++x) {
      frame.components[0].at(x, y) = 200;
    }
  }
  return frame;
}

/// A GPU host may lack some stock plugins.
bool is_installed(const std::string& chain) {
  GstElement* parsed =
      gst_parse_launch_full(chain.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, nullptr);
  return parsed != nullptr && adopt(GST_ELEMENT(gst_object_ref_sink(parsed)));
}

std::string converted(const std::string& element, const char* format) {
  return std::string("videoconvert ! video/x-raw,format=") + format + " ! " + element +
         " ! videoconvert";
}

std::string scaled(const char* properties, int width, int height) {
  return std::string("videoscale method=nearest-neighbour ") + properties +
         " ! video/x-raw,pixel-aspect-ratio=1/1,width=" + std::to_string(width) +
         ",height=" + std::to_string(height) + " ! identity";
}

const std::string square_pixels = "capsfilter caps=video/x-raw,pixel-aspect-ratio=1/1 ! ";

std::string labelled_before(const std::string& chain) {
  return square_pixels + "cudalabel" + grey + " ! " + chain + grey;
}

GST_START_TEST(results_are_left_out_with_one_warning_after_a_flip_turn_crop_or_border) {
  const std::string movers[] = {
      "videoflip name=mover video-direction=horiz",
      "videoflip name=mover video-direction=180 ! tee ! identity",
      "videoflip name=mover video-direction=90r ! cudamorphology size=1",
      "videocrop name=mover right=80",
      "videocrop name=mover left=8 ! " + scaled("add-borders=false", 160, 120),
      "videobox name=mover left=10 right=-10",
      "aspectratiocrop aspect-ratio=1/1",
      scaled("name=mover", 320, 120),
      converted("rotate name=mover angle=1", "ARGB")};
  for (const std::string& mover : movers) {
    if (!is_installed(mover)) {
      continue;
    }
    const std::string moved = labelled_before(mover);
    const Samples undrawn = run_alone(moved + " ! identity", scene());
    const Harness harness(moved + " ! cudadraw");
    for (int n = 0; n < 3; ++n) {
      fail_unless(largest_difference(harness.run(scene()), undrawn) == 0, "%s", mover.c_str());
    }
    const std::vector<std::string> warnings = harness.messages(GST_MESSAGE_WARNING);
    fail_unless(warnings.size() == 1, "%s: %zu warnings", mover.c_str(), warnings.size());
    fail_unless(
        warnings[0].starts_with(mover.starts_with("aspect") ? "videocrop" : "mover has moved"));
  }
}
GST_END_TEST

GST_START_TEST(results_follow_scalers_and_pass_filters_that_move_nothing) {
  const std::string chains[] = {"identity",
                                "videoflip video-direction=identity",
                                "videocrop",
                                scaled("", 320, 240),
                                scaled("add-borders=false", 320, 120),
                                converted("identity", "RGB"),
                                converted("videomedian", "I420"),
                                converted("chromahold tolerance=180", "ARGB"),
                                converted("gaussianblur sigma=0.1", "AYUV")};
  for (const std::string& chain : chains) {
    if (!is_installed(chain)) {
      continue;
    }
    const Harness harness(labelled_before(chain) + " ! cudadraw");
    const Samples labelled_last =
        run_alone((square_pixels + chain).append(grey).append(" ! cudalabel ! cudadraw"), scene());
    fail_unless(largest_difference(harness.run(scene()), labelled_last) == 0, "%s", chain.c_str());
    fail_unless(harness.messages(GST_MESSAGE_WARNING).empty(), "%s", chain.c_str());
  }
}
GST_END_TEST

GST_START_TEST(only_results_from_before_the_move_and_with_positions_are_left_out) {
  const std::string flip = " ! videoflip video-direction=horiz ! ";
  Samples large = flat_samples("GRAY8", 640, 480, 60);
  large.components[0].at(20, 20) = 200;
  const Samples drawn =
      run_alone("cudalabel ! cudahistogram" + grey + flip + "cudalabel ! cudadraw", large);
  const Samples expected =
      run_alone("identity" + flip + "cudahistogram ! cudalabel ! cudadraw", large);
  fail_unless_equals_int(largest_difference(drawn, expected), 0);
}
GST_END_TEST

GST_START_TEST(results_come_back_when_the_flip_ends) {
  const Harness harness("cudalabel" + grey +
                        " ! videoflip name=flip video-direction=vert ! cudadraw");
  const Samples drawn = run_alone("cudalabel ! cudadraw", scene());
  fail_unless(largest_difference(harness.run(scene()), drawn) > 0);
  gst_util_set_object_arg(G_OBJECT(harness.element("flip")), "video-direction", "identity");
  // videoflip changes its direction after the next frame.
  std::ignore = harness.run(scene());
  fail_unless_equals_int(largest_difference(harness.run(scene()), drawn), 0);
}
GST_END_TEST

GST_START_TEST(source_picks_results_by_instance_or_factory) {
  const std::string both = "cudalabel name=parts ! cudasusan name=corners ! cudadraw source=";
  const Samples boxes = run_alone("cudalabel ! cudadraw", scene());
  const Samples corners = run_alone("cudasusan ! cudadraw", scene());
  fail_unless(largest_difference(boxes, scene()) > 0 && largest_difference(corners, scene()) > 0);
  fail_unless_equals_int(largest_difference(run_alone(both + "parts", scene()), boxes), 0);
  fail_unless_equals_int(largest_difference(run_alone(both + "cudasusan", scene()), corners), 0);
  fail_unless_equals_int(largest_difference(run_alone(both + "other", scene()), scene()), 0);
}
GST_END_TEST

GST_START_TEST(each_table_declares_its_kind) {
  const Harness harness(
      "cudalabel ! cudatracker boxes=15,25,30,30 ! cudasusan ! cudanormxcorr ! cudahistogram");
  harness.set_caps(scene().caps());
  const Ref<GstBuffer> output = harness.transform(tight_buffer(scene()));
  std::string kinds;
  for (const GstStructure* result : all_results(output)) {
    kinds += std::string(gst_structure_get_string(result, "kind")) + " ";
  }
  fail_unless_equals_string(kinds.c_str(), "boxes boxes points field histogram ");
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, results_are_left_out_with_one_warning_after_a_flip_turn_crop_or_border);
  tcase_add_test(tests, results_follow_scalers_and_pass_filters_that_move_nothing);
  tcase_add_test(tests, only_results_from_before_the_move_and_with_positions_are_left_out);
  tcase_add_test(tests, results_come_back_when_the_flip_ends);
  tcase_add_test(tests, source_picks_results_by_instance_or_factory);
  tcase_add_test(tests, each_table_declares_its_kind);
}

const SuiteRegistration registration("geometry", add_tests);

}  // namespace
}  // namespace cudavision::test
