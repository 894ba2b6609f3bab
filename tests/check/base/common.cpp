// SPDX-License-Identifier: LGPL-2.1-or-later
// What every element must do, on each back end.
#include <gst/base/gstbasetransform.h>

#include <algorithm>

#include "tests/check/suites.h"
#include "tests/check/support/harness.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

std::string element(int index) { return elements_under_test.at(index).description; }

void expect_as_on_cpu(int index, const Samples& input) {
  const Harness harness(element(index));
  const Samples output = harness.run(input);
  const Samples expected = run_alone(element(index) + " backend=cpu", input);
  fail_unless(largest_difference(output, expected) <= elements_under_test.at(index).tolerance,
              "%s %dx%d", input.info.finfo->name, input.info.width, input.info.height);
  fail_unless(gst_caps_is_equal(harness.output_caps().get(), input.caps().get()));
  if (GST_VIDEO_INFO_HAS_ALPHA(&input.info)) {
    fail_unless(output.components[3].values == input.components[3].values);
  }
}

GST_START_TEST(keeps_every_listed_format_and_alpha) {
  for (const std::string& format : listed_formats()) {
    expect_as_on_cpu(__i__, random_samples(format, 67, 35));
  }
}
GST_END_TEST

GST_START_TEST(keeps_the_spare_byte_of_rgbx) {
  for (const auto& [format, with_alpha] : {std::pair{"RGBx", "RGBA"}, {"xBGR", "ABGR"}}) {
    const Samples input = random_samples(with_alpha, 33, 9);
    const Harness harness(element(__i__));
    harness.set_caps(Samples(format, 33, 9).caps());
    const Ref<GstBuffer> bytes = bytes_of(harness.transform(tight_buffer(input)));
    const Samples output = read_samples(bytes.get(), input.caps().get());
    fail_unless(output.components[3].values == input.components[3].values);
  }
}
GST_END_TEST

GST_START_TEST(takes_every_other_raw_format) {
  guint count = 0;
  const GstVideoFormat* formats = gst_video_formats_raw(&count);
  const Harness harness(element(__i__));
  for (guint i = 0; i < count; ++i) {
    const Samples shape(gst_video_format_to_string(formats[i]), 192, 64);
    auto input = adopt(gst_buffer_new_and_alloc(shape.info.size));
    gst_buffer_memset(input.get(), 0, 0x41, shape.info.size);
    harness.set_caps(shape.caps());
    const Ref<GstBuffer> output = harness.transform(std::move(input));
    fail_unless(gst_caps_is_equal(harness.output_caps().get(), shape.caps().get()));
    fail_unless_equals_int(gst_buffer_get_size(output.get()), shape.info.size);
  }
}
GST_END_TEST

GST_START_TEST(takes_odd_and_extreme_sizes) {
  for (const char* format : {"GRAY8", "I420", "NV12", "YUY2", "P010_10LE", "RGBA"}) {
    for (const auto& [width, height] :
         {std::pair{1, 1}, {1, 37}, {37, 1}, {2, 3}, {321, 241}, {16384, 2}, {2, 16384}}) {
      expect_as_on_cpu(__i__, random_samples(format, width, height));
    }
  }
}
GST_END_TEST

GST_START_TEST(refuses_a_frame_past_the_size_limit) {
  const Harness harness(element(__i__));
  const auto accepts = [&](int width, int height) {
    return gst_pad_peer_query_accept_caps(harness.gst()->srcpad,
                                          Samples("GRAY8", width, height).caps().get());
  };
  fail_unless(accepts(16384, 1));
  fail_if(accepts(16385, 1) || accepts(1, 16385));
}
GST_END_TEST

struct Padding {
  const char* format;
  int width;
  int height;
  int stride;  ///< Negative for rows that run upwards.
  int rows;
  int first_offset;
};

Ref<GstBuffer> padded_buffer(const Samples& samples, const Padding& padding,
                             GstAllocator* allocator) {
  GstVideoInfo layout = samples.info;
  const int plane_size = std::abs(padding.stride) * padding.rows;
  for (unsigned plane = 0; plane < layout.finfo->n_planes; ++plane) {
    layout.stride[plane] = padding.stride;
    layout.offset[plane] = padding.first_offset + plane * plane_size +
                           (padding.stride < 0 ? plane_size + padding.stride : 0);
  }
  const gsize size = padding.first_offset + layout.finfo->n_planes * plane_size;
  auto buffer = adopt(gst_buffer_new_allocate(allocator, size, nullptr));
  gst_buffer_memset(buffer.get(), 0, 0, size);
  describe_layout(buffer.get(), layout);
  write_samples(samples, buffer.get());
  return buffer;
}

GST_START_TEST(ignores_strides_offsets_and_padding) {
  for (const Padding& padding : {Padding{"NV12", 1920, 1080, 2048, 1092, 4099},
                                 {"I420", 61, 37, 67, 40, 3},
                                 {"GRAY16_LE", 61, 37, 131, 37, 1},
                                 {"GRAY16_LE", 61, 37, 130, 37, 2},
                                 {"RGB", 61, 37, -190, 37, 0}}) {
    const Samples input = random_samples(padding.format, padding.width, padding.height);
    const Harness harness(element(__i__));
    const Samples expected = harness.run(input);
    const Ref<GstBuffer> pooled = acquire(harness.offered_pool().get());
    GstAllocator* offered = gst_buffer_peek_memory(pooled.get(), 0)->allocator;
    for (GstAllocator* allocator : {static_cast<GstAllocator*>(nullptr), offered}) {
      const Ref<GstBuffer> output = harness.transform(padded_buffer(input, padding, allocator));
      fail_unless_equals_int(largest_difference(harness.read(output), expected), 0);
    }
  }
}
GST_END_TEST

GST_START_TEST(takes_a_memory_for_each_plane) {
  const Samples input = random_samples("NV12", 64, 32);
  const Ref<GstBuffer> whole = tight_buffer(input);
  const gsize luma = input.info.offset[1];
  auto split = adopt(gst_buffer_append(
      gst_buffer_copy_region(whole.get(), GST_BUFFER_COPY_MEMORY, 0, luma),
      gst_buffer_copy_region(whole.get(), GST_BUFFER_COPY_MEMORY, luma, luma / 2)));
  describe_layout(split.get(), input.info);
  const Harness harness(element(__i__));
  const Samples expected = harness.run(input);
  fail_unless_equals_int(
      largest_difference(harness.read(harness.transform(std::move(split))), expected), 0);
}
GST_END_TEST

GST_START_TEST(gives_the_default_layout_to_a_plain_sink) {
  const Samples input = random_samples("I420", 61, 37);
  const Harness harness(element(__i__));
  const Samples expected = harness.run(input);
  const Ref<GstBuffer> output =
      harness.transform(padded_buffer(input, {"I420", 61, 37, 128, 40, 8}, nullptr));
  const auto bytes_only = bytes_of(output);
  fail_unless_equals_int(gst_buffer_get_size(bytes_only.get()), input.info.size);
  fail_unless_equals_int(largest_difference(harness.read(bytes_only), expected), 0);
}
GST_END_TEST

GST_START_TEST(names_what_is_wrong_with_a_buffer) {
  const Samples shape("I420", 64, 48);
  const Harness harness(element(__i__));
  harness.set_caps(shape.caps());

  fail_unless_equals_int(harness.push(adopt(gst_buffer_new_and_alloc(100))), GST_FLOW_ERROR);
  harness.expect_error("100 bytes is too small for its 64x48 I420 frame");

  Ref<GstBuffer> overrun = tight_buffer(shape);
  GstVideoInfo layout = shape.info;
  layout.stride[2] *= 2;
  describe_layout(overrun.get(), layout);
  fail_unless_equals_int(harness.push(std::move(overrun)), GST_FLOW_ERROR);
  harness.expect_error("too small");

  Ref<GstBuffer> mislabelled = tight_buffer(shape);
  describe_layout(mislabelled.get(), Samples("NV12", 64, 48).info);
  fail_unless_equals_int(harness.push(std::move(mislabelled)), GST_FLOW_ERROR);
  harness.expect_error("64x48 NV12 frame, but its caps say 64x48 I420");
}
GST_END_TEST

GST_START_TEST(forgets_old_frames_when_caps_change) {
  const Harness harness(element(__i__));
  for (const Samples& input :
       {random_samples("I420", 160, 120), random_samples("I420", 322, 242),
        random_samples("I420", 64, 48), random_samples("I420_10LE", 64, 48)}) {
    fail_unless_equals_int(largest_difference(harness.run(input), run_alone(element(__i__), input)),
                           0);
  }
}
GST_END_TEST

GST_START_TEST(lets_go_of_inputs_and_starts_afresh_on_a_flush) {
  const Harness harness(element(__i__));
  const Samples before = random_samples("NV12", 320, 240, 1);
  harness.set_caps(before.caps());
  const Ref<GstBuffer> input = acquire(harness.offered_pool().get());
  write_samples(before, input.get());
  fail_unless(harness.transform(share(input.get())) != nullptr);

  fail_unless(gst_harness_push_event(harness.gst(), gst_event_new_flush_start()));
  fail_unless(gst_harness_push_event(harness.gst(), gst_event_new_flush_stop(TRUE)));
  ASSERT_BUFFER_REFCOUNT(input.get(), "input", 1);
  const Samples after = random_samples("NV12", 320, 240, 2);
  fail_unless_equals_int(largest_difference(harness.run(after), run_alone(element(__i__), after)),
                         0);
}
GST_END_TEST

std::string bouncing_ball() {
  return "videotestsrc pattern=ball foreground-color=0xff909090 background-color=0xff808080 "
         "animation-mode=running-time ! video/x-raw,format=I420,width=96,height=64,framerate=10/1 "
         "! ";
}

void play_between(const Pipeline& pipeline, GstClockTime start, GstClockTime stop) {
  gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
  fail_unless_equals_int(
      gst_element_get_state(pipeline.get(), nullptr, nullptr, GST_CLOCK_TIME_NONE),
      GST_STATE_CHANGE_SUCCESS);
  fail_unless(gst_element_seek(pipeline.get(), 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                               GST_SEEK_TYPE_SET, static_cast<gint64>(start), GST_SEEK_TYPE_SET,
                               static_cast<gint64>(stop)));
  pipeline.play_to_end();
}

void expect_same_frames(const std::vector<Samples>& frames, const std::vector<Samples>& expected) {
  fail_if(expected.empty());
  fail_unless_equals_int(frames.size(), expected.size());
  for (std::size_t n = 0; n < frames.size(); ++n) {
    fail_unless_equals_int(largest_difference(frames[n], expected[n]), 0);
  }
}

GST_START_TEST(plays_after_a_seek_as_from_a_fresh_start) {
  const std::string sink = "appsink name=sink sync=false wait-on-eos=false";
  const Pipeline plain(bouncing_ball() + sink);
  const Pipeline filtered(bouncing_ball() + element(__i__) + " ! " + sink);
  for (const GstClockTime start : {3 * GST_SECOND, GST_SECOND, 7 * GST_SECOND}) {
    play_between(plain, start, start + GST_SECOND / 2);
    play_between(filtered, start, start + GST_SECOND / 2);
    std::vector<Samples> expected = plain.frames();
    const Harness fresh(element(__i__));
    fresh.set_caps(expected.at(0).caps());
    for (Samples& frame : expected) {
      frame = fresh.read(fresh.transform(tight_buffer(frame)));
    }
    expect_same_frames(filtered.frames(), expected);
  }
}
GST_END_TEST

GST_START_TEST(gives_the_same_frames_after_a_restart) {
  const Pipeline pipeline("videotestsrc num-buffers=4 pattern=zone-plate kx2=20 ky2=20 kt=9 ! " +
                          element(__i__) + " ! appsink name=sink sync=false wait-on-eos=false");
  pipeline.play_to_end();
  const std::vector<Samples> expected = pipeline.frames();
  for (const GstState state : {GST_STATE_READY, GST_STATE_NULL, GST_STATE_READY}) {
    gst_element_set_state(pipeline.get(), state);
    pipeline.play_to_end();
    expect_same_frames(pipeline.frames(), expected);
  }
}
GST_END_TEST

GST_START_TEST(keeps_times_flags_colorimetry_and_metas) {
  Samples input = random_samples("I420", 64, 48);
  gst_video_colorimetry_from_string(&input.info.colorimetry, "1:4:7:1");
  input.info.interlace_mode = GST_VIDEO_INTERLACE_MODE_MIXED;
  input.info.par_n = 4;
  constexpr guint flags = guint{GST_BUFFER_FLAG_DISCONT} | GST_BUFFER_FLAG_GAP |
                          GST_BUFFER_FLAG_MARKER | guint{GST_VIDEO_BUFFER_FLAG_INTERLACED} |
                          GST_VIDEO_BUFFER_FLAG_TFF;
  Ref<GstBuffer> buffer = tight_buffer(input);
  GST_BUFFER_PTS(buffer.get()) = 7 * GST_SECOND;
  GST_BUFFER_DURATION(buffer.get()) = 40 * GST_MSECOND;
  GST_BUFFER_OFFSET(buffer.get()) = 175;
  GST_BUFFER_FLAG_SET(buffer.get(), flags);
  gst_buffer_add_video_region_of_interest_meta(buffer.get(), "face", 1, 2, 30, 40)->id = 9;
  gst_buffer_add_reference_timestamp_meta(
      buffer.get(), adopt(gst_caps_new_empty_simple("timestamp/x-ntp")).get(), 123, 4);

  const Harness harness(element(__i__));
  harness.set_caps(input.caps());
  const Ref<GstBuffer> output = harness.transform(std::move(buffer));
  fail_unless(gst_caps_is_equal(harness.output_caps().get(), input.caps().get()));
  fail_unless_equals_uint64(GST_BUFFER_PTS(output.get()), 7 * GST_SECOND);
  fail_unless_equals_uint64(GST_BUFFER_DURATION(output.get()), 40 * GST_MSECOND);
  fail_unless_equals_uint64(GST_BUFFER_OFFSET(output.get()), 175);
  fail_unless_equals_int(GST_BUFFER_FLAGS(output.get()) & flags, flags);
  const auto* region = gst_buffer_get_video_region_of_interest_meta_id(output.get(), 9);
  fail_unless(region != nullptr && region->x == 1 && region->h == 40);
  const auto* stamp = gst_buffer_get_reference_timestamp_meta(output.get(), nullptr);
  fail_unless(stamp != nullptr && stamp->timestamp == 123);
}
GST_END_TEST

GST_START_TEST(does_not_starve_a_pool_of_one_buffer) {
  const Harness harness(element(__i__));
  const Samples input = random_samples("NV12", 320, 240);
  const Samples expected = harness.run(input);
  const Ref<GstBufferPool> pool = harness.offered_pool(1);
  for (int n = 0; n < 5; ++n) {
    Ref<GstBuffer> buffer = acquire(pool.get());
    write_samples(input, buffer.get());
    fail_unless_equals_int(
        largest_difference(harness.read(harness.transform(std::move(buffer))), expected), 0);
  }
}
GST_END_TEST

GST_START_TEST(declines_an_allocation_query_once_stopped) {
  const Harness harness(element(__i__) + " name=filter");
  const Samples input = random_samples("I420", 64, 48);
  const auto query = adopt(gst_query_new_allocation(input.caps().get(), TRUE));
  harness.set_caps(input.caps());
  GstBaseTransform* filter = GST_BASE_TRANSFORM(harness.element("filter"));
  gst_element_set_state(GST_ELEMENT(filter), GST_STATE_READY);
  // GstBaseTransform makes this call if it stops while it handles the query.
  fail_if(GST_BASE_TRANSFORM_GET_CLASS(filter)->propose_allocation(filter, nullptr, query.get()));
}
GST_END_TEST

GST_START_TEST(changes_its_back_end_only_when_stopped) {
  const Harness harness(element(__i__) + " name=filter");
  g_object_set(harness.element("filter"), "cuda-device-id", 5, nullptr);
  int device = 0;
  g_object_get(harness.element("filter"), "cuda-device-id", &device, nullptr);
  fail_unless_equals_int(device, -1);
  const std::vector<std::string> warnings = harness.messages(GST_MESSAGE_WARNING);
  fail_unless(warnings.size() == 1 && warnings[0].starts_with("cuda-device-id changes only"));
}
GST_END_TEST

void add_tests(TCase* tests) {
  ADD_TEST_FOR_EACH_ELEMENT(tests, keeps_every_listed_format_and_alpha);
  ADD_TEST_FOR_EACH_ELEMENT(tests, keeps_the_spare_byte_of_rgbx);
  ADD_TEST_FOR_EACH_ELEMENT(tests, takes_every_other_raw_format);
  ADD_TEST_FOR_EACH_ELEMENT(tests, takes_odd_and_extreme_sizes);
  ADD_TEST_FOR_EACH_ELEMENT(tests, refuses_a_frame_past_the_size_limit);
  ADD_TEST_FOR_EACH_ELEMENT(tests, ignores_strides_offsets_and_padding);
  ADD_TEST_FOR_EACH_ELEMENT(tests, takes_a_memory_for_each_plane);
  ADD_TEST_FOR_EACH_ELEMENT(tests, gives_the_default_layout_to_a_plain_sink);
  ADD_TEST_FOR_EACH_ELEMENT(tests, names_what_is_wrong_with_a_buffer);
  ADD_TEST_FOR_EACH_ELEMENT(tests, forgets_old_frames_when_caps_change);
  ADD_TEST_FOR_EACH_ELEMENT(tests, lets_go_of_inputs_and_starts_afresh_on_a_flush);
  ADD_TEST_FOR_EACH_ELEMENT(tests, plays_after_a_seek_as_from_a_fresh_start);
  ADD_TEST_FOR_EACH_ELEMENT(tests, gives_the_same_frames_after_a_restart);
  ADD_TEST_FOR_EACH_ELEMENT(tests, keeps_times_flags_colorimetry_and_metas);
  ADD_TEST_FOR_EACH_ELEMENT(tests, does_not_starve_a_pool_of_one_buffer);
  ADD_TEST_FOR_EACH_ELEMENT(tests, declines_an_allocation_query_once_stopped);
  ADD_TEST_FOR_EACH_ELEMENT(tests, changes_its_back_end_only_when_stopped);
}

const SuiteRegistration registration("common", add_tests);

}  // namespace
}  // namespace cudavision::test
