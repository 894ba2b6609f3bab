// SPDX-License-Identifier: LGPL-2.1-or-later
// Many compressed streams through the traffic recipe of docs/recipes.md, beside decoding alone.
#include <gst/base/gstbasesink.h>

#include "benchmarks/harness/files.h"
#include "benchmarks/harness/pipeline.h"
#include "benchmarks/harness/timing.h"

namespace cudavision::bench {
namespace {

constexpr int cameras = 16;
constexpr int timed_passes = 3;

/// With areas and a line for the clip of scripts/make-camera-clip.
std::string traffic_recipe(const std::string& location) {
  return " ! cudabackground backend=cuda lighting=adapt"
         " ! cudamorphology backend=cuda operation=open size=3"
         " ! cudamorphology backend=cuda operation=close size=7"
         " ! cudalabel backend=cuda min-area=62500 max-area=1250000"
         " ! cudacount backend=cuda lines=0,540,1920,540 location=\"" +
         location + "\" ! cudadraw backend=cuda ! video/x-raw(memory:CUDAMemory)";
}

guint64 frames_rendered(const Pipeline& pipeline) {
  guint64 total = 0;
  for (int n = 0; n < cameras; ++n) {
    const auto sink = pipeline.element(("sink" + std::to_string(n)).c_str());
    guint64 frames = 0;
    gst_structure_get_uint64(adopt(gst_base_sink_get_stats(GST_BASE_SINK(sink.get()))).get(),
                             "rendered", &frames);
    total += frames;
  }
  return total;
}

struct Playback {
  double frame_us = 0;
  guint64 frames = 0;
};

/// Each pass is timed from its first frames to its last, so starting the decoders does not count.
Playback play(const Bench& bench, const std::function<std::string(int camera)>& chain_of) {
  std::string description;
  for (int n = 0; n < cameras; ++n) {
    description += " filesrc location=\"" + bench.camera_clip +
                   "\" ! qtdemux ! h264parse ! nvh264dec ! video/x-raw(memory:CUDAMemory)" +
                   chain_of(n) + " ! fakesink sync=false enable-last-sample=false name=sink" +
                   std::to_string(n);
  }
  const Pipeline pipeline(description);
  gst_element_set_context(pipeline.get(), adopt(gst_context_new_cuda_context(bench.context)).get());
  pipeline.preroll();
  std::vector<double> times;
  guint64 frames = 0;
  for (int pass = 0; pass < timed_passes; ++pass) {
    if (pass > 0) {
      pipeline.preroll();
      pipeline.require(
          gst_element_seek_simple(pipeline.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
      pipeline.preroll();
    }
    const guint64 before = frames_rendered(pipeline);
    const double time = wall_us([&] { pipeline.play_to_end(); });
    frames = frames_rendered(pipeline) - before;
    times.push_back(time / static_cast<double>(frames));
  }
  return {median(times), frames};
}

Result run_cameras(const Bench& bench) {
  if (bench.camera_clip.empty()) {
    throw std::runtime_error("It needs --clip");
  }
  const TemporaryFolder folder;
  const auto table_of = [&](int camera) { return folder.file(std::to_string(camera) + ".csv"); };
  const Playback alone = play(bench, [](int /*camera*/) { return ""; });
  const Playback ours = play(bench, [&](int camera) { return traffic_recipe(table_of(camera)); });

  if (ours.frames != alone.frames) {
    throw std::runtime_error("Frames were lost");
  }
  const std::string first = read_file(table_of(0));
  // The columns line, crossed, zone and dwell.
  if (first.find(",1,1,0,0.0\n") == std::string::npos &&
      first.find(",1,-1,0,0.0\n") == std::string::npos) {
    throw std::runtime_error("Nothing crossed the line");
  }
  for (int camera = 1; camera < cameras; ++camera) {
    if (read_file(table_of(camera)) != first) {
      throw std::runtime_error("The cameras' tables differ");
    }
  }
  return {ours.frame_us, {{"decoding alone", alone.frame_us}}};
}

void add_cases(std::vector<Case>& cases) {
  cases.push_back({.name = "cameras-16", .run = run_cameras, .needs_camera_clip = true});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
