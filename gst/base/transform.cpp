// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/base/transform.h"

#include <gst/video/video.h>

#include <utility>

#include "gst/base/fatal_error.h"
#include "gst/meta/original_meta.h"
#include "gst/util/debug.h"
#include "gst/util/messages.h"
#include "gst/video/caps.h"
#include "gst/video/formats.h"

namespace cudavision {
namespace {

void warn_if_aspect_changes(GstBaseTransform* element, const GstVideoInfo& input,
                            const GstVideoInfo& output, bool transposes) {
  const std::pair aspect =
      transposes ? std::pair{output.par_d, output.par_n} : std::pair{output.par_n, output.par_d};
  // Some demuxers mark upside-down rows with a negative ratio, which is not worth a warning.
  if (input.par_n > 0 && std::pair{input.par_n, input.par_d} != aspect) {
    GST_ELEMENT_WARNING(
        element, STREAM, FORMAT,
        ("Downstream does not take pixels of aspect ratio %d/%d, so the picture will look "
         "stretched. Put videoscale after this element.",
         input.par_n, input.par_d),
        (nullptr));
  }
}

/// Holds off the streaming thread. GStreamer lets its queries through to a pad that is not active.
auto lock_stream(GstBaseTransform* element) {
  GRecMutex* mutex = GST_PAD_GET_STREAM_LOCK(element->sinkpad);
  g_rec_mutex_lock(mutex);
  return std::unique_ptr<GRecMutex, ReleaseWith<g_rec_mutex_unlock>>(mutex);
}

}  // namespace

Transform::Transform(GstBaseTransform* element, GType own_type,
                     std::unique_ptr<Algorithm> algorithm)
    : element_(element),
      own_type_(own_type),
      algorithm_(std::move(algorithm)),
      gpu_(GST_ELEMENT(element)) {}

GstFlowReturn Transform::guarded(const auto& action) {
  try {
    const CancellationScope scope(&cancellation_);
    action();
    return GST_FLOW_OK;
  } catch (const Cancelled&) {
    return GST_FLOW_FLUSHING;
  } catch (const FlowEnded& ended) {
    return ended.flow;
  } catch (const Error& error) {
    return report(error);
  } catch (const std::bad_alloc&) {
    return report(Error(Error::Kind::out_of_memory, "Out of memory"));
  } catch (const std::exception& error) {
    return report(Error(Error::Kind::library, error.what()));
  }
}

Runner& Transform::runner() {
  if (!runner_) {
    throw FlowEnded{GST_FLOW_FLUSHING};
  }
  return *runner_;
}

void Transform::while_running(void (Runner::*action)()) {
  guarded([&] { (runner().*action)(); });
}

GstFlowReturn Transform::report(const Error& error) {
  GST_WARNING_OBJECT(element_, "%s", error.what());
  // After a fatal error every call of every element fails, down to maps and allocations.
  if (const std::optional<Error> fatal_error = runner_ ? runner_->fatal_error() : std::nullopt) {
    report_fatal_error(GST_ELEMENT(element_), *fatal_error);
    // Like GST_FLOW_ERROR this has the source end the stream, but with no vague error of its own.
    return GST_FLOW_EOS;
  }
  // Negotiation is tried again: one message is enough.
  if (std::exchange(last_failure_, error.kind()) != error.kind() ||
      error.kind() == Error::Kind::input) {
    post(GST_ELEMENT(element_), GST_MESSAGE_ERROR, error);
  }
  return GST_FLOW_ERROR;
}

bool Transform::start() {
  const auto lock = lock_stream(element_);
  last_failure_.reset();
  cancellation_.withdraw();
  const GstFlowReturn flow = guarded([this] {
    settings_.start();
    report_settings_.start();
    algorithm_->properties().start();
    runner_ = std::make_unique<Runner>(element_, own_type_, *algorithm_, open_backend(),
                                       report_settings_);
    if (runner_->analyses()) {
      qos_barrier_.emplace(element_);
      presentation_.emplace(element_);
    }
  });
  if (flow != GST_FLOW_OK) {
    stop();
    return false;
  }
  forget_fatal_error(GST_ELEMENT(element_));
  frame_duration_ = GST_CLOCK_TIME_NONE;
  share_plan();
  return true;
}

std::unique_ptr<Backend> Transform::open_backend() {
  const CommonSettings settings = settings_.snapshot();
  if (settings.backend != BackendChoice::cpu) {
    try {
      std::unique_ptr<Backend> backend = gpu_.open(settings.device_id);
      state_ = State::on_gpu;
      return backend;
    } catch (const Error& error) {
      if (settings.backend == BackendChoice::cuda || error.kind() != Error::Kind::no_gpu) {
        throw;
      }
      warn(GST_ELEMENT(element_), error.kind(),
           std::string(error.what()) + ". Running on the CPU.");
    }
  }
  state_ = State::on_cpu;
  return make_cpu_backend();
}

void Transform::stop() {
  const auto lock = lock_stream(element_);
  qos_barrier_.reset();
  presentation_.reset();
  runner_.reset();
  orientation_tag_ = {};
  algorithm_->orient({});
  gpu_.close();
  settings_.stop();
  report_settings_.stop();
  algorithm_->properties().stop();
  state_ = State::stopped;
  latency_ = 0;
}

bool Transform::offers_cuda_memory() const {
  const State state = state_;
  if (state == State::stopped) {
    return settings_.snapshot().backend != BackendChoice::cpu &&
           SharedCudaContext::driver_present();
  }
  return state == State::on_gpu;
}

Ref<GstCaps> Transform::produced_caps(GstCaps* input, GstCaps* candidates,
                                      const OutputSize& asked) const {
  GstVideoInfo info;
  if (!runner_ || !gst_video_info_from_caps(&info, input)) {
    return share(input);
  }
  const Size size = OutputSize{first_size(candidates), asked.transposes}.for_input(size_of(info));
  const OutputSpec& output = runner_->plan().output;
  GstVideoFormat format = output.format_for(info.finfo);
  // A new picture would be cut down to the colours of a stock palette.
  if (format == GST_VIDEO_FORMAT_UNKNOWN && GST_VIDEO_FORMAT_INFO_HAS_PALETTE(info.finfo) &&
      output.kind != OutputSpec::Kind::passthrough) {
    format = least_lossy(info.finfo->format, native_formats());
  }
  const Ref<GstCaps> caps = reshaped(input, format, size);
  return asked.transposes ? with_inverse_aspect(caps.get()) : share(caps.get());
}

bool Transform::set_caps(GstCaps* input, GstCaps* output) {
  GST_INFO_OBJECT(element_, "from %" GST_PTR_FORMAT " to %" GST_PTR_FORMAT, input, output);
  return guarded([&] {
           runner().set_caps(input, output);
           const GstVideoInfo info = video_info_of(input);
           warn_if_aspect_changes(element_, info, video_info_of(output), output_size().transposes);
           if (presentation_) {
             presentation_->set_video(info);
           }
           frame_duration_ =
               info.fps_n > 0 ? gst_util_uint64_scale_int_ceil(GST_SECOND, info.fps_d, info.fps_n)
                              : GST_CLOCK_TIME_NONE;
           share_plan();
         }) == GST_FLOW_OK;
}

void Transform::share_plan() {
  const Plan& plan = runner_->plan();
  wants_original_ = plan.input == InputChoice::original || plan.reads_original;
  makes_mask_ = plan.output.kind == OutputSpec::Kind::mask;
  const GstClockTime latency =
      GST_CLOCK_TIME_IS_VALID(frame_duration_) ? plan.lookahead.frames * frame_duration_ : 0;
  if (latency_.exchange(latency) != latency) {
    gst_element_post_message(GST_ELEMENT(element_), gst_message_new_latency(GST_OBJECT(element_)));
  }
}

bool Transform::propose_allocation(GstQuery* query) {
  return guarded([&] { runner().propose_allocation(query); }) == GST_FLOW_OK;
}

bool Transform::decide_allocation(GstQuery* query) {
  return guarded([&] { runner().decide_allocation(query); }) == GST_FLOW_OK;
}

bool Transform::handle_query(GstQuery* query) {
  switch (GST_QUERY_TYPE(query)) {
    case GST_QUERY_DRAIN:
      while_running(&Runner::drain);
      return false;
    case GST_QUERY_ALLOCATION:
      while_running(&Runner::finish);
      return false;
    case GST_QUERY_CONTEXT:
      return gpu_.handle_query(query);
    case GST_QUERY_CUSTOM:
      return (wants_original_ && asks_about_original(query)) ||
             (makes_mask_ && asks_about_mask(query));
    default:
      return false;
  }
}

void Transform::add_latency(GstQuery* answered) const {
  gboolean live = FALSE;
  GstClockTime min = 0;
  GstClockTime max = 0;
  gst_query_parse_latency(answered, &live, &min, &max);
  const GstClockTime latency = latency_;
  gst_query_set_latency(answered, live, min + latency,
                        GST_CLOCK_TIME_IS_VALID(max) ? max + latency : max);
}

Ref<GstEvent> Transform::for_upstream(Ref<GstEvent> event) const {
  double x = 0;
  double y = 0;
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_NAVIGATION &&
      gst_navigation_event_get_coordinates(event.get(), &x, &y)) {
    event.reset(gst_event_make_writable(event.release()));
    const std::lock_guard lock(geometry_mutex_);
    // A pointer counts from the edges of pixels.
    Point on_input = geometry_.source_of({x - 0.5, y - 0.5});
    on_input = std::isfinite(on_input.x + on_input.y) ? on_input : Point{-1, -1};
    gst_navigation_event_set_coordinates(event.get(), on_input.x + 0.5, on_input.y + 0.5);
  }
  return event;
}

bool Transform::breaks_the_stream(GstEvent* event) const {
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_CAPS: {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event, &caps);
      const auto current = adopt(gst_pad_get_current_caps(element_->sinkpad));
      return current && !gst_caps_is_equal(caps, current.get());
    }
    case GST_EVENT_SEGMENT: {
      const GstSegment* segment = nullptr;
      gst_event_parse_segment(event, &segment);
      return !gst_segment_is_equal(segment, &element_->segment);
    }
    case GST_EVENT_STREAM_START:
    case GST_EVENT_GAP:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      return true;
    default:
      return false;
  }
}

Ref<GstEvent> Transform::on_sink_event(Ref<GstEvent> arrived) {
  GstEvent* const event = arrived.get();
  if (breaks_the_stream(event)) {
    while_running(&Runner::drain);
  }
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_FLUSH_START:
      cancel_work();
      break;
    case GST_EVENT_FLUSH_STOP:
      cancellation_.withdraw();
      while_running(&Runner::reset);
      break;
    case GST_EVENT_EOS:
      while_running(&Runner::end_stream);
      break;
    case GST_EVENT_CAPS:
      if (qos_barrier_) {
        qos_barrier_->find_tees();
      }
      break;
    case GST_EVENT_TAG:
      if (presentation_) {
        presentation_->check_tags(event);
      }
      break;
    default:
      break;
  }
  if (!GST_EVENT_IS_SERIALIZED(event)) {
    return arrived;
  }
  if (orientation_tag_.see(event)) {
    algorithm_->orient(orientation_tag_.orientation());
  }
  return orientation_tag_.for_downstream(std::move(arrived), algorithm_->orients());
}

GstFlowReturn Transform::prepare_for(GstBuffer* input) {
  if (const GstSegment& segment = element_->segment; segment.format == GST_FORMAT_TIME) {
    const GstClockTime time =
        gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, GST_BUFFER_PTS(input));
    if (GST_CLOCK_TIME_IS_VALID(time)) {
      gst_object_sync_values(GST_OBJECT(element_), time);
    }
  }
  // With no frame rate, the first duration stands for all: each change stalls a live pipeline.
  if (!GST_CLOCK_TIME_IS_VALID(frame_duration_)) {
    frame_duration_ = GST_BUFFER_DURATION(input);
  }
  if (presentation_) {
    presentation_->check_frame(input);
  }
  return guarded([this] {
    runner().adopt_settings();
    if (Ref<GstEvent> tags = orientation_tag_.correction(algorithm_->orients())) {
      gst_pad_push_event(element_->srcpad, tags.release());
    }
    if (reset_requested_) {
      runner().drain();
      reset_requested_ = false;
      // Again, for the frames that were under way.
      algorithm_->clear();
      runner().reset();
    }
    share_plan();
  });
}

GstFlowReturn Transform::generate_output(Ref<GstBuffer> input, GstBuffer** output) {
  return guarded([&] {
    if (input) {
      runner().submit(std::move(input), settings_.snapshot().level_bits);
    }
    if (runner().has_frame_due()) {
      *output = runner().finish_oldest().release();
      last_failure_.reset();
      const std::lock_guard lock(geometry_mutex_);
      geometry_ = runner().geometry();
    }
  });
}

}  // namespace cudavision
