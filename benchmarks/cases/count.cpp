// SPDX-License-Identifier: LGPL-2.1-or-later
// cudacount on a crowd, from buffer in to buffer out. It is all host work, and has no peer.
#include <numbers>
#include <random>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/timing.h"
#include "gst/results/counts.h"
#include "gst/results/results_meta.h"
#include "gst/results/table_builder.h"

namespace cudavision::bench {
namespace {

constexpr Video video{GST_VIDEO_FORMAT_NV12, 1920, 1080};
constexpr const char* element =
    "cudacount backend=cuda max-items=0"
    " lines=\"480,0,480,1080; 1440,0,1440,1080; 0,540,1920,540; 0,0,1920,1080\""
    " zones=\"100,100,900,100,900,500,100,500; 1000,100,1800,150,1700,500,1100,450;"
    " 100,600,900,600,500,1000; 1000,600,1400,550,1800,600,1800,1000,1000,1000\""
    " ! video/x-raw(memory:CUDAMemory)";

/// For each frame a table of boxes, which go once round circles that cross each other.
std::vector<Ref<GstBuffer>> circling_boxes(std::size_t boxes, std::size_t frames) {
  register_results_meta();
  const TableHeader header({ResultKind::boxes, {{"x"}, {"y"}, {"width"}, {"height"}}});
  std::vector<Ref<GstBuffer>> metas;
  for (std::size_t frame = 0; frame < frames; ++frame) {
    std::mt19937 random(1);
    const auto between = [&](double low, double high) {
      return std::uniform_real_distribution(low, high)(random);
    };
    Results results("crowd", header);
    Cells cells = results.set_rows(boxes);
    for (std::size_t n = 0; n < boxes; ++n) {
      const Point middle{between(60, video.width - 90), between(60, video.height - 90)};
      const double radius = between(20, 50);
      const double turn = between(0, 1) + static_cast<double>(frame) / static_cast<double>(frames);
      const double side = between(12, 28);
      cells.put(middle.x + radius * std::cos(2 * std::numbers::pi * turn),
                middle.y + radius * std::sin(2 * std::numbers::pi * turn), side, side);
    }
    attach_results(metas.emplace_back(gst_buffer_new()).get(),
                   std::move(results).into_structure(0));
  }
  return metas;
}

Result run_count(const Bench& bench, std::size_t boxes) {
  const Clip& clip = bench.scene.clip(video);
  const std::vector<Ref<GstBuffer>> metas = circling_boxes(boxes, clip.frames.size());
  Feeder feeder(bench.context, element, clip.frames, Source::cuda_pool);
  feeder.set_metas(metas);
  const double time = feeder.median_us();

  const Ref<GstSample> last = feeder.step();
  const TableView table = results_on(gst_sample_get_buffer(last.get())).back();
  const Counts counts({table});
  const bool has_counted =
      counts.lines.size() == 4 && counts.zones.size() == 4 &&
      std::ranges::all_of(counts.lines, [](const auto& line) { return line.total.positive > 0; }) &&
      std::ranges::all_of(counts.zones, [](const auto& zone) { return zone.occupancy > 0; });
  if (!has_counted || table.row_count() < boxes * 99 / 100) {
    throw std::runtime_error("The boxes were not followed and counted");
  }
  const HostFrame& frame = clip.frames.front();
  return {time, {KernelTimer(bench.gpu, frame).device_copy(frame.info.size)}};
}

void add_cases(std::vector<Case>& cases) {
  cases.push_back({"count-1000", [](const Bench& bench) { return run_count(bench, 1000); }});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
