// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/scene_source.h"

namespace cudavision::test {
namespace {

struct Instance {
  GstPushSrc parent;
  SceneSource* source;
};

}  // namespace

SceneSource& SceneSource::of(gpointer instance) {
  return *static_cast<Instance*>(instance)->source;
}

GType SceneSource::type() {
  static const GType type = g_type_register_static_simple(
      GST_TYPE_PUSH_SRC, "TestSceneSource", sizeof(GstPushSrcClass),
      [](gpointer klass, gpointer /*data*/) {
        gst_element_class_add_pad_template(
            GST_ELEMENT_CLASS(klass),
            gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_CAPS_ANY));
        GstBaseSrcClass* base = GST_BASE_SRC_CLASS(klass);
        base->is_seekable = [](GstBaseSrc* /*self*/) -> gboolean { return TRUE; };
        base->do_seek = [](GstBaseSrc* self, GstSegment* segment) -> gboolean {
          segment->time = segment->start;
          of(self).position_ = segment->position / frame_time;
          return TRUE;
        };
        base->negotiate = [](GstBaseSrc* self) -> gboolean {
          of(self).negotiated_ = of(self).showing().first;
          return gst_base_src_set_caps(self, of(self).negotiated_->caps.get());
        };
        base->stop = [](GstBaseSrc* self) -> gboolean {
          of(self).sent_ = 0;
          return TRUE;
        };
        GST_PUSH_SRC_CLASS(klass)->create = [](GstPushSrc* self, GstBuffer** buffer) {
          return of(self).create(GST_BASE_SRC(self), buffer);
        };
      },
      sizeof(Instance), nullptr, {});
  return type;
}

SceneSource::SceneSource(std::vector<Scene> scenes)
    : scenes_(std::move(scenes)),
      element_(GST_ELEMENT(gst_object_ref_sink(g_object_new(type(), nullptr)))) {
  reinterpret_cast<Instance*>(element())->source = this;
  gst_base_src_set_format(GST_BASE_SRC(element()), GST_FORMAT_TIME);
  gst_pad_add_probe(
      GST_BASE_SRC_PAD(element()),
      static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_EVENT_BOTH | GST_PAD_PROBE_TYPE_EVENT_FLUSH),
      [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer self) {
        if (GST_EVENT_TYPE(gst_pad_probe_info_get_event(info)) == GST_EVENT_FLUSH_STOP) {
          static_cast<SceneSource*>(self)->sent_ = 0;
        }
        return GST_PAD_PROBE_OK;
      },
      this, nullptr);
}

std::pair<const Scene*, GstBuffer*> SceneSource::showing() const {
  guint64 left = position_;
  for (std::size_t n = 0;; n = (n + 1) % scenes_.size()) {
    if (left < scenes_[n].frames.size()) {
      return {&scenes_[n], scenes_[n].frames[left].get()};
    }
    left -= scenes_[n].frames.size();
  }
}

GstFlowReturn SceneSource::create(GstBaseSrc* base, GstBuffer** buffer) {
  if (ending_.exchange(false)) {
    return GST_FLOW_EOS;
  }
  const auto [scene, frame] = showing();
  if (scene != negotiated_ && !gst_base_src_negotiate(base)) {
    negotiated_ = nullptr;
    return GST_PAD_IS_FLUSHING(base->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  }
  const auto pool = adopt(gst_base_src_get_buffer_pool(base));
  if (pool && scene->in_offered_pool) {
    if (const auto flow = gst_buffer_pool_acquire_buffer(pool.get(), buffer, nullptr);
        flow != GST_FLOW_OK) {
      return flow;
    }
    GstMapInfo bytes;
    gst_buffer_map(frame, &bytes, GST_MAP_READ);
    gst_buffer_fill(*buffer, 0, bytes.data, bytes.size);
    gst_buffer_unmap(frame, &bytes);
  } else {
    *buffer = gst_buffer_copy(frame);
  }
  GST_BUFFER_PTS(*buffer) = position_++ * frame_time;
  GST_BUFFER_DURATION(*buffer) = frame_time;
  GST_BUFFER_OFFSET(*buffer) = sent_++;
  return GST_FLOW_OK;
}

}  // namespace cudavision::test
