// SPDX-License-Identifier: LGPL-2.1-or-later
// Digital image correlation, up to the measurements in host memory, beside cuFFT's correlations
// alone.

#include <array>
#include <numbers>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/speckle.h"
#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/subset_correlation.h"
#include "gst/results/results_meta.h"
#include "kernels/dic/dic.h"
#include "kernels/dic/wave_schedule.h"

namespace cudavision::bench {
namespace {

using namespace dic;

struct Work {
  Refinement refinement = Refinement::icgn;
  Interpolation interpolation = Interpolation::cubic;
  Reference reference = Reference::automatic;
  Shape shape = Shape::affine;
  bool has_holes = false;
  /// Of the grid's rows, which lie on speckle that matches no other frame's.
  double background_share = 0;
  int subset = 31;
  Video video{};
  Grid grid = {.step = 26, .x = 286, .y = 52, .columns = 125, .rows = 80};
};

constexpr int search_radius = 16;
/// The frames after the reference take turns, so that no point starts from its answer.
constexpr std::array<Point, 2> shifts{{{2.3, -1.4}, {-0.6, 0.8}}};

/// Throws unless most points were found near `shift`, and nearly all as the CPU found them. Where a
/// photograph is almost flat, rounding can decide whether a point is found.
void require_as_on_cpu(std::span<const Measurement> ours, std::span<const Measurement> expected,
                       Point shift) {
  std::size_t right = 0;
  std::size_t different = 0;
  for (std::size_t n = 0; n < ours.size(); ++n) {
    const auto within = [&](double u, double v, double distance) {
      return std::abs(ours[n].u - u) <= distance && std::abs(ours[n].v - v) <= distance;
    };
    right += within(shift.x, shift.y, 0.25) ? 1 : 0;
    different +=
        (expected[n].found() ? within(expected[n].u, expected[n].v, 0.001) : !ours[n].found()) ? 0
                                                                                               : 1;
  }
  if (right < ours.size() / 2 || different > ours.size() / 1000) {
    throw std::runtime_error("Of " + std::to_string(ours.size()) + " points, " +
                             std::to_string(right) + " are right and " + std::to_string(different) +
                             " differ from the CPU's");
  }
}

/// Round holes, which cut a fifth of the subsets of the usual grid.
std::shared_ptr<const imgproc::RegionMask> plate_with_holes(const Video& video) {
  constexpr int pitch = 181;
  constexpr double radius = 42;
  auto plate = std::make_shared<imgproc::RegionMask>();
  plate->size = {video.width, video.height};
  for (int y = 0; y < video.height; ++y) {
    for (int x = 0; x < video.width; ++x) {
      plate->inside.push_back(
          std::hypot(x % pitch - pitch / 2, y % pitch - pitch / 2) > radius ? 1 : 0);
    }
  }
  return plate;
}

HostFrame with_background(HostFrame frame, const Work& work, unsigned seed) {
  const auto rows = static_cast<int>(work.background_share * work.grid.rows);
  if (rows > 0) {
    const HostFrame other = speckle(work.video, {}, seed);
    const int height = work.grid.y + rows * work.grid.step - work.grid.step / 2;
    std::copy_n(other.bytes.begin(), height * frame.info.stride[0], frame.bytes.begin());
  }
  return frame;
}

Result run_grid(const Bench& bench, const Work& work) {
  const Layout layout{work.grid,
                      {},
                      work.subset,
                      work.reference,
                      work.has_holes ? plate_with_holes(work.video) : nullptr};
  const Method method{search_radius, work.refinement, 0.8F, 5, work.interpolation,
                      true,          work.shape};
  const HostFrame first = with_background(bench.scene.frame(work.video), work, 1);
  const std::array later{with_background(shifted(first, shifts[0]), work, 2),
                         with_background(shifted(first, shifts[1]), work, 3)};

  DicSolver on_cpu;
  DicSolver on_gpu;
  const auto measure_on_both = [&](const HostFrame& frame, Point shift) {
    const DeviceBytes copy = upload(std::as_bytes(std::span(frame.bytes)));
    require_as_on_cpu(on_gpu.measure(bench.gpu, view_of(frame.info, copy.get()), layout, method),
                      on_cpu.measure(Cpu{}, frame.image(), layout, method), shift);
  };
  measure_on_both(first, {});
  measure_on_both(later[0], shifts[0]);

  KernelTimer timer(bench.gpu, later);
  const auto measure = [&](const Image& from, const Image&) {
    on_gpu.measure(bench.gpu, from, layout, method);
  };
  // The first frames of a stream try every faint point again.
  for (int n = 0; n < WaveSchedule::patience; ++n) {
    timer.run(measure);
  }
  return {timer.median_us(measure), {cufft_subset_correlation(bench.gpu, first, layout)}};
}

/// In every frame the specimen jumps by 100 pixels and turns by 30 degrees, one way or back.
Result run_recovery(const Bench& bench) {
  const Video video;
  const Layout layout{{.step = 14, .x = 1227, .y = 387, .columns = 100, .rows = 100}, {}, 31};
  const Method method{search_radius, Refinement::icgn, 0.8F, 5};
  const Placement away{{100, 0}, std::numbers::pi / 6};
  const std::array frames{speckle(video, {}, 1), speckle(video, away, 1)};

  DicSolver solver;
  const auto require_all_found = [&](int n) {
    const DeviceBytes copy = upload(std::as_bytes(std::span(frames[n].bytes)));
    const Image image = view_of(frames[n].info, copy.get());
    for (int index = 0;
         const Measurement& point : solver.measure(bench.gpu, image, layout, method)) {
      const Point origin = layout.position(index++);
      const Point truth = n == 0 ? origin : away.apply(video, origin);
      if (!(std::hypot(origin.x + point.u - truth.x, origin.y + point.v - truth.y) < 0.1)) {
        throw std::runtime_error("Point " + std::to_string(index) + " was not found where it is");
      }
    }
  };
  for (const int n : {0, 1, 0, 1}) {
    require_all_found(n);
  }
  const double ours =
      KernelTimer(bench.gpu, frames).median_us([&](const Image& from, const Image&) {
        solver.measure(bench.gpu, from, layout, method);
      });
  require_all_found(0);
  require_all_found(1);
  return {ours, {cufft_subset_correlation(bench.gpu, frames[0], layout)}};
}

/// An analyser's push returns with its results, so the time a frame is the latency.
Result run_latency(const Bench& bench, Source source) {
  const Clip& clip = bench.scene.clip({GST_VIDEO_FORMAT_NV12, 1920, 1080});
  Feeder feeder(bench.context,
                "cudanormxcorr backend=cuda points=\"250,150; 1700,250; 300,900; 1600,850\"",
                clip.frames, source);
  const double ours = feeder.median_us();

  const double truth = clip.shifts[feeder.next_index()].x - clip.shifts[0].x;
  const Ref<GstSample> output = feeder.step();
  const TableView table = results_on(gst_sample_get_buffer(output.get())).at(0);
  const std::optional<std::size_t> u = table.column("u");
  for (std::size_t n = 0; n < 4; ++n) {
    if (!u || !(std::abs(table.at(n, *u) - truth) < 0.25)) {
      throw std::runtime_error("Point " + std::to_string(n + 1) + " was not found where it is");
    }
  }

  const bool resident = source == Source::cuda_pool;
  const std::size_t size = resident ? 4 * sizeof(Measurement) : clip.frames[0].info.size;
  const PinnedBytes host = allocate_pinned(size);
  const DeviceBytes device = allocate_device(size);
  const double transfer = median_wall_us(100, [&](int frames) {
    for (int n = 0; n < frames; ++n) {
      check(cudaMemcpyAsync(resident ? host.get() : device.get(),
                            resident ? device.get() : host.get(), size, cudaMemcpyDefault,
                            bench.gpu.stream),
            "transfer");
      check(cudaStreamSynchronize(bench.gpu.stream), "transfer");
    }
  });
  return {ours, {{resident ? "one download of four rows" : "one pinned upload", transfer}}};
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& name, const Work& work) {
    cases.push_back({name, [=](const Bench& bench) { return run_grid(bench, work); }});
  };
  add("grid-peak", {.refinement = Refinement::peak});
  add("grid-icgn", {});
  add("grid-icgn-quintic", {.interpolation = Interpolation::quintic});
  add("grid-icgn-previous", {.reference = Reference::previous});
  add("grid-icgn-16bit", {.video = {.format = GST_VIDEO_FORMAT_GRAY16_LE}});
  add("grid-icgn-subset-21", {.subset = 21});
  add("grid-icgn-subset-41", {.subset = 41});
  add("grid-icgn-1080p",
      {.video = {.width = 1920, .height = 1080}, .grid = Grid::inside({0, 0, 1920, 1080}, 16, 31)});
  add("dic-quadratic", {.shape = Shape::quadratic});
  add("dic-region", {.has_holes = true});
  add("dic-background", {.background_share = 0.3});
  cases.push_back({"dic-recover", run_recovery});
  for (const auto& [name, source] :
       {std::pair{"resident", Source::cuda_pool}, {"system", Source::system_pool}}) {
    cases.push_back({std::string("latency-4-points-") + name,
                     [source = source](const Bench& bench) { return run_latency(bench, source); }});
  }
  add_element_case(cases, {.name = "normxcorr", .tolerance = 0.001});
  // The points and the search of grid-icgn.
  add_element_case(cases,
                   {.name = "normxcorr",
                    .properties = "grid-step=26 roi=271,37,3255,2085 search-radius=16",
                    .tolerance = 0.001},
                   "-10000");
  add_size_cases(cases, {.name = "normxcorr", .properties = "grid-step=32"});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
