// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/harness/feeder.h"

#include <gst/base/gstbasesink.h>

#include "benchmarks/harness/timing.h"

namespace cudavision::bench {
namespace {

/// Marks a buffer with the frame that it holds.
GQuark frame_mark() { return g_quark_from_static_string("cudavision-bench-frame"); }

void map_once(GstBuffer* buffer, GstMapFlags access) {
  GstMapInfo map;
  if (gst_buffer_map(buffer, &map, access)) {
    gst_buffer_unmap(buffer, &map);
  }
}

void on_handoff(GstElement* /*sink*/, GstBuffer* buffer, GstPad* /*pad*/, gpointer /*data*/) {
  map_once(buffer, GST_MAP_READ);
}

}  // namespace

Feeder::Feeder(GstCudaContext* context, const std::string& chain, std::span<const HostFrame> frames,
               Source source, Sink sink)
    : context_(context),
      pipeline_(chain + " ! fakesink name=sink sync=false async=false enable-last-sample=false"),
      frames_(frames),
      source_(source),
      pad_(GST_PAD(gst_object_ref_sink(gst_pad_new("src", GST_PAD_SRC)))),
      caps_(gst_video_info_to_caps(&frames.front().info)) {
  if (sink == Sink::maps) {
    g_object_set(pipeline_.element("sink").get(), "signal-handoffs", TRUE, nullptr);
    g_signal_connect(pipeline_.element("sink").get(), "handoff", G_CALLBACK(on_handoff), nullptr);
  }
  if (source == Source::cuda_pool) {
    gst_caps_set_features_simple(caps_.get(),
                                 gst_caps_features_new_single(GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY));
  }
  gst_element_set_context(pipeline_.get(), adopt(gst_context_new_cuda_context(context)).get());
  start_stream();
  start_pool();
}

Feeder::~Feeder() { gst_buffer_pool_set_active(pool_.get(), FALSE); }

void Feeder::start_stream() {
  const auto first = adopt(gst_bin_find_unlinked_pad(GST_BIN(pipeline_.get()), GST_PAD_SINK));
  gst_pad_link_full(pad_.get(), first.get(), GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_set_active(pad_.get(), TRUE);
  pipeline_.play();
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  for (GstEvent* event : {gst_event_new_stream_start("bench"), gst_event_new_caps(caps_.get()),
                          gst_event_new_segment(&segment)}) {
    pipeline_.require(gst_pad_push_event(pad_.get(), event));
  }
}

void Feeder::start_pool() {
  guint size = frames_.front().info.size;
  GstBufferPool* pool = nullptr;
  if (source_ == Source::pageable) {
    pool = gst_video_buffer_pool_new();
  } else {
    const auto query = adopt(gst_query_new_allocation(caps_.get(), TRUE));
    pipeline_.require(gst_pad_peer_query(pad_.get(), query.get()));
    gst_query_parse_nth_allocation_pool(query.get(), 0, &pool, &size, nullptr, nullptr);
  }
  pool_.reset(pool);
  GstStructure* config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps_.get(), size, frames_.size(), frames_.size());
  pipeline_.require(gst_buffer_pool_set_config(pool, config) &&
                    gst_buffer_pool_set_active(pool, TRUE));
}

void Feeder::fill(GstBuffer* buffer, const HostFrame& frame) const {
  if (source_ != Source::cuda_pool) {
    copy_picture({frame.buffer().get(), frame.info}, {buffer, frame.info});
    return;
  }
  // A map for the CPU would pin as much host memory for each buffer, which is slow.
  const ContextScope scope(context_);
  const GstVideoInfo layout = checked_layout({buffer, frame.info});
  GstMapInfo map;
  pipeline_.require(gst_buffer_map(buffer, &map, GstMapFlags(GST_MAP_WRITE | GST_MAP_CUDA)));
  for (unsigned plane = 0; plane < GST_VIDEO_INFO_N_PLANES(&layout); ++plane) {
    const auto [row_bytes, rows] = plane_extent(layout, plane);
    check(cudaMemcpy2D(map.data + layout.offset[plane], layout.stride[plane],
                       &frame.bytes[frame.info.offset[plane]], frame.info.stride[plane], row_bytes,
                       rows, cudaMemcpyHostToDevice),
          "upload a frame");
  }
  check(cudaDeviceSynchronize(), "upload a frame");
  gst_buffer_unmap(buffer, &map);
}

void Feeder::fill_pool() {
  for (const HostFrame& frame : frames_) {
    waiting_.push_back(acquire());
    fill(waiting_.back().get(), frame);
    gst_mini_object_set_qdata(GST_MINI_OBJECT(waiting_.back().get()), frame_mark(),
                              const_cast<HostFrame*>(&frame), nullptr);
  }
}

Ref<GstBuffer> Feeder::acquire() {
  GstBuffer* buffer = nullptr;
  pipeline_.require(gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, nullptr) == GST_FLOW_OK);
  return adopt(buffer);
}

Ref<GstBuffer> Feeder::acquire_next() {
  while (!waiting_[next_]) {
    Ref<GstBuffer> buffer = acquire();
    const auto* frame = static_cast<const HostFrame*>(
        gst_mini_object_get_qdata(GST_MINI_OBJECT(buffer.get()), frame_mark()));
    if (frame == nullptr) {
      throw std::runtime_error("The pool discarded a buffer that came back shared or changed");
    }
    waiting_[frame - frames_.data()] = std::move(buffer);
  }
  return std::move(waiting_[next_]);
}

void Feeder::push(Ref<GstBuffer> buffer) {
  if (!metas_.empty()) {
    gst_buffer_copy_into(buffer.get(), metas_[next_].get(), GST_BUFFER_COPY_META, 0, -1);
  }
  next_ = (next_ + 1) % frames_.size();
  pipeline_.require(gst_pad_push(pad_.get(), buffer.release()) == GST_FLOW_OK);
}

void Feeder::push_batch(int frames) {
  if (waiting_.empty()) {
    fill_pool();
  }
  for (int n = 0; n < frames; ++n) {
    Ref<GstBuffer> buffer = acquire_next();
    if (source_ != Source::cuda_pool) {
      // As a decoder does, so that the frame has to be uploaded again.
      map_once(buffer.get(), GST_MAP_WRITE);
    }
    push(std::move(buffer));
  }
  drain();
}

void Feeder::drain() { gst_pad_peer_query(pad_.get(), adopt(gst_query_new_drain()).get()); }

double Feeder::median_us(int frames_per_batch) {
  return median_wall_us(frames_per_batch, [this](int frames) { push_batch(frames); });
}

Ref<GstSample> Feeder::step() {
  // The pool may discard a buffer whose memory the sample shares, so it is filled afresh.
  waiting_.clear();
  Ref<GstBuffer> buffer = acquire();
  fill(buffer.get(), frames_[next_]);
  const auto element = pipeline_.element("sink");
  GstBaseSink* sink = GST_BASE_SINK(element.get());
  gst_base_sink_set_last_sample_enabled(sink, TRUE);
  push(std::move(buffer));
  drain();
  auto sample = adopt(gst_base_sink_get_last_sample(sink));
  gst_base_sink_set_last_sample_enabled(sink, FALSE);
  pipeline_.require(sample != nullptr);
  return sample;
}

}  // namespace cudavision::bench
