// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

#include <functional>
#include <memory>
#include <optional>

#include "gst/util/ref.h"
#include "gst/video/video_buffer.h"
#include "kernels/core/error.h"
#include "kernels/core/executor.h"

namespace cudavision {

/// Brings pictures to a processor, and knows which memory suits it. Lives from start to stop.
class Backend {
 public:
  using Work = std::function<void(const Executor&, const Image& input, const Image& output)>;

  virtual ~Backend() = default;

  [[nodiscard]] virtual bool is_cpu() const = 0;

  /// Runs what may allocate or free the processor's memory, once all work has ended.
  virtual void with_context(const std::function<void()>& action) = 0;

  /// A new allocator for frames under system caps; null means the default one.
  virtual Ref<GstAllocator> make_allocator() = 0;

  /// A configured, inactive pool for system or CUDA caps.
  virtual Ref<GstBufferPool> make_pool(GstCaps* caps, guint min_buffers) = 0;

  /// Why a pool gave no buffer, which pools do not say.
  virtual Error no_buffer_error() = 0;

  /// Why the processor can do no more work, if it has failed for good. Waits for all work.
  virtual std::optional<Error> fatal_error() = 0;

  /// The most inputs that are still held when run() has returned.
  [[nodiscard]] virtual guint inputs_held() const = 0;

  /// The picture itself if the processor can read it where it is, or else a copy.
  virtual Ref<GstBuffer> stage_input(const VideoBuffer& picture) = 0;

  /// The work may still be under way on return, but whoever maps `output` sees its result. With no
  /// output it has ended. Either buffer may be null. `input` must come from stage_input() and, on a
  /// GPU, `output` from make_allocator() or make_pool(). `while_waiting`, which may be empty, is
  /// called if the work waits for the processor.
  virtual void run(const VideoBuffer& input, const VideoBuffer& output, const Work& work,
                   std::function<void()> while_waiting) = 0;

  /// As run() with no output, but the work may still be under way on return.
  virtual void read(const VideoBuffer& input, const Work& work) = 0;

  /// Waits for all work, and lets go of every input.
  virtual void finish() = 0;
};

std::unique_ptr<Backend> make_cpu_backend();

}  // namespace cudavision
