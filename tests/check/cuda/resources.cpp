// SPDX-License-Identifier: LGPL-2.1-or-later
// Contexts, and GPUs that are missing or full. These measure and exhaust the whole GPU's memory, so
// nothing else may use it meanwhile.
#include "kernels/core/cuda.h"
#include "tests/check/support/descriptor.h"
#include "tests/check/support/gpu.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

GstCudaContext* context_of(GstElement* element) {
  const auto context = adopt(gst_element_get_context(element, GST_CUDA_CONTEXT_TYPE));
  return GST_CUDA_CONTEXT(g_value_get_object(
      gst_structure_get_value(gst_context_get_structure(context.get()), GST_CUDA_CONTEXT_TYPE)));
}

void expect_one_context_over_restarts(bool with_application_context) {
  std::string chain = std::string("cudabilateral name=filter ! ") + any_cuda_caps;
  for (const ElementUnderTest& element : elements_under_test()) {
    chain.append(" ! ").append(element.description);
  }
  const Pipeline pipeline(
      "videotestsrc num-buffers=2 ! video/x-raw,format=NV12,width=320,height=240 ! " + chain +
          " ! fakesink",
      with_application_context);
  const auto cycle = [&] {
    pipeline.play_to_end();
    gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  };
  cycle();
  GstCudaContext* context = context_of(pipeline.element("filter"));
  fail_unless_equals_int(context == shared_context(), with_application_context);
  const int references = GST_OBJECT_REFCOUNT_VALUE(context);
  for (int n = 0; n < 3; ++n) {
    cycle();
  }
  fail_unless(context_of(pipeline.element("filter")) == context);
  fail_unless_equals_int(GST_OBJECT_REFCOUNT_VALUE(context), references);
}

GST_START_TEST(restarts_keep_one_context_and_let_go_of_it) {
  const int references = GST_OBJECT_REFCOUNT_VALUE(shared_context());
  const std::size_t free_before = free_gpu_bytes();
  expect_one_context_over_restarts(false);
  // The context that the pipeline made for itself, of hundreds of MiB, has gone with it.
  fail_unless(free_gpu_bytes() + (32U << 20) >= free_before);
  expect_one_context_over_restarts(true);
  fail_unless_equals_int(GST_OBJECT_REFCOUNT_VALUE(shared_context()), references);
}
GST_END_TEST

GST_START_TEST(names_a_wrong_device_id) {
  const Pipeline pipeline("videotestsrc ! cudabilateral name=filter cuda-device-id=99 ! fakesink");
  for (const char* backend : {"cuda", "auto"}) {
    gst_util_set_object_arg(G_OBJECT(pipeline.element("filter")), "backend", backend);
    fail_unless_equals_int(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED),
                           GST_STATE_CHANGE_FAILURE);
    pipeline.expect_error("no GPU with cuda-device-id 99");
    gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  }
}
GST_END_TEST

/// Takes all but the last few MiB.
std::vector<DeviceBytes> fill_gpu() {
  std::vector<DeviceBytes> blocks;
  for (std::size_t size = std::size_t{16} << 30; size >= std::size_t{8} << 20;) {
    try {
      blocks.push_back(allocate_device(size));
    } catch (const Error&) {
      size /= 2;
    }
  }
  return blocks;
}

GST_START_TEST(names_a_full_gpu_and_recovers) {
  const ContextScope scope(shared_context());
  const Samples input = flat_samples("Y444", 4096, 2048, 7);
  const bool reads_picture = elements_under_test().at(__i__).descriptor->reads_picture;
  for (const char* downstream : {reads_picture ? "video/x-raw" : any_cuda_caps, any_cuda_caps}) {
    const Harness harness(elements_under_test().at(__i__).description, downstream);
    {
      const std::vector<DeviceBytes> ballast = fill_gpu();
      harness.set_caps(input.caps());
      fail_if(harness.push(tight_buffer(input)) == GST_FLOW_OK);
      harness.expect_error("GPU memory: out of memory");
    }
    const Samples small = random_samples("Y444", 64, 48);
    const Samples expected = run_alone(elements_under_test().at(__i__).description, small);
    fail_unless_equals_int(largest_difference(harness.run(small), expected), 0);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, restarts_keep_one_context_and_let_go_of_it);
  ADD_TEST_FOR_EACH_ELEMENT(tests, names_a_full_gpu_and_recovers);
  tcase_add_test(tests, names_a_wrong_device_id);
}

const SuiteRegistration registration("resources", add_tests,
                                     {.cuda_only = true, .runs_alone = true});

}  // namespace
}  // namespace cudavision::test
