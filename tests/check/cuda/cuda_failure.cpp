// SPDX-License-Identifier: LGPL-2.1-or-later
// A kernel that traps. CUDA is of no use to the process afterwards, so this is a single test, which
// runs only when its suite is named.
#include <deque>

#include "tests/check/support/descriptor.h"
#include "tests/check/support/gpu.h"
#include "tests/check/support/suite.h"
#include "tests/check/support/watchdog.h"

namespace cudavision::test {
namespace {

constexpr const char* trap_ptx = R"(
.version 6.3
.target sm_75
.address_size 64
.visible .entry fail() { trap; }
)";

void trap_in_the_shared_context() {
  const ContextScope scope(shared_context());
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  fail_unless_equals_int(CuModuleLoadData(&module, trap_ptx), CUDA_SUCCESS);
  fail_unless_equals_int(CuModuleGetFunction(&kernel, module, "fail"), CUDA_SUCCESS);
  fail_unless_equals_int(CuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr),
                         CUDA_SUCCESS);
}

std::vector<std::string> chains() {
  std::vector<std::string> all = {
      "cudamorphology frames=5 ! cudathreshold ! cudalabel ! cudadraw",
      std::string("cudabilateral ! ") + any_cuda_caps + " ! queue ! cudasusan ! " + any_cuda_caps,
      // Here the first call to fail may be a map or an allocation.
      "cudabilateral ! video/x-raw,format=RGB16 ! queue ! cudahistogram",
      "cudapad ! tee name=fork ! queue ! cudalabel ! fakesink fork. ! queue ! cudaequalize",
  };
  std::string every_element = "queue";
  for (const ElementUnderTest& element : elements_under_test()) {
    if (element.descriptor->reads_picture) {
      all.emplace_back(element.description);
    }
    every_element.append(" ! ").append(element.description).append(" ! queue max-size-buffers=2");
  }
  all.push_back(every_element);
  return all;
}

Ref<GstMessage> next_error_or_end(const Pipeline& pipeline, GstClockTime timeout) {
  return adopt(
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline.get()), timeout,
                                 static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_EOS)));
}

bool is_error(const Ref<GstMessage>& message) {
  return message && GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR;
}

bool has_code(GstMessage* message, GQuark domain, int code) {
  GError* error = nullptr;
  gst_message_parse_error(message, &error, nullptr);
  return g_error_matches(adopt(error).get(), domain, code);
}

/// What is wrong with how a pipeline ends, if anything.
std::string fault_in_ending(const Pipeline& pipeline) {
  constexpr GstClockTime patience = 10 * GST_SECOND;
  const Ref<GstMessage> first = next_error_or_end(pipeline, patience);
  if (!is_error(first)) {
    return "no error";
  }
  if (!has_code(first.get(), GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED) ||
      !text_of(first.get()).starts_with("The CUDA context has failed: ")) {
    return "the first error is: " + text_of(first.get());
  }
  Ref<GstMessage> later = next_error_or_end(pipeline, patience);
  for (; is_error(later); later = next_error_or_end(pipeline, patience)) {
    // A source whose pool can allocate no more says "Internal data stream error".
    if (is_of_the_plugin(later->src) ||
        !has_code(later.get(), GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED)) {
      return "a second error: " + text_of(later.get());
    }
  }
  if (!later) {
    return "the stream does not end";
  }
  // Not further, which would empty the bus.
  if (gst_element_set_state(pipeline.get(), GST_STATE_READY) != GST_STATE_CHANGE_SUCCESS ||
      !pipeline.messages(GST_MESSAGE_ERROR).empty()) {
    return "it does not stop quietly";
  }
  if (gst_element_set_state(pipeline.get(), GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE ||
      pipeline.messages(GST_MESSAGE_ERROR).size() != 1) {
    return "a new start does not end in one error";
  }
  return {};
}

GST_START_TEST(a_trap_ends_each_pipeline_with_one_error) {
  const Watchdog watchdog;
  const std::vector<std::string> descriptions = chains();
  std::deque<Pipeline> pipelines;
  for (const std::string& chain : descriptions) {
    const Pipeline& pipeline = pipelines.emplace_back(
        "videotestsrc ! video/x-raw,format=NV12,width=320,height=240 ! " + chain + " ! fakesink");
    gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
    fail_unless_equals_int(
        gst_element_get_state(pipeline.get(), nullptr, nullptr, GST_CLOCK_TIME_NONE),
        GST_STATE_CHANGE_SUCCESS);
  }
  for (const Pipeline& pipeline : pipelines) {
    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  }
  trap_in_the_shared_context();

  std::string faults;
  for (std::size_t n = 0; n < pipelines.size(); ++n) {
    if (const std::string fault = fault_in_ending(pipelines[n]); !fault.empty()) {
      faults += descriptions[n].substr(0, 40) + ": " + fault + "\n";
    }
  }
  g_print("%s", faults.c_str());
  fail_unless(faults.empty());
}
GST_END_TEST

void add_tests(TCase* tests) { tcase_add_test(tests, a_trap_ends_each_pipeline_with_one_error); }

const SuiteRegistration registration(
    "cuda-failure", add_tests, {.cuda_only = true, .runs_alone = true, .breaks_context = true});

}  // namespace
}  // namespace cudavision::test
