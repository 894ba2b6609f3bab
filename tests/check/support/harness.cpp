// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/harness.h"

#include <gst/app/gstappsink.h>

#include "tests/check/support/png.h"

namespace cudavision::test {
namespace {

void apply_backend(GObject* element) {
  int backend = 0;
  g_object_get(element, "backend", &backend, nullptr);
  if (backend == 0) {
    gst_util_set_object_arg(element, "backend", target().backend.c_str());
  }
}

}  // namespace

std::string text_of(GstMessage* message) {
  GError* error = nullptr;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error(message, &error, nullptr);
  } else {
    gst_message_parse_warning(message, &error, nullptr);
  }
  return adopt(error)->message;
}

bool is_of_the_plugin(gpointer element) {
  return g_object_class_find_property(G_OBJECT_GET_CLASS(element), "level-bits") != nullptr;
}

Target& target() {
  static Target instance;
  return instance;
}

Pipeline::Pipeline(const std::string& description, bool with_shared_context)
    : pipeline_(GST_ELEMENT(gst_object_ref_sink(gst_pipeline_new(nullptr)))) {
  GError* error = nullptr;
  GstElement* bin =
      gst_parse_bin_from_description(with_dot_png(description).c_str(), FALSE, &error);
  fail_if(error != nullptr, "%s: %s", description.c_str(), error ? error->message : "");
  gst_bin_add(GST_BIN(get()), bin);

  for (GstElement* element : elements_of_the_plugin()) {
    apply_backend(G_OBJECT(element));
  }
  if (with_shared_context && target().context) {
    gst_element_set_context(get(), target().context.get());
  }
}

GstElement* Pipeline::element(const char* name) const {
  GstElement* found = gst_bin_get_by_name(GST_BIN(get()), name);
  fail_unless(found != nullptr, "no element is named %s", name);
  gst_object_unref(found);
  return found;
}

std::vector<GstElement*> Pipeline::elements_of_the_plugin() const {
  std::vector<GstElement*> found;
  GstIterator* elements = gst_bin_iterate_recurse(GST_BIN(get()));
  gst_iterator_foreach(
      elements,
      [](const GValue* item, gpointer list) {
        if (GstElement* element = GST_ELEMENT(g_value_get_object(item));
            is_of_the_plugin(element)) {
          static_cast<std::vector<GstElement*>*>(list)->push_back(element);
        }
      },
      &found);
  gst_iterator_free(elements);
  return found;
}

std::vector<std::string> Pipeline::messages(GstMessageType type) const {
  std::vector<std::string> texts;
  while (const auto message = adopt(gst_bus_pop_filtered(GST_ELEMENT_BUS(get()), type))) {
    texts.push_back(text_of(message.get()));
  }
  return texts;
}

void Pipeline::expect_error(const std::string& text) const {
  const std::vector<std::string> errors = messages(GST_MESSAGE_ERROR);
  fail_unless(errors.size() == 1, "%zu errors, not one about '%s'", errors.size(), text.c_str());
  fail_if(errors[0].find(text) == std::string::npos, "'%s' does not say '%s'", errors[0].c_str(),
          text.c_str());
}

void Pipeline::play_to_end() const {
  gst_element_set_state(get(), GST_STATE_PLAYING);
  const auto message = adopt(
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(get()), 120 * GST_SECOND,
                                 static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR)));
  fail_unless(message != nullptr, "the stream did not end");
  if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR) {
    ck_abort_msg("%s", text_of(message.get()).c_str());
  }
}

std::vector<Samples> Pipeline::frames(const char* sink_name) const {
  std::vector<Samples> all;
  GstAppSink* sink = GST_APP_SINK(element(sink_name));
  while (const auto sample = adopt(gst_app_sink_try_pull_sample(sink, 0))) {
    all.push_back(
        read_samples(gst_sample_get_buffer(sample.get()), gst_sample_get_caps(sample.get())));
  }
  return all;
}

Harness::Harness(const std::string& description, const std::string& sink_caps)
    : Pipeline(description) {
  for (const GstPadDirection direction : {GST_PAD_SINK, GST_PAD_SRC}) {
    const auto pad = adopt(gst_bin_find_unlinked_pad(GST_BIN(get()), direction));
    const auto bin = adopt(gst_object_get_parent(GST_OBJECT_PARENT(pad.get())));
    const char* name = direction == GST_PAD_SINK ? "sink" : "src";
    gst_element_add_pad(GST_ELEMENT(bin.get()), gst_ghost_pad_new(name, pad.get()));
  }
  harness_ =
      gst_harness_new_with_element(GST_ELEMENT(GST_BIN_CHILDREN(get())->data), "sink", "src");
  gst_harness_set_sink_caps_str(harness_, sink_caps.c_str());
}

void Harness::set_caps(Ref<GstCaps> caps) const {
  gst_harness_set_src_caps(harness_, caps.release());
}

Ref<GstBufferPool> Harness::offered_pool(guint max_buffers) const {
  const auto caps = adopt(gst_pad_get_current_caps(harness_->srcpad));
  const auto query = adopt(gst_query_new_allocation(caps.get(), TRUE));
  fail_unless(gst_pad_peer_query(harness_->srcpad, query.get()));
  GstBufferPool* pool = nullptr;
  guint size = 0;
  gst_query_parse_nth_allocation_pool(query.get(), 0, &pool, &size, nullptr, nullptr);
  GstStructure* config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps.get(), size, max_buffers, max_buffers);
  fail_unless(gst_buffer_pool_set_config(pool, config) && gst_buffer_pool_set_active(pool, TRUE));
  return adopt(pool);
}

GstFlowReturn Harness::push(Ref<GstBuffer> buffer) const {
  return gst_harness_push(harness_, buffer.release());
}

Ref<GstBuffer> Harness::transform(Ref<GstBuffer> buffer) const {
  if (const GstFlowReturn flow = push(std::move(buffer)); flow != GST_FLOW_OK) {
    const std::vector<std::string> errors = messages(GST_MESSAGE_ERROR);
    ck_abort_msg("%s: %s", gst_flow_get_name(flow), errors.empty() ? "" : errors[0].c_str());
  }
  fail_unless_equals_int(gst_harness_buffers_in_queue(harness_), 1);
  return adopt(gst_harness_pull(harness_));
}

Ref<GstCaps> Harness::output_caps() const {
  return adopt(gst_pad_get_current_caps(harness_->sinkpad));
}

Samples Harness::read(const Ref<GstBuffer>& output) const {
  return read_samples(output.get(), output_caps().get());
}

Samples Harness::run(const Samples& input) const {
  set_caps(input.caps());
  return read(transform(tight_buffer(input)));
}

Samples run_alone(const std::string& description, const Samples& input) {
  return Harness(description).run(input);
}

Ref<GstBuffer> acquire(GstBufferPool* pool) {
  GstBuffer* buffer = nullptr;
  fail_unless_equals_int(gst_buffer_pool_acquire_buffer(pool, &buffer, nullptr), GST_FLOW_OK);
  return adopt(buffer);
}

}  // namespace cudavision::test
