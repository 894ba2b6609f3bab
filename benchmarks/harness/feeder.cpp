// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/harness/feeder.h"

#include <gst/base/gstbasesink.h>

#include <algorithm>

#include "benchmarks/harness/timing.h"
#include "gst/results/table.h"

namespace cudavision::bench {
namespace {

guint pool_buffers(const HostFrame& frame) {
  return std::clamp<std::size_t>(rotated_bytes / frame.info.size, 2, 12);
}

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

Feeder::Feeder(GstCudaContext* context, const std::string& chain, HostFrame frame, Source source,
               Sink sink)
    : pipeline_(chain + " ! fakesink name=sink sync=false async=false enable-last-sample=false"),
      frame_(std::move(frame)),
      source_(source),
      pad_(GST_PAD(gst_object_ref_sink(gst_pad_new("src", GST_PAD_SRC)))),
      caps_(gst_video_info_to_caps(&frame_.info)) {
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
  fill_pool();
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

void Feeder::fill_pool() {
  guint size = frame_.info.size;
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
  gst_buffer_pool_config_set_params(config, caps_.get(), size, pool_buffers(frame_),
                                    pool_buffers(frame_));
  pipeline_.require(gst_buffer_pool_set_config(pool, config) &&
                    gst_buffer_pool_set_active(pool, TRUE));
  set_picture(frame_);
}

void Feeder::set_picture(HostFrame frame) {
  drain();
  frame_ = std::move(frame);
  std::vector<Ref<GstBuffer>> all;
  for (guint n = 0; n < pool_buffers(frame_); ++n) {
    all.push_back(acquire());
    copy_picture({frame_.buffer().get(), frame_.info}, {all.back().get(), frame_.info});
  }
}

Ref<GstBuffer> Feeder::acquire() {
  GstBuffer* buffer = nullptr;
  pipeline_.require(gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, nullptr) == GST_FLOW_OK);
  return adopt(buffer);
}

void Feeder::push_batch(int frames) {
  for (int n = 0; n < frames; ++n) {
    Ref<GstBuffer> buffer = acquire();
    if (source_ != Source::cuda_pool) {
      // As a decoder does, so that the frame has to be uploaded again.
      map_once(buffer.get(), GST_MAP_WRITE);
    }
    pipeline_.require(gst_pad_push(pad_.get(), buffer.release()) == GST_FLOW_OK);
  }
  drain();
}

void Feeder::drain() { gst_pad_peer_query(pad_.get(), adopt(gst_query_new_drain()).get()); }

double Feeder::median_us(int frames_per_batch) {
  return median_wall_us(frames_per_batch, [this](int frames) { push_batch(frames); });
}

Ref<GstBuffer> Feeder::one_more() {
  const auto sink = pipeline_.element("sink");
  gst_base_sink_set_last_sample_enabled(GST_BASE_SINK(sink.get()), TRUE);
  pipeline_.require(gst_pad_push(pad_.get(), acquire().release()) == GST_FLOW_OK);
  drain();
  const auto sample = adopt(gst_base_sink_get_last_sample(GST_BASE_SINK(sink.get())));
  pipeline_.require(sample != nullptr);
  return share(gst_sample_get_buffer(sample.get()));
}

HostFrame Feeder::output() {
  HostFrame frame(frame_.info);
  copy_picture({one_more().get(), frame.info}, {frame.buffer().get(), frame.info});
  return frame;
}

Ref<GBytes> Feeder::table() {
  const Ref<GstBuffer> buffer = one_more();
  GBytes* table = nullptr;
  gst_structure_get(results_on(buffer.get()).at(0).structure(), "table", G_TYPE_BYTES, &table,
                    nullptr);
  return adopt(table);
}

}  // namespace cudavision::bench
