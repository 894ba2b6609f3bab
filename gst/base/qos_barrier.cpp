// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/base/qos_barrier.h"

#include <utility>

#include "gst/util/upstream.h"

namespace cudavision {
namespace {

GstPadProbeReturn drop_qos(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer element) {
  return QosBarrier::stops(GST_BASE_TRANSFORM(element), GST_PAD_PROBE_INFO_EVENT(info))
             ? GST_PAD_PROBE_DROP
             : GST_PAD_PROBE_OK;
}

}  // namespace

void QosBarrier::find_tees() {
  std::vector<Probe> found;
  for (UpstreamStep& step : steps_upstream(element_->sinkpad)) {
    if (g_str_equal(G_OBJECT_TYPE_NAME(step.element.get()), "GstTee")) {
      const gulong id = gst_pad_add_probe(step.sink_pad.get(), GST_PAD_PROBE_TYPE_EVENT_UPSTREAM,
                                          drop_qos, gst_object_ref(element_), gst_object_unref);
      found.push_back({std::move(step.sink_pad), id});
    }
  }
  leave_tees();
  probes_ = std::move(found);
}

void QosBarrier::leave_tees() {
  for (const Probe& probe : std::exchange(probes_, {})) {
    gst_pad_remove_probe(probe.pad.get(), probe.id);
  }
}

}  // namespace cudavision
