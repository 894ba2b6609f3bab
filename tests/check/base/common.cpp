// SPDX-License-Identifier: LGPL-2.1-or-later
// What every element must do, on each back end.
#include <gst/base/gstbasetransform.h>

#include "tests/check/support/outputs.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

const ElementUnderTest& tested(int index) { return elements_under_test().at(index); }
std::string element(int index) { return tested(index).description; }

Outputs run_fresh(int index, const std::vector<Samples>& clip) {
  return run_clip(Harness(element(index)), clip);
}

Outputs expect_caps_and_alpha_kept(int index, const std::vector<Samples>& clip) {
  const Harness harness(element(index));
  Outputs outputs = run_clip(harness, clip);
  const Samples& input = clip.back();
  fail_unless(gst_caps_is_equal(harness.output_caps().get(), input.caps().get()));
  if (GST_VIDEO_INFO_HAS_ALPHA(&input.info) && !tested(index).descriptor->moves_picture) {
    fail_unless(outputs.back().picture.components[3].values == input.components[3].values);
  }
  return outputs;
}

GST_START_TEST(keeps_every_listed_format_and_alpha) {
  for (const std::string& format : listed_formats()) {
    const Outputs outputs =
        expect_caps_and_alpha_kept(__i__, random_clip(tested(__i__), format, 67, 35));
    fail_unless(has_findings(outputs) == tested(__i__).descriptor->finds_rows(),
                "%s finds nothing in %s", element(__i__).c_str(), format.c_str());
  }
}
GST_END_TEST

/// Otherwise the comparisons below could not see a frame that was misread.
GST_START_TEST(gives_another_result_for_another_clip) {
  Outputs one = run_fresh(__i__, random_clip(tested(__i__), "I420", 61, 37, 1));
  const Outputs other = run_fresh(__i__, random_clip(tested(__i__), "I420", 61, 37, 2));
  for (std::size_t n = 0; n < one.size() && tested(__i__).descriptor->finds_rows(); ++n) {
    one[n].picture = other[n].picture;
  }
  fail_if(difference(one, other).empty(), "%s", element(__i__).c_str());
}
GST_END_TEST

GST_START_TEST(keeps_the_spare_byte_of_rgbx) {
  for (const auto& [format, with_alpha] : {std::pair{"RGBx", "RGBA"}, {"xBGR", "ABGR"}}) {
    const Samples input = random_samples(with_alpha, 33, 9);
    const Harness harness(element(__i__));
    harness.set_caps(Samples(format, 33, 9).caps());
    const Ref<GstBuffer> bytes = bytes_of(harness.transform(tight_buffer(input)));
    const Samples output = read_samples(bytes.get(), input.caps().get());
    const Samples expected =
        tested(__i__).descriptor->moves_picture ? run_alone(element(__i__), input) : input;
    fail_unless(output.components[3].values == expected.components[3].values);
  }
}
GST_END_TEST

GST_START_TEST(takes_odd_and_extreme_sizes) {
  for_each_odd_and_extreme_clip(tested(__i__), [&](const std::vector<Samples>& clip) {
    expect_caps_and_alpha_kept(__i__, clip);
  });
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
                                 {"GRAY8", 61, 37, -67, 37, 1},
                                 {"GRAY16_LE", 61, 37, -128, 37, 0},
                                 {"RGB", 61, 37, -190, 37, 0}}) {
    const std::vector<Samples> clip =
        random_clip(tested(__i__), padding.format, padding.width, padding.height);
    const Harness harness(element(__i__));
    const Outputs expected = run_clip(harness, clip);
    const Ref<GstBuffer> pooled = acquire(harness.offered_pool().get());
    GstAllocator* offered = gst_buffer_peek_memory(pooled.get(), 0)->allocator;
    for (GstAllocator* allocator : {static_cast<GstAllocator*>(nullptr), offered}) {
      flush(harness);
      const auto padded = [&](const Samples& frame) {
        return padded_buffer(frame, padding, allocator);
      };
      expect_same(tested(__i__), run_clip(harness, clip, padded), expected);
    }
  }
}
GST_END_TEST

Ref<GstBuffer> nv12_in_two_memories(const Samples& frame) {
  const Ref<GstBuffer> whole = tight_buffer(frame);
  const gsize luma = frame.info.offset[1];
  auto split = adopt(gst_buffer_append(
      gst_buffer_copy_region(whole.get(), GST_BUFFER_COPY_MEMORY, 0, luma),
      gst_buffer_copy_region(whole.get(), GST_BUFFER_COPY_MEMORY, luma, luma / 2)));
  describe_layout(split.get(), frame.info);
  return split;
}

GST_START_TEST(takes_a_memory_for_each_plane) {
  const std::vector<Samples> clip = random_clip(tested(__i__), "NV12", 64, 40);
  expect_same(tested(__i__), run_clip(Harness(element(__i__)), clip, nv12_in_two_memories),
              run_fresh(__i__, clip));
}
GST_END_TEST

GST_START_TEST(gives_the_default_layout_to_a_plain_sink) {
  const std::vector<Samples> clip = random_clip(tested(__i__), "I420", 61, 37);
  const Harness harness(element(__i__));
  harness.set_caps(clip[0].caps());
  Outputs outputs;
  for (const Samples& frame : clip) {
    const Ref<GstBuffer> output =
        harness.transform(padded_buffer(frame, {"I420", 61, 37, 128, 40, 8}, nullptr));
    const auto bytes_only = bytes_of(output);
    fail_unless_equals_int(gst_buffer_get_size(bytes_only.get()), frame.info.size);
    outputs.push_back({harness.read(bytes_only), read_output(harness, output).tables});
  }
  expect_same(tested(__i__), outputs, run_fresh(__i__, clip));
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

  harness.set_caps(Samples("GRAY8", 385, 10).caps());
  fail_unless_equals_int(harness.push(adopt(gst_buffer_new_and_alloc(3850))), GST_FLOW_ERROR);
  harness.expect_error("rows are padded to four bytes, here from 385 to 388");
}
GST_END_TEST

GST_START_TEST(starts_afresh_at_a_new_size) {
  const Harness harness(element(__i__));
  for (const auto& [format, width, height] : {std::tuple{"I420", 160, 120},
                                              {"I420", 322, 242},
                                              {"I420", 64, 48},
                                              {"I420_10LE", 64, 50}}) {
    const std::vector<Samples> clip = random_clip(tested(__i__), format, width, height, width);
    expect_same(tested(__i__), run_clip(harness, clip), run_fresh(__i__, clip));
  }
}
GST_END_TEST

GST_START_TEST(follows_a_new_format_at_the_same_size) {
  const Harness harness(element(__i__));
  for (const char* format : {"I420", "I420_10LE", "RGBA", "GRAY8"}) {
    const std::vector<Samples> clip = random_clip(tested(__i__), format, 64, 48);
    Outputs outputs = run_clip(harness, clip);
    fail_unless(gst_caps_is_equal(harness.output_caps().get(), clip[0].caps().get()));
    // What becomes of its state is for the element's own suite to say.
    if (tested(__i__).descriptor->keeps_state) {
      flush(harness);
      outputs = run_clip(harness, clip);
    }
    expect_same(tested(__i__), outputs, run_fresh(__i__, clip));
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

  flush(harness);
  ASSERT_BUFFER_REFCOUNT(input.get(), "input", 1);
  const std::vector<Samples> after = random_clip(tested(__i__), "NV12", 320, 240, 2);
  expect_same(tested(__i__), run_clip(harness, after), run_fresh(__i__, after));
}
GST_END_TEST

/// Rings that drift slowly enough to be followed.
std::string rings(const std::string& settings = "") {
  return "videotestsrc pattern=zone-plate kx2=60 ky2=40 kxy=9 kt=3 " + settings +
         " ! video/x-raw,format=I420,width=96,height=64,framerate=10/1 ! ";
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

GST_START_TEST(plays_after_a_seek_as_from_a_fresh_start) {
  const std::string sink = "appsink name=sink sync=false wait-on-eos=false";
  const Pipeline plain(rings() + sink);
  const Pipeline filtered(rings() + element(__i__) + " ! " + sink);
  for (const GstClockTime start : {3 * GST_SECOND, GST_SECOND, 7 * GST_SECOND}) {
    play_between(plain, start, start + GST_SECOND / 2);
    play_between(filtered, start, start + GST_SECOND / 2);
    expect_same(tested(__i__), outputs_at_sink(filtered), run_fresh(__i__, plain.frames()));
  }
}
GST_END_TEST

GST_START_TEST(gives_the_same_frames_after_a_restart) {
  const Pipeline pipeline(rings("num-buffers=4") + element(__i__) +
                          " ! appsink name=sink sync=false wait-on-eos=false");
  pipeline.play_to_end();
  const Outputs expected = outputs_at_sink(pipeline);
  for (const GstState state : {GST_STATE_READY, GST_STATE_NULL, GST_STATE_READY}) {
    gst_element_set_state(pipeline.get(), state);
    pipeline.play_to_end();
    expect_same(tested(__i__), outputs_at_sink(pipeline), expected);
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
  fail_unless(region != nullptr &&
              (tested(__i__).descriptor->moves_picture || (region->x == 1 && region->h == 40)));
  const auto* stamp = gst_buffer_get_reference_timestamp_meta(output.get(), nullptr);
  fail_unless(stamp != nullptr && stamp->timestamp == 123);
}
GST_END_TEST

GST_START_TEST(does_not_starve_a_pool_of_one_buffer) {
  const Harness harness(element(__i__));
  const std::vector<Samples> clip(5, random_samples("NV12", 320, 240));
  harness.set_caps(clip[0].caps());
  const Ref<GstBufferPool> pool = harness.offered_pool(1);
  const auto pooled = [&](const Samples& frame) {
    Ref<GstBuffer> buffer = acquire(pool.get());
    write_samples(frame, buffer.get());
    return buffer;
  };
  expect_same(tested(__i__), run_clip(harness, clip, pooled), run_fresh(__i__, clip));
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
  ADD_TEST_FOR_EACH_ELEMENT(tests, gives_another_result_for_another_clip);
  ADD_TEST_FOR_EACH_ELEMENT(tests, keeps_the_spare_byte_of_rgbx);
  ADD_TEST_FOR_EACH_ELEMENT(tests, takes_odd_and_extreme_sizes);
  ADD_TEST_FOR_EACH_ELEMENT(tests, refuses_a_frame_past_the_size_limit);
  ADD_TEST_FOR_EACH_ELEMENT(tests, ignores_strides_offsets_and_padding);
  ADD_TEST_FOR_EACH_ELEMENT(tests, takes_a_memory_for_each_plane);
  ADD_TEST_FOR_EACH_ELEMENT(tests, gives_the_default_layout_to_a_plain_sink);
  ADD_TEST_FOR_EACH_ELEMENT(tests, names_what_is_wrong_with_a_buffer);
  ADD_TEST_FOR_EACH_ELEMENT(tests, starts_afresh_at_a_new_size);
  ADD_TEST_FOR_EACH_ELEMENT(tests, follows_a_new_format_at_the_same_size);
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
