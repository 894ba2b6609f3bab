// SPDX-License-Identifier: LGPL-2.1-or-later
// Frames in GStreamer's CUDA memory: formats, streams and contexts.
#include "kernels/core/cuda.h"
#include "tests/check/support/gpu.h"
#include "tests/check/support/outputs.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

bool in_cuda_memory(const Ref<GstBuffer>& buffer) {
  return gst_is_cuda_memory(gst_buffer_peek_memory(buffer.get(), 0));
}

/// Sends a clip in buffers of the CUDA pool that the element offers.
Outputs run_in_cuda_memory(const Harness& harness, const std::vector<Samples>& clip,
                           bool expect_cuda_output) {
  harness.set_caps(cuda_caps(clip[0]));
  const Ref<GstBufferPool> pool = harness.offered_pool();
  Outputs outputs;
  for (const Samples& frame : clip) {
    Ref<GstBuffer> buffer = acquire(pool.get());
    write_samples(frame, buffer.get());
    const Ref<GstBuffer> output = harness.transform(std::move(buffer));
    fail_unless_equals_int(in_cuda_memory(output), expect_cuda_output);
    outputs.push_back(read_output(harness, output));
  }
  return outputs;
}

GST_START_TEST(takes_either_memory_on_either_side) {
  const ElementUnderTest& element = elements_under_test().at(__i__);
  int formats_tried = 0;
  for (const std::string& format : listed_formats()) {
    for (const auto& [width, height] : {std::pair{130, 36}, {67, 35}}) {
      const std::vector<Samples> clip = random_clip(element, format, width, height);
      const Harness to_system(element.description, "video/x-raw");
      if (!gst_pad_peer_query_accept_caps(to_system.gst()->srcpad, cuda_caps(clip[0]).get())) {
        continue;
      }
      ++formats_tried;
      const Outputs expected = run_clip(Harness(element.description), clip);
      expect_same(element, run_in_cuda_memory(to_system, clip, false), expected);
      const Harness to_cuda(element.description, any_cuda_caps);
      expect_same(element, run_clip(to_cuda, clip), expected);
      flush(to_cuda);
      expect_same(element, run_in_cuda_memory(to_cuda, clip, true), expected);
    }
  }
  fail_unless(formats_tried >= 40);
}
GST_END_TEST

GST_START_TEST(can_allocate_every_format_that_it_offers) {
  for (const GstVideoFormat format : cuda_memory_formats) {
    const Samples shape(gst_video_format_to_string(format), 64, 48);
    const Harness harness("cudabilateral", any_cuda_caps);
    harness.set_caps(cuda_caps(shape));
    fail_unless(in_cuda_memory(harness.transform(cuda_buffer(shape))));
    fail_unless(gst_caps_is_equal(harness.output_caps().get(), cuda_caps(shape).get()));
  }
}
GST_END_TEST

GST_START_TEST(converts_grey_for_a_peer_that_takes_only_cuda_memory) {
  const Samples input = random_samples("GRAY8", 64, 48);
  const Samples expected = Harness("cudabilateral", "video/x-raw,format=I420").run(input);
  fail_unless_equals_int(
      largest_difference(Harness("cudabilateral", any_cuda_caps).run(input), expected), 0);
}
GST_END_TEST

GST_START_TEST(chooses_the_memory_that_spares_a_transfer) {
  const std::string system_first = std::string("video/x-raw;") + any_cuda_caps;
  const std::string cuda_first = std::string(any_cuda_caps) + ";video/x-raw";
  const struct {
    std::string downstream;
    bool cuda_in;
    bool cuda_out;
  } choices[] = {{system_first, true, true},
                 {system_first, false, false},
                 {cuda_first, false, true},
                 {"ANY", true, false},
                 {"video/x-raw(ANY)", true, false}};
  const Samples input = random_samples("NV12", 64, 48);
  for (const auto& choice : choices) {
    const Harness harness("cudabilateral", choice.downstream);
    harness.set_caps(choice.cuda_in ? cuda_caps(input) : input.caps());
    const Ref<GstBuffer> output =
        harness.transform(choice.cuda_in ? cuda_buffer(input) : tight_buffer(input));
    fail_unless(in_cuda_memory(output) == choice.cuda_out, "%s", choice.downstream.c_str());
  }
}
GST_END_TEST

GST_START_TEST(takes_cuda_memory_under_system_caps_and_without_a_meta) {
  const Samples input = random_samples("I420", 130, 36);
  const Harness harness("cudabilateral");
  const Samples expected = harness.run(input);
  const Ref<GstBuffer> with_meta = cuda_buffer(input);
  auto bare = bytes_of(with_meta);
  const TrafficCount count;
  fail_unless_equals_int(
      largest_difference(harness.read(harness.transform(share(with_meta.get()))), expected), 0);
  fail_unless_equals_int(
      largest_difference(harness.read(harness.transform(std::move(bare))), expected), 0);
  fail_unless_equals_int(count.uploads, 0);
}
GST_END_TEST

/// Queues the filling of a frame behind a pause, and returns at once.
void fill_late(GstBuffer* buffer, int value, cudaStream_t fallback_stream) {
  GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
  const ContextScope scope(GST_CUDA_MEMORY_CAST(memory)->context);
  cudaStream_t stream = stream_of(memory) != nullptr ? stream_of(memory) : fallback_stream;
  GstMapInfo map;
  fail_unless(gst_memory_map(memory, &map, static_cast<GstMapFlags>(GST_MAP_WRITE | GST_MAP_CUDA)));
  check(cudaLaunchHostFunc(stream, [](void*) { g_usleep(10000); }, nullptr), "pause");
  check(cudaMemsetAsync(map.data, value, map.size, stream), "fill");
  gst_memory_unmap(memory, &map);
}

void expect_late_frames_in_order(GstCudaContext* producer, const std::string& downstream) {
  const ContextScope scope(producer);
  cudaStream_t own_stream = nullptr;
  check(cudaStreamCreate(&own_stream), "create a stream");
  const Stream stream(own_stream);

  const Samples shape("NV12", 640, 360);
  const Harness harness("cudabilateral ! cudabilateral", downstream);
  harness.set_caps(cuda_caps(shape));
  const Ref<GstBufferPool> pool = make_cuda_pool(shape, producer);
  constexpr int frames = 12;
  for (int n = 1; n <= frames; ++n) {
    Ref<GstBuffer> buffer = acquire(pool.get());
    fill_late(buffer.get(), n, stream.get());
    fail_unless_equals_int(harness.push(std::move(buffer)), GST_FLOW_OK);
  }
  // Newest first, so that the reader has to wait.
  std::vector<Ref<GstBuffer>> outputs;
  for (int n = 1; n <= frames; ++n) {
    outputs.push_back(adopt(gst_harness_pull(harness.gst())));
  }
  for (int n = frames; n >= 1; --n) {
    fail_unless_equals_int(
        largest_difference(harness.read(outputs[n - 1]), flat_samples("NV12", 640, 360, n)), 0);
  }
  gst_buffer_pool_set_active(pool.get(), FALSE);
}

GST_START_TEST(waits_for_a_late_producer) {
  expect_late_frames_in_order(shared_context(), any_cuda_caps);
  expect_late_frames_in_order(shared_context(), "video/x-raw");
}
GST_END_TEST

GST_START_TEST(waits_for_a_late_producer_in_another_context) {
  const auto other = adopt(gst_cuda_context_new(0));
  expect_late_frames_in_order(other.get(), any_cuda_caps);
  expect_late_frames_in_order(other.get(), "video/x-raw");
}
GST_END_TEST

GST_START_TEST(holds_no_surface_that_has_no_pool) {
  const Samples frame = random_samples("NV12", 128, 64);
  const Harness harness("cudathreshold ! cudamorphology frames=15 ! cudalabel ! cudadraw");
  harness.set_caps(cuda_caps(frame));
  const Ref<GstBuffer> decoded = cuda_buffer(frame);
  const auto surface = adopt(gst_buffer_copy(decoded.get()));
  for (int n = 0; n < 5; ++n) {
    fail_unless_equals_int(harness.push(share(surface.get())), GST_FLOW_OK);
  }
  for (int wait = 0; wait < 5000 && !gst_buffer_is_writable(surface.get()); ++wait) {
    g_usleep(1000);
  }
  fail_unless(gst_buffer_is_writable(surface.get()));
  fail_unless_equals_int(gst_harness_buffers_received(harness.gst()), 0);
}
GST_END_TEST

GST_START_TEST(shares_a_context_with_its_neighbours) {
  const Pipeline pipeline(
      "videotestsrc num-buffers=3 ! cudabilateral name=first ! queue ! "
      "cudabilateral name=second ! fakesink",
      false);
  pipeline.play_to_end();
  std::vector<gpointer> contexts;
  for (const char* name : {"first", "second"}) {
    const auto query = adopt(gst_query_new_context(GST_CUDA_CONTEXT_TYPE));
    fail_unless(gst_pad_query(GST_PAD(pipeline.element(name)->srcpads->data), query.get()));
    GstContext* context = nullptr;
    gst_query_parse_context(query.get(), &context);
    contexts.push_back(g_value_get_object(
        gst_structure_get_value(gst_context_get_structure(context), GST_CUDA_CONTEXT_TYPE)));
  }
  fail_unless(contexts[0] != nullptr && contexts[0] == contexts[1]);
}
GST_END_TEST

void add_tests(TCase* tests) {
  ADD_TEST_FOR_EACH_ELEMENT(tests, takes_either_memory_on_either_side);
  tcase_add_test(tests, can_allocate_every_format_that_it_offers);
  tcase_add_test(tests, converts_grey_for_a_peer_that_takes_only_cuda_memory);
  tcase_add_test(tests, chooses_the_memory_that_spares_a_transfer);
  tcase_add_test(tests, takes_cuda_memory_under_system_caps_and_without_a_meta);
  tcase_add_test(tests, waits_for_a_late_producer);
  tcase_add_test(tests, waits_for_a_late_producer_in_another_context);
  tcase_add_test(tests, holds_no_surface_that_has_no_pool);
  tcase_add_test(tests, shares_a_context_with_its_neighbours);
}

const SuiteRegistration registration("cuda-memory", add_tests, {.cuda_only = true});

}  // namespace
}  // namespace cudavision::test
