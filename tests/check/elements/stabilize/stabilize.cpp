// SPDX-License-Identifier: LGPL-2.1-or-later
// cudastabilize on scenes that are worked out at each pixel, so that their motion is known exactly.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "kernels/core/transform2d.h"
#include "tests/check/support/outputs.h"
#include "tests/check/support/random.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr Size size{128, 96};
constexpr Point centre{63.5, 47.5};
enum Column { dx, dy, angle, scale, inliers, found };

/// Smooth random hills without end, from 0 to 1.
double hills(Point point, unsigned seed) {
  constexpr double width = 5;
  const auto height = [&](double x, double y) {
    unsigned mixed = static_cast<int>(x + 1009 * y) + seed * 777777;
    for (int round = 0; round < 3; ++round) {
      mixed = (mixed ^ mixed >> 15) * 2654435761U;
    }
    return (mixed >> 24) / 255.0;
  };
  const double x = std::floor(point.x / width);
  const double y = std::floor(point.y / width);
  const auto eased = [](double t) { return t * t * (3 - 2 * t); };
  const double right = eased(point.x / width - x);
  return std::lerp(std::lerp(height(x, y), height(x + 1, y), right),
                   std::lerp(height(x, y + 1), height(x + 1, y + 1), right),
                   eased(point.y / width - y));
}

/// From the scene to the picture.
Transform2d view(double x, double y, double degrees = 0, double zoom = 1, double tilt = 0) {
  const double cosine = zoom * std::cos(degrees * std::numbers::pi / 180);
  const double sine = zoom * std::sin(degrees * std::numbers::pi / 180);
  return Transform2d::shift(centre.x + x, centre.y + y) *
         Transform2d{{cosine, -sine, 0, sine, cosine, 0, tilt, 0, 1}} *
         Transform2d::shift(-centre.x, -centre.y);
}

Samples picture(const Transform2d& pose, const char* format = "GRAY8", unsigned seed = 1) {
  Samples frame(format, size.width, size.height);
  const Transform2d to_scene = pose.inverse();
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      frame.components[0].at(x, y) = static_cast<int>(
          std::lround(frame.max_value() * hills(to_scene.apply({1.0 * x, 1.0 * y}), seed)));
    }
  }
  return frame;
}

/// The RMS in levels of 8 bits, away from the borders. A shift of 0.1 px gives about 2.
double mismatch(const Samples& one, const Samples& other) {
  constexpr int border = 20;
  double sum = 0;
  for (int y = border; y < size.height - border; ++y) {
    for (int x = border; x < size.width - border; ++x) {
      sum += std::pow(255.0 * one.components[0].at(x, y) / one.max_value() -
                          255.0 * other.components[0].at(x, y) / other.max_value(),
                      2);
    }
  }
  return std::sqrt(sum / ((size.width - 2 * border) * (size.height - 2 * border)));
}

/// An element that is fed 25 frames a second.
class Stabilizer : public Harness {
 public:
  explicit Stabilizer(const std::string& settings) : Harness("cudastabilize name=it " + settings) {}

  void send(const Samples& frame) {
    if (std::exchange(format_, frame.info.finfo) != frame.info.finfo) {
      set_caps(frame.caps());
    }
    Ref<GstBuffer> buffer = tight_buffer(frame);
    GST_BUFFER_PTS(buffer.get()) = sent_++ * 40 * GST_MSECOND;
    fail_unless_equals_int(push(std::move(buffer)), GST_FLOW_OK);
    collect();
  }

  void end() {
    gst_harness_push_event(gst(), gst_event_new_eos());
    collect();
  }

  void set(const char* name, const char* value) const {
    gst_util_set_object_arg(G_OBJECT(element("it")), name, value);
  }

  [[nodiscard]] const Row& row(std::size_t n) const {
    return outputs.at(n).tables.at(0).rows.at(0);
  }

  Outputs outputs;

 private:
  void collect() {
    while (const auto buffer = adopt(gst_harness_try_pull(gst()))) {
      outputs.push_back(read_output(*this, buffer));
    }
  }

  const GstVideoFormatInfo* format_ = nullptr;
  GstClockTime sent_ = 0;
};

GST_START_TEST(matches_the_definition_of_the_columns) {
  for (const std::string model : {"translation", "similarity", "homography"}) {
    Stabilizer element("mode=measure model=" + model);
    const Transform2d first = view(4, -3, 1);
    const Samples second = picture(view(-9.3, 5.6, 2, 1.02) * first);
    element.send(picture(first));
    element.send(second);
    fail_unless((element.row(0) == Row{0, 0, 0, 1, 0, 0}));
    const Row& row = element.row(1);
    fail_unless(std::hypot(row[dx] + 9.3, row[dy] - 5.6) < 0.03, "%g,%g", row[dx], row[dy]);
    fail_unless(std::abs(row[angle] - (model == "translation" ? 0 : 2)) < 0.03);
    fail_unless(std::abs(row[scale] - (model == "translation" ? 1 : 1.02)) < 0.001);
    fail_unless(row[inliers] > 20 && row[found] == 1);
    fail_unless_equals_int(largest_difference(element.outputs[1].picture, second), 0);
  }
}
GST_END_TEST

GST_START_TEST(lock_holds_the_first_view_with_each_model) {
  for (const auto& [model, turns, tilts] :
       {std::tuple{"translation", 0, 0}, {"similarity", 1, 0}, {"homography", 1, 1}}) {
    Random random(3);
    const auto up_to = [&](double most) { return most * random.between(-100, 100) / 100; };
    Stabilizer element(std::string("mode=lock model=") + model);
    element.send(picture({}));
    for (int n = 0; n < 8; ++n) {
      const std::array pose{up_to(6), up_to(6), up_to(2), up_to(0.02), up_to(0.0004)};
      element.send(
          picture(view(pose[0], pose[1], turns * pose[2], 1 + turns * pose[3], tilts * pose[4])));
      const double error = mismatch(element.outputs.back().picture, picture({}));
      fail_unless(error < 1.2, "%s: %g", model, error);
    }
  }
}
GST_END_TEST

Transform2d pan(int frame) { return view(-1.5 * frame, 0.5 * frame); }

Transform2d shaken_pan(int frame) {
  const int side = frame % 2 == 0 ? 1 : -1;
  return view(2 * side, -side, 0.5 * side) * pan(frame);
}

GST_START_TEST(smooth_keeps_a_pan_to_its_ends_and_takes_out_the_shake) {
  for (const int lookahead : {15, 0}) {
    Stabilizer steady("lookahead=" + std::to_string(lookahead));
    Stabilizer shaken("lookahead=" + std::to_string(lookahead));
    constexpr int frames = 40;
    for (int n = 0; n < frames; ++n) {
      steady.send(picture(pan(n)));
      shaken.send(picture(shaken_pan(n)));
      fail_unless_equals_int(shaken.outputs.size(), std::max(n + 1 - lookahead, 0));
    }
    steady.end();
    shaken.end();
    for (int n = 0; n < frames; ++n) {
      const Samples wanted = picture(pan(n));
      fail_unless(mismatch(steady.outputs.at(n).picture, wanted) < 1.2);
      const double left = mismatch(shaken.outputs.at(n).picture, wanted);
      fail_unless(n < 20 || left < (n + lookahead < frames && lookahead > 0 ? 1.5 : 6), "%d: %g", n,
                  left);
    }
  }
}
GST_END_TEST

GST_START_TEST(reports_its_latency_only_while_it_smooths) {
  Samples frame = picture({});
  frame.info.fps_n = 25;
  Stabilizer element("");
  element.send(frame);
  fail_unless_equals_uint64(gst_harness_query_latency(element.gst()), 600 * GST_MSECOND);
  element.set("mode", "lock");
  element.send(frame);
  fail_unless_equals_uint64(gst_harness_query_latency(element.gst()), 0);
  fail_unless_equals_int(element.outputs.size(), 2);
}
GST_END_TEST

GST_START_TEST(keeps_its_history_through_new_settings_and_formats) {
  Stabilizer element("lookahead=2");
  int n = 0;
  for (const auto& [name, value] : {std::pair{"smoothing", "1"},
                                    {"lookahead", "4"},
                                    {"model", "homography"},
                                    {"mode", "measure"},
                                    {"mode", "lock"}}) {
    element.send(picture(shaken_pan(n++)));
    element.set(name, value);
  }
  element.set("zoom", "1.25");
  for (const char* format : {"GRAY8", "P010_10LE", "GRAY16_BE"}) {
    element.send(picture(shaken_pan(n++), format));
    fail_unless(mismatch(element.outputs.back().picture,
                         picture(view(0, 0, 0, 1.25) * shaken_pan(0))) < 1.2);
  }
  for (int frame = 1; frame < n; ++frame) {
    fail_unless(element.row(frame)[found] == 1);
  }
  g_signal_emit_by_name(element.element("it"), "reset");
  element.set("zoom", "1");
  element.send(picture(pan(3)));
  fail_unless_equals_int(largest_difference(element.outputs.back().picture, picture(pan(3))), 0);
}
GST_END_TEST

GST_START_TEST(a_cut_starts_afresh_and_moves_neither_side) {
  for (const char* mode : {"mode=lock", "mode=smooth"}) {
    Stabilizer element(mode);
    const auto frame = [](int n) {
      return picture(n < 4 ? view(0, 0) : view(3, 3), "GRAY8", n < 4 ? 1 : 2);
    };
    for (int n = 0; n < 12; ++n) {
      element.send(frame(n));
    }
    element.end();
    for (int n = 0; n < 12; ++n) {
      fail_unless_equals_int(element.row(n)[found], n != 0 && n != 4);
      fail_unless(mismatch(element.outputs[n].picture, frame(n)) < 0.5);
    }
  }
}
GST_END_TEST

GST_START_TEST(black_bars_do_not_hide_a_cut) {
  Stabilizer element("mode=measure");
  for (unsigned n = 0; n < 6; ++n) {
    Samples frame = picture(view(0, 0, 0, 3), "GRAY8", n);
    std::vector<int>& values = frame.components[0].values;
    std::fill_n(values.begin(), 10 * size.width, 0);
    std::fill_n(values.rbegin(), 10 * size.width, 0);
    element.send(frame);
    fail_unless(element.row(n)[found] == 0);
  }
}
GST_END_TEST

Samples between_bars(Samples frame, int sides, int top_and_bottom) {
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const bool is_bar = std::min(x, size.width - 1 - x) < sides ||
                          std::min(y, size.height - 1 - y) < top_and_bottom;
      int& value = frame.components[0].at(x, y);
      value = is_bar ? 16 : 100 + value / 2;
    }
  }
  return frame;
}

GST_START_TEST(black_bars_hide_neither_a_cut_nor_motion) {
  for (const auto& [sides, top_and_bottom] : {std::pair{0, 10}, {0, 22}, {36, 0}, {16, 12}}) {
    Stabilizer element("mode=measure");
    for (unsigned shot = 0; shot < 6; ++shot) {
      for (const int x : {0, 2}) {
        element.send(between_bars(picture(view(x, -x), "GRAY8", shot), sides, top_and_bottom));
      }
      fail_unless(element.row(2 * shot)[found] == 0);
      const Row& step = element.row(2 * shot + 1);
      fail_unless(step[found] == 1 && std::hypot(step[dx] - 2, step[dy] + 2) < 0.1);
    }
  }
}
GST_END_TEST

GST_START_TEST(lock_knows_its_view_again_after_a_flash) {
  Stabilizer element("mode=lock");
  const Samples white = flat_samples("GRAY8", size.width, size.height, 255);
  for (const Samples& frame : {picture({}), picture(view(3, 1)), white, white,
                               picture(view(-4, 2, 1)), picture(view(2, 5))}) {
    element.send(frame);
  }
  fail_unless(mismatch(element.outputs[4].picture, picture({})) < 1.2);
  fail_unless(mismatch(element.outputs[5].picture, picture({})) < 1.2);
}
GST_END_TEST

GST_START_TEST(finds_nothing_where_nothing_shows_the_motion) {
  Random random(4);
  using Scene = std::function<int(int x, int y, int frame)>;
  const Scene flat = [](int, int, int) { return 90; };
  const Scene noise = [&](int, int, int) { return random.between(80, 100); };
  const Scene ramp = [](int x, int y, int frame) { return x + y + frame; };
  const Scene bars = [&](int x, int, int frame) {
    return static_cast<int>(200 * hills({1.0 * x + frame, 0}, 1)) + random.between(0, 3);
  };
  const Scene ball = [](int x, int y, int frame) {
    const Point on{x - 40.0 - 2 * frame, y - 40.0};
    return std::hypot(on.x, on.y) < 8 ? static_cast<int>(255 * hills(on, 1)) : 0;
  };
  for (int index = 0; const Scene& scene : {flat, noise, ramp, bars, ball}) {
    Stabilizer element("mode=lock");
    for (int n = 0; n < 4; ++n) {
      Samples frame("GRAY8", size.width, size.height);
      for (int at = 0; at < size.width * size.height; ++at) {
        frame.components[0].values[at] = scene(at % size.width, at / size.width, n);
      }
      element.send(frame);
      fail_unless((element.row(n) == Row{0, 0, 0, 1, 0, 0}), "scene %d", index);
      fail_unless_equals_int(largest_difference(element.outputs[n].picture, frame), 0);
    }
    ++index;
  }
}
GST_END_TEST

GST_START_TEST(regions_follow_the_picture) {
  const Harness harness("cudastabilize mode=lock");
  harness.set_caps(picture({}).caps());
  std::ignore = harness.transform(tight_buffer(picture({})));
  Ref<GstBuffer> input = tight_buffer(picture(view(5, -3)));
  gst_buffer_add_video_region_of_interest_meta(input.get(), "face", 40, 30, 20, 10)->id = 1;
  const Ref<GstBuffer> output = harness.transform(std::move(input));
  const auto* region = gst_buffer_get_video_region_of_interest_meta_id(output.get(), 1);
  fail_unless(region->x == 35 && region->y == 33 && region->w == 20 && region->h == 10);
  fail_unless_equals_string(gst_structure_get_string(first_result(output), "kind"), "motion");
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_of_the_columns);
  tcase_add_test(tests, lock_holds_the_first_view_with_each_model);
  tcase_add_test(tests, smooth_keeps_a_pan_to_its_ends_and_takes_out_the_shake);
  tcase_add_test(tests, reports_its_latency_only_while_it_smooths);
  tcase_add_test(tests, keeps_its_history_through_new_settings_and_formats);
  tcase_add_test(tests, a_cut_starts_afresh_and_moves_neither_side);
  tcase_add_test(tests, black_bars_do_not_hide_a_cut);
  tcase_add_test(tests, black_bars_hide_neither_a_cut_nor_motion);
  tcase_add_test(tests, lock_knows_its_view_again_after_a_flash);
  tcase_add_test(tests, finds_nothing_where_nothing_shows_the_motion);
  tcase_add_test(tests, regions_follow_the_picture);
}

const SuiteRegistration registration("stabilize", add_tests);

}  // namespace
}  // namespace cudavision::test
