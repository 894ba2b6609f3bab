// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <span>
#include <string>
#include <vector>

#include "benchmarks/harness/host_frame.h"
#include "benchmarks/harness/pipeline.h"
#include "gst/backend/cuda/compat.h"

namespace cudavision::bench {

enum class Source {
  cuda_pool,    ///< CUDA memory from the pool that the chain offers.
  system_pool,  ///< System memory from the pool that the chain offers, written for each frame.
  pageable,     ///< Memory that the chain has never seen.
};

enum class Sink { drops, maps };

/// Pushes frames through a chain of elements, round and round, as fast as they go. Each frame has
/// a buffer of its own in the pool, so none is copied while the clock runs.
class Feeder {
 public:
  /// `frames` must outlive this.
  Feeder(GstCudaContext* context, const std::string& chain, std::span<const HostFrame> frames,
         Source source, Sink sink = Sink::drops);
  ~Feeder();
  Feeder(const Feeder&) = delete;
  Feeder& operator=(const Feeder&) = delete;

  /// From now on frame n carries the metas of buffer n. They must outlive this.
  void set_metas(std::span<const Ref<GstBuffer>> metas) { metas_ = metas; }

  /// Returns with the chain drained.
  void push_batch(int frames);

  /// Wall time a frame, over several batches.
  double median_us(int frames_per_batch = 200);

  [[nodiscard]] std::size_t next_index() const { return next_; }

  /// Sends the next frame, and gives what reaches the sink. Release that before the next call.
  Ref<GstSample> step();

 private:
  void start_stream();
  void start_pool();
  void fill(GstBuffer* buffer, const HostFrame& frame) const;
  void fill_pool();
  Ref<GstBuffer> acquire();
  Ref<GstBuffer> acquire_next();
  void push(Ref<GstBuffer> buffer);
  void drain();

  GstCudaContext* context_;
  Pipeline pipeline_;
  std::span<const HostFrame> frames_;
  std::span<const Ref<GstBuffer>> metas_;
  Source source_;
  Ref<GstPad> pad_;
  Ref<GstCaps> caps_;
  Ref<GstBufferPool> pool_;
  /// By frame, the buffers that wait for their turn. Empty until the pool is filled.
  std::vector<Ref<GstBuffer>> waiting_;
  std::size_t next_ = 0;
};

}  // namespace cudavision::bench
