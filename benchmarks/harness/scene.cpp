// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/harness/scene.h"

#include <gst/app/gstappsink.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <set>
#include <stdexcept>

#include "benchmarks/harness/pipeline.h"

namespace cudavision::bench {
namespace {

constexpr int rgba_bytes = 4;

HostFrame first_frame(const std::string& source, const std::string& location = "") {
  const Pipeline pipeline(source +
                          " ! videoconvert ! appsink name=sink caps=video/x-raw,format=RGBA");
  if (!location.empty()) {
    g_object_set(pipeline.element("file").get(), "location", location.c_str(), nullptr);
  }
  pipeline.play();
  const auto sample = adopt(
      gst_app_sink_try_pull_sample(GST_APP_SINK(pipeline.element("sink").get()), 10 * GST_SECOND));
  if (!sample) {
    throw std::runtime_error("Could not decode " + location);
  }
  GstVideoInfo info;
  gst_video_info_from_caps(&info, gst_sample_get_caps(sample.get()));
  HostFrame frame(info);
  copy_picture({gst_sample_get_buffer(sample.get()), frame.info},
               {frame.buffer().get(), frame.info});
  return frame;
}

HostFrame blank_frame(GstVideoFormat format, int width, int height) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, format, width, height);
  return HostFrame(info);
}

}  // namespace

Ref<GstBuffer> HostFrame::buffer() {
  return adopt(gst_buffer_new_wrapped_full({}, bytes.data(), bytes.size(), 0, bytes.size(), nullptr,
                                           nullptr));
}

Scene::Scene(const std::string& photo_folder) : has_photos_(!photo_folder.empty()) {
  if (photo_folder.empty()) {
    tiles_.push_back(first_frame("videotestsrc ! video/x-raw,format=RGBA,width=512,height=512"));
    return;
  }
  const std::filesystem::directory_iterator folder(photo_folder);
  for (const std::filesystem::path& path :
       std::set<std::filesystem::path>(begin(folder), end(folder))) {
    tiles_.push_back(first_frame("filesrc name=file ! decodebin", path));
  }
  if (tiles_.empty()) {
    throw std::runtime_error(photo_folder + " holds no pictures");
  }
}

HostFrame Scene::frame(GstVideoFormat format, int width, int height) const {
  HostFrame mosaic = blank_frame(GST_VIDEO_FORMAT_RGBA, width, height);
  for (int left = 0, n = 0; left < width; ++n) {
    const HostFrame& tile = tiles_[n % tiles_.size()];
    const std::size_t columns = std::min(tile.info.width, width - left);
    for (std::size_t y = 0; y < static_cast<std::size_t>(height); ++y) {
      std::memcpy(&mosaic.bytes[(y * width + left) * rgba_bytes],
                  &tile.bytes[y % tile.info.height * tile.info.stride[0]], columns * rgba_bytes);
    }
    left += tile.info.width;
  }

  HostFrame result = blank_frame(format, width, height);
  const Ref<GstBuffer> from = mosaic.buffer();
  const Ref<GstBuffer> to = result.buffer();
  HostMapping source({from.get(), mosaic.info}, GST_MAP_READ);
  HostMapping target({to.get(), result.info}, GST_MAP_WRITE);
  const std::unique_ptr<GstVideoConverter, ReleaseWith<gst_video_converter_free>> converter(
      gst_video_converter_new(&mosaic.info, &result.info, nullptr));
  gst_video_converter_frame(converter.get(), source.frame(), target.frame());
  return result;
}

void require_close(HostFrame actual, HostFrame expected, int tolerance) {
  const Image ours = actual.image();
  const Image theirs = expected.image();
  for (int c = 0; c < ours.channel_count; ++c) {
    const Channel& one = ours.channels[c];
    const Channel& other = theirs.channels[c];
    for (int y = 0; y < one.height; ++y) {
      for (int x = 0; x < one.width; ++x) {
        const auto difference =
            static_cast<int>(one.sample.load(one.at(x, y)) - other.sample.load(other.at(x, y)));
        if (std::abs(difference) > tolerance) {
          throw std::runtime_error("The output is " + std::to_string(difference) +
                                   " levels off at " + std::to_string(x) + "," + std::to_string(y));
        }
      }
    }
  }
}

}  // namespace cudavision::bench
