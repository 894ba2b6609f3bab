// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/transform.h"

#include <gst/video/video.h>

#include <utility>

#include "gst/allocation.h"
#include "gst/caps.h"
#include "gst/debug.h"

namespace cudavision {
namespace {

GType backend_choice_type() {
  static const GEnumValue values[] = {
      {static_cast<int>(BackendChoice::automatic), "CUDA if a GPU is usable, else the CPU", "auto"},
      {static_cast<int>(BackendChoice::cuda), "CUDA, or fail", "cuda"},
      {static_cast<int>(BackendChoice::cpu), "The CPU", "cpu"},
      {0, nullptr, nullptr},
  };
  static const GType type = g_enum_register_static("GstCudaVisionBackend", values);
  gst_type_mark_as_plugin_api(type, {});
  return type;
}

std::pair<GQuark, int> domain_and_code(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::no_gpu:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND};
    case Error::Kind::settings:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS};
    case Error::Kind::input:
      return {GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT};
    case Error::Kind::out_of_memory:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT};
    case Error::Kind::library:
      break;
  }
  return {GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED};
}

void warn_if_aspect_changes(GstElement* element, const GstVideoInfo& input,
                            const GstVideoInfo& output) {
  // Some demuxers mark upside-down rows with a negative ratio, which is not worth a warning.
  if (input.par_n > 0 && (input.par_n != output.par_n || input.par_d != output.par_d)) {
    GST_ELEMENT_WARNING(
        element, STREAM, FORMAT,
        ("Downstream does not take pixels of aspect ratio %d/%d, so the picture will look "
         "stretched. Put videoscale after this element.",
         input.par_n, input.par_d),
        (nullptr));
  }
}

}  // namespace

Properties<CommonSettings> CommonSettings::properties() {
  return {
      choice(&CommonSettings::backend, backend_choice_type(),
             {"backend", "Back end", "Where the work is done"}, Mutable::when_stopped),
      number(&CommonSettings::device_id, -1, G_MAXINT,
             {"cuda-device-id", "CUDA device ID", "The GPU to use (-1 = any)"},
             Mutable::when_stopped),
      number(&CommonSettings::level_bits, 1, 16,
             {"level-bits", "Level bits",
              "The bit depth in which levels are written, whatever the video's depth"}),
  };
}

Transform::Transform(GstElement* element, std::unique_ptr<Algorithm> algorithm)
    : element_(element), algorithm_(std::move(algorithm)), gpu_(element) {}

bool Transform::guarded(const auto& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    report(error);
  } catch (const std::bad_alloc&) {
    report(Error(Error::Kind::out_of_memory, "Out of memory"));
  } catch (const std::exception& error) {
    report(Error(Error::Kind::library, error.what()));
  }
  return false;
}

void Transform::report(const Error& error) {
  // Negotiation is tried again, and after a CUDA failure every call fails: one message is enough.
  if (std::exchange(last_failure_, error.kind()) == error.kind() &&
      error.kind() != Error::Kind::input) {
    GST_WARNING_OBJECT(element_, "%s", error.what());
    return;
  }
  const auto [domain, code] = domain_and_code(error.kind());
  gst_element_message_full(element_, GST_MESSAGE_ERROR, domain, code, g_strdup(error.what()),
                           nullptr, __FILE__, G_STRFUNC, __LINE__);
}

bool Transform::may_change(const GParamSpec& property) {
  if (state_ == State::stopped || (property.flags & GST_PARAM_MUTABLE_READY) == 0) {
    return true;
  }
  GST_ELEMENT_WARNING(element_, RESOURCE, SETTINGS,
                      ("%s changes only while the element is stopped", property.name), (nullptr));
  return false;
}

bool Transform::start() {
  last_failure_.reset();
  return guarded([this] { open_backend(); });
}

void Transform::open_backend() {
  const CommonSettings settings = settings_.snapshot();
  if (settings.backend != BackendChoice::cpu) {
    try {
      backend_ = gpu_.open(settings.device_id);
      state_ = State::on_gpu;
      return;
    } catch (const Error& error) {
      if (settings.backend == BackendChoice::cuda || error.kind() != Error::Kind::no_gpu) {
        throw;
      }
      GST_ELEMENT_WARNING(element_, RESOURCE, NOT_FOUND, ("%s. Running on the CPU.", error.what()),
                          (nullptr));
    }
  }
  backend_ = make_cpu_backend();
  state_ = State::on_cpu;
}

void Transform::stop() {
  backend_.reset();
  conversions_.reset();
  gpu_.close();
  state_ = State::stopped;
}

bool Transform::offers_cuda_memory() const {
  const State state = state_;
  if (state == State::stopped) {
    return settings_.snapshot().backend != BackendChoice::cpu && GpuLink::driver_present();
  }
  return state == State::on_gpu;
}

bool Transform::set_caps(GstCaps* input, GstCaps* output) {
  GST_INFO_OBJECT(element_, "from %" GST_PTR_FORMAT " to %" GST_PTR_FORMAT, input, output);
  return guarded([&] {
    backend_->finish();
    conversions_.emplace(input, output, *backend_);
    warn_if_aspect_changes(element_, video_info_of(input), video_info_of(output));
  });
}

bool Transform::propose_allocation(GstQuery* query) {
  return guarded([&] { propose_input_pool(query, *backend_); });
}

bool Transform::decide_allocation(GstQuery* query) {
  return conversions_ && guarded([&] {
           decide_output_pool(query, *backend_,
                              state_ == State::on_cpu || conversions_->converts_output());
         });
}

void Transform::finish_frames() {
  if (backend_) {
    guarded([this] { backend_->finish(); });
  }
}

bool Transform::answer(GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN || GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION) {
    finish_frames();
  }
  return GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT && gpu_.answer(query);
}

void Transform::notice(GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_EOS || GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) {
    finish_frames();
  }
}

bool Transform::keeps(const GstMeta& meta) const {
  const bool converted = conversions_ && conversions_->changes_colors();
  return !converted || !gst_meta_api_type_has_tag(
                           meta.info->api, g_quark_from_string(GST_META_TAG_VIDEO_COLORSPACE_STR));
}

bool Transform::process(GstBuffer* input, GstBuffer* output) {
  return conversions_ && guarded([&] {
           const int level_bits = settings_.snapshot().level_bits;
           const auto work = [&](const Executor& executor, const Image& from, const Image& to) {
             algorithm_->process({executor, from, to, level_bits});
           };
           conversions_->around(input, output, [&](const Picture& from, const Picture& to) {
             backend_->run(from, to, work);
           });
           last_failure_.reset();
         });
}

void Transform::report_no_output_buffer() { report(backend_->no_buffer_error()); }

}  // namespace cudavision
