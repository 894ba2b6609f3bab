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
  return frame_of(sample.get());
}

}  // namespace

Scene::Scene(const std::string& photo_folder) {
  if (photo_folder.empty()) {
    tiles_.push_back(
        first_frame("videotestsrc pattern=snow ! video/x-raw,width=128,height=128"
                    " ! videoscale method=lanczos ! video/x-raw,width=512,height=512"));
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

const HostFrame& Scene::frame(const Video& video) const {
  if (!frames_.contains(video)) {
    frames_.emplace(video, tiled(video));
  }
  return frames_.at(video);
}

const Clip& Scene::clip(const Video& video, const Motion& motion) const {
  const std::pair key(video, motion);
  if (!clips_.contains(key)) {
    clips_.emplace(key, make_clip(frame(video), motion, rotated_frames(video.info())));
  }
  return clips_.at(key);
}

HostFrame Scene::tiled(const Video& video) const {
  const auto [format, width, height] = video;
  HostFrame mosaic(Video{GST_VIDEO_FORMAT_RGBA, width, height}.info());
  for (int left = 0, n = 0; left < width; ++n) {
    const HostFrame& tile = tiles_[n % tiles_.size()];
    const std::size_t columns = std::min(tile.info.width, width - left);
    for (std::size_t y = 0; y < static_cast<std::size_t>(height); ++y) {
      std::memcpy(&mosaic.bytes[(y * width + left) * rgba_bytes],
                  &tile.bytes[y % tile.info.height * tile.info.stride[0]], columns * rgba_bytes);
    }
    left += tile.info.width;
  }

  HostFrame result(video.info());
  const Ref<GstBuffer> from = mosaic.buffer();
  const Ref<GstBuffer> to = result.buffer();
  HostMapping source({from.get(), mosaic.info}, GST_MAP_READ);
  HostMapping target({to.get(), result.info}, GST_MAP_WRITE);
  const std::unique_ptr<GstVideoConverter, ReleaseWith<gst_video_converter_free>> converter(
      gst_video_converter_new(&mosaic.info, &result.info,
                              gst_structure_new("options", GST_VIDEO_CONVERTER_OPT_THREADS,
                                                G_TYPE_UINT, g_get_num_processors(), nullptr)));
  gst_video_converter_frame(converter.get(), source.frame(), target.frame());
  return result;
}

}  // namespace cudavision::bench
