// SPDX-License-Identifier: LGPL-2.1-or-later
// References, tracks and models survive a change of caps, unless the frame's size changes.
#include <cmath>
#include <functional>

#include "tests/check/support/harness.h"
#include "tests/check/support/results.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

struct Video {
  const char* format = "GRAY8";
  int rate = 30;
  int width = 128;
};

/// What the stream is for four frames, and then for four more.
const std::pair<Video, Video> changes[] = {{{}, {.rate = 15}},
                                           {{}, {"I420"}},
                                           {{}, {"RGB"}},
                                           {{}, {"GRAY16_LE"}},
                                           {{"GRAY16_BE"}, {"NV12"}},
                                           {{"I420_10LE"}, {"GRAY16_LE"}},
                                           {{"NV12"}, {"P010_10LE"}}};

/// Brightness from 0 to 1.
using Scene = std::function<double(int x, int y, int frame)>;

Ref<GstBuffer> show(const Harness& harness, const Video& video, const Scene& scene, int number) {
  Samples frame(video.format, video.width, 96);
  const bool yuv = GST_VIDEO_INFO_IS_YUV(&frame.info);
  const int step = (frame.max_value() + 1) / 256;
  for (int c = 0; Component & component : frame.components) {
    for (int y = 0; y < component.height; ++y) {
      for (int x = 0; x < component.width; ++x) {
        const double value = scene(x, y, number);
        component.at(x, y) = static_cast<int>(std::lround(
            !yuv ? value * frame.max_value() : (c > 0 ? 128 : 16 + 219 * value) * step));
      }
    }
    ++c;
  }
  frame.info.fps_n = video.rate;
  harness.set_caps(adopt(gst_video_info_to_caps(&frame.info)));
  return harness.transform(tight_buffer(frame));
}

void across_each_change(
    const char* element, const Scene& scene,
    const std::function<bool(const Harness&, const Ref<GstBuffer>&, int)>& holds) {
  for (const auto& [before, after] : changes) {
    const Harness harness(element);
    for (int n = 0; n < 8; ++n) {
      fail_unless(holds(harness, show(harness, n < 4 ? before : after, scene, n), n),
                  "%s to %s: frame %d", before.format, after.format, n);
    }
    fail_unless(harness.messages(GST_MESSAGE_WARNING).empty());
  }
}

/// It moves right by a pixel a frame.
double speckle(int x, int y, int frame) {
  double sum = 0;
  for (int wave = 1; wave <= 12; ++wave) {
    sum += std::sin((x - frame) * std::cos(2.4 * wave) * (0.3 + 0.05 * wave) +
                    y * std::sin(2.4 * wave) * (0.3 + 0.05 * wave) + wave * wave);
  }
  return 0.5 + sum / 24;
}

GST_START_TEST(displacements_go_on_from_the_first_frame) {
  for (const char* element :
       {"cudanormxcorr points=50,48", "cudanormxcorr points=50,48 reference=previous"}) {
    across_each_change(element, speckle, [](const Harness&, const Ref<GstBuffer>& output, int n) {
      return std::abs(rows_of(output).at(0)[3] - n) < 0.02;
    });
  }
}
GST_END_TEST

GST_START_TEST(a_tracked_box_stays_on_its_object) {
  across_each_change("cudatracker boxes=30,30,32,32", speckle,
                     [](const Harness&, const Ref<GstBuffer>& output, int n) {
                       const Row box = rows_of(output).at(0);
                       return std::abs(box[1] - 30 - n) < 0.5 && box[6] == 1;
                     });
}
GST_END_TEST

GST_START_TEST(tracks_keep_their_ids) {
  // The second part comes later and lies higher, so a new start would number it first.
  const Scene parts = [](int x, int y, int frame) {
    return x / 10 == 2 && (y / 10 == 8 || (y / 10 == 1 && frame > 1)) ? 0.9 : 0.1;
  };
  across_each_change("cudalabel track=true", parts,
                     [](const Harness&, const Ref<GstBuffer>& output, int) {
                       return rows_of(output).back()[9] == 1;
                     });
}
GST_END_TEST

GST_START_TEST(the_background_model_stays_and_follows_a_new_range) {
  // Near black and white, where the ranges differ most. A part comes with the new caps.
  const Scene belt = [](int x, int y, int frame) {
    return frame == 4 && x / 10 == 2 && y / 10 == 2 ? 0.5 : x < 64 ? 0.0 : 1.0;
  };
  across_each_change("cudabackground variance-threshold=4 ! cudalabel", belt,
                     [](const Harness&, const Ref<GstBuffer>& output, int n) {
                       const std::vector<Row> regions = rows_of(output);
                       return n == 4 ? regions.size() == 1 && regions[0][5] == 100
                                     : regions.empty();
                     });
}
GST_END_TEST

GST_START_TEST(a_new_size_starts_afresh_with_one_warning) {
  for (const char* element : {"cudanormxcorr points=50,48", "cudatracker boxes=30,30,32,32",
                              "cudalabel track=true", "cudabackground"}) {
    const Harness harness(element);
    for (int n = 0; n < 6; ++n) {
      const Ref<GstBuffer> output = show(harness, {.width = n < 3 ? 128 : 160}, speckle, n);
      if (g_str_has_prefix(element, "cudanormxcorr")) {
        fail_unless(std::abs(rows_of(output).at(0)[3] - n % 3) < 0.02);
      }
    }
    const std::vector<std::string> warnings = harness.messages(GST_MESSAGE_WARNING);
    fail_unless(warnings.size() == 1 &&
                    warnings[0].starts_with("The frame size changed from 128x96 to 160x96"),
                "%s", element);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, displacements_go_on_from_the_first_frame);
  tcase_add_test(tests, a_tracked_box_stays_on_its_object);
  tcase_add_test(tests, tracks_keep_their_ids);
  tcase_add_test(tests, the_background_model_stays_and_follows_a_new_range);
  tcase_add_test(tests, a_new_size_starts_afresh_with_one_warning);
}

const SuiteRegistration registration("state", add_tests);

}  // namespace
}  // namespace cudavision::test
