// SPDX-License-Identifier: LGPL-2.1-or-later
// Sets up the reference, and runs each frame's steps in order on either back end.
#include "kernels/dic/dic.h"

#include <algorithm>
#include <optional>
#include <string>

#include "kernels/core/error.h"
#include "kernels/core/memory.h"
#include "kernels/dic/job.h"

namespace cudavision::dic {

struct Workspace {
  struct Setup {
    Layout layout;
    int width = 0;
    int height = 0;
  };
  std::optional<Setup> setup;  ///< Of the reference, if there is one.
  int depth = 0;               ///< Of the reference.
  Job job;

  Scratch intensities;
  Scratch frame;
  Scratch reference;
  Scratch coefficients;
  Scratch tiles_needed;
  Scratch search;

  Scratch points;
  Scratch reference_sums;
  Scratch queries;
  Scratch peaks;
  Scratch measurements;
  Scratch table;
};

namespace {

std::vector<TrackedPoint> points_of(const Layout& layout) {
  std::vector<TrackedPoint> points(layout.count());
  for (std::size_t n = 0; n < points.size(); ++n) {
    const Point origin = layout.position(static_cast<int>(n));
    const auto x = static_cast<int>(std::lround(origin.x));
    const auto y = static_cast<int>(std::lround(origin.y));
    points[n] = {
        origin, {x, y}, x, y, static_cast<float>(origin.x - x), static_cast<float>(origin.y - y)};
  }
  return points;
}

/// A job with memory for all but the spline's coefficients, which only IC-GN needs.
Job new_job(const auto& processor, const Layout& layout, const imgproc::Samples& samples,
            Workspace& work) {
  Job job;
  job.count = static_cast<int>(layout.count());
  job.grid = layout.grid;
  job.square = {layout.subset, layout.subset};

  job.spline = Spline::for_frame(samples.width, samples.height);
  job.spline.tiles_needed = work.tiles_needed.reserve<unsigned>(processor, job.spline.tile_count());
  job.frame = {
      .row_bytes = round_up((job.spline.stride() + 2 * imgproc::run_margin) * samples.bytes,
                            Padded::alignment),
      .rows = job.spline.tiles_down * Spline::tile_height + 2 * imgproc::run_margin,
      .width = samples.width,
      .height = samples.height,
      .bytes = samples.bytes};
  const std::size_t frame_bytes = static_cast<std::size_t>(job.frame.row_bytes) * job.frame.rows;
  job.frame.data = work.frame.reserve<std::uint8_t>(processor, frame_bytes);
  if (layout.reference == Reference::first) {
    job.first = job.frame;
    job.first.data = work.reference.reserve<std::uint8_t>(processor, frame_bytes);
  } else {
    job.subset_cache.rows = layout.subset + 2 * subset_apron;
    job.subset_cache.row_bytes = round_up(job.subset_cache.rows * samples.bytes, 4);
    // Vectors may load a little past the last page.
    constexpr std::size_t slack = 16;
    job.subset_cache.data = work.reference.reserve<std::uint8_t>(
        processor, layout.count() * job.subset_cache.rows * job.subset_cache.row_bytes + slack);
  }

  job.points = work.points.reserve<TrackedPoint>(processor, job.count);
  job.reference_sums = work.reference_sums.reserve<ReferenceSums>(processor, job.count);
  job.queries = work.queries.reserve<correlation::Query>(processor, job.count);
  job.peaks = work.peaks.reserve<correlation::Peak>(processor, job.count);
  job.measurements = work.measurements.reserve<Measurement>(processor, job.count);
  return job;
}

const Measurement* take_reference(const auto& processor, const Image& image, const Layout& layout,
                                  const Method& method, Workspace& work) {
  const imgproc::Samples samples = imgproc::intensities(processor, image, work.intensities);
  work.job = new_job(processor, layout, samples, work);
  Job job = work.job;
  job.method = method;
  job.is_first = true;
  if (layout.reference == Reference::first) {
    job.frame = job.first;
  }
  const std::vector<TrackedPoint> points = points_of(layout);
  upload(processor, job.points, points.data(), points.size(), "upload the points");
  fill_zero(processor, job.spline.tiles_needed, job.spline.tile_count(), "clear GPU memory");
  imgproc::pad(processor, samples, job.frame);
  take_subsets(processor, job);
  return collect(processor, job, work.table);
}

const Measurement* follow(const auto& processor, const Image& image, const Method& method,
                          Workspace& work) {
  Job job = work.job;
  job.method = method;
  // A stream that changes its depth goes on at that of the reference.
  imgproc::pad(processor, imgproc::intensities(processor, image, work.depth, work.intensities),
               job.frame);
  aim_searches(processor, job);
  correlation::search(processor,
                      {job.count, job.square.size, job.square.size, method.radius, job.frame.bytes},
                      job.queries, job.peaks, work.search);
  if (method.refinement == Refinement::icgn) {
    job.spline.basis = method.interpolation == Interpolation::cubic ? cubic_basis : quintic_basis;
    job.spline.coefficients =
        work.coefficients.reserve<float>(processor, job.spline.coefficient_count());
    locate_by_icgn(processor, job);
  } else {
    locate_by_peaks(processor, job);
  }
  if (job.subset_cache.data != nullptr) {
    take_subsets(processor, job);
  }
  return collect(processor, job, work.table);
}

}  // namespace

Grid Grid::inside(const Rect& area, int step, int subset) {
  const Square square{subset};
  const auto fit = [&](int start, int length, int& first, int& count) {
    first = round_up(start - square.first(), step);
    const int last = start + length - 1 - square.last();
    count = last < first ? 0 : (last - first) / step + 1;
  };
  Grid grid{step};
  fit(area.x, area.width, grid.x, grid.columns);
  fit(area.y, area.height, grid.y, grid.rows);
  return grid;
}

Point Layout::position(int index) const {
  if (grid.step == 0) {
    return chosen[index];
  }
  const int x = grid.x + index % grid.columns * grid.step;
  const int y = grid.y + index / grid.columns * grid.step;
  return {static_cast<double>(x), static_cast<double>(y)};
}

void check_limits(std::size_t points, int subset, int radius) {
  // They bound the memory of a moving reference, and the time that a frame can take.
  constexpr std::uint64_t max_pixels = std::uint64_t{1} << 30;
  constexpr std::uint64_t max_products = std::uint64_t{1} << 42;

  const std::uint64_t area = static_cast<std::uint64_t>(subset) * subset;
  const std::uint64_t positions = static_cast<std::uint64_t>(2 * radius + 1) * (2 * radius + 1);
  const auto allowed =
      std::min<std::uint64_t>({max_points, max_pixels / area, max_products / (area * positions)});
  if (points > allowed) {
    throw Error(Error::Kind::settings,
                std::to_string(points) + " points are too many: with a subset of " +
                    std::to_string(subset) + " and a search-radius of " + std::to_string(radius) +
                    " the limit is " + std::to_string(allowed) +
                    ". Raise grid-step, set a roi, or give fewer points");
  }
}

DicSolver::DicSolver() : workspace_(std::make_unique<Workspace>()) {}

DicSolver::~DicSolver() = default;

std::span<const Measurement> DicSolver::measure(const Executor& executor, const Image& image,
                                                const Layout& layout, const Method& method) {
  check_limits(layout.count(), layout.subset, method.radius);
  if (layout.count() == 0) {
    reset();
    return {};
  }
  Workspace& work = *workspace_;
  const bool has_reference = work.setup && work.setup->layout == layout &&
                             work.setup->width == image.width() &&
                             work.setup->height == image.height();
  const Measurement* measurements = std::visit(
      [&](const auto& processor) {
        if (has_reference) {
          return follow(processor, image, method, work);
        }
        reset();
        const Measurement* first = take_reference(processor, image, layout, method, work);
        work.setup = {layout, image.width(), image.height()};
        work.depth = image.channels[0].sample.depth;
        return first;
      },
      executor);
  return {measurements, layout.count()};
}

void DicSolver::reset() { workspace_->setup.reset(); }

}  // namespace cudavision::dic
