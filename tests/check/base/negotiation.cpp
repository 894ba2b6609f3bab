// SPDX-License-Identifier: LGPL-2.1-or-later
// Which caps the base class chooses, and what its conversions do to the picture.
#include <algorithm>

#include "tests/check/support/harness.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr const char* unchanging = "cudabilateral sigma-space=0";

std::string field_of(const Ref<GstCaps>& caps, const char* field) {
  return adopt(gst_value_serialize(
                   gst_structure_get_value(gst_caps_get_structure(caps.get(), 0), field)))
      .get();
}

GST_START_TEST(picks_the_least_lossy_format) {
  const struct {
    const char* input;
    const char* offered;
    const char* expected;
  } choices[] = {
      {"NV12", "I420,BGRx,NV12", "NV12"},
      {"NV12", "BGRx,Y444,I420", "I420"},
      {"Y444", "I420,Y42B,GRAY8", "Y42B"},
      {"I420_10LE", "I420,P010_10LE,Y444_16LE", "P010_10LE"},
      {"RGBA", "BGRx,I420,ARGB", "ARGB"},
      {"RGB", "I420,Y444,BGRx,RGB16", "BGRx"},
      {"I420", "GRAY8,RGB8P,RGB16", "RGB16"},
      {"GRAY8", "Y444,BGRx,I420_10LE,I420", "I420"},
      {"GRAY16_LE", "Y444,I420,Y444_10LE,I420_10LE", "I420_10LE"},
  };
  for (const auto& choice : choices) {
    const Harness harness(unchanging, std::string("video/x-raw,format={") + choice.offered + "}");
    const Samples input = random_samples(choice.input, 16, 16);
    harness.set_caps(input.caps());
    fail_unless(harness.transform(tight_buffer(input)) != nullptr);
    const std::string format = field_of(harness.output_caps(), "format");
    fail_unless_equals_string(format.c_str(), choice.expected);
  }
}
GST_END_TEST

GST_START_TEST(converts_colors_for_a_sink_that_takes_only_bgrx) {
  Samples red = flat_samples("I420", 33, 17, 81);
  std::ranges::fill(red.components[1].values, 90);
  std::ranges::fill(red.components[2].values, 240);
  Samples expected("BGRx", 33, 17);
  std::ranges::fill(expected.components[0].values, 255);
  const Harness harness("cudabilateral", "video/x-raw,format=BGRx");
  fail_unless(largest_difference(harness.run(red), expected) <= 4);
}
GST_END_TEST

GST_START_TEST(keeps_grey_that_names_no_matrix_grey) {
  for (const char* grey : {"GRAY8", "GRAY16_LE"}) {
    for (const char* format : {"I420", "I420_10LE", "BGRx", "GRAY8,colorimetry=1:4:0:0"}) {
      const Harness harness(unchanging, std::string("video/x-raw,format=") + format);
      Samples input = random_samples(grey, 32, 16);
      const Samples expected = harness.run(input);
      input.info.colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_UNKNOWN;
      fail_unless(largest_difference(harness.run(input), expected) == 0, "%s to %s", grey, format);
    }
  }
  for (const char* format : {"I420", "RGB"}) {
    const Samples input = random_samples(format, 32, 16);
    const auto to_grey = [&](const std::string& colorimetry) {
      return Harness(unchanging, "video/x-raw,format=GRAY8,colorimetry=" + colorimetry).run(input);
    };
    fail_unless_equals_int(largest_difference(to_grey("1:0:0:0"), to_grey("1:4:0:0")), 0);
  }
}
GST_END_TEST

GST_START_TEST(brings_grey_into_the_range_of_yuv_at_any_height) {
  for (const int height : {512, 720}) {
    for (const auto& [grey, format, white, scale] :
         {std::tuple{"GRAY8", "I420", 255, 1}, {"GRAY16_LE", "I420_10LE", 65535, 4}}) {
      const Harness harness(unchanging, std::string("video/x-raw,format=") + format);
      for (const auto& [value, luma] : {std::pair{0, 16}, {white, 235}}) {
        Samples expected = flat_samples(format, 16, height, 128 * scale);
        std::ranges::fill(expected.components[0].values, luma * scale);
        const int off =
            largest_difference(harness.run(flat_samples(grey, 16, height, value)), expected);
        fail_unless(off == 0, "%s %d in %d rows is %d off", grey, value, height, off);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(brings_luma_into_the_range_of_grey_at_any_height) {
  for (const int height : {480, 720}) {
    for (const auto& [grey, white] : {std::pair{"GRAY8", 255}, {"GRAY16_LE", 65535}}) {
      const Harness harness(unchanging, std::string("video/x-raw,format=") + grey);
      for (const auto& [luma, value] :
           {std::pair{3, 0}, {16, 0}, {89, white / 3}, {235, white}, {250, white}}) {
        const Samples output = harness.run(flat_samples("I420", 16, height, luma));
        fail_unless(largest_difference(output, flat_samples(grey, 16, height, value)) == 0,
                    "luma %d in %d rows", luma, height);
      }
    }
  }
}
GST_END_TEST

/// As in NTSC's 486 rows. Its fields have an odd height.
GST_START_TEST(converts_interlaced_video_within_its_buffers) {
  for (const char* format : {"P010_10LE", "I420_10LE", "I420", "NV12"}) {
    Samples input = flat_samples("I422_10LE", 64, 6, 512);
    input.info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    const Samples output =
        Harness(unchanging, std::string("video/x-raw,format=") + format).run(input);
    const int middle = (output.max_value() + 1) / 2;
    fail_unless(largest_difference(output, flat_samples(format, 64, 6, middle)) == 0, "%s", format);
  }
}
GST_END_TEST

GST_START_TEST(filters_a_converted_format_at_its_own_depth) {
  const Samples input = random_samples("I422_10LE", 96, 20);
  const Samples output = run_alone(
      "videoconvert dither=none ! video/x-raw,format=v210 ! cudabilateral ! "
      "capsfilter caps=video/x-raw,format=v210 ! videoconvert dither=none ! "
      "capsfilter caps=video/x-raw,format=I422_10LE",
      input);
  fail_unless_equals_int(largest_difference(output, run_alone("cudabilateral", input)), 0);
}
GST_END_TEST

GST_START_TEST(lets_a_test_source_start_with_i420) {
  for (const char* downstream : {"", "videoconvert ! "}) {
    const Pipeline pipeline(
        std::string("videotestsrc num-buffers=1 ! cudabilateral name=filter ! ") + downstream +
        "fakesink");
    pipeline.play_to_end();
    const auto pad = adopt(gst_element_get_static_pad(pipeline.element("filter"), "sink"));
    fail_unless(field_of(adopt(gst_pad_get_current_caps(pad.get())), "format") == "I420");
  }
}
GST_END_TEST

GST_START_TEST(offers_cuda_memory_only_on_a_gpu) {
  const Harness harness("cudabilateral");
  const auto cuda = adopt(gst_caps_from_string(
      "video/x-raw(memory:CUDAMemory),format=NV12,width=64,height=64,framerate=25/1"));
  for (GstPad* pad : {harness.gst()->srcpad, harness.gst()->sinkpad}) {
    const auto offered = adopt(gst_pad_peer_query_caps(pad, nullptr));
    fail_unless_equals_int(gst_caps_can_intersect(offered.get(), cuda.get()), target().is_cuda());
  }
  fail_unless_equals_int(gst_pad_peer_query_accept_caps(harness.gst()->srcpad, cuda.get()),
                         target().is_cuda());
}
GST_END_TEST

GST_START_TEST(reads_missing_fields_as_their_defaults) {
  const Harness harness(
      unchanging,
      "video/x-raw,pixel-aspect-ratio=[1/9,9/1],interlace-mode={mixed,progressive},"
      "colorimetry={bt2020,bt601}");
  const Samples input = random_samples("I420", 32, 32);
  harness.set_caps(adopt(gst_caps_from_string("video/x-raw,format=I420,width=32,height=32")));
  fail_unless_equals_int(
      largest_difference(harness.read(harness.transform(tight_buffer(input))), input), 0);
  fail_unless(field_of(harness.output_caps(), "pixel-aspect-ratio") == "1/1");
  fail_unless(field_of(harness.output_caps(), "interlace-mode") == "progressive");
  fail_unless(field_of(harness.output_caps(), "colorimetry") == "bt601");
}
GST_END_TEST

GST_START_TEST(warns_if_a_sink_takes_only_square_pixels) {
  Samples input = random_samples("I420", 32, 32);
  input.info.par_n = 2;
  const char* square = "video/x-raw,pixel-aspect-ratio=1/1";
  const Harness relabelling(unchanging, square);
  fail_unless_equals_int(largest_difference(relabelling.run(input), input), 0);
  fail_unless_equals_int(relabelling.messages(GST_MESSAGE_WARNING).size(), 1);

  for (const std::string& chain :
       {std::string(unchanging) + " ! videoscale", std::string("videoscale ! ") + unchanging}) {
    const Harness scaling(chain, square);
    const Samples output = scaling.run(input);
    fail_unless_equals_int(output.info.width, 2L * output.info.height);
    fail_unless(scaling.messages(GST_MESSAGE_WARNING).empty());
  }
}
GST_END_TEST

GST_START_TEST(follows_downstream_when_it_changes_its_mind) {
  const Harness harness(std::string(unchanging) + " ! capsfilter name=wish");
  const Samples input = random_samples("RGB", 32, 32);
  harness.set_caps(input.caps());
  for (const std::string format : {"RGB", "BGRx", "RGB"}) {
    gst_util_set_object_arg(G_OBJECT(harness.element("wish")), "caps",
                            ("video/x-raw,format=" + format).c_str());
    const Samples output = harness.read(harness.transform(tight_buffer(input)));
    fail_unless(format == output.info.finfo->name);
    fail_unless(output.components[0].values == input.components[0].values);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, picks_the_least_lossy_format);
  tcase_add_test(tests, converts_colors_for_a_sink_that_takes_only_bgrx);
  tcase_add_test(tests, keeps_grey_that_names_no_matrix_grey);
  tcase_add_test(tests, brings_grey_into_the_range_of_yuv_at_any_height);
  tcase_add_test(tests, brings_luma_into_the_range_of_grey_at_any_height);
  tcase_add_test(tests, converts_interlaced_video_within_its_buffers);
  tcase_add_test(tests, filters_a_converted_format_at_its_own_depth);
  tcase_add_test(tests, lets_a_test_source_start_with_i420);
  tcase_add_test(tests, offers_cuda_memory_only_on_a_gpu);
  tcase_add_test(tests, reads_missing_fields_as_their_defaults);
  tcase_add_test(tests, warns_if_a_sink_takes_only_square_pixels);
  tcase_add_test(tests, follows_downstream_when_it_changes_its_mind);
}

const SuiteRegistration registration("negotiation", add_tests);

}  // namespace
}  // namespace cudavision::test
