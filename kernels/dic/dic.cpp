// SPDX-License-Identifier: LGPL-2.1-or-later
// Sets up the reference, and runs each frame's steps in order on either back end.
#include "kernels/dic/dic.h"

#include <algorithm>
#include <array>
#include <optional>

#include "kernels/core/error.h"
#include "kernels/core/memory.h"
#include "kernels/dic/first_pass.h"
#include "kernels/dic/recovery.h"
#include "kernels/dic/strain.h"

namespace cudavision::dic {

struct Workspace {
  struct Setup {
    Layout layout;
    int width = 0;
    int height = 0;
  };
  std::optional<Setup> setup;  ///< Of the reference, if there is one.
  int depth = 0;               ///< Of the reference.
  Job job;                     ///< As the last frame left it.
  std::vector<std::uint8_t> clearances;
  LateMemory late;
  Recovery recovery;

  Scratch intensities;
  Scratch first;
  std::array<Scratch, 3> frames;  ///< They take turns as the job's frame, previous and kept.
  Scratch region;
  Scratch masks;
  Scratch sights;
  Scratch tiles_needed;
  Scratch search;

  Scratch points;
  Scratch reference_sums;
  Scratch queries;
  Scratch peaks;
  Scratch matches;
  Scratch is_found;
  Scratch neighbours;
  Scratch efforts;
  Scratch attempts;
  Scratch tally;
  Scratch table;
  Scratch reported_tally;
};

namespace {

template <class T>
T* uploaded(const auto& processor, const std::vector<T>& values, Scratch& storage) {
  T* copy = storage.reserve<T>(processor, values.size());
  upload(processor, copy, values.data(), values.size(), "upload the points");
  return copy;
}

imgproc::ClearanceMap host_region(const Layout& layout, const Workspace& work) {
  return layout.region ? imgproc::ClearanceMap{work.clearances.data(), layout.region->size}
                       : imgproc::ClearanceMap{};
}

void take_region(const auto& processor, const Layout& layout, Workspace& work) {
  work.clearances = imgproc::clearances_of(*layout.region);
  const imgproc::ClearanceMap region = host_region(layout, work);
  Job& job = work.job;
  bool has_point = false;
  for (int index = 0; index < job.count && !has_point; ++index) {
    const Point point = layout.position(index);
    has_point = region.at(point.x, point.y) > 0;
  }
  if (!has_point) {
    throw Error(Error::Kind::settings, "No point lies inside the region");
  }
  job.region = {uploaded(processor, work.clearances, work.region), region.size};
  job.masks.words_per_column = divide_up(layout.subset, SubsetMask::word_bits);
  job.masks.words_per_mask = job.masks.words_per_column * layout.subset;
  job.masks.data = work.masks.reserve<std::uint32_t>(
      processor, layout.count() * MaskStore::slots * job.masks.words_per_mask);
  job.sights = work.sights.reserve<Sight>(processor, job.count);
  run_step(processor, job.count, LookRound::work(job), LookRound{job});
}

void start_job(const auto& processor, const Layout& layout, const imgproc::Samples& samples,
               Workspace& work) {
  Job& job = work.job = {};
  job.count = static_cast<int>(layout.count());
  job.grid = layout.grid;
  job.reference = layout.reference;
  job.square = {layout.subset};

  job.spline = Spline::for_frame(samples.width, samples.height);
  job.spline.tiles_needed = work.tiles_needed.reserve<unsigned>(processor, job.spline.tile_count());
  job.first = Padded::for_frame(samples.width, samples.height, samples.bytes)
                  .stored_in(processor, work.first);
  job.frame = job.previous = job.kept = {job.first, 0};

  std::vector<TrackedPoint> points(job.count);
  for (int index = 0; index < job.count; ++index) {
    points[index].origin = layout.position(index);
  }
  job.points = uploaded(processor, points, work.points);
  job.reference_sums = work.reference_sums.reserve<AffineReferenceSums>(processor, job.count);
  job.queries = work.queries.reserve<correlation::Query>(processor, job.count);
  job.peaks = work.peaks.reserve<correlation::Peak>(processor, job.count);
  job.matches = work.matches.reserve<Match>(processor, job.count);
  job.is_found = work.is_found.reserve<bool>(processor, job.count);
  job.efforts = work.efforts.reserve<Effort>(processor, job.count);
  job.attempts = work.attempts.reserve<Attempt>(processor, job.count);
  job.tally = work.tally.reserve<Tally>(processor, 1);
  job.table = reserve_result<Measurement>(processor, work.table, job.count);
  job.reported_tally = reserve_result<Tally>(processor, work.reported_tally, 1);
  fill_zero(processor, job.spline.tiles_needed, job.spline.tile_count(), "clear GPU memory");
  if (layout.region) {
    take_region(processor, layout, work);
  }
}

/// With a region, each pixel has a line of sight to walk.
double work_per_subset(const Job& job) {
  return job.work_per_pass() * (job.masks.data != nullptr ? 2 + job.square.size / 4 : 2);
}

/// Waits for the subsets, and compares with the better ones, since many may be on the background.
float faint_variance_of(const auto& processor, const Job& job) {
  std::vector<AffineReferenceSums> subsets(job.count);
  download(processor, subsets.data(), job.reference_sums, subsets.size(), "take the reference");
  wait(processor, "take the reference");
  std::erase_if(subsets, [](const Texture& texture) { return !texture.pins_down(1); });
  if (subsets.empty()) {
    return 0;
  }
  const auto quartile = subsets.begin() + std::ssize(subsets) / 4;
  std::ranges::nth_element(subsets, quartile, {}, &Texture::centre_variance);
  constexpr float sigmas = 3;
  return sigmas * sigmas * quartile->centre_variance;
}

void take_reference(const auto& processor, const Image& image, const Layout& layout,
                    const Method& method, Workspace& work) {
  const imgproc::Samples samples = imgproc::intensities(processor, image, work.intensities);
  start_job(processor, layout, samples, work);
  Job& job = work.job;
  job.method = method;
  imgproc::pad(processor, samples, job.first);
  run_group_step(processor, job.count, work_per_subset(job), TakeSubset{job});
  collect(processor, job);
  job.faint_variance = faint_variance_of(processor, job);

  work.depth = image.channels[0].sample.depth;
  const auto usable = std::ranges::count_if(std::span(job.table, job.count), &Measurement::found);
  work.recovery.restart(work.depth, static_cast<int>(usable));
}

void advance_frames(const auto& processor, Workspace& work) {
  Job& job = work.job;
  job.previous = job.frame;
  for (Scratch& storage : work.frames) {
    job.frame = {job.first.stored_in(processor, storage), job.previous.number + 1};
    const std::uint8_t* data = job.frame.pixels.data;
    if (data != job.previous.pixels.data && data != job.kept.pixels.data) {
      return;
    }
  }
}

void refine_by_icgn(const auto& processor, const Job& job) {
  const double most_work = job.work_per_pass() * max_iterations;
  imgproc::prefilter(processor, job.frame.pixels, job.spline);
  locate_by_icgn(processor, job);
  if (job.masks.data != nullptr) {
    run_group_step(processor, job.count, most_work, FitCutSubset{job});
  }
  if (job.method.shape == Shape::quadratic) {
    run_group_step(processor, job.count, 2 * most_work, FitQuadratic{job});
  }
}

void follow(const auto& processor, const Image& image, const Layout& layout, const Method& method,
            Workspace& work) {
  Job& job = work.job;
  job.method = method;
  job.wave = 0;
  advance_frames(processor, work);
  if (method.recover && job.neighbours == nullptr) {
    job.neighbours =
        uploaded(processor, find_neighbours(layout, host_region(layout, work)), work.neighbours);
  }
  // A stream that changes its depth goes on at that of the reference.
  imgproc::pad(processor, imgproc::intensities(processor, image, work.depth, work.intensities),
               job.frame.pixels);
  if (job.reference == Reference::previous && job.previous.number > 0) {
    work.late.provide_pages(processor, job);
    run_group_step(processor, job.count, work_per_subset(job), TakeSubset{job});
  }
  run_step(processor, job.count, AimSearch::work, AimSearch{job});
  correlation::search(processor,
                      {job.count, job.square.size, job.square.size, method.radius, job.first.bytes},
                      job.queries, job.peaks, work.search);
  if (method.refinement == Refinement::icgn) {
    work.late.provide_spline(processor, job);
    refine_by_icgn(processor, job);
  } else {
    run_step(processor, job.count, LocateByPeak::work, LocateByPeak{job});
  }
  if (work.recovery.finish(processor, job, work.late)) {
    job.kept = job.previous;
  }
}

}  // namespace

PrincipalStrains::PrincipalStrains(const Measurement& measurement) {
  const float mean = (measurement.exx + measurement.eyy) / 2;
  const float half_difference = (measurement.exx - measurement.eyy) / 2;
  const float radius = std::hypot(half_difference, measurement.exy);
  major = mean + radius;
  minor = mean - radius;
  angle = std::atan2(measurement.exy, half_difference) / 2 * degrees_per_radian;
  angle = angle <= -90 ? 90 : angle;
  mises = std::sqrt(4 * (major * major + major * minor + minor * minor) / 3);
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
  std::visit(
      [&](const auto& processor) {
        if (has_reference) {
          follow(processor, image, layout, method, work);
        } else {
          reset();
          take_reference(processor, image, layout, method, work);
          work.setup = {layout, image.width(), image.height()};
        }
      },
      executor);
  return {work.job.table, layout.count()};
}

void DicSolver::reset() { workspace_->setup.reset(); }

}  // namespace cudavision::dic
