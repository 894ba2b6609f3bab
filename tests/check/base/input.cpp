// SPDX-License-Identifier: LGPL-2.1-or-later
// Video as other elements hand it over: rare formats, palettes, crops, turned and interlaced.
#include <cstring>

#include "tests/check/support/outputs.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

const ElementUnderTest& tested(int index) { return elements_under_test().at(index); }

void expect_every_raw_format(const std::string& element, int width, int height) {
  guint count = 0;
  const GstVideoFormat* formats = gst_video_formats_raw(&count);
  const Harness harness(element);
  for (guint i = 0; i < count; ++i) {
    const Samples shape(gst_video_format_to_string(formats[i]), width, height);
    auto input = adopt(gst_buffer_new_and_alloc(shape.info.size));
    gst_buffer_memset(input.get(), 0, 0x41, shape.info.size);
    harness.set_caps(shape.caps());
    const Ref<GstBuffer> output = harness.transform(std::move(input));
    if (formats[i] != GST_VIDEO_FORMAT_RGB8P) {
      fail_unless(gst_caps_is_equal(harness.output_caps().get(), shape.caps().get()));
      fail_unless_equals_int(gst_buffer_get_size(output.get()), shape.info.size);
    }
  }
}

GST_START_TEST(takes_every_raw_format) {
  expect_every_raw_format(tested(__i__).description, 192, 64);
}
GST_END_TEST

// The size matters to the converter, which all elements share.
GST_START_TEST(converts_every_raw_format_at_720p) {
  expect_every_raw_format("cudabilateral radius=1", 1280, 720);
}
GST_END_TEST

Samples as_rgba(const Samples& grey) {
  Samples rgba = flat_samples("RGBA", grey.info.width, grey.info.height, 255);
  std::fill_n(rgba.components.begin(), 3, grey.components[0]);
  return rgba;
}

/// As a decoder gives an 8-bit BMP file, here with its greys in reverse order.
Ref<GstBuffer> with_palette(const Samples& grey, const GstVideoInfo& info) {
  std::vector<guint8> bytes(info.size);
  for (int y = 0; y < info.height; ++y) {
    for (int x = 0; x < info.width; ++x) {
      bytes[y * info.stride[0] + x] = 255 - grey.components[0].at(x, y);
    }
  }
  for (std::size_t index = 0; index < 256; ++index) {
    const guint32 color = 0xFFFFFFFF - 0x010101 * index;
    std::memcpy(&bytes[info.offset[1] + 4 * index], &color, sizeof color);
  }
  auto buffer = adopt(gst_buffer_new_memdup(bytes.data(), bytes.size()));
  describe_layout(buffer.get(), info);
  return buffer;
}

GST_START_TEST(loses_no_colour_of_a_palette) {
  const ElementUnderTest& element = tested(__i__);
  const Samples shape("RGB8P", 402, 300);
  const Harness harness(element.description,
                        element.descriptor->is_analyser() ? "video/x-raw,format=RGBA" : "ANY");
  harness.set_caps(shape.caps());
  std::vector<Samples> clip;
  Outputs outputs;
  for (const Samples& grey : random_clip(element, "GRAY8", 402, 300)) {
    clip.push_back(as_rgba(grey));
    outputs.push_back(read_output(harness, harness.transform(with_palette(grey, shape.info))));
  }
  expect_same(element, outputs, run_clip(Harness(element.description), clip));
}
GST_END_TEST

constexpr int crop_x = 6;
constexpr int crop_y = 10;

/// The frame inside a larger one, with the metas that videocrop gives it.
Ref<GstBuffer> cropped_in_place(const Samples& frame) {
  const GstVideoFormatInfo* format = frame.info.finfo;
  Samples whole = random_samples(format->name, frame.info.width + 20, frame.info.height + 12, 7);
  for (std::size_t c = 0; c < frame.components.size(); ++c) {
    const Component& part = frame.components[c];
    for (int n = 0; n < part.width * part.height; ++n) {
      whole.components[c].at(n % part.width + (crop_x >> format->w_sub[c]),
                             n / part.width + (crop_y >> format->h_sub[c])) = part.values[n];
    }
  }
  Ref<GstBuffer> buffer = tight_buffer(whole);
  describe_layout(buffer.get(), whole.info);
  GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(buffer.get());
  crop->x = crop_x;
  crop->y = crop_y;
  crop->width = frame.info.width;
  crop->height = frame.info.height;
  return buffer;
}

GST_START_TEST(reads_only_what_a_crop_meta_selects) {
  const ElementUnderTest& element = tested(__i__);
  for (const char* format : {"NV12", "I420", "P010_10LE", "YUY2", "RGB"}) {
    const std::vector<Samples> clip = random_clip(element, format, 62, 38);
    expect_same(element, run_clip(Harness(element.description), clip, cropped_in_place),
                run_clip(Harness(element.description), clip));
  }
}
GST_END_TEST

GST_START_TEST(moves_regions_into_a_crop_and_uses_its_meta_up) {
  for (const char* element : {"cudabilateral", "cudahistogram"}) {
    const Samples frame = random_samples("NV12", 62, 38);
    const Harness harness(element);
    harness.set_caps(frame.caps());
    Ref<GstBuffer> input = cropped_in_place(frame);
    gst_buffer_add_video_region_of_interest_meta(input.get(), "face", 20, 20, 8, 8);
    const Ref<GstBuffer> output = harness.transform(std::move(input));
    fail_unless(gst_buffer_get_video_crop_meta(output.get()) == nullptr);
    const auto* region = gst_buffer_get_video_region_of_interest_meta_id(output.get(), 0);
    fail_unless(region != nullptr && region->x == 20 - crop_x && region->y == 20 - crop_y);
  }
}
GST_END_TEST

void expect_warning(const Harness& harness, const char* cure) {
  const std::vector<std::string> warnings = harness.messages(GST_MESSAGE_WARNING);
  fail_unless_equals_int(warnings.size(), cure != nullptr);
  fail_if(cure != nullptr && warnings[0].find(cure) == std::string::npos);
}

GST_START_TEST(an_analyser_warns_once_of_a_turned_or_interlaced_picture) {
  const bool analyses = tested(__i__).descriptor->is_analyser();
  const Harness harness(tested(__i__).description);
  const Samples frame = random_samples("I420", 64, 48);
  Ref<GstCaps> caps = frame.caps();
  gst_caps_set_simple(caps.get(), "interlace-mode", G_TYPE_STRING, "mixed", nullptr);
  harness.set_caps(std::move(caps));
  const auto send = [&](const char* orientation, bool is_interlaced) {
    gst_harness_push_event(harness.gst(), gst_event_new_tag(gst_tag_list_new(
                                              GST_TAG_IMAGE_ORIENTATION, orientation, nullptr)));
    Ref<GstBuffer> buffer = tight_buffer(frame);
    GST_BUFFER_FLAG_SET(buffer.get(), is_interlaced ? GST_VIDEO_BUFFER_FLAG_INTERLACED : 0);
    fail_unless(harness.transform(std::move(buffer)) != nullptr);
  };
  send("rotate-0", false);
  expect_warning(harness, nullptr);
  send("rotate-90", false);
  expect_warning(harness, analyses ? "videoflip video-direction=auto" : nullptr);
  send("rotate-90", true);
  expect_warning(harness, analyses ? "deinterlace" : nullptr);
  send("rotate-180", true);
  expect_warning(harness, nullptr);
}
GST_END_TEST

void add_tests(TCase* tests) {
  ADD_TEST_FOR_EACH_ELEMENT(tests, takes_every_raw_format);
  tcase_add_test(tests, converts_every_raw_format_at_720p);
  ADD_TEST_FOR_EACH_ELEMENT(tests, loses_no_colour_of_a_palette);
  ADD_TEST_FOR_EACH_ELEMENT(tests, reads_only_what_a_crop_meta_selects);
  tcase_add_test(tests, moves_regions_into_a_crop_and_uses_its_meta_up);
  ADD_TEST_FOR_EACH_ELEMENT(tests, an_analyser_warns_once_of_a_turned_or_interlaced_picture);
}

const SuiteRegistration registration("input", add_tests);

}  // namespace
}  // namespace cudavision::test
