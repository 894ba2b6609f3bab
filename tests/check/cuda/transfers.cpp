// SPDX-License-Identifier: LGPL-2.1-or-later
// The plugin's own memory: what crosses the bus, and how it behaves as a GstMemory.
#include <algorithm>

#include "tests/check/support/gpu.h"
#include "tests/check/support/outputs.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

std::string chain_of(int index) {
  const std::string element = elements_under_test().at(index).description;
  return element + " ! " + element + " ! " + element;
}

GST_START_TEST(a_chain_uploads_once_and_downloads_at_most_once) {
  const int uploads_each = elements_under_test().at(__i__).descriptor->reads_picture ? 1 : 0;
  for (const std::string& format : listed_formats()) {
    const Samples input = random_samples(format, 67, 35);
    const Harness harness(chain_of(__i__));
    const Outputs expected = run_clip(harness, std::vector(4, input));
    flush(harness);
    harness.set_caps(input.caps());
    const Ref<GstBufferPool> pool = harness.offered_pool();
    const TrafficCount count;
    for (int n = 1; n <= 4; ++n) {
      Ref<GstBuffer> buffer = n % 2 == 0 ? acquire(pool.get()) : tight_buffer(input);
      write_samples(input, buffer.get());
      const int earlier = count.downloads;
      const Ref<GstBuffer> output = harness.transform(std::move(buffer));
      fail_unless(count.uploads == n * uploads_each && count.downloads == earlier, "%s",
                  format.c_str());
      for (int reads = 0; reads < 2; ++reads) {
        const std::string text = difference({read_output(harness, output)}, {expected[n - 1]});
        fail_unless(text.empty(), "%s", text.c_str());
      }
      // One at most for both reads. What an analyser passes on is still on the host.
      fail_unless(count.downloads <= earlier + 1, "%s", format.c_str());
    }
  }
}
GST_END_TEST

GST_START_TEST(cuda_frames_never_leave_the_gpu) {
  const Samples input = random_samples("NV12", 130, 36);
  for (const char* downstream : {any_cuda_caps, "ANY"}) {
    const Harness harness(chain_of(__i__), downstream);
    harness.set_caps(cuda_caps(input));
    const TrafficCount count;
    for (int n = 0; n < 8; ++n) {
      fail_unless(harness.transform(cuda_buffer(input)) != nullptr);
    }
    fail_unless(count.uploads == 0 && count.downloads == 0);
  }
}
GST_END_TEST

GST_START_TEST(branches_of_a_tee_share_one_frame_on_the_gpu) {
  const Pipeline pipeline(
      "videotestsrc num-buffers=20 ! video/x-raw,format=GRAY8 ! cudabilateral ! "
      "tee name=t  t. ! queue ! cudabilateral ! fakesink  "
      "t. ! queue ! cudabilateral ! fakesink");
  const TrafficCount count;
  pipeline.play_to_end();
  fail_unless(count.uploads == 20 && count.downloads == 0);
}
GST_END_TEST

GST_START_TEST(a_counting_chain_uploads_once_and_keeps_its_original_there) {
  const Pipeline pipeline(
      "videotestsrc num-buffers=20 pattern=ball ! video/x-raw,format=GRAY8 ! cudathreshold ! "
      "cudamorphology frames=3 ! cudalabel ! cudadraw ! fakesink");
  const TrafficCount count;
  pipeline.play_to_end();
  fail_unless(count.uploads == 20 && count.downloads == 0);
}
GST_END_TEST

/// With CUDA memory on both sides, nothing but the model is the plugin's to allocate.
GST_START_TEST(the_count_sees_an_algorithm_allocate) {
  const Samples input = random_samples("NV12", 320, 240);
  const Harness harness("cudabackground", any_cuda_caps);
  harness.set_caps(cuda_caps(input));
  const TrafficCount count;
  fail_unless(harness.transform(cuda_buffer(input)) != nullptr);
  fail_unless(count.allocations > 0 && count.uploads == 0);
}
GST_END_TEST

GST_START_TEST(allocates_nothing_for_each_frame) {
  const ElementUnderTest& element = elements_under_test().at(__i__);
  const std::vector<Samples> clip = random_clip(element, "NV12", 320, 240);
  for (const char* downstream : {"ANY", "video/x-raw,format=BGRx"}) {
    const Harness harness(element.description, downstream);
    harness.set_caps(clip[0].caps());
    const Ref<GstBuffer> pooled = acquire(harness.offered_pool().get());
    write_samples(clip[0], pooled.get());
    const auto send = [&](int frames) {
      for (int n = 0; n < frames; ++n) {
        // A decoder that keeps its frames mapped has each of them copied like this.
        Ref<GstBuffer> buffer =
            n % 2 == 0 ? adopt(gst_buffer_copy_deep(pooled.get())) : tight_buffer(clip.back());
        fail_unless(harness.transform(std::move(buffer)) != nullptr);
      }
    };
    // The algorithm's working memory reaches its size in these.
    send(4);
    const TrafficCount count;
    send(200);
    // Frames are allocated when the host first runs that far ahead: both sides of at most four
    // copies, three staged frames and one output.
    fail_unless(count.allocations <= 16, "%s: %d allocations", element.description.c_str(),
                count.allocations.load());
  }
}
GST_END_TEST

GST_START_TEST(a_writer_waits_for_the_upload) {
  const Samples shape("GRAY8", 3840, 2160);
  const Harness harness("cudabilateral radius=12");
  harness.set_caps(shape.caps());
  const Ref<GstBuffer> frame = acquire(harness.offered_pool().get());
  GstMemory* memory = gst_buffer_peek_memory(frame.get(), 0);
  constexpr int frames = 8;
  for (int n = 0; n < frames; ++n) {
    // Through the memory, since the element still holds the buffer. The last row uploads last.
    GstMapInfo map;
    fail_unless(gst_memory_map(memory, &map, GST_MAP_WRITE));
    std::fill(std::reverse_iterator(map.data + map.size), std::reverse_iterator(map.data), n);
    gst_memory_unmap(memory, &map);
    fail_unless_equals_int(harness.push(share(frame.get())), GST_FLOW_OK);
  }
  for (int n = 0; n < frames; ++n) {
    const Samples output = harness.read(adopt(gst_harness_pull(harness.gst())));
    fail_unless_equals_int(std::ranges::count(output.components[0].values, n), 3840L * 2160);
  }
}
GST_END_TEST

GST_START_TEST(sees_writes_through_a_map_that_stays_open) {
  const Harness harness("cudabilateral");
  harness.set_caps(Samples("GRAY8", 64, 48).caps());
  const Ref<GstBuffer> frame = acquire(harness.offered_pool().get());
  GstMapInfo map;
  fail_unless(gst_buffer_map(frame.get(), &map, GST_MAP_READWRITE));
  for (int n = 1; n <= 3; ++n) {
    std::fill_n(map.data, map.size, n);
    const Samples output = harness.read(harness.transform(share(frame.get())));
    fail_unless_equals_int(largest_difference(output, flat_samples("GRAY8", 64, 48, n)), 0);
  }
  gst_buffer_unmap(frame.get(), &map);
}
GST_END_TEST

GST_START_TEST(outputs_can_be_copied_shared_and_drawn_on) {
  const Samples input = random_samples("GRAY8", 64, 48);
  Samples expected = run_alone("cudabilateral", input);
  Ref<GstBuffer> output;
  {
    const Harness harness("cudabilateral");
    harness.set_caps(input.caps());
    output = harness.transform(tight_buffer(input));
  }

  // The element is gone, and the frame is still only on the GPU.
  const TrafficCount count;
  const auto copy = adopt(gst_buffer_copy_deep(output.get()));
  const auto row = adopt(gst_buffer_copy_region(output.get(), GST_BUFFER_COPY_MEMORY, 640, 64));
  fail_unless_equals_int(count.downloads, 0);
  guint8 shared_sample = 0;
  gst_buffer_extract(row.get(), 5, &shared_sample, 1);
  fail_unless_equals_int(shared_sample, expected.components[0].at(5, 10));

  gst_buffer_memset(copy.get(), 3, 255, 1);
  fail_unless_equals_int(
      largest_difference(read_samples(output.get(), input.caps().get()), expected), 0);
  expected.components[0].at(3, 0) = 255;
  const Harness next("cudabilateral sigma-space=0");
  next.set_caps(input.caps());
  fail_unless_equals_int(largest_difference(next.read(next.transform(share(copy.get()))), expected),
                         0);
}
GST_END_TEST

void add_tests(TCase* tests) {
  ADD_TEST_FOR_EACH_ELEMENT(tests, a_chain_uploads_once_and_downloads_at_most_once);
  ADD_TEST_FOR_EACH_ELEMENT(tests, cuda_frames_never_leave_the_gpu);
  ADD_TEST_FOR_EACH_ELEMENT(tests, allocates_nothing_for_each_frame);
  tcase_add_test(tests, the_count_sees_an_algorithm_allocate);
  tcase_add_test(tests, branches_of_a_tee_share_one_frame_on_the_gpu);
  tcase_add_test(tests, a_counting_chain_uploads_once_and_keeps_its_original_there);
  tcase_add_test(tests, a_writer_waits_for_the_upload);
  tcase_add_test(tests, sees_writes_through_a_map_that_stays_open);
  tcase_add_test(tests, outputs_can_be_copied_shared_and_drawn_on);
}

const SuiteRegistration registration("transfers", add_tests, {.cuda_only = true});

}  // namespace
}  // namespace cudavision::test
