// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <string>

#include "benchmarks/harness/pipeline.h"
#include "benchmarks/harness/scene.h"
#include "gst/backend/cuda/compat.h"

namespace cudavision::bench {

enum class Source {
  cuda_pool,    ///< CUDA memory from the pool that the chain offers.
  system_pool,  ///< System memory from the pool that the chain offers, written for each frame.
  pageable,     ///< Memory that the chain has never seen.
};

enum class Sink { drops, maps };

/// Pushes one picture through a chain of elements, again and again, as fast as it goes.
class Feeder {
 public:
  Feeder(GstCudaContext* context, const std::string& chain, HostFrame frame, Source source,
         Sink sink);
  ~Feeder();
  Feeder(const Feeder&) = delete;
  Feeder& operator=(const Feeder&) = delete;

  /// Another picture of the same format and size, for the frames to come.
  void set_picture(HostFrame frame);

  /// Returns with the chain drained.
  void push_batch(int frames);

  /// Wall time a frame, over several batches.
  double median_us(int frames_per_batch = 200);

  /// Sends one more frame, and gives what reaches the sink.
  HostFrame output();
  /// The same for the table of the first analyser.
  Ref<GBytes> table();

 private:
  void start_stream();
  void fill_pool();
  Ref<GstBuffer> acquire();
  void drain();
  Ref<GstBuffer> one_more();

  Pipeline pipeline_;
  HostFrame frame_;
  Source source_;
  Ref<GstPad> pad_;
  Ref<GstCaps> caps_;
  Ref<GstBufferPool> pool_;
};

}  // namespace cudavision::bench
