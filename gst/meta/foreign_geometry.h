// SPDX-License-Identifier: LGPL-2.1-or-later
// Finds out when another plugin has moved the picture under its results.
//
// GstCudaVisionMeta has no tags, so that every element passes it on, also one that flips or crops.
// Beside it travels a witness: a meta tagged as depending on size and orientation, which such an
// element drops. So do harmless ones that copy the picture. When the witness is gone, the elements
// upstream are therefore asked what they do.
#pragma once

#include <gst/gst.h>

#include <string>

#include "kernels/core/geometry.h"

namespace cudavision {

/// Notes on a writable buffer that its results, if it has any, fit its picture.
void witness_geometry(GstBuffer* buffer, Size picture);

/// Watches the buffers that arrive at one sink pad.
class GeometryWatch {
 public:
  /// Elements of `own_type` keep results in place themselves.
  GeometryWatch(GstPad* sink_pad, GType own_type) : sink_pad_(sink_pad), own_type_(own_type) {}

  /// Whether the picture may have moved since an element of this plugin put the buffer out.
  bool has_moved(GstBuffer* buffer, Size picture);
  /// Says so in the results that such a buffer, now writable, had then.
  void mark_results(GstBuffer* buffer) const;

  /// Call when no earlier buffer can arrive any more.
  void reset() { mover_.clear(); }

 private:
  GstPad* sink_pad_;
  GType own_type_;
  /// Kept until a witness arrives, since a queue may hold frames from before it stopped moving
  /// them.
  std::string mover_;
};

}  // namespace cudavision
