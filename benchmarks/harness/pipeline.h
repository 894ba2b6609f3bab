// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

#include <stdexcept>
#include <string>

#include "gst/util/ref.h"

namespace cudavision::bench {

class Pipeline {
 public:
  explicit Pipeline(const std::string& description) {
    GError* error = nullptr;
    GstElement* parsed =
        gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
    if (parsed == nullptr) {
      throw std::runtime_error(adopt(error)->message);
    }
    pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(parsed)));
  }
  ~Pipeline() { gst_element_set_state(get(), GST_STATE_NULL); }
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  [[nodiscard]] GstElement* get() const { return pipeline_.get(); }

  [[nodiscard]] Ref<GstElement> element(const char* name) const {
    return adopt(gst_bin_get_by_name(GST_BIN(get()), name));
  }

  void play() const { set_state(GST_STATE_PLAYING); }

  /// Returns once every sink has its first buffer.
  void preroll() const {
    set_state(GST_STATE_PAUSED);
    require(gst_element_get_state(get(), nullptr, nullptr, timeout) == GST_STATE_CHANGE_SUCCESS);
  }

  void play_to_end() const {
    play();
    const auto message = adopt(gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(get()), timeout, GstMessageType(GST_MESSAGE_EOS | GST_MESSAGE_ERROR)));
    if (!message || GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR) {
      fail(message);
    }
  }

  /// Throws the pipeline's error unless `succeeded`.
  void require(bool succeeded) const {
    if (!succeeded) {
      fail(adopt(gst_bus_pop_filtered(GST_ELEMENT_BUS(get()), GST_MESSAGE_ERROR)));
    }
  }

 private:
  static constexpr GstClockTime timeout = 120 * GST_SECOND;

  void set_state(GstState state) const {
    require(gst_element_set_state(get(), state) != GST_STATE_CHANGE_FAILURE);
  }

  [[noreturn]] static void fail(const Ref<GstMessage>& message) {
    if (!message) {
      throw std::runtime_error("The pipeline failed");
    }
    GError* error = nullptr;
    gst_message_parse_error(message.get(), &error, nullptr);
    throw std::runtime_error(adopt(error)->message);
  }

  Ref<GstElement> pipeline_;
};

}  // namespace cudavision::bench
