// SPDX-License-Identifier: LGPL-2.1-or-later
// A late sink has decoders and filters upstream drop frames, which would be holes in the results.
// So while an element's `qos` is off, it stops QoS events, also those of a tee's other branches.
#pragma once

#include <gst/base/gstbasetransform.h>

#include <vector>

#include "gst/util/ref.h"

namespace cudavision {

class QosBarrier {
 public:
  explicit QosBarrier(GstBaseTransform* element) : element_(element) {}
  ~QosBarrier() { leave_tees(); }
  QosBarrier(const QosBarrier&) = delete;
  QosBarrier& operator=(const QosBarrier&) = delete;

  static bool stops(GstBaseTransform* element, const GstEvent* event) {
    return GST_EVENT_TYPE(event) == GST_EVENT_QOS && !gst_base_transform_is_qos_enabled(element);
  }

  /// Call when caps arrive, as they do after each new link.
  void find_tees();

 private:
  struct Probe {
    Ref<GstPad> pad;
    gulong id;
  };

  void leave_tees();

  GstBaseTransform* element_;
  std::vector<Probe> probes_;
};

}  // namespace cudavision
