// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

#include "gst/util/ref.h"
#include "kernels/warp/layout.h"

namespace cudavision {

/// A stream's orientation tag, which downstream must not see while an element applies it.
class OrientationTag {
 public:
  /// Takes note of an event from upstream. Returns whether the orientation has changed.
  bool see(GstEvent* event);
  [[nodiscard]] warp::Orientation orientation() const { return orientation_; }

  /// The event as downstream is to get it.
  Ref<GstEvent> for_downstream(Ref<GstEvent> event, bool is_applied);
  /// The last tags again, if downstream got them otherwise than it now should. Or else null.
  Ref<GstEvent> correction(bool is_applied);

 private:
  warp::Orientation orientation_;
  Ref<GstEvent> event_;  ///< The last that had the tag.
  bool was_applied_ = false;
};

}  // namespace cudavision
