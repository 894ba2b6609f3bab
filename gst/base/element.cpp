// SPDX-License-Identifier: LGPL-2.1-or-later
// The GObject side of the base class: types, and C callbacks that hand over to Transform.
#include "gst/base/element.h"

#include <gst/base/gstbasetransform.h>

#include <utility>

#include "gst/base/transform.h"
#include "gst/meta/analytics.h"
#include "gst/video/caps.h"

namespace cudavision {
namespace {

struct GstCudaVisionTransform {
  GstBaseTransform parent;
  Transform* transform;
};

struct GstCudaVisionTransformClass {
  GstBaseTransformClass parent_class;
  const ElementDefinition* definition;
};

GstBaseTransformClass* parent_class() {
  return static_cast<GstBaseTransformClass*>(g_type_class_peek(GST_TYPE_BASE_TRANSFORM));
}

Transform& transform_of(gpointer instance) {
  return *static_cast<GstCudaVisionTransform*>(instance)->transform;
}

/// Keeps an element's output size as it is for this thread. To answer a query or to negotiate,
/// GstBaseTransform asks for caps several times, and fails if the answers disagree.
class HeldSize {
 public:
  explicit HeldSize(GstBaseTransform* element)
      : element_(element), size_(of(element)), outer_(std::exchange(innermost, this)) {}
  ~HeldSize() { innermost = outer_; }
  HeldSize(const HeldSize&) = delete;
  HeldSize& operator=(const HeldSize&) = delete;

  static OutputSize of(GstBaseTransform* element) {
    for (const HeldSize* held = innermost; held != nullptr; held = held->outer_) {
      if (held->element_ == element) {
        return held->size_;
      }
    }
    return transform_of(element).output_size();
  }

 private:
  static inline thread_local const HeldSize* innermost = nullptr;

  GstBaseTransform* element_;
  OutputSize size_;
  const HeldSize* outer_;
};

template <PropertyStore& (Transform::*Store)()>
void route_properties(GObjectClass* object_class) {
  object_class->set_property = [](GObject* self, guint id, const GValue* value, GParamSpec* spec) {
    (transform_of(self).*Store)().set(GST_ELEMENT(self), id, value, spec);
  };
  object_class->get_property = [](GObject* self, guint id, GValue* value, GParamSpec* /*spec*/) {
    (transform_of(self).*Store)().get(id, value);
  };
}

void init_negotiation(GstBaseTransformClass* base) {
  base->transform_caps = [](GstBaseTransform* self, GstPadDirection direction, GstCaps* caps,
                            GstCaps* filter) {
    const auto resized = resized_caps(caps, direction, HeldSize::of(self));
    return counterpart_caps(resized.get(), filter, transform_of(self).offers_cuda_memory())
        .release();
  };
  base->fixate_caps = [](GstBaseTransform* self, GstPadDirection direction, GstCaps* caps,
                         GstCaps* candidates) {
    GstPad* other_pad = direction == GST_PAD_SINK ? self->srcpad : self->sinkpad;
    const auto peer = adopt(gst_pad_peer_query_caps(other_pad, nullptr));
    const auto ideal = direction == GST_PAD_SINK
                           ? transform_of(self).produced_caps(caps, candidates, HeldSize::of(self))
                           : share(caps);
    return choose_caps(ideal.get(), adopt(candidates).get(), peer.get()).release();
  };
  base->set_caps = [](GstBaseTransform* self, GstCaps* input, GstCaps* output) -> gboolean {
    return transform_of(self).set_caps(input, output);
  };
  base->propose_allocation = [](GstBaseTransform* self, GstQuery* /*decided*/,
                                GstQuery* query) -> gboolean {
    return transform_of(self).propose_allocation(query);
  };
  base->decide_allocation = [](GstBaseTransform* self, GstQuery* query) -> gboolean {
    return transform_of(self).decide_allocation(query);
  };
}

gboolean send_upstream(GstBaseTransform* self, GstEvent* event) {
  return parent_class()->src_event(self, transform_of(self).for_upstream(adopt(event)).release());
}

void init_streaming(GstBaseTransformClass* base) {
  base->start = [](GstBaseTransform* self) -> gboolean { return transform_of(self).start(); };
  base->stop = [](GstBaseTransform* self) -> gboolean {
    transform_of(self).stop();
    return TRUE;
  };
  base->query = [](GstBaseTransform* self, GstPadDirection direction, GstQuery* query) -> gboolean {
    const HeldSize held(self);
    const bool answered =
        transform_of(self).handle_query(query) || parent_class()->query(self, direction, query);
    if (answered && direction == GST_PAD_SRC && GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) {
      transform_of(self).add_latency(query);
    }
    return answered;
  };
  base->sink_event = [](GstBaseTransform* self, GstEvent* event) -> gboolean {
    Ref<GstEvent> onwards = transform_of(self).on_sink_event(adopt(event));
    const HeldSize held(self);
    return parent_class()->sink_event(self, onwards.release());
  };
  base->src_event = send_upstream;
  base->submit_input_buffer = [](GstBaseTransform* self, gboolean discont, GstBuffer* buffer) {
    Ref<GstBuffer> input(buffer);
    const GstFlowReturn flow = transform_of(self).prepare_for(buffer);
    const HeldSize held(self);
    return flow == GST_FLOW_OK ? parent_class()->submit_input_buffer(self, discont, input.release())
                               : flow;
  };
  base->generate_output = [](GstBaseTransform* self, GstBuffer** output) {
    return transform_of(self).generate_output(adopt(std::exchange(self->queued_buf, nullptr)),
                                              output);
  };
  base->transform_meta = [](GstBaseTransform* self, GstBuffer* output, GstMeta* meta,
                            GstBuffer* input) -> gboolean {
    return transform_of(self).should_copy_meta(*meta, input) &&
           !copied_as_detections(meta, input, output);
  };
  // Never called. Without it GstBaseTransform would pass buffers through and set up no pool.
  base->transform = [](GstBaseTransform* /*self*/, GstBuffer* /*input*/, GstBuffer* /*output*/) {
    return GST_FLOW_NOT_SUPPORTED;
  };
}

void base_class_init(gpointer klass, gpointer /*data*/) {
  GObjectClass* object_class = G_OBJECT_CLASS(klass);
  route_properties<&Transform::common_properties>(object_class);
  SettingsStore<CommonSettings>::install(object_class);
  object_class->finalize = [](GObject* self) {
    delete &transform_of(self);
    G_OBJECT_CLASS(parent_class())->finalize(self);
  };

  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  element_class->set_context = [](GstElement* self, GstContext* context) {
    transform_of(self).set_context(context);
    GST_ELEMENT_CLASS(parent_class())->set_context(self, context);
  };
  element_class->change_state = [](GstElement* self, GstStateChange change) {
    if (change == GST_STATE_CHANGE_PAUSED_TO_READY) {
      transform_of(self).cancel_work();
    }
    return GST_ELEMENT_CLASS(parent_class())->change_state(self, change);
  };
  GstCaps* caps = supported_caps(true);
  gst_element_class_add_pad_template(
      element_class, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template(
      element_class, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));

  init_negotiation(GST_BASE_TRANSFORM_CLASS(klass));
  init_streaming(GST_BASE_TRANSFORM_CLASS(klass));
}

GType base_type() {
  static const GType type = [] {
    const GType registered = g_type_register_static_simple(
        GST_TYPE_BASE_TRANSFORM, "GstCudaVisionTransform", sizeof(GstCudaVisionTransformClass),
        base_class_init, sizeof(GstCudaVisionTransform), nullptr, G_TYPE_FLAG_ABSTRACT);
    gst_type_mark_as_plugin_api(registered, {});
    return registered;
  }();
  return type;
}

gboolean keep_qos_from_upstream(GstBaseTransform* self, GstEvent* event) {
  if (QosBarrier::stops(self, event)) {
    gst_event_unref(event);
    return TRUE;
  }
  return send_upstream(self, event);
}

GType analyser_type() {
  static const GType type = [] {
    const GType registered = g_type_register_static_simple(
        base_type(), "GstCudaVisionAnalyser", sizeof(GstCudaVisionTransformClass),
        [](gpointer klass, gpointer /*data*/) {
          route_properties<&Transform::report_properties>(G_OBJECT_CLASS(klass));
          SettingsStore<ReportSettings>::install(G_OBJECT_CLASS(klass));
          GST_BASE_TRANSFORM_CLASS(klass)->src_event = keep_qos_from_upstream;
        },
        sizeof(GstCudaVisionTransform), nullptr, G_TYPE_FLAG_ABSTRACT);
    gst_type_mark_as_plugin_api(registered, {});
    return registered;
  }();
  return type;
}

void element_class_init(gpointer klass, gpointer data) {
  const auto& definition = *static_cast<const ElementDefinition*>(data);
  static_cast<GstCudaVisionTransformClass*>(klass)->definition = &definition;
  route_properties<&Transform::algorithm_properties>(G_OBJECT_CLASS(klass));
  definition.install_properties(G_OBJECT_CLASS(klass));
  const ElementMetadata& metadata = definition.metadata;
  if (metadata.has_reset_signal) {
    g_signal_new_class_handler(
        "reset", G_TYPE_FROM_CLASS(klass),
        static_cast<GSignalFlags>(G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION),
        G_CALLBACK(+[](GObject* self) { transform_of(self).request_reset(); }), nullptr, nullptr,
        nullptr, G_TYPE_NONE, 0);
  }
  gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), metadata.long_name,
                                        metadata.classification, metadata.description,
                                        "The gst-cudavision maintainers");
}

void element_init(GTypeInstance* instance, gpointer klass) {
  GstBaseTransform* base = GST_BASE_TRANSFORM(instance);
  const ElementDefinition* definition =
      static_cast<GstCudaVisionTransformClass*>(klass)->definition;
  reinterpret_cast<GstCudaVisionTransform*>(instance)->transform =
      new Transform(base, base_type(), definition->make_algorithm());
  // A dropped frame would be a hole in an analyser's results.
  gst_base_transform_set_qos_enabled(base, !definition->analyses);
  // Otherwise the gap flag is cleared.
  gst_base_transform_set_gap_aware(base, TRUE);
  // Otherwise downstream's order of formats replaces ours.
  gst_base_transform_set_prefer_passthrough(base, FALSE);
}

}  // namespace

bool register_definition(GstPlugin* plugin, const ElementDefinition& definition) {
  GTypeInfo info{};
  info.class_size = sizeof(GstCudaVisionTransformClass);
  info.class_init = element_class_init;
  info.class_data = &definition;
  info.instance_size = sizeof(GstCudaVisionTransform);
  info.instance_init = element_init;
  const GType type = g_type_register_static(definition.analyses ? analyser_type() : base_type(),
                                            definition.metadata.type_name, &info, {});
  return gst_element_register(plugin, definition.metadata.name, GST_RANK_NONE, type);
}

}  // namespace cudavision
