// SPDX-License-Identifier: LGPL-2.1-or-later
// cudastabilize from buffer in to buffer out, beside a device copy of the frame.
#include <cmath>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/timing.h"
#include "gst/results/results_meta.h"

namespace cudavision::bench {
namespace {

/// A stabiliser that is lost has less to do.
void require_true_motion(const Bench& bench, const std::string& properties, const Clip& clip) {
  Feeder feeder(bench.context, "cudastabilize backend=cuda " + properties, clip.frames,
                Source::cuda_pool);
  feeder.step();
  for (std::size_t n = 1; n < clip.frames.size(); ++n) {
    const Ref<GstSample> output = feeder.step();
    const TableView table = results_on(gst_sample_get_buffer(output.get())).at(0);
    if (std::hypot(table.at(0, 0) - (clip.shifts[n].x - clip.shifts[n - 1].x),
                   table.at(0, 1) - (clip.shifts[n].y - clip.shifts[n - 1].y)) > 0.25) {
      throw std::runtime_error("The motion of frame " + std::to_string(n) + " is wrong");
    }
  }
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const char* name, const Video& video, const std::string& properties = "") {
    cases.push_back(
        {name, [=](const Bench& bench) -> Result {
           const Clip& clip = bench.scene.clip(video);
           require_true_motion(bench, properties, clip);
           const Element element{.name = "stabilize", .properties = properties, .tolerance = 1};
           return {element_us(bench, element, clip, Source::cuda_pool),
                   {KernelTimer(bench.gpu, clip.frames[0]).device_copy(video.info().size)}};
         }});
  };
  constexpr Video usual{.format = GST_VIDEO_FORMAT_NV12};
  add("stabilize", usual);
  add("stabilize-lock", usual, "mode=lock");
  add("stabilize-measure", usual, "mode=measure");
  add("stabilize-homography", usual, "model=homography");
  add("stabilize-1080p", {usual.format, 1920, 1080});
  add("stabilize-odd", {usual.format, 2731, 1537});
  add("stabilize-10bit", {.format = GST_VIDEO_FORMAT_P010_10LE});
  add_size_cases(cases, {.name = "stabilize"});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
