// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/base/runner.h"

#include <utility>

#include "gst/backend/allocation.h"
#include "gst/meta/analytics.h"
#include "gst/meta/move_metas.h"
#include "gst/meta/original_meta.h"
#include "gst/util/debug.h"
#include "gst/video/caps.h"
#include "kernels/core/copy.h"

namespace cudavision {
namespace {

Ref<GstBuffer> copy_of(GstBuffer* buffer, bool deep) {
  Ref<GstBuffer> copy = copy_with_detections(buffer, deep);
  if (!copy) {
    throw std::bad_alloc();
  }
  return copy;
}

Ref<GstBuffer> writable(Ref<GstBuffer> buffer) {
  return gst_buffer_is_writable(buffer.get()) ? std::move(buffer) : copy_of(buffer.get(), false);
}

bool passes_through(const Plan& plan) { return plan.output.kind == OutputSpec::Kind::passthrough; }

bool ignores_picture(const Plan& plan) { return passes_through(plan) && !plan.reads_picture; }

/// Whether a frame's picture is kept for as long as the frame is pending.
bool holds_picture(const Plan& plan) {
  return plan.lookahead.needs_input || plan.output.kind != OutputSpec::Kind::image;
}

warp::ChromaSite site_of(const GstVideoInfo& info) {
  return {(info.chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0,
          (info.chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0};
}

}  // namespace

Runner::Runner(GstBaseTransform* element, GType own_type, Algorithm& algorithm,
               std::unique_ptr<Backend> backend,
               const SettingsStore<ReportSettings>& report_settings)
    : element_(element),
      algorithm_(algorithm),
      backend_(std::move(backend)),
      copy_allocator_(backend_->make_allocator()),
      configuration_(algorithm.configure()),
      geometry_watch_(element->sinkpad, own_type) {
  if (configuration_.schema) {
    reporter_.emplace(element, report_settings, configuration_.schema);
  }
  backend_->with_context([this] { algorithm_.start(); });
}

Runner::~Runner() {
  backend_->with_context([this] { algorithm_.stop(); });
}

void Runner::set_caps(GstCaps* input, GstCaps* output) {
  backend_->finish();
  if (!conversions_ || first_size(input) != input_size()) {
    reset();
  }
  has_new_caps_ |= !conversions_ || !gst_caps_is_equal(input, conversions_->input_caps());
  // First, so that a failure leaves none, and the old frames' memory is free for the new.
  conversions_.reset();
  conversions_ = std::make_unique<Conversions>(
      input, output, plan().output.format_for(video_info_of(input).finfo), *backend_);
}

void Runner::propose_allocation(GstQuery* query) {
  // An analyser's input may go on to be held downstream.
  propose_input_pool(
      query, *backend_,
      backend_->inputs_held() + (holds_picture(plan()) ? plan().lookahead.frames : 0) +
          (reporter_ || passes_through(plan()) || plan().only_resizes ? downstream_holds_ : 0));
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
  if (!algorithm_.properties().changed()) {
    return;
  }
  Configuration next;
  try {
    next = algorithm_.configure();
  } catch (const Error& error) {
    GST_ELEMENT_WARNING(element_, RESOURCE, SETTINGS,
                        ("%s. The earlier settings stay in use.", error.what()), (nullptr));
    return;
  }
  GST_DEBUG_OBJECT(element_, "adopting the new settings");
  const bool new_format = changes_format(next.plan);
  const bool turns = algorithm_.output_size().transposes != transposes_;
  transposes_ ^= turns;
  // A square frame that is put on its side keeps its size, but not the shape of its pixels.
  const bool new_size =
      conversions_ && (turns || wanted_size() != size_of(conversions_->output_info()));
  const bool restarts = new_format || new_size ||
                        next.plan.lookahead.frames != plan().lookahead.frames ||
                        algorithm_.needs_restart(configuration_, next);
  configuration_ = std::move(next);
  // The settings count even if downstream refuses the pending frames, as it does in a seek.
  GstFlowReturn drained = GST_FLOW_OK;
  try {
    if (restarts) {
      drain();
    }
  } catch (const FlowEnded& ended) {
    drained = ended.flow;
  }
  if (new_format) {
    // Negotiation sets no caps if downstream insists on those that it has.
    set_caps(share(conversions_->input_caps()).get(), share(conversions_->output_caps()).get());
    gst_base_transform_reconfigure_src(element_);
  }
  if (new_size) {
    renegotiate_size();
  }
  if (drained != GST_FLOW_OK) {
    throw FlowEnded{drained};
  }
}

bool Runner::changes_format(const Plan& next) const {
  const GstVideoFormatInfo* input = conversions_ ? conversions_->input_info().finfo : nullptr;
  return input != nullptr && next.output.format_for(input) != plan().output.format_for(input);
}

Size Runner::input_size() const { return size_of(conversions_->input_info()); }

Size Runner::wanted_size() const { return algorithm_.output_size().for_input(input_size()); }

void Runner::renegotiate_size() {
  const OutputSize asked = algorithm_.output_size();
  const Size size = asked.for_input(input_size());
  gst_base_transform_reconfigure_src(element_);
  const auto resized = resized_caps(conversions_->input_caps(), GST_PAD_SINK, asked);
  const auto offered = counterpart_caps(resized.get(), nullptr, !backend_->is_cpu());
  if (gst_caps_is_empty(adopt(gst_pad_peer_query_caps(element_->srcpad, offered.get())).get())) {
    throw Error(Error::Kind::settings, "Downstream does not take frames of " + text_of(size) +
                                           ". Put videoscale after this element.");
  }
}

void Runner::submit(Ref<GstBuffer> input, int level_bits) {
  if (!conversions_) {
    throw FlowEnded{GST_FLOW_NOT_NEGOTIATED};
  }
  if (geometry_watch_.has_moved(input.get(), input_size())) {
    input = writable(std::move(input));
    geometry_watch_.mark_results(input.get());
  }
  if (const VideoBuffer picture{input.get(), conversions_->input_info()}; crop_of(picture)) {
    input = writable(std::move(input));
    move_metas_into_crop({input.get(), picture.info});
  }
  Configuration configuration = configuration_;
  if (plan().only_resizes && input_size() == size_of(conversions_->output_info())) {
    configuration.plan = {.output = passthrough, .reads_picture = false};
  }
  Ref<GstBuffer> staged;
  if (ignores_picture(configuration.plan)) {
    checked_layout({input.get(), conversions_->input_info()});
  } else {
    staged = stage(input.get());
  }
  PendingFrame frame{std::move(configuration), level_bits, std::exchange(has_new_caps_, false),
                     std::move(input), std::move(staged)};
  if (plan().lookahead.frames > 0) {
    look_ahead(frame);
  }
  pending_.push_back(std::move(frame));
}

Ref<GstBuffer> Runner::stage(GstBuffer* input) {
  const GstVideoInfo& info = conversions_->source_info();
  GstBuffer* original = plan().input == InputChoice::original ? original_of(input, info) : nullptr;
  const Ref<GstBuffer> native = original != nullptr ? share(original) : conversions_->source(input);
  return backend_->stage_input({native.get(), info});
}

void Runner::look_ahead(PendingFrame& frame) {
  FrameOutcome unused;
  Frame seen = frame_of(frame, frame.input.get(), unused);
  backend_->read({frame.staged.get(), conversions_->source_info()},
                 [&](const Executor& executor, const Image& input, const Image& /*none*/) {
                   seen.executor = executor;
                   seen.input = input;
                   algorithm_.look_ahead(configuration_, seen);
                 });
  if (!passes_through(plan())) {
    frame.staged = holds_picture(plan()) ? retained(frame.staged.get()) : nullptr;
    frame.input = with_metadata(adopt(gst_buffer_new()), frame.input.get());
  } else if (is_scarce(frame.input.get())) {
    // It goes on downstream, so the copy must be in the same kind of memory.
    const bool read_in_place = frame.staged == frame.input;
    frame.input = copy_of(frame.input.get(), true);
    if (read_in_place) {
      frame.staged = stage(frame.input.get());
    }
  }
}

Ref<GstBuffer> Runner::retained(GstBuffer* staged) {
  if (!is_scarce(staged)) {
    return share(staged);
  }
  const GstVideoInfo& info = conversions_->source_info();
  Ref<GstBuffer> copy = allocate_frame(copy_allocator_.get(), info.size);
  backend_->run(
      {staged, info}, {copy.get(), info},
      [](const Executor& executor, const Image& from, const Image& to) {
        copy_image(executor, from, to);
      },
      nullptr);
  return copy;
}

bool Runner::has_frame_due() const {
  return std::cmp_greater(pending_.size(), plan().lookahead.frames);
}

Ref<GstBuffer> Runner::finish_oldest() {
  PendingFrame frame = std::move(pending_.front());
  pending_.pop_front();
  const GstBuffer* passed = passable(frame);
  if (passed == nullptr && ignores_picture(frame.configuration.plan)) {
    // Downstream needs a copy.
    frame.staged = stage(frame.input.get());
  }
  Ref<GstBuffer> output =
      passed != nullptr ? pass_on(frame, passed) : new_output(frame.input.get());
  std::optional<Reporter::Report> report;
  if (reporter_) {
    report = reporter_->begin(frame.configuration.schema, output.get(), input_size());
  }

  // A frame that is passed on is read from the output, which must have no other reference.
  const Buffers buffers =
      passed != nullptr
          ? Buffers{output.get(), frame.staged ? frame.staged.get() : output.get(), nullptr}
          : Buffers{frame.input.get(), frame.staged.get(), output.get()};
  const FrameOutcome outcome = process(frame, buffers, report ? &*report : nullptr);
  if (passed == nullptr) {
    hand_on_original(frame, output.get());
  }
  if (reporter_ && report) {
    reporter_->send(std::move(*report));
  }
  follow_geometry(outcome, output.get());
  return output;
}

Frame Runner::frame_of(const PendingFrame& pending, GstBuffer* metas, FrameOutcome& outcome) const {
  const GstVideoInfo& info = conversions_->input_info();
  return {.size = input_size(),
          .input_site = site_of(conversions_->source_info()),
          .output_site = site_of(conversions_->produced_info()),
          .level_bits = pending.level_bits,
          .rate = 1.0 * info.fps_n / info.fps_d,
          .has_new_caps = pending.has_new_caps,
          .buffer = metas,
          .element = GST_ELEMENT(element_),
          .outcome = &outcome};
}

FrameOutcome Runner::process(const PendingFrame& pending, const Buffers& buffers,
                             Reporter::Report* report) {
  FrameOutcome outcome;
  Frame frame = frame_of(pending, buffers.metas, outcome);
  const auto work = [&](const Executor& executor, const Image& from, const Image& to) {
    frame.executor = executor;
    frame.input = from;
    if (frame.original.channel_count == 0) {
      frame.original = from;
    }
    if (!passes_through(pending.configuration.plan)) {
      frame.output = to;
    } else if (buffers.target != nullptr) {
      copy_image(executor, from, to);
    }
    algorithm_.process(pending.configuration, frame,
                       report != nullptr ? &report->results : nullptr);
  };
  if (ignores_picture(pending.configuration.plan) && buffers.target == nullptr) {
    work(Cpu{}, {}, {});
    return outcome;
  }
  const auto while_waiting = [this, report] {
    if (reporter_ && report != nullptr) {
      reporter_->prepare(*report);
    }
  };
  const GstVideoInfo& info = conversions_->source_info();
  const bool reads_original = pending.configuration.plan.reads_original;
  GstBuffer* const original = reads_original ? original_of(buffers.metas, info) : nullptr;
  if (original_is_missing_.arises(reads_original && original == nullptr) &&
      mask_is_made(element_->sinkpad)) {
    frame.warn(
        "The intensities are the mask's: the picture from before it was lost on the way. Move, "
        "resize and convert the video before the mask is made");
  }
  conversions_->produce(buffers.target, [&](const VideoBuffer& target) {
    const auto run = [&] { backend_->run({buffers.source, info}, target, work, while_waiting); };
    if (original == nullptr) {
      run();
      return;
    }
    // This keeps the original mapped until the work within has ended.
    backend_->run(
        {backend_->stage_input({original, info}).get(), info}, {nullptr, info},
        [&](const Executor& /*same*/, const Image& picture, const Image& /*none*/) {
          frame.original = picture;
          run();
        },
        nullptr);
  });
  return outcome;
}

/// The buffer that can go downstream as it is, if any. A staged copy is better than the input,
/// since the next element finds it on the GPU.
GstBuffer* Runner::passable(const PendingFrame& frame) const {
  const Plan& planned = frame.configuration.plan;
  const bool cuda_caps = has_cuda_feature(conversions_->output_caps());
  if (!passes_through(planned) || conversions_->changes_colors() ||
      cuda_caps != has_cuda_feature(conversions_->input_caps()) ||
      (planned.input == InputChoice::original && has_original(frame.input.get()))) {
    return nullptr;
  }
  GstBuffer* buffer =
      (cuda_caps || conversions_->converts_input() || !frame.staged ? frame.input : frame.staged)
          .get();
  const VideoBuffer picture{buffer, conversions_->input_info()};
  return crop_of(picture) == nullptr &&
                 (cuda_caps || downstream_takes_any_layout_ || has_default_layout(picture))
             ? buffer
             : nullptr;
}

bool Runner::fits_output(const GstMeta& meta, GstBuffer* input) const {
  if (meta.info->api == GST_VIDEO_CROP_META_API_TYPE) {
    return crop_of({input, conversions_->input_info()}) == nullptr;
  }
  return !conversions_->changes_colors() ||
         !gst_meta_api_type_has_tag(meta.info->api,
                                    g_quark_from_string(GST_META_TAG_VIDEO_COLORSPACE_STR));
}

Ref<GstBuffer> Runner::pass_on(PendingFrame& frame, const GstBuffer* passed) {
  if (passed != frame.input.get()) {
    return with_metadata(writable(std::move(frame.staged)), frame.input.get());
  }
  if (frame.staged == frame.input) {
    frame.staged.reset();
  }
  return writable(std::move(frame.input));
}

void Runner::hand_on_original(const PendingFrame& frame, GstBuffer* output) {
  const Plan& planned = frame.configuration.plan;
  if (planned.input == InputChoice::original) {
    drop_original(output);
  }
  if (planned.output.kind == OutputSpec::Kind::mask && !has_original(output) &&
      original_is_wanted(element_->srcpad)) {
    keep_original(output, {retained(frame.staged.get()).get(), conversions_->source_info()});
  }
}

void Runner::follow_geometry(const FrameOutcome& outcome, GstBuffer* output) {
  geometry_ = outcome.geometry;
  const Geometry geometry{input_size(), size_of(conversions_->output_info()), geometry_};
  if (geometry.moves()) {
    move_metas(output, geometry);
  }
  witness_geometry(output, geometry.output);
  if (results_left_out_.arises(!outcome.mover.empty())) {
    GST_ELEMENT_WARNING(
        element_, STREAM, FORMAT,
        ("%s has moved the picture since it was analysed, so those results are left out. Put it "
         "before the analyser or after this element. Results do follow cudapad, cudawarp, and "
         "scalers that add no borders.",
         outcome.mover.c_str()),
        (nullptr));
  }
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

void Runner::drain() {
  GST_DEBUG_OBJECT(element_, "draining %zu frames", pending_.size());
  try {
    while (!pending_.empty()) {
      if (const auto flow = gst_pad_push(element_->srcpad, finish_oldest().release());
          flow != GST_FLOW_OK) {
        throw FlowEnded{flow};
      }
    }
  } catch (...) {
    end_clip();
    throw;
  }
  end_clip();
}

void Runner::end_stream() {
  Frame none;
  none.element = GST_ELEMENT(element_);
  backend_->with_context([&] { algorithm_.end_stream(none); });
  if (reporter_) {
    reporter_->end_stream();
  }
}

void Runner::end_clip() {
  pending_.clear();
  finish();
  backend_->with_context([this] { algorithm_.end_clip(); });
}

void Runner::reset() {
  end_clip();
  if (reporter_) {
    reporter_->forget_tracks();
  }
  geometry_watch_.reset();
  backend_->with_context([this] { algorithm_.reset(); });
}

}  // namespace cudavision
