// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/base/gstpushsrc.h>

#include <atomic>
#include <vector>

#include "gst/util/ref.h"

namespace cudavision::test {

/// A stretch of video with one set of caps.
struct Scene {
  Ref<GstCaps> caps;
  std::vector<Ref<GstBuffer>> frames;  ///< In the default layout.
  bool in_offered_pool = false;
};

/// A seekable source that plays its scenes round and round. A buffer's offset counts the frames
/// since the last flush or start, so that a sink can tell if one is missing.
class SceneSource {
 public:
  static constexpr GstClockTime frame_time = 40 * GST_MSECOND;

  /// The element must have stopped before this is destroyed.
  explicit SceneSource(std::vector<Scene> scenes);

  [[nodiscard]] GstElement* element() const { return element_.get(); }

  /// Since the last flush or start.
  [[nodiscard]] guint64 frames_sent() const { return sent_; }
  /// Ends the stream in place of the next frame.
  void end() { ending_ = true; }

 private:
  static GType type();
  static SceneSource& of(gpointer instance);

  /// The scene that shows at the present position, and its frame.
  [[nodiscard]] std::pair<const Scene*, GstBuffer*> showing() const;
  GstFlowReturn create(GstBaseSrc* base, GstBuffer** buffer);

  std::vector<Scene> scenes_;
  Ref<GstElement> element_;
  std::atomic<guint64> sent_ = 0;
  std::atomic<bool> ending_ = false;
  guint64 position_ = 0;
  const Scene* negotiated_ = nullptr;
};

}  // namespace cudavision::test
