// SPDX-License-Identifier: LGPL-2.1-or-later
#include <algorithm>
#include <random>
#include <utility>

#include "tests/check/support/harness.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

struct Padding {
  int width = 0;
  int height = 0;
  int x = 0;
  int y = 0;
  int fill = 0;
  std::int64_t millionths = 1000000;  ///< The factor.
  int depth = 0;

  [[nodiscard]] std::vector<std::pair<const char*, std::string>> properties() const {
    using std::to_string;
    return {{"width", to_string(width)}, {"height", to_string(height)},
            {"x", to_string(x)},         {"y", to_string(y)},
            {"fill", to_string(fill)},   {"factor", to_string(millionths) + "e-6"},
            {"depth", to_string(depth)}};
  }

  [[nodiscard]] std::string element() const {
    std::string text = "cudapad name=pad";
    for (const auto& [name, value] : properties()) {
      text += std::string(" ") + name + "=" + value;
    }
    return text;
  }

  void apply_to(const Harness& harness) const {
    for (const auto& [name, value] : properties()) {
      gst_util_set_object_arg(G_OBJECT(harness.element("pad")), name, value.c_str());
    }
  }
};

/// The input's sample under the last pixel of a block that the input covers, or -1.
int source_of(int block, int subsampling, int offset, int pixels) {
  int source = -1;
  for (int pixel = block * subsampling; pixel < (block + 1) * subsampling; ++pixel) {
    if (pixel >= offset && pixel < offset + pixels) {
      source = (pixel - offset) / subsampling;
    }
  }
  return source;
}

Samples defined(const Samples& input, const Padding& padding) {
  const GstVideoFormatInfo* format = input.info.finfo;
  const bool deepens = GST_VIDEO_FORMAT_INFO_IS_GRAY(format) && padding.depth != 0 &&
                       std::cmp_not_equal(padding.depth, format->depth[0]);
  Samples output(!deepens             ? format->name
                 : padding.depth == 8 ? "GRAY8"
                                      : "GRAY16_LE",
                 padding.width > 0 ? padding.width : input.info.width,
                 padding.height > 0 ? padding.height : input.info.height);
  const int max = output.max_value();
  for (unsigned c = 0; c < format->n_components; ++c) {
    const bool chroma = GST_VIDEO_FORMAT_INFO_IS_YUV(format) && (c == 1 || c == 2);
    const bool bright = !chroma && c != 3;
    const int fill = bright   ? std::min((2 * padding.fill * max + 255) / 510, max)
                     : chroma ? (max + 1) / 2
                              : max;
    Component& to = output.components[c];
    for (int y = 0; y < to.height; ++y) {
      const int row = source_of(y, 1 << format->h_sub[c], padding.y, input.info.height);
      for (int x = 0; x < to.width; ++x) {
        const int column = source_of(x, 1 << format->w_sub[c], padding.x, input.info.width);
        if (row < 0 || column < 0) {
          to.at(x, y) = fill;
          continue;
        }
        const std::int64_t product =
            input.components[c].at(column, row) * (bright ? padding.millionths : 1000000);
        to.at(x, y) = std::min<std::int64_t>((product + 500000) / 1000000, max);
      }
    }
  }
  return output;
}

/// One element serves many cases, so these also change every property while playing.
void expect_defined(const Harness& harness, const Samples& input, const Padding& padding) {
  padding.apply_to(harness);
  fail_unless(largest_difference(harness.run(input), defined(input, padding)) == 0,
              "%s %dx%d with %s", input.info.finfo->name, input.info.width, input.info.height,
              padding.element().c_str());
}

std::string field_of(const Harness& harness, const char* field) {
  const Ref<GstCaps> caps = harness.output_caps();
  const GValue* value = gst_structure_get_value(gst_caps_get_structure(caps.get(), 0), field);
  return value != nullptr ? adopt(gst_value_serialize(value)).get() : "";
}

GST_START_TEST(matches_the_definition_in_every_format) {
  const Harness harness("cudapad name=pad");
  for (const std::string& format : listed_formats()) {
    const Samples input = random_samples(format, 132, 10);
    expect_defined(harness, input, {201, 17, 37, 3, 40, 1300000});
    expect_defined(harness, input, {201, 17, -6, -3, 200});
  }
}
GST_END_TEST

GST_START_TEST(matches_the_definition_at_another_depth) {
  const Harness harness("cudapad name=pad");
  for (const char* format : {"GRAY8", "GRAY16_LE", "GRAY16_BE"}) {
    const Samples input = random_samples(format, 131, 9);
    expect_defined(harness, input, {170, 12, 21, 1, 100, 3891, 8});
    expect_defined(harness, input, {170, 12, 21, 1, 100, 1000000, 8});
    expect_defined(harness, input, {170, 12, -3, 1, 100, 1000000, 16});
    expect_defined(harness, input, {170, 12, 0, 1, 100, 257000000, 16});
  }
}
GST_END_TEST

GST_START_TEST(is_exact_with_random_settings) {
  std::mt19937 random(20240702);
  const auto up_to = [&](int max) { return 1 + static_cast<int>(random() % max); };
  const Harness harness("cudapad name=pad");
  for (int trial = 0; trial < 60; ++trial) {
    const std::string& format = listed_formats()[random() % listed_formats().size()];
    const int width = up_to(up_to(300));
    const int height = up_to(up_to(40));
    Padding padding{up_to(up_to(300)), up_to(up_to(40))};
    padding.x = up_to(padding.width + width + 1) - width - 1;
    padding.y = up_to(padding.height + height + 1) - height - 1;
    padding.fill = up_to(300);
    padding.millionths = trial % 2 == 0 ? 1000000 : up_to(3000000);
    expect_defined(harness, random_samples(format, width, height, random()), padding);
  }
}
GST_END_TEST

GST_START_TEST(takes_extreme_sizes_and_places) {
  const Harness harness("cudapad name=pad");
  for (const char* format : {"NV12", "UYVY", "ARGB64"}) {
    expect_defined(harness, random_samples(format, 1, 1), {16384, 2, 16383, 1});
    expect_defined(harness, random_samples(format, 2, 16384), {1, 1, -1, -16383});
    expect_defined(harness, random_samples(format, 40, 6), {3, 16384, 1 << 20, -(1 << 20), 9});
  }
  expect_defined(harness, random_samples("I420", 1283, 721), {1400, 700, 33, -11, 16, 900000});
}
GST_END_TEST

GST_START_TEST(rounds_every_value_and_saturates) {
  const Harness harness("cudapad name=pad");
  for (const auto& [format, height] : {std::pair{"GRAY8", 1}, {"GRAY16_LE", 256}}) {
    Samples ramp(format, 256, height);
    std::ranges::generate(ramp.components[0].values, [next = 0]() mutable { return next++; });
    for (const std::int64_t millionths : {0L, 8L, 350000L, 499999L, 500000L, 999999L, 1000001L,
                                          1150000L, 256700000L, 65535000000L}) {
      expect_defined(harness, ramp, {.millionths = millionths, .depth = 16});
    }
  }
}
GST_END_TEST

GST_START_TEST(keeps_all_chroma_of_a_solid_color) {
  for (const char* format : {"I420", "NV12", "YUY2"}) {
    for (const Padding& crop : {Padding{}, {320, 240, -1, -1}, {319, 239, -2, -2}}) {
      const Samples output = run_alone(crop.element(), flat_samples(format, 321, 241, 90));
      const Samples solid = flat_samples(format, output.info.width, output.info.height, 90);
      fail_unless_equals_int(largest_difference(output, solid), 0);
    }
    const Samples output =
        run_alone("cudapad width=7 height=3 x=-1 y=-1", flat_samples(format, 8, 4, 90));
    fail_unless_equals_int(largest_difference(output, flat_samples(format, 7, 3, 90)), 0);
  }
}
GST_END_TEST

GST_START_TEST(writes_the_fill_in_level_bits_of_the_output) {
  const Samples input = flat_samples("GRAY8", 4, 4, 7);
  const Samples output = run_alone("cudapad x=1 depth=16 level-bits=16 fill=8000 factor=2", input);
  fail_unless_equals_int(output.components[0].at(0, 0), 8000);
  fail_unless_equals_int(output.components[0].at(1, 0), 14);
}
GST_END_TEST

GST_START_TEST(pads_a_converted_format_and_converts_for_downstream) {
  const Padding padding{144, 30, 12, -4, 50, 1100000};
  const Samples input = random_samples("I422_10LE", 96, 20);
  const Samples output =
      run_alone("videoconvert dither=none ! video/x-raw,format=v210 ! " + padding.element() +
                    " ! capsfilter caps=video/x-raw,format=v210 ! videoconvert dither=none ! "
                    "capsfilter caps=video/x-raw,format=I422_10LE",
                input);
  fail_unless_equals_int(largest_difference(output, defined(input, padding)), 0);

  const Samples colors = random_samples("RGB", 96, 20);
  const Harness harness(padding.element(), "video/x-raw,format=BGRx");
  fail_unless(harness.run(colors).components[2].values ==
              defined(colors, padding).components[2].values);
}
GST_END_TEST

GST_START_TEST(keeps_the_shape_of_pixels_and_implied_colors) {
  const Harness harness("cudapad width=32 height=720");
  harness.set_caps(adopt(
      gst_caps_from_string("video/x-raw,format=I420,width=32,height=32,pixel-aspect-ratio=4/3")));
  const Samples input = random_samples("I420", 32, 32);
  const Samples output = harness.read(harness.transform(tight_buffer(input)));
  fail_unless_equals_int(largest_difference(output, defined(input, {32, 720})), 0);
  fail_unless(field_of(harness, "pixel-aspect-ratio") == "4/3");
  fail_unless(field_of(harness, "colorimetry") == "bt601");
  fail_unless(harness.messages(GST_MESSAGE_WARNING).empty());
}
GST_END_TEST

GST_START_TEST(asks_upstream_only_for_the_sides_that_it_keeps) {
  const Pipeline pipeline(
      "videotestsrc num-buffers=1 ! cudapad name=pad width=100 ! video/x-raw,width=100,height=50 ! "
      "fakesink");
  pipeline.play_to_end();
  const auto pad = adopt(gst_element_get_static_pad(pipeline.element("pad"), "sink"));
  GstVideoInfo input;
  fail_unless(gst_video_info_from_caps(&input, adopt(gst_pad_get_current_caps(pad.get())).get()));
  fail_unless(input.width == 320 && input.height == 50);
}
GST_END_TEST

GST_START_TEST(changes_size_and_depth_between_frames_of_one_stream) {
  const Harness harness("cudapad name=pad ! cudapad");
  const Samples input = random_samples("GRAY8", 64, 48);
  harness.set_caps(input.caps());
  for (const Padding& padding : {Padding{80, 60}, {}, {0, 20, 5}, {.depth = 16}, {33, 0, -9}}) {
    padding.apply_to(harness);
    const Samples output = harness.read(harness.transform(tight_buffer(input)));
    fail_unless_equals_int(largest_difference(output, defined(input, padding)), 0);
  }
}
GST_END_TEST

GST_START_TEST(survives_a_change_of_size_in_the_midst_of_negotiation) {
  const Harness harness("cudapad name=pad width=10");
  const auto source = adopt(gst_element_get_static_pad(harness.element("pad"), "src"));
  const auto sink = adopt(gst_element_get_static_pad(harness.element("pad"), "sink"));
  const auto widen = [](GstPad* pad, GstPadProbeInfo* /*info*/, gpointer /*data*/) {
    int width = 0;
    g_object_get(GST_PAD_PARENT(pad), "width", &width, nullptr);
    g_object_set(GST_PAD_PARENT(pad), "width", width + 1, nullptr);
    return GST_PAD_PROBE_OK;
  };
  const gulong probe =
      gst_pad_add_probe(source.get(), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, widen, nullptr, nullptr);
  const Samples input = random_samples("GRAY8", 64, 48);
  fail_if(gst_caps_is_empty(adopt(gst_pad_query_caps(sink.get(), input.caps().get())).get()));
  harness.set_caps(input.caps());
  for (int n = 0; n < 3; ++n) {
    const Samples output = harness.read(harness.transform(tight_buffer(input)));
    fail_unless_equals_int(largest_difference(output, defined(input, {output.info.width})), 0);
  }
  gst_pad_remove_probe(source.get(), probe);
  int width = 0;
  g_object_get(harness.element("pad"), "width", &width, nullptr);
  fail_unless_equals_int(harness.read(harness.transform(tight_buffer(input))).info.width, width);
}
GST_END_TEST

GST_START_TEST(names_a_size_that_downstream_refuses) {
  const Harness harness("cudapad name=pad", "video/x-raw,width=64");
  const Samples input = random_samples("GRAY8", 64, 48);
  expect_defined(harness, input, {64, 10});
  g_object_set(harness.element("pad"), "width", 65, nullptr);
  fail_unless_equals_int(harness.push(tight_buffer(input)), GST_FLOW_ERROR);
  harness.expect_error("Downstream does not take frames of 65x10");
}
GST_END_TEST

GST_START_TEST(refuses_other_depths) {
  const Pipeline pipeline("videotestsrc ! cudapad depth=12 ! fakesink");
  fail_unless_equals_int(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED),
                         GST_STATE_CHANGE_FAILURE);
  pipeline.expect_error("depth must be 0, 8 or 16, not 12");

  const Harness harness("cudapad name=pad");
  for (int n = 0; n < 2; ++n) {
    expect_defined(harness, random_samples("I420", 16, 16), {.depth = 16});
  }
  const std::vector<std::string> warnings = harness.messages(GST_MESSAGE_WARNING);
  fail_unless(warnings.size() == 1 && warnings[0].starts_with("depth applies only to grey"));
}
GST_END_TEST

GST_START_TEST(writes_cuda_memory_of_its_own_size) {
  for (const char* format : {"NV12", "I420", "RGBA"}) {
    const Harness harness(
        "cudapad name=pad width=67 height=41 x=3 y=-1 ! "
        "capsfilter caps=video/x-raw(memory:CUDAMemory) ! cudapad width=90 x=8");
    const Samples input = random_samples(format, 64, 48);
    fail_unless_equals_int(largest_difference(harness.run(input),
                                              defined(defined(input, {67, 41, 3, -1}), {90, 0, 8})),
                           0);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_in_every_format);
  tcase_add_test(tests, matches_the_definition_at_another_depth);
  tcase_add_test(tests, is_exact_with_random_settings);
  tcase_add_test(tests, takes_extreme_sizes_and_places);
  tcase_add_test(tests, rounds_every_value_and_saturates);
  tcase_add_test(tests, keeps_all_chroma_of_a_solid_color);
  tcase_add_test(tests, writes_the_fill_in_level_bits_of_the_output);
  tcase_add_test(tests, pads_a_converted_format_and_converts_for_downstream);
  tcase_add_test(tests, keeps_the_shape_of_pixels_and_implied_colors);
  tcase_add_test(tests, asks_upstream_only_for_the_sides_that_it_keeps);
  tcase_add_test(tests, changes_size_and_depth_between_frames_of_one_stream);
  tcase_add_test(tests, survives_a_change_of_size_in_the_midst_of_negotiation);
  tcase_add_test(tests, names_a_size_that_downstream_refuses);
  tcase_add_test(tests, refuses_other_depths);
  if (target().is_cuda()) {
    tcase_add_test(tests, writes_cuda_memory_of_its_own_size);
  }
}

const SuiteRegistration registration("pad", add_tests);

}  // namespace
}  // namespace cudavision::test
