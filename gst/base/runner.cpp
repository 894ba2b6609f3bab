// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/base/runner.h"

#include <utility>

#include "gst/backend/allocation.h"
#include "gst/meta/analytics.h"
#include "gst/meta/original_meta.h"
#include "gst/video/caps.h"
#include "kernels/core/copy.h"

namespace cudavision {
namespace {

Ref<GstBuffer> writable(Ref<GstBuffer> buffer) {
  if (!gst_buffer_is_writable(buffer.get())) {
    buffer = copy_with_detections(buffer.get());
  }
  if (!buffer) {
    throw std::bad_alloc();
  }
  return buffer;
}

}  // namespace

Runner::Runner(GstBaseTransform* element, Algorithm& algorithm, std::unique_ptr<Backend> backend,
               const SettingsStore<ReportSettings>& report_settings)
    : element_(element),
      algorithm_(algorithm),
      backend_(std::move(backend)),
      plan_(algorithm.adopt_settings()) {
  if (std::vector<Column> columns = algorithm.columns(); !columns.empty()) {
    reporter_.emplace(element, report_settings, std::move(columns));
  }
  backend_->with_context([this] { algorithm_.start(); });
}

Runner::~Runner() {
  backend_->with_context([this] { algorithm_.stop(); });
}

void Runner::set_caps(GstCaps* input, GstCaps* output) {
  backend_->finish();
  if (conversions_ && !gst_caps_is_equal(input, conversions_->input_caps())) {
    reset();
  }
  // First, so that a failure leaves none, and the old frames' memory is free for the new.
  conversions_.reset();
  conversions_ = std::make_unique<Conversions>(
      input, output, plan_.format_for(video_info_of(input).finfo), *backend_);
}

void Runner::propose_allocation(GstQuery* query) {
  // An analyser's input may go on to be held downstream.
  propose_input_pool(query, *backend_,
                     backend_->inputs_held() + (reporter_ ? downstream_holds_ : 0));
}

void Runner::decide_allocation(GstQuery* query) {
  if (!conversions_) {
    throw FlowEnded{GST_FLOW_NOT_NEGOTIATED};
  }
  downstream_takes_any_layout_ =
      gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  decide_output_pool(query, *backend_, backend_->is_cpu() || conversions_->converts_output());
  gst_query_parse_nth_allocation_pool(query, 0, nullptr, nullptr, &downstream_holds_, nullptr);
}

void Runner::adopt_settings() {
  if (!algorithm_.has_new_settings()) {
    return;
  }
  if (plan_.temporal) {
    drain();
  }
  const Plan old = plan_;
  try {
    plan_ = algorithm_.adopt_settings();
  } catch (const Error& error) {
    GST_ELEMENT_WARNING(element_, RESOURCE, SETTINGS,
                        ("%s. The earlier settings stay in use.", error.what()), (nullptr));
    return;
  }
  if (reporter_) {
    reporter_->set_columns(algorithm_.columns());
  }
  if (conversions_ && (plan_.format != old.format || plan_.grey_depth != old.grey_depth)) {
    // Negotiation sets no caps if downstream insists on those that it has.
    set_caps(share(conversions_->input_caps()).get(), share(conversions_->output_caps()).get());
    gst_base_transform_reconfigure_src(element_);
  }
  if (conversions_) {
    follow_output_size();
  }
}

void Runner::follow_output_size() {
  const Placement now = placement();
  const Size size = resolved(algorithm_.output_size(), now.input);
  if (size == now.output) {
    return;
  }
  gst_base_transform_reconfigure_src(element_);
  const auto resized = resized_caps(conversions_->input_caps(), GST_PAD_SINK, size);
  const auto offered = counterpart_caps(resized.get(), nullptr, !backend_->is_cpu());
  if (gst_caps_is_empty(adopt(gst_pad_peer_query_caps(element_->srcpad, offered.get())).get())) {
    throw Error(Error::Kind::settings, "Downstream does not take frames of " + text_of(size) +
                                           ". Put videoscale after this element.");
  }
}

Placement Runner::placement() const {
  return {size_of(conversions_->input_info()), size_of(conversions_->output_info()), plan_.x,
          plan_.y};
}

Ref<GstBuffer> Runner::process(Ref<GstBuffer> input, int level_bits) {
  if (!conversions_) {
    throw FlowEnded{GST_FLOW_NOT_NEGOTIATED};
  }
  level_bits_ = level_bits;
  Ref<GstBuffer> source = picture_to_read(input.get());
  std::optional<Results> results;
  if (reporter_) {
    results = reporter_->new_table();
  }

  const GstBuffer* passed = passable(input.get(), source.get());
  Ref<GstBuffer> output;
  if (plan_.temporal) {
    pending_.push_back(with_metadata(adopt(gst_buffer_new()), input.get()));
    output = std::cmp_greater(pending_.size(), plan_.delay) ? oldest_pending() : nullptr;
  } else if (passed == nullptr) {
    output = new_output(input.get());
    if (const Placement placed = placement(); placed.moves()) {
      move_metas(input.get(), output.get(), placed);
    }
  }
  run(input.get(), source.get(), output.get(), results ? &*results : nullptr);

  if (passed == input.get()) {
    source.reset();
    output = writable(std::move(input));
  } else if (passed != nullptr) {
    output = with_metadata(std::move(source), input.get());
  } else if (output && plan_.on_original) {
    drop_original(output.get());
  } else if (output && plan_.output == Plan::Output::mask && original_is_wanted(element_->srcpad)) {
    keep_original(output.get(), {source.get(), conversions_->source_info()});
  }
  if (reporter_ && results) {
    reporter_->report(std::move(*results), output.get(), conversions_->source_info());
  }
  return output;
}

Ref<GstBuffer> Runner::picture_to_read(GstBuffer* input) {
  const GstVideoInfo& info = conversions_->source_info();
  GstBuffer* original = plan_.on_original ? original_of(input, info) : nullptr;
  const Ref<GstBuffer> native = original != nullptr ? share(original) : conversions_->source(input);
  return backend_->stage_input({native.get(), info});
}

/// The buffer that can go downstream as it is, if any. A staged copy is better than the input,
/// since the next element finds it on the GPU.
GstBuffer* Runner::passable(GstBuffer* input, GstBuffer* source) const {
  const bool cuda_caps = has_cuda_feature(conversions_->output_caps());
  if (plan_.output != Plan::Output::passthrough || conversions_->changes_colors() ||
      cuda_caps != has_cuda_feature(conversions_->input_caps())) {
    return nullptr;
  }
  GstBuffer* buffer = cuda_caps || conversions_->converts_input() ? input : source;
  return cuda_caps || downstream_takes_any_layout_ ||
                 has_default_layout({buffer, conversions_->input_info()})
             ? buffer
             : nullptr;
}

Ref<GstBuffer> Runner::new_output(GstBuffer* like) {
  GstBuffer* output = nullptr;
  const GstFlowReturn flow =
      GST_BASE_TRANSFORM_GET_CLASS(element_)->prepare_output_buffer(element_, like, &output);
  if (flow == GST_FLOW_ERROR) {
    throw backend_->no_buffer_error();
  }
  if (flow != GST_FLOW_OK) {
    throw FlowEnded{flow};
  }
  return adopt(output);
}

Ref<GstBuffer> Runner::with_metadata(Ref<GstBuffer> buffer, GstBuffer* from) {
  GST_BASE_TRANSFORM_GET_CLASS(element_)->copy_metadata(element_, from, buffer.get());
  return buffer;
}

Ref<GstBuffer> Runner::oldest_pending() {
  const Ref<GstBuffer> like = std::move(pending_.front());
  pending_.pop_front();
  return new_output(like.get());
}

void Runner::run(GstBuffer* input, GstBuffer* source, GstBuffer* output, Results* results) {
  const bool passthrough = plan_.output == Plan::Output::passthrough;
  const auto work = [&](const Executor& executor, const Image& from, const Image& to) {
    if (passthrough && output != nullptr) {
      copy_image(executor, from, to);
    }
    algorithm_.process(
        {executor, from, passthrough ? Image{} : to, level_bits_, input, GST_ELEMENT(element_)},
        results);
  };
  conversions_->produce(output, [&](const VideoBuffer& target) {
    backend_->run({source, conversions_->source_info()}, target, work);
  });
}

void Runner::drain() {
  if (plan_.temporal) {
    try {
      while (!pending_.empty()) {
        Ref<GstBuffer> output = oldest_pending();
        run(nullptr, nullptr, output.get(), nullptr);
        if (const auto flow = gst_pad_push(element_->srcpad, output.release());
            flow != GST_FLOW_OK) {
          throw FlowEnded{flow};
        }
      }
    } catch (...) {
      reset();
      throw;
    }
    reset();
  }
  finish();
}

void Runner::reset() {
  pending_.clear();
  if (reporter_) {
    reporter_->forget_tracks();
  }
  finish();
  backend_->with_context([this] { algorithm_.reset(); });
}

}  // namespace cudavision
