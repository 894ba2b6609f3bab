// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/video/image_file.h"

#include <atomic>
#include <cmath>
#include <filesystem>

#include "gst/video/caps.h"
#include "kernels/core/error.h"

namespace cudavision {
namespace {

// The formats are those that PNG decodes to, since videoconvert changes depths inexactly.
constexpr const char* decoding =
    "filesrc name=file ! decodebin name=decoder force-sw-decoders=true ! videoconvert ! "
    "video/x-raw,format={RGB,RGBA,ARGB64,GRAY8,GRAY16_BE} ! fakesink name=sink";
constexpr GstClockTime patience = 60 * GST_SECOND;

/// jpegdec's default transform can be several levels off.
void ask_for_accuracy(GstBin* /*bin*/, GstElement* element, gpointer /*unused*/) {
  if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), "idct-method") != nullptr) {
    gst_util_set_object_arg(G_OBJECT(element), "idct-method", "islow");
  }
}

/// Stops where a parser first tells the size, since a small file can decode to gigabytes.
gboolean continue_if_small(GstElement* /*bin*/, GstPad* /*pad*/, GstCaps* caps,
                           std::atomic<bool>* too_large) {
  for (const char* field : {"width", "height"}) {
    if (int side = 0; gst_structure_get_int(gst_caps_get_structure(caps, 0), field, &side) &&
                      side > max_frame_side) {
      *too_large = true;
    }
  }
  return !*too_large;
}

Ref<GstSample> decode(const std::string& path) {
  const auto failure = [&](const std::string& cause) {
    return Error(Error::Kind::settings, "could not read \"" + path + "\": " + cause);
  };
  // Opening a pipe would wait for a writer.
  if (std::error_code code; !std::filesystem::is_regular_file(path, code)) {
    throw failure(code ? code.message() : "it is not a regular file");
  }
  std::atomic<bool> too_large = false;
  GError* error = nullptr;
  GstElement* const parsed =
      gst_parse_launch_full(decoding, nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (parsed == nullptr) {
    throw failure(adopt(error)->message);
  }
  const auto pipeline = adopt(GST_ELEMENT(gst_object_ref_sink(parsed)));
  const auto element = [&](const char* name) {
    return adopt(gst_bin_get_by_name(GST_BIN(pipeline.get()), name));
  };
  g_object_set(element("file").get(), "location", path.c_str(), nullptr);
  g_signal_connect(element("decoder").get(), "element-added", G_CALLBACK(ask_for_accuracy),
                   nullptr);
  g_signal_connect(element("decoder").get(), "autoplug-continue", G_CALLBACK(continue_if_small),
                   &too_large);

  gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
  const auto message = adopt(gst_bus_timed_pop_filtered(
      adopt(gst_element_get_bus(pipeline.get())).get(), patience,
      static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_ASYNC_DONE)));
  GstSample* sample = nullptr;
  g_object_get(element("sink").get(), "last-sample", &sample, nullptr);
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  Ref<GstSample> picture = adopt(sample);
  if (too_large) {
    throw failure("it is larger than " + std::to_string(max_frame_side) + " pixels on a side");
  }
  if (picture) {
    return picture;
  }
  if (message && GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR) {
    gst_message_parse_error(message.get(), &error, nullptr);
    const bool is_general = g_error_matches(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED);
    const std::string cause = adopt(error)->message;
    throw failure(is_general ? "it is damaged or holds no picture" : cause);
  }
  throw failure("no picture came of it");
}

GstVideoInfo info_of(GstSample* sample) {
  GstVideoInfo info;
  gst_video_info_from_caps(&info, gst_sample_get_caps(sample));
  return info;
}

bool is_all_white(const Channel& channel) {
  for (int y = 0; y < channel.height; ++y) {
    for (int x = 0; x < channel.width; ++x) {
      if (channel.sample.load(channel.at(x, y)) != channel.sample.max_value()) {
        return false;
      }
    }
  }
  return true;
}

/// Up to 1.28 at least, pngdec writes ARGB64 one word late, into the slack of its memory. The words
/// are R, G, B, A; older versions give a file without alpha as opaque A, R, G, B.
Image undo_late_words(Image image, const GstMapInfo& map) {
  guint major = 0;
  guint minor = 0;
  guint unused = 0;
  gst_version(&major, &minor, &unused, &unused);
  auto& [red, green, blue, alpha] = image.channels;
  if (major > 1 || minor > 28 || map.maxsize < map.size + 2) {
    return image;
  }
  alpha.data = blue.data + 2;
  if (minor < 28 && is_all_white(red) && !(is_all_white(green) && is_all_white(blue))) {
    alpha.data = red.data;
    for (Channel* color : {&red, &green, &blue}) {
      color->data += 2;
    }
  }
  return image;
}

}  // namespace

ImageFile::ImageFile(const std::string& path)
    : sample_(decode(path)),
      info_(info_of(sample_.get())),
      mapping_({gst_sample_get_buffer(sample_.get()), info_}, GST_MAP_READ),
      image_(GST_VIDEO_INFO_FORMAT(&info_) == GST_VIDEO_FORMAT_ARGB64
                 ? undo_late_words(mapping_.image(), mapping_.frame()->map[0])
                 : mapping_.image()) {}

bool ImageFile::is_opaque(int x, int y) const {
  const Channel& last = image_.channels[image_.channel_count - 1];
  return last.role != Role::alpha || last.sample.load(last.at(x, y)) > last.sample.max_value() / 2;
}

unsigned ImageFile::intensity_in(const Image& stream, int x, int y) const {
  const Colorimetry& levels = stream.colorimetry;
  const auto stored = [&](int c) {
    const Channel& channel = image_.channels[image_.is_rgb() ? c : 0];
    return levels.black + 1.0 * channel.sample.load(channel.at(x, y)) *
                              (levels.white - levels.black) / channel.sample.max_value();
  };
  const double red = stored(0);
  const double green = stored(1);
  const double blue = stored(2);
  if (stream.channel_count > 1 && !stream.is_rgb()) {
    return std::lround(green + levels.red_share * (red - green) +
                       levels.blue_share * (blue - green));
  }
  return intensity_of(std::lround(red), std::lround(green), std::lround(blue));
}

}  // namespace cudavision
