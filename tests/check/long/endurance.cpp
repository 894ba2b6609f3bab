// SPDX-License-Identifier: LGPL-2.1-or-later
// Memory over a long run and many restarts. Nothing else may use the GPU meanwhile.
#include <algorithm>
#include <cinttypes>

#include "tests/check/support/descriptor.h"
#include "tests/check/support/harness.h"
#include "tests/check/support/memory_use.h"
#include "tests/check/support/results.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr std::int64_t mebibyte = 1024;

std::string light(const ElementDescriptor& element) {
  return element.factory + " " + element.light;
}

/// Every element, with a thread for each core at most.
std::string light_chain() {
  const std::size_t per_thread = 1 + (descriptors().size() - 1) / g_get_num_processors();
  std::string chain = light(descriptors()[0]);
  for (std::size_t n = 1; n < descriptors().size(); ++n) {
    chain.append(n % per_thread == 0 ? " ! queue ! " : " ! ").append(light(descriptors()[n]));
  }
  return chain;
}

void expect_level(const char* what, const MemoryUse& before, std::int64_t heap_slack) {
  const MemoryUse growth = MemoryUse::now().growth_since(before);
  g_print("Growth over %s, in KiB: heap %" PRId64 " (from %" PRId64 "), resident %" PRId64
          " (from %" PRId64 "), pinned %" PRId64 " (from %" PRId64 "), device %" PRId64 "\n",
          what, growth.heap, before.heap, growth.resident, before.resident, growth.pinned,
          before.pinned, growth.device);
  fail_unless(growth.heap <= heap_slack);
  fail_unless(growth.resident <= 16 * mebibyte);
  // The driver takes both in blocks of 2 MiB.
  fail_unless(growth.pinned <= 4 * mebibyte);
  fail_unless(growth.device <= 4 * mebibyte);
}

GST_START_TEST(the_gauges_see_memory_that_is_held) {
  const Harness harness("cudapad");
  const Samples input("GRAY8", 1024, 1024);
  std::vector<Ref<GstBuffer>> held;
  fail_unless_equals_int(largest_difference(harness.run(input), input), 0);
  const MemoryUse before = MemoryUse::now();
  for (int n = 0; n < 48; ++n) {
    // Reading it makes the pinned copy.
    gst_buffer_memcmp(held.emplace_back(harness.transform(tight_buffer(input))).get(), 0, "", 1);
  }
  const MemoryUse growth = MemoryUse::now().growth_since(before);
  fail_unless(growth.resident >= 32 * mebibyte);
  fail_unless((target().is_cuda() ? growth.pinned : growth.heap) >= 32 * mebibyte);
  fail_unless(!target().is_cuda() || growth.device >= 32 * mebibyte);
}
GST_END_TEST

GST_START_TEST(memory_stays_level_over_200000_frames) {
  constexpr guint64 frames = 200000;
  constexpr guint64 warm_up = 5000;
  constexpr guint64 under_way = 16;
  const std::size_t analysers =
      std::ranges::count_if(descriptors(), &ElementDescriptor::is_analyser);
  std::vector<Ref<GstBuffer>> pictures(7);
  for (unsigned n = 0; n < pictures.size(); ++n) {
    pictures[n] = tight_buffer(random_samples("GRAY8", 16, 12, n / 3));
  }
  MemoryUse::keep_nothing_spare();
  const Harness harness(light_chain());
  harness.set_caps(Samples("GRAY8", 16, 12).caps());

  MemoryUse before;
  guint64 whole = 0;
  // No assertion for each frame, since each that passes is logged to a file.
  for (guint64 n = 0; n < frames + under_way; ++n) {
    if (n < frames) {
      auto input = adopt(gst_buffer_copy(pictures[n % pictures.size()].get()));
      GST_BUFFER_PTS(input.get()) = n * 40 * GST_MSECOND;
      GST_BUFFER_OFFSET(input.get()) = n;
      if (harness.push(std::move(input)) != GST_FLOW_OK) {
        break;
      }
    } else if (n == frames) {
      expect_level("200000 frames", before, 2 * mebibyte);
      fail_unless(gst_harness_push_event(harness.gst(), gst_event_new_eos()));
    }
    if (n >= under_way) {
      const auto output = adopt(gst_harness_pull(harness.gst()));
      guint8 first_byte = 0;
      if (!output || output->offset != whole || all_results(output).size() != analysers ||
          gst_buffer_extract(output.get(), 0, &first_byte, 1) != 1) {
        break;
      }
      ++whole;
    }
    if (n % 1000 == 0) {
      // As an application must, or warnings would pile up.
      fail_unless(harness.messages(GST_MESSAGE_ERROR).empty());
    }
    if (n == warm_up) {
      before = MemoryUse::now();
    }
  }
  fail_unless_equals_uint64(whole, frames);
}
GST_END_TEST

GST_START_TEST(memory_stays_level_over_200_restarts) {
  std::string description =
      "videotestsrc num-buffers=2 ! video/x-raw,format=NV12,width=320,height=240 ! tee name=fork";
  // Side by side, since the time to negotiate a chain grows with the square of its length.
  for (bool cuda_memory = false; const ElementDescriptor& element : descriptors()) {
    description.append(" fork. ! queue ! ").append(light(element));
    description.append(cuda_memory ? " ! video/x-raw(memory:CUDAMemory)" : "")
        .append(" ! fakesink");
    cuda_memory = target().is_cuda() && !cuda_memory;
  }
  const Pipeline pipeline(description);
  const auto restart = [&](int count) {
    for (int n = 0; n < count; ++n) {
      pipeline.play_to_end();
      gst_element_set_state(pipeline.get(), GST_STATE_NULL);
    }
  };
  MemoryUse::keep_nothing_spare();
  restart(10);
  const MemoryUse before = MemoryUse::now();
  restart(200);
  // New threads fill caches of freed memory, in malloc and in GLib before 2.76.
  expect_level("200 restarts", before, 4 * mebibyte);
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, the_gauges_see_memory_that_is_held);
  tcase_add_test(tests, memory_stays_level_over_200_restarts);
  tcase_add_test(tests, memory_stays_level_over_200000_frames);
}

const SuiteRegistration registration("endurance", add_tests, {.runs_alone = true});

}  // namespace
}  // namespace cudavision::test
