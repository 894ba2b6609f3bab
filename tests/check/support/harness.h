// SPDX-License-Identifier: LGPL-2.1-or-later
// Runs elements on the back end under test.
#pragma once

#include "tests/check/support/gstcheck.h"

#include <string>
#include <vector>

#include "tests/check/support/samples.h"

namespace cudavision::test {

/// The back end that this run tests, and the CUDA context that its elements share.
struct Target {
  std::string backend;
  Ref<GstContext> context;

  [[nodiscard]] bool is_cuda() const { return backend == "cuda"; }
};
Target& target();

bool is_of_the_plugin(gpointer element);

/// That of an error or a warning.
std::string text_of(GstMessage* message);

/// A pipeline, stopped. Elements whose back end is still `auto` get the one under test.
class Pipeline {
 public:
  explicit Pipeline(const std::string& description, bool with_shared_context = true);
  ~Pipeline() { gst_element_set_state(get(), GST_STATE_NULL); }
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  [[nodiscard]] GstElement* get() const { return pipeline_.get(); }
  /// Borrowed from the pipeline.
  [[nodiscard]] GstElement* element(const char* name) const;
  /// Borrowed from the pipeline.
  [[nodiscard]] std::vector<GstElement*> elements_of_the_plugin() const;

  /// The texts of the errors or warnings posted since the last call.
  [[nodiscard]] std::vector<std::string> messages(GstMessageType type) const;
  /// Fails unless exactly one error was posted, with `text` in it.
  void expect_error(const std::string& text) const;

  /// Plays to the end of the stream, and fails on an error.
  void play_to_end() const;
  /// Takes every frame that an appsink holds.
  [[nodiscard]] std::vector<Samples> frames(const char* sink_name = "sink") const;

 private:
  Ref<GstElement> pipeline_;
};

/// A playing chain of elements that is fed one buffer at a time.
class Harness : public Pipeline {
 public:
  /// Downstream takes `sink_caps`.
  explicit Harness(const std::string& description, const std::string& sink_caps = "ANY");
  ~Harness() { gst_harness_teardown(harness_); }
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;

  [[nodiscard]] GstHarness* gst() const { return harness_; }

  void set_caps(Ref<GstCaps> caps) const;
  /// The pool that the chain offers for the current caps, active.
  [[nodiscard]] Ref<GstBufferPool> offered_pool(guint max_buffers = 0) const;

  [[nodiscard]] GstFlowReturn push(Ref<GstBuffer> buffer) const;
  /// Fails unless the buffer gives one buffer out at once.
  [[nodiscard]] Ref<GstBuffer> transform(Ref<GstBuffer> buffer) const;
  [[nodiscard]] Ref<GstCaps> output_caps() const;
  [[nodiscard]] Samples read(const Ref<GstBuffer>& output) const;

  /// Sets the caps, and sends the samples through in pageable memory.
  [[nodiscard]] Samples run(const Samples& input) const;

 private:
  GstHarness* harness_ = nullptr;
};

/// The result of a fresh chain.
Samples run_alone(const std::string& description, const Samples& input);

Ref<GstBuffer> acquire(GstBufferPool* pool);

}  // namespace cudavision::test
