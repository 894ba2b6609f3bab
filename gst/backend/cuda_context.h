// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/video/video.h>

#include <memory>
#include <mutex>
#include <optional>

#include "gst/backend/backend.h"

using GstCudaContext = struct _GstCudaContext;  // NOLINT(bugprone-reserved-identifier)

namespace cudavision {

/// An element's link to the CUDA context that it shares with its pipeline and application.
/// Implemented in cuda/cuda_context.cpp, or in no_cuda.cpp for a build without CUDA.
class SharedCudaContext {
 public:
  explicit SharedCudaContext(GstElement* element) : element_(element) {}

  static bool driver_present();
  /// Whether GStreamer can allocate the format in CUDA memory.
  static bool can_allocate(GstVideoFormat format);

  /// Finds or creates a context. Throws Error::Kind::no_gpu, with the reason, if no GPU is usable.
  std::unique_ptr<Backend> open(int device_id);
  void close();

  /// For GstElement::set_context.
  void set_context(GstContext* context);
  /// Answers a context query, if it is for the open context.
  bool handle_query(GstQuery* query);

 private:
  GstElement* element_;
  std::mutex mutex_;
  std::optional<int> sought_device_;  ///< Set from open() to close().
  GstCudaContext* context_ = nullptr;
};

}  // namespace cudavision
